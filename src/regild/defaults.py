"""Defaults that the command shows in its help, without loading the engine."""

DEFAULT_ENCODER = "auto"  # one of the two below, by the corpus's language
ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

ASK_BUDGET, ASK_CONCURRENCY, ASK_KEY_VARIABLE = 200, 4, "OPENAI_API_KEY"
