"""What a record means: where its id, text and labels are, and how a correction goes back into it."""
