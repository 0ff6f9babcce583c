"""Units to vectors: the sentence encoder, n-grams, token windows and the cache."""

from regild.defaults import DEFAULT_ENCODER
from regild.features.bundle import Features, forget_texts
from regild.features.featuriser import Featuriser

__all__ = ["DEFAULT_ENCODER", "Features", "Featuriser", "forget_texts"]
