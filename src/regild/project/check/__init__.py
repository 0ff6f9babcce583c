"""What is wrong with a corpus, before anyone reviews it."""
