"""A language model's opinion on the top suspects."""
