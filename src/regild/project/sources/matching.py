"""Which record of a file's new version is which of the old."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

NO_MATCH = -1
# A text that shares less than this with its earlier form, by words, needs a second look at its label.
SAME_TEXT_OVERLAP = 0.7


def word_overlap(first: str, second: str) -> float:
    """The share of two texts' words that they have in common. Character pairs serve scripts without spaces."""
    old, new = (
        Counter(
            piece
            for word in text.casefold().split()
            for piece in ([word] if len(word) < 20 else map(str.__add__, word, word[1:]))
        )
        for text in (first, second)
    )
    return (old & new).total() / max(old.total(), new.total(), 1)


def is_mended(old: str, new: str) -> bool:
    """Whether a text is the other with a few words changed. Rows that follow a template differ in their numbers."""
    return word_overlap(old, new) >= SAME_TEXT_OVERLAP and re.findall(r"\d+", old) == re.findall(r"\d+", new)


class Matching:
    """Pairs old and new places in several passes, each of which looks only at what is still unpaired.

    Equal keys are told apart by their neighbours, as in Heckel's diff (CACM 21(4), 1978).
    """

    def __init__(self, old: int, new: int) -> None:
        self.old_of = [NO_MATCH] * new
        self._new_of = [NO_MATCH] * old

    def by_key(self, old_key: Callable[[int], Hashable], new_key: Callable[[int], Hashable]) -> None:
        """A key of None pairs with nothing."""
        if NO_MATCH not in self._new_of or NO_MATCH not in self.old_of:
            return
        old, new = _grouped(self._new_of, old_key), _grouped(self.old_of, new_key)
        uneven = []
        for key in filter(old.__contains__, new):
            if len(old[key]) == len(new[key]):
                self._pair_in_order(old[key], new[key])
            else:
                uneven.append(key)
        if uneven:
            self.by_neighbours(lambda first, second: (key := old_key(first)) is not None and key == new_key(second))
        for key in uneven:
            self._pair_in_order(old[key], new[key])

    def by_neighbours(self, fits: Callable[[int, int], bool]) -> None:
        """Pair places that follow, or else precede, a pair or the file's end."""
        size = len(self.old_of)
        for step, places, start in ((1, range(size), 0), (-1, range(size)[::-1], len(self._new_of) - 1)):
            old = start
            for new in places:
                is_free = (
                    self.old_of[new] == NO_MATCH and 0 <= old < len(self._new_of) and self._new_of[old] == NO_MATCH
                )
                if is_free and fits(old, new):
                    self.old_of[new], self._new_of[old] = old, new
                old = NO_MATCH if self.old_of[new] == NO_MATCH else self.old_of[new] + step

    def _pair_in_order(self, olds: Sequence[int], news: Sequence[int]) -> None:
        free = (old for old in olds if self._new_of[old] == NO_MATCH)
        for new in news:
            if self.old_of[new] == NO_MATCH and (old := next(free, NO_MATCH)) != NO_MATCH:
                self.old_of[new], self._new_of[old] = old, new


def _grouped(partners: list[int], key_of: Callable[[int], Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for place, partner in enumerate(partners):
        if partner == NO_MATCH and (key := key_of(place)) is not None:
            groups[key].append(place)
    return groups
