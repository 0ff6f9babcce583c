"""The model corrects the labels that no one has reviewed."""
