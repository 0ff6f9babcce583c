"""Corrected corpora and rankings, on their way out."""
