"""Hashed features of each token and of the words around it."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from regild.arrays import Ints
from regild.features.hashes import Hashes, bucket, combine, hash_strings

# Each template is one or more (property, offset) pairs, hashed together.
TEMPLATES: dict[str, tuple[tuple[str, int], ...]] = {
    "form": (("form", 0),),
    "word": (("word", 0),),
    "shape": (("shape", 0),),
    "last 1": (("last 1", 0),),
    "last 2": (("last 2", 0),),
    "last 3": (("last 3", 0),),
    "last 4": (("last 4", 0),),
    "first 2": (("first 2", 0),),
    "first 4": (("first 4", 0),),
    "previous": (("word", -1),),
    "next": (("word", 1),),
    "second previous": (("word", -2),),
    "second next": (("word", 2),),
    "previous ending": (("last 2", -1),),
    "next ending": (("last 2", 1),),
    "previous shape": (("shape", -1), ("shape", 0)),
    "next shape": (("shape", 0), ("shape", 1)),
    "previous pair": (("word", -1), ("word", 0)),
    "next pair": (("word", 0), ("word", 1)),
}
COLUMNS = {name: column for column, name in enumerate(TEMPLATES)}


def window_hashes(sentences: Sequence[Sequence[str]]) -> Hashes:
    """Tokens by `TEMPLATES`. Two tokens agree on a template when their hashes in its column are equal."""
    numbers = {"": 0}  # stands for the edge of a sentence
    tokens = np.fromiter((numbers.setdefault(form, len(numbers)) for forms in sentences for form in forms), np.int32)
    rows = np.repeat(np.arange(len(sentences)), [len(forms) for forms in sentences])
    words = [form.casefold() for form in numbers]
    properties = {
        "form": hash_strings(numbers),
        "word": hash_strings(words),
        "shape": hash_strings(map(_shape, numbers)),
    }
    properties |= {f"last {size}": hash_strings(word[-size:] for word in words) for size in (1, 2, 3, 4)}
    properties |= {f"first {size}": hash_strings(word[:size] for word in words) for size in (2, 4)}
    around = {offset: shifted(tokens, rows, offset, 0) for offset in range(-2, 3)}
    hashes = np.empty((len(tokens), len(TEMPLATES)), np.uint32)
    for column, parts in enumerate(TEMPLATES.values()):
        hashed = np.full(len(tokens), column + 1, np.uint32)
        for name, offset in parts:
            hashed = combine(hashed, properties[name][around[offset]])
        hashes[:, column] = hashed
    return hashes


def window_grams(sentences: Sequence[Sequence[str]]) -> tuple[Ints, Hashes]:
    """(token, bucket) of each window feature."""
    hashes = window_hashes(sentences)
    return np.repeat(np.arange(len(hashes)), len(TEMPLATES)), bucket(hashes.ravel())


def shifted(values: Ints, rows: Ints, offset: int, edge: int) -> Ints:
    """For each token, the value of the token `offset` places on in its sentence, or `edge` if there is none."""
    places = np.arange(len(values)) + offset
    inside = places.clip(0, len(values) - 1)
    return np.where((places == inside) & (rows[inside] == rows), values[inside], edge)


def _shape(form: str) -> str:
    """'McCoy-2' is 'XxXx-9'."""
    classes = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form)
    return "".join(key for key, _ in groupby(classes))[:6]
