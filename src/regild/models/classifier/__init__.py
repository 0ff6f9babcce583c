"""The classifier that grows from a few labels: it leans on the unlabelled corpus and on the labels' names."""
