"""Sampling designs and intervals for the number of wrong labels."""
