"""Every unit's present state, derived from the imported labels and the log."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from regild.arrays import Bools, Ints, distinct
from regild.corpus.index import CorpusIndex
from regild.corpus.iob import OUTSIDE, Scheme, detect_scheme
from regild.corpus.labels import UNLABELLED, LabelSpace
from regild.corpus.tasks import Task, UnitLabel, names_in
from regild.project.state.correction_run import Corrections, unpack
from regild.project.state.heirs import Heirs
from regild.project.state.overlay import Overlay, in_newest_snapshots
from regild.project.state.renames import Renames
from regild.project.state.streaks import Streaks
from regild.project.state.undone_merges import parted_names
from regild.store.log import Entry, Kind

# In these modes the reviewer is shown the earlier answers, so a different one overrules them and is no dispute.
OVERRULING_MODES = ("recheck", "settle", "browse")
_QUEUE_MODES = ("fix", "teach", "learn")
_UNIT_KINDS = (Kind.ANSWER, Kind.SKIP, Kind.EXCLUDE, Kind.RESTORE, Kind.HOLD, Kind.STALE)


@dataclass(frozen=True)
class LabelInfo:
    name: str
    count: int  # units that carry it now
    definition: str


class Mark(NamedTuple):
    """One standing log entry, as it bears on one unit."""

    entry: Entry
    code: int


class Ledger:
    """Entries are applied in log order, so a reopened project reaches the same state as a running one.

    Imports and renames change what the codes mean: `needs_rebuild` says when a new ledger must be made.
    """

    def __init__(self, task: Task, index: CorpusIndex, declared: Iterable[str], entries: Sequence[Entry]) -> None:
        self.task, self.index = task, index
        self.entries: list[Entry] = []
        self.actions: dict[int, list[Entry]] = defaultdict(list)
        self.by_kind: dict[str, list[Entry]] = defaultdict(list)
        self.undone: set[int] = set()  # actions
        self.renames, self._heirs = Renames(entries), Heirs(index, entries)

        self.declared = list(dict.fromkeys(map(self.present_name, declared)))
        self.space = LabelSpace([*map(self.present_name, index.space.names), *self.declared], exclusive=task.exclusive)
        recoded = [self.encode(index.space.decode(code)) for code in range(len(index.space.sets))]
        self._recoded = np.array([*recoded, UNLABELLED], np.int32)
        self.given: Ints = self._recoded[index.imported]
        self.current: Ints = self.given.copy()
        self.ballots = index.ballots._replace(codes=self._recoded[index.ballots.codes])

        size = len(self.given)
        self._reviewable, self._regrouped = index.reviewable.copy(), set[int]()
        self.active = index.reviewable[index.rows]
        self.reviewed = np.zeros(size, bool)  # has an answer, even a disputed one
        self.answered = np.zeros(size, bool)  # has an undisputed answer
        self.partly_reviewed = np.zeros(size, bool)  # not `reviewed`, but changed by one of `partial_marks`
        self.looked_twice = np.zeros(size, bool)
        self.excluded = np.zeros(size, bool)
        self.uninformative = np.zeros(size, bool)
        self.held_out = np.zeros(size, bool)
        self.disputed: set[int] = set()
        self.stale: set[int] = set()
        self.lone: set[int] = set()  # answered by one reviewer only, in "fix", "teach" or "learn"
        self.skipped: dict[str, set[int]] = defaultdict(set)  # by reviewer
        self.reviewers: dict[int, str] = {}
        self.changes: list[int] = []
        self.marks: dict[int, list[Mark]] = {}  # by unit, oldest first
        # Answers that settle only a part of a label. A pattern judges one of several labels. An answer that names a
        # merged label did not choose between its parts; once the merge is undone, it is here and not in `marks`.
        self.partial_marks: dict[int, list[Mark]] = {}
        self._streaks = Streaks()
        self._held: set[int] = set()
        self._held_changed = False
        self._derived: list[int] = []  # since the overlay was last brought up to date
        self._overlay = Overlay(self)
        self.run: Entry | None = None  # of auto-correction: the latest that stands
        # `current`, with the model's corrections where no one has answered. No model learns from it.
        self.exported: Ints = self._overlay.labels
        self.apply(entries)

    @property
    def auto_corrected(self) -> Bools:
        """Units whose exported label is the model's."""
        differs: Bools = self.exported != self.current
        return differs

    @property
    def corrections(self) -> Corrections:
        """Those of the standing run, overruled ones included."""
        return self._overlay.corrections

    @property
    def scheme(self) -> Scheme | None:
        """The entity scheme of the imported tags. When they mark no entity, the declared and answered labels tell."""
        if not self.task.tokenised or self.index.space.names not in ([], [OUTSIDE]):
            return self.index.scheme
        return detect_scheme([name] for name in self.space.names if not name.startswith("I-"))

    def needs_rebuild(self, entry: Entry) -> bool:
        if entry.kind == Kind.UNDO and entry.detail:
            return any(rename.action == entry.detail["action"] for rename in self.renames.standing)
        return entry.kind in (Kind.IMPORT, Kind.PURGE, Kind.RENAME, Kind.SETTINGS)

    def apply(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.entries.append(entry)
            self.actions[entry.action].append(entry)
            self.by_kind[entry.kind].append(entry)
            if entry.kind == Kind.UNDO and entry.detail:
                self._take_back(entry.detail["action"])
            elif entry.kind in _UNIT_KINDS:
                if entry.kind == Kind.ANSWER:
                    self._streaks.add(entry)
                self._mark(entry)
        while self._regrouped:
            self._hand_over(np.array(self.index.twins(self._regrouped.pop())))
        if self._held_changed:
            copies = self.index.copies
            self.held_out[:] = np.isin(copies, copies[self.index.rows[list(self._held)]])[self.index.rows]
            self._held_changed = False
        run = next((entry for entry in reversed(self.by_kind[Kind.CORRECT]) if entry.action not in self.undone), None)
        if run is not self.run:
            self.run = run
            self._overlay.replace(self.corrections_of(run))
        elif self._derived:
            self._overlay.update(self._derived)
        self._derived.clear()

    def corrections_of(self, run: Entry | None) -> Corrections:
        """A run's corrections, in today's codes and snapshots."""
        if run is None or run.detail is None:
            return Corrections.none()
        seen = run.detail["seen"]
        parted = parted_names(self.renames, seen).keys()
        codes = [
            self.encode(label, seen) if parted.isdisjoint(names_in(label)) else UNLABELLED
            for label in run.detail["labels"]
        ]
        stored = unpack(run.detail, codes)
        stored = stored.without((stored.codes == UNLABELLED) | (self.given[stored.units] == UNLABELLED))
        return in_newest_snapshots(stored, self.index, self.given)

    def unanswered_labels(self, units: Sequence[int]) -> Ints:
        """What a few units would be exported with if no one had answered them."""
        corrections, labels = self.corrections, self.given[units]
        for at, place in enumerate(np.searchsorted(corrections.units, units)):
            if place < len(corrections.units) and corrections.units[place] == units[at]:
                labels[at] = corrections.codes[place]
            if marks := self.partial_marks.get(units[at]):
                labels[at] = marks[-1].code if marks[-1].code != self.given[units[at]] else labels[at]
        return labels

    def rubber_stamped(self) -> list[int]:
        """Units whose only answer is from an unlikely run of taken suggestions, as a script would give."""
        stamps = {entry.seq: entry for streak in self._streaks.unlikely for entry in streak}
        return [
            unit
            for unit in {unit for entry in stamps.values() for unit in self.units_of(entry)}
            if self.answered[unit] and self.active[unit]
            if all(entry.seq in stamps for entry, _ in self.marks[unit] if entry.kind == Kind.ANSWER)
        ]

    def standing(self, *kinds: str) -> list[Entry]:
        """Entries of these kinds that were not undone, oldest first."""
        found = (entry for kind in kinds for entry in self.by_kind[kind] if entry.action not in self.undone)
        return sorted(found, key=attrgetter("seq"))

    def recent_finds(self, count: int) -> list[int]:
        """How many labels each of the latest `count` answers in "fix" has changed, newest first."""
        fixes = (
            entry
            for entry in reversed(self.entries)
            if entry.kind == Kind.ANSWER and entry.mode == "fix" and entry.action not in self.undone
        )
        places = map(self.units_of, islice(fixes, count))
        return [int(np.count_nonzero(self.current[units] != self.given[units])) for units in places]

    def opinions(self, unit: int) -> dict[str, int]:
        """Each reviewer's own latest answer, leaving out those made in sight of an earlier one."""
        return {
            entry.reviewer: code
            for entry, code in self.marks.get(unit, ())
            if entry.kind == Kind.ANSWER and entry.mode not in OVERRULING_MODES and not _is_partial(entry)
        }

    def answers(self, unit: int) -> dict[str, int]:
        """Each reviewer's answer that no one has overruled."""
        answers: dict[str, Mark] = {}
        marks = self.marks.get(unit, [])
        if unit in self.partial_marks:  # a lapsed answer is no answer, but what it replaced stays replaced
            lapsed = [Mark(mark.entry, UNLABELLED) for mark in self.partial_marks[unit] if mark not in marks]
            marks = sorted(marks + lapsed, key=lambda mark: mark.entry.seq)
        for mark in marks:
            entry = mark.entry
            if entry.kind == Kind.ANSWER and (answers or not _is_partial(entry)):
                if entry.mode in OVERRULING_MODES:  # but not an answer that came while the case was open
                    seen = entry.detail["seen"] if entry.detail else entry.seq
                    answers = {name: other for name, other in answers.items() if other.entry.seq > seen}
                answers[entry.reviewer] = mark
        return {name: mark.code for name, mark in answers.items() if mark.code != UNLABELLED}

    def units_of(self, entry: Entry) -> list[int]:
        """The units that an entry names."""
        if entry.row is None:
            return []
        units = self.index.units(entry.row)
        return [units[position] for position in entry.positions] if entry.positions else list(units)

    def present_name(self, name: str, since: int = 0) -> str:
        """A label's name after the renames that follow log entry `since`."""
        return self.renames.present_name(name, since)

    def merges(self, declared: Iterable[str]) -> list[int]:
        """The places in the log of the standing renames whose new name had been used before."""
        used, merges = {*self.index.space.names, *declared}, []
        for entry in self.entries if self.renames.standing else ():
            used.update(names_in(entry.label))
            if entry.kind == Kind.RENAME and entry.detail and entry.action not in self.undone:
                if entry.detail["new"] in used:
                    merges.append(entry.seq)
                used.add(entry.detail["new"])
        return merges

    def encode(self, label: UnitLabel, since: int = 0) -> int:
        if not self.renames:
            return self.space.encode(label)
        if isinstance(label, list):
            return self.space.encode([self.present_name(name, since) for name in label])
        return self.space.encode(label and self.present_name(label, since))

    def answer_code(self, unit: int, label: UnitLabel, seq: int) -> int:
        """The code of the label that log entry `seq` gave a unit."""
        if label is None or not self.renames.undone:
            return self.encode(label, seq)
        imported = names_in(self.index.space.decode(self.index.imported[unit]))
        return self.space.encode(self.renames.answered_names(names_in(label), seq, imported))

    def label_table(self) -> list[LabelInfo]:
        """Labels that are declared, defined, imported or in use, by name."""
        definitions: dict[str, str] = {}
        for entry in self.standing(Kind.DEFINE, Kind.RENAME):
            assert entry.detail is not None
            if entry.kind == Kind.DEFINE:
                definitions[self.renames.restored(entry.detail["label"], entry.seq)] = entry.detail["definition"]
            elif (moved := definitions.pop(entry.detail["old"], None)) is not None:
                # A label that is merged into another does not bring its definition over the other's.
                definitions[entry.detail["new"]] = definitions.get(entry.detail["new"]) or moved
        counts = dict(zip(self.space.names, self.space.counts(self.current[self.active]).tolist(), strict=True))
        imported = map(self.present_name, self.index.space.names)
        names = {*definitions, *self.declared, *imported, *(name for name, count in counts.items() if count)}
        return [LabelInfo(name, counts.get(name, 0), definitions.get(name, "")) for name in sorted(names)]

    def as_imported(self, code: int) -> UnitLabel:
        """One of the index's codes, as its source spelled it."""
        label, spelling = self.index.space.decode(code), self.renames.spelling
        return sorted(map(spelling, label)) if isinstance(label, list) else label and spelling(label)

    def changed_rows(self, but: Sequence[int] = ()) -> Ints:
        """Items whose label now differs from their source's, through an answer, the model or a rename."""
        renamed = [self.as_imported(code) != self.space.decode(new) for code, new in enumerate(self._recoded[:-1])]
        changed = (self.exported != self.given) | np.array([*renamed, False])[self.index.imported]
        changed[list(but)] = False
        return distinct(self.index.rows[changed])

    def _mark(self, entry: Entry) -> None:
        parted, is_partial = parted_names(self.renames, entry.seq), _is_partial(entry)
        is_plain = entry.kind == Kind.ANSWER and entry.mode in _QUEUE_MODES and not parted and not is_partial
        for unit, label in self._reach(entry):
            mark = Mark(entry, self.answer_code(unit, label, entry.seq))
            has_lapsed = bool(parted) and not parted.keys().isdisjoint(names_in(label))
            if has_lapsed or is_partial:
                self.partial_marks.setdefault(unit, []).append(mark)
            if is_plain and unit not in self.marks and unit not in self.partial_marks and self._is_own(unit, mark):
                self._take_first(unit, mark)
                continue
            if not has_lapsed:
                self.marks.setdefault(unit, []).append(mark)
            self._derive(unit)

    def _is_own(self, unit: int, mark: Mark) -> bool:
        return mark.code != UNLABELLED and self.index.rows.item(unit) == mark.entry.row

    def _take_first(self, unit: int, mark: Mark) -> None:
        """What `_derive` makes of a unit's first mark, if it is a plain answer. Nearly all of a long log is."""
        self.marks[unit], self.reviewers[unit] = [mark], mark.entry.reviewer
        self.current[unit], self.reviewed[unit], self.answered[unit] = mark.code, True, True
        self.lone.add(unit)
        self._derived.append(unit)
        self.changes.append(unit)

    def _reach(self, entry: Entry) -> list[tuple[int, UnitLabel]]:
        """Each unit that an entry bears on, with the label that it gives."""
        assert entry.row is not None
        units = self.units_of(entry)
        labels = self.task.split(entry.label, len(units))
        if (heirs := self._heirs.of(entry)) == [entry.row]:
            return list(zip(units, labels, strict=True))
        offsets, size = self.index.offsets, len(self.index.units(entry.row))
        return [
            (unit + int(offsets[heir] - offsets[entry.row]), label)
            for heir in heirs
            if len(self.index.units(heir)) == size  # else its tokens do not line up
            for unit, label in zip(units, labels, strict=True)
        ]

    def _take_back(self, action: int) -> None:
        self.undone.add(action)
        for entry in self.actions[action]:
            for unit, _ in self._reach(entry) if entry.kind in _UNIT_KINDS else ():
                for marks in (self.marks, self.partial_marks):
                    if unit in marks:
                        marks[unit] = [mark for mark in marks[unit] if mark.entry.action != action]
                self._derive(unit)

    def _hand_over(self, twins: Ints) -> None:
        """Of the pages that share a review, the first that is not excluded stands for them all."""
        units = self.index.offsets[twins]
        self._reviewable[twins] = np.isin(twins, twins[self.index.live[twins] & ~self.excluded[units]][:1])
        self.changes += units[self.active[units] != self._reviewable[twins]].tolist()
        self.active[units] = self._reviewable[twins]

    def _was_relabelled(self, unit: int, answer: Entry) -> bool:
        """Whether the source has given the unit another label than the answer's case showed. New votes give none."""
        offsets, row, rated = self.index.offsets, self.index.rows[unit], self.ballots.units
        if row == answer.row or unit in rated[np.searchsorted(rated, np.int32(unit)) :][:1]:
            return False
        return bool(self.given[unit - offsets[row] + offsets[answer.row]] != self.given[unit])

    def _derive(self, unit: int) -> None:
        answers = self.answers(unit)
        skippers: set[str] = set()
        last: Entry | None = None
        exclusion: Entry | None = None
        looked_twice = stale = held = False
        for entry, code in self.marks.get(unit, ()):
            if entry.kind == Kind.ANSWER:
                last, stale = entry, code != self.given[unit] and self._was_relabelled(unit, entry)
                looked_twice |= entry.mode in OVERRULING_MODES
                held |= entry.mode == "holdout"
            elif entry.kind == Kind.SKIP:
                skippers.add(entry.reviewer)
            elif entry.kind in (Kind.EXCLUDE, Kind.RESTORE):
                exclusion = entry if entry.kind == Kind.EXCLUDE else None
            elif entry.kind == Kind.HOLD:
                held = True
            elif entry.positions:  # the source has changed the label
                stale = True
            else:  # the text is new, so earlier verdicts on the text lapse
                stale, exclusion, skippers = True, None, set()

        agreed = last is not None and len(set(answers.values())) == 1
        part = None if answers else next(reversed(self.partial_marks.get(unit, ())), None)
        before = (self.current[unit], self.answered[unit], self.active[unit])
        # A disputed unit keeps its imported label until someone settles it.
        self.current[unit] = next(iter(answers.values())) if agreed else part.code if part else self.given[unit]
        self.partly_reviewed[unit] = part is not None and part.code != self.given[unit]
        self.reviewed[unit], self.answered[unit], self.looked_twice[unit] = bool(answers), agreed, looked_twice
        if self.excluded[unit] != (exclusion is not None) and self.index.shares_review[self.index.rows[unit]]:
            self._regrouped.add(self.index.twins(int(self.index.rows[unit]))[0])
        self.excluded[unit] = exclusion is not None
        self.uninformative[unit] = bool(exclusion and exclusion.detail and exclusion.detail["uninformative"])
        self.active[unit] = exclusion is None and self._reviewable[self.index.rows[unit]]
        _set_member(self.disputed, unit, bool(answers) and not agreed)
        _set_member(self.stale, unit, stale and (bool(answers) or self.given[unit] != UNLABELLED))
        _set_member(self.lone, unit, last is not None and len(answers) == 1 and last.mode in _QUEUE_MODES)
        for reviewer in {*self.skipped, *skippers}:
            _set_member(self.skipped[reviewer], unit, reviewer in skippers)
        self._derived.append(unit)
        self._held_changed |= held != (unit in self._held)
        _set_member(self._held, unit, held)
        if author := last if agreed else part and part.entry:
            self.reviewers[unit] = author.reviewer
        else:
            self.reviewers.pop(unit, None)
        if looked_twice or before != (self.current[unit], self.answered[unit], self.active[unit]):
            self.changes.append(unit)


def _is_partial(entry: Entry) -> bool:
    """Whether an answer judged only some of a unit's labels."""
    return bool(entry.detail and entry.detail.get("partial"))


def _set_member(units: set[int], unit: int, member: bool) -> None:
    if member:
        units.add(unit)
    else:
        units.discard(unit)
