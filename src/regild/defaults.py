"""Defaults that the command shows in its help, without loading the engine."""

DEFAULT_ENCODER = "auto"  # one of the two below, by the corpus's language
ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
