"""A corpus without its words: which units each item has, and their imported labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from regild.arrays import Bools, Ints
from regild.corpus import iob
from regild.corpus.ballots import Ballots
from regild.corpus.item import Label
from regild.corpus.labels import LabelSpace
from regild.corpus.tasks import Task
from regild.files import atomic_path

NO_ROW = -1


def text_key(text: str) -> int:
    """Equal for texts that differ at most in white space."""
    return int.from_bytes(blake2b(" ".join(text.split()).encode(), digest_size=8).digest(), signed=True)


class Outline(NamedTuple):
    """What the index needs to know about one item."""

    size: int
    label: Label | None
    votes: list[Label] | None
    voters: list[str | None] | None
    text_key: int
    is_page: bool
    replaces: int | None
    purged: bool


@dataclass
class CorpusIndex:
    space: LabelSpace
    scheme: iob.Scheme | None
    ballots: Ballots
    # By unit
    imported: Ints
    cases: Ints
    # By item
    offsets: Ints  # item r holds units offsets[r] to offsets[r + 1]
    text_keys: Ints
    copies: Ints  # equal for items with the same text
    successor: Ints  # the item's newer snapshot, or NO_ROW
    purged: Bools
    shares_review: Bools  # an unlabelled page: its exact copies take one label between them

    def __post_init__(self) -> None:
        self.gone = np.zeros(len(self), bool)  # has left its source; the log says which, so fill it before use

    @classmethod
    def build(cls, task: Task, outlines: Iterable[Outline], earlier: CorpusIndex | None = None) -> CorpusIndex:
        """The outlines follow those of `earlier`, which is used up. It may have neither tokens nor votes."""
        space, first = (earlier.space, len(earlier)) if earlier else (LabelSpace(exclusive=task.exclusive), 0)
        items = list(outlines)

        def joined(name: str, new: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([getattr(earlier, name), new]) if earlier else new

        offsets = np.concatenate([np.arange(first), np.cumsum([first, *(item.size for item in items)])])
        imported = np.fromiter(
            (space.encode(label) for item in items for label in task.split(item.label, item.size)), np.int32
        )
        imported = joined("imported", imported)
        rated = ((row, item.votes, item.voters) for row, item in enumerate(items, first) if item.votes)
        ballots = Ballots.build(task, space, offsets, rated)
        successor = joined("successor", np.full(len(items), NO_ROW, np.int32))
        for row, item in enumerate(items, first):
            if item.replaces is not None:
                successor[item.replaces] = row
        tagged = [(row, item.label) for row, item in enumerate(items) if task.tokenised and item.label]
        scheme = iob.detect_scheme(tags for _, tags in tagged)
        cases = np.arange(len(imported), dtype=np.int32)
        for row, tags in tagged if scheme else ():
            for span in iob.spans(tags):
                cases[offsets[row] + span.start : offsets[row] + span.stop] = offsets[row] + span.start
        text_keys = joined("text_keys", np.array([item.text_key for item in items], np.int64))
        sharing = [item.is_page and item.label is None and not item.purged for item in items]
        return cls(
            space,
            scheme,
            ballots,
            imported,
            cases,
            offsets,
            text_keys,
            np.unique(text_keys, return_inverse=True)[1].astype(np.int32),
            successor,
            joined("purged", np.array([item.purged for item in items], bool)),
            joined("shares_review", np.array(sharing, bool)),
        )

    def save(self, path: Path) -> None:
        arrays = {name: value for name, value in vars(self).items() if name in _ARRAYS}
        header = [self.space.names, self.space.sets, self.scheme, self.ballots.names]
        with atomic_path(path) as draft:
            np.savez(draft, header=np.frombuffer(orjson.dumps(header), np.uint8), ballots=self.ballots[1:], **arrays)

    @classmethod
    def load(cls, task: Task, path: Path) -> CorpusIndex:
        with path.open("rb") as file, np.load(file) as saved:
            names, sets, scheme, raters = orjson.loads(saved["header"].tobytes())
            space = LabelSpace(names, exclusive=task.exclusive)
            for columns in sets:
                space.code_of_columns(columns)
            return cls(space, scheme, Ballots(raters, *saved["ballots"]), **{name: saved[name] for name in _ARRAYS})

    def __len__(self) -> int:
        return len(self.copies)

    def units(self, row: int) -> range:
        return range(self.offsets.item(row), self.offsets.item(row + 1))

    @cached_property
    def rows(self) -> Ints:
        """Each unit's item."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def live(self) -> Bools:
        """Items that are not purged, gone or replaced by a newer snapshot."""
        live: Bools = ~self.purged & ~self.gone & (self.successor == NO_ROW)
        return live

    @cached_property
    def reviewable(self) -> Bools:
        """Live items, less the copies that share another's review."""
        reviewable = self.live.copy()
        for rows in self._twins.values():
            reviewable[[row for row in rows if self.live[row]][1:]] = False
        return reviewable

    def latest(self, row: int) -> int:
        """The newest snapshot of an item."""
        while self.successor[row] != NO_ROW:
            row = int(self.successor[row])
        return row

    def twins(self, row: int) -> list[int]:
        """The items that share one review with `row`, itself and replaced snapshots included, in order."""
        return self._twins.get(int(self.copies[row]), [row]) if self.shares_review[row] else [row]

    @cached_property
    def _twins(self) -> dict[int, list[int]]:
        sharing = np.flatnonzero(self.shares_review)
        repeated = np.bincount(self.copies[sharing], minlength=len(self))[self.copies[sharing]] > 1
        twins: dict[int, list[int]] = defaultdict(list)
        for row in sharing[repeated].tolist():
            twins[int(self.copies[row])].append(row)
        return dict(twins)


_ARRAYS = ("imported", "cases", "offsets", "text_keys", "copies", "successor", "purged", "shares_review")
