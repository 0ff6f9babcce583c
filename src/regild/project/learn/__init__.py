"""The classifier, and the loop that grows it."""
