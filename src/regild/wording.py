"""Small phrases for notes and errors."""

from collections.abc import Iterable


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(parts: Iterable[str], most: int = 12) -> str:
    """The first few parts, and how many more there are."""
    everything = list(parts)
    more = f" and {len(everything) - most:,} more" if len(everything) > most else ""
    return ", ".join(everything[:most]) + more
