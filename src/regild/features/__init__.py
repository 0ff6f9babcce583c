"""Units to vectors: the sentence encoder, n-grams, token windows and the cache."""

from regild.features.bundle import DEFAULT_ENCODER, Features

__all__ = ["DEFAULT_ENCODER", "Features"]
