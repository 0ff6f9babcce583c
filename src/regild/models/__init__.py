"""Vectors and labels to probabilities, in and out of sample."""
