"""Read access to a corpus's words, for the layers that must not know where they are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Protocol

from regild.corpus.item import Item


class Content(Protocol):
    """Items in row order. Rows are only ever appended; a purged item keeps its row and becomes empty."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever any item is added or purged. Safe in a file name."""

    @property
    def tokenised(self) -> bool:
        """Whether the units are tokens, in sentence order, rather than documents."""

    def __len__(self) -> int: ...

    def texts(self, start: int = 0) -> Iterator[str]: ...

    def sentences(self, start: int = 0) -> Iterator[list[str]]: ...


@dataclass
class ListContent:
    """Content that is held in memory."""

    items: Sequence[Item]

    @cached_property
    def fingerprint(self) -> str:
        return blake2b(repr([item.tokens or item.text for item in self.items]).encode(), digest_size=12).hexdigest()

    @property
    def tokenised(self) -> bool:
        return bool(self.items) and self.items[0].tokens is not None

    def __len__(self) -> int:
        return len(self.items)

    def texts(self, start: int = 0) -> Iterator[str]:
        return (item.text for item in self.items[start:])

    def sentences(self, start: int = 0) -> Iterator[list[str]]:
        return (item.tokens or [] for item in self.items[start:])
