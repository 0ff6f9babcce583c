"""Defaults that the command shows in its help, without loading the engine."""

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
