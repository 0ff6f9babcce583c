"""Which unlabelled units teach the most."""
