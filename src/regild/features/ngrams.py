"""Hashed word and character n-grams of documents, in any script, with no loop over words."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from regild.arrays import Ints
from regild.features.hashes import Hashes, bucket, combine

WORD_REACH, CHARACTER_REACH = 30_000, 2_000  # how many of a text's characters each view reads
_SPACE, _LETTER, _ALONE = range(3)
_START = "\x02"  # opens each text, so that a first word differs from the same word later on
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "YI ")

Grams = tuple[Ints, Hashes]  # the row and the bucket of each occurrence


class _Characters(NamedTuple):
    """Texts end to end, in lower case and with single spaces."""

    codes: Hashes
    rows: Ints  # of each character


def document_grams(texts: Sequence[str]) -> list[Grams]:
    """The word view and the character view."""
    whole = _characters(texts, WORD_REACH)
    beginnings = whole if max(map(len, texts)) <= CHARACTER_REACH else _characters(texts, CHARACTER_REACH)
    return [_word_grams(*whole), _character_grams(*beginnings)]


def word_grams(texts: Sequence[str]) -> Grams:
    return _word_grams(*_characters(texts, WORD_REACH))


def _word_grams(codes: Hashes, rows: Ints) -> Grams:
    """Each word and pair of words. A symbol, or a letter of a script without spaces, is a word."""
    present = np.flatnonzero(np.bincount(codes))
    table = np.zeros(present[-1] + 1, np.uint8)
    table[present] = [_kind(code) for code in present.tolist()]
    kinds = table.take(codes)
    in_word = kinds == _LETTER
    continues = np.concatenate([[False], in_word[1:] & in_word[:-1]])
    starts = np.flatnonzero(~continues)
    places = np.arange(len(codes), dtype=np.uint32)
    places -= np.maximum.accumulate(places * ~continues)
    sums = np.cumsum(combine(combine(codes, places), 1), dtype=np.uint32)
    words = np.diff(sums.take(np.append(starts[1:], len(codes)) - 1), prepend=np.uint32(0))
    kept = np.flatnonzero(kinds.take(starts) != _SPACE)
    words, rows = words.take(kept), rows.take(starts.take(kept))
    real = np.concatenate([[False], rows[1:] == rows[:-1]])  # all but each text's opening mark
    pairs = combine(words[:-1], words[1:])[real[1:]]
    return np.tile(rows[real], 2), bucket(np.concatenate([words[real], pairs]))


def _character_grams(codes: Hashes, rows: Ints) -> Grams:
    """Each run of three to five characters that does not cross from one word into the next."""
    inner = (codes != ord(" ")) & (codes != ord(_START))
    grams, whole = combine(codes[:-1], codes[1:]), np.ones(len(codes) - 1, bool)
    found_rows, found = [], []
    for last in (2, 3, 4):
        grams = combine(grams[:-1], codes[last:])
        whole = whole[:-1] & inner[last - 1 : -1]
        starts = np.flatnonzero(whole)
        found_rows.append(rows.take(starts))
        found.append(grams.take(starts))
    return np.concatenate(found_rows), bucket(np.concatenate(found))


def _characters(texts: Sequence[str], reach: int) -> _Characters:
    cleaned = [
        f"{_START} {' '.join(unicodedata.normalize('NFKC', text[:reach]).casefold().split())} " for text in texts
    ]
    codes = np.frombuffer("".join(cleaned).encode("utf-32-le", errors="replace"), "<u4")
    return _Characters(codes, np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in cleaned]))


@cache
def _kind(code: int) -> int:
    character = chr(code)
    if character == " ":
        return _SPACE
    spaced = not unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
    return _LETTER if spaced and unicodedata.category(character)[0] in "LMN" else _ALONE
