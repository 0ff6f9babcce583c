"""What is known about labels besides the texts: raters, opinions, metadata and splits."""
