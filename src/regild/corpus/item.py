"""An item: one document, web page or sentence, as a source gave it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

TaskName: TypeAlias = Literal["single", "multi", "tokens"]

# A string (single), a list of strings (multi), or one tag for each token, where None is an untagged token.
Label: TypeAlias = str | list[str] | list[str | None]

# Someone else's view of an item: a label, or for a document the probability of each label by name.
Opinion: TypeAlias = Label | dict[str, float]

FIELD_SEPARATOR = "\n\n"


@dataclass(slots=True, frozen=True)
class Page:
    """What is known about a web page beside its text."""

    url: str | None
    fetched: str | None  # ISO 8601, UTC
    bytes_key: str
    tree_key: str


@dataclass(slots=True, frozen=True)
class Consensus:
    """What an item's votes come to, once each rater is weighed."""

    label: Label
    confidence: float  # the chance that the whole label is right
    renamed: bool = False  # for an export: the votes still use an earlier name, so they no longer give this label


@dataclass(slots=True)
class Item:
    id: str | None  # None when the source has no ids; the project then numbers the item
    text: str  # for a sentence, its tokens joined by spaces
    label: Label | None = None  # None is unlabelled; [] is "no label applies"
    tokens: list[str] | None = None
    votes: list[Label] | None = None  # every annotator's label, when the source has several
    page: Page | None = None
    fields: dict[str, str] | None = None  # when there are several; `text` joins those not empty by FIELD_SEPARATOR
    annotator: str | None = None  # who gave `label`
    voters: list[str | None] | None = None  # who gave each of `votes`, where the source says
    opinions: dict[str, Opinion] | None = None  # by the name of their column or model
    metadata: dict[str, str] | None = None  # other short columns, such as source, vendor or date
    split: str | None = None  # as the source names it, such as "train" or "test"
    # The source gives only votes. A reader's `label` is then their majority, and a project's is their consensus.
    voted: bool = False
    consensus: Consensus | None = None  # of `votes`; the project finds it on import

    def field_texts(self, names: Sequence[str]) -> list[str]:
        """Its text for each of these fields, or "" where it has none. A plain text is the first field."""
        if self.fields is None:
            return [self.text, *[""] * (len(names) - 1)]
        return [self.fields.get(name, "") for name in names]
