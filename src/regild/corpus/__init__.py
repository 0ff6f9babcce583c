"""What is labelled: items, the three tasks, and units as rows of one label matrix."""
