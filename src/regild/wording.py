"""Small phrases for notes and errors."""

import re
from collections.abc import Iterable

# Control characters, those that reorder a line, and halves of surrogate pairs, which UTF-8 cannot hold.
UNSHOWABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(parts: Iterable[str], most: int = 12) -> str:
    """The first few parts, and how many more there are."""
    everything = list(parts)
    more = f" and {len(everything) - most:,} more" if len(everything) > most else ""
    return ", ".join(everything[:most]) + more
