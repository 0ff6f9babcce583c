"""The labels as they would be exported: a person's answer, or else the model's correction, or else the imported one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from regild.arrays import Bools, Ints
from regild.corpus import iob
from regild.corpus.index import NO_ROW, CorpusIndex
from regild.corpus.labels import LabelSpace
from regild.project.state.correction_run import Corrections


class Answers(Protocol):
    index: CorpusIndex
    space: LabelSpace
    given: Ints
    current: Ints
    reviewed: Bools
    partly_reviewed: Bools
    stale: set[int]


class Overlay:
    """Lays one run's corrections under the answers. `labels` is updated in place."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self.corrections = Corrections.none()
        self.labels: Ints = answers.current.copy()

    def replace(self, corrections: Corrections) -> None:
        answers, units = self._answers, corrections.units
        self.corrections = corrections
        self.labels[:] = answers.current
        self.labels[units] = corrections.codes
        self.update([*np.flatnonzero(answers.reviewed | answers.partly_reviewed).tolist(), *answers.stale])

    def update(self, units: Sequence[int]) -> None:
        """Follow a change in these units' answers."""
        answers, index = self._answers, self._answers.index
        changed = np.array(units, np.int64)
        self.labels[changed] = answers.current[changed]
        for row in np.unique(index.rows[changed]).tolist() if len(self.corrections.units) else ():
            first, last = np.searchsorted(self.corrections.units, index.offsets[row : row + 2])
            if first < last:
                self._update_item(index.units(row), self.corrections.only(slice(first, last)))

    def _update_item(self, item: range, corrections: Corrections) -> None:
        answers, scheme = self._answers, self._answers.index.scheme
        # A model's guess about an earlier text is worth nothing.
        is_open = np.array([unit not in answers.stale for unit in corrections.units.tolist()])
        is_open &= ~answers.reviewed[corrections.units] & ~answers.partly_reviewed[corrections.units]
        self.labels[corrections.units] = np.where(is_open, corrections.codes, answers.current[corrections.units])
        for entity in np.unique(corrections.entities) if scheme else ():
            assert scheme is not None
            members = corrections.entities == entity
            self._mend(item, corrections.only(members), is_open[members], scheme)

    def _mend(self, sentence: range, entity: Corrections, is_open: Bools, scheme: iob.Scheme) -> None:
        """Give an entity's unanswered tokens the first of a few readings that fits the answers in and beside it."""
        space, current, free = self._answers.space, self._answers.current, entity.units[is_open]
        tags, places = self._tags(self.labels[sentence.start : sentence.stop]), (free - sentence.start).tolist()
        kept, dropped = self._tags(entity.codes[is_open]), self._tags(current[free])

        def with_reading(reading: list[str | None]) -> list[str | None]:
            chosen = dict(zip(places, reading, strict=True))
            return [chosen.get(place, tag) for place, tag in enumerate(tags)]

        def respelt(reading: list[str | None]) -> list[str | None]:
            valid = iob.write_spans(iob.spans(with_reading(reading)), len(tags), scheme)
            return [valid[place] for place in places]

        is_overruled = (current[entity.units] != entity.codes)[~is_open].any()
        readings = [dropped, kept] if is_overruled else [kept, dropped]
        kinds = [kind for tag in self._tags(current[entity.units[~is_open]]) if (kind := iob.split_tag(tag)[1])]
        readings += [respelt(kept), *(respelt([f"I-{kind}"] * len(free)) for kind in kinds), respelt(dropped)]
        best = min(readings, key=lambda reading: len(iob.invalid_positions(with_reading(reading), scheme)))
        self.labels[free] = [space.encode(tag) for tag in best]

    def _tags(self, codes: Iterable[int]) -> list[str | None]:
        return [self._answers.space.names[code] if code >= 0 else None for code in codes]


def in_newest_snapshots(corrections: Corrections, index: CorpusIndex, given: Ints) -> Corrections:
    """A correction passes to an item's newer snapshot, unless that came with other labels or other tokens."""
    units, rows = corrections.units.copy(), index.rows[corrections.units]
    for row in np.unique(rows[index.successor[rows] != NO_ROW]).tolist():
        old, new = index.units(row), index.units(index.latest(row))
        lines_up = len(old) == 1 or index.copies[row] == index.copies[index.latest(row)]
        if lines_up and np.array_equal(given[old.start : old.stop], given[new.start : new.stop]):
            units[slice(*np.searchsorted(corrections.units, [old.start, old.stop]))] += new.start - old.start
    return corrections._replace(units=units).only(np.argsort(units, kind="stable"))
