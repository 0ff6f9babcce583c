"""Read access to a corpus's words, for the layers that must not know where they are kept."""

from collections.abc import Iterator, Sequence
from typing import Protocol
from uuid import uuid4

from regild.corpus.item import Item


class Content(Protocol):
    """Items in row order. Rows are only ever appended; a purged item keeps its row and becomes empty."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever any item is added or purged. Safe in a file name."""

    @property
    def tokenised(self) -> bool:
        """Whether the units are tokens, in sentence order, rather than documents."""

    @property
    def field_names(self) -> tuple[str, ...]:
        """The names of the items' fields, in order of first use. Empty when every item is one text."""

    def __len__(self) -> int: ...

    def texts(self, start: int = 0) -> Iterator[str]: ...

    def fields(self, start: int = 0) -> Iterator[list[str]]:
        """Each item's text for each of `field_names`, or "" where it has none. A plain text is the first field."""

    def sentences(self, start: int = 0) -> Iterator[list[str]]: ...


class ItemContent:
    """The `Content` of items that are in memory."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items, self.fingerprint = items, uuid4().hex
        self.tokenised = bool(items) and items[0].tokens is not None
        self.field_names = tuple(dict.fromkeys(name for item in items for name in item.fields or ()))

    def __len__(self) -> int:
        return len(self.items)

    def texts(self, start: int = 0) -> Iterator[str]:
        return (item.text for item in self.items[start:])

    def fields(self, start: int = 0) -> Iterator[list[str]]:
        return (item.field_texts(self.field_names) for item in self.items[start:])

    def sentences(self, start: int = 0) -> Iterator[list[str]]:
        return (item.tokens or [] for item in self.items[start:])
