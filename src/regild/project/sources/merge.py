"""The three-way merge of a record: as its file last showed it, as the file has it now, and as regild has it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from regild.corpus.item import Item
from regild.project.sources.ancestry import same_label
from regild.project.sources.matching import SAME_TEXT_OVERLAP, word_overlap
from regild.project.sources.vocabulary import Vocabulary, respelled
from regild.project.state.ledger import Ledger
from regild.store.items import NewItem
from regild.store.log import Entry, Kind
from regild.store.sources import Version

_EVIDENCE = ("votes", "fields", "annotator", "voters", "opinions", "metadata", "split")
_evidence_of = attrgetter(*_EVIDENCE)


class Merge:
    """Collects what an import must store. Each record gets a row and the item that is stored there.

    A label that regild wrote is never imported: that would turn a correction into a confirmation, for the counts,
    the audit and the ranking alike, and no undo could take it back.
    """

    def __init__(self, ledger: Ledger, declared: Iterable[str]) -> None:
        self.vocabulary = Vocabulary(ledger, declared)
        self.first_row = len(ledger.index)
        self.new: list[NewItem] = []
        self.successors: dict[int, int] = {}  # the new snapshots, by the row that each replaces
        self.evidence: dict[int, Item] = {}  # by row: items of which nothing else changed
        self.stale: list[Entry] = []
        self.second_looks = 0  # of those, the ones that have a label to look at
        self.reworded: list[str] = []  # answered sentences whose tokens no longer line up
        self._ledger, self._task = ledger, ledger.task

    @property
    def next_row(self) -> int:
        return self.first_row + len(self.new)

    def latest(self, row: int) -> int:
        row = self._ledger.index.latest(row) if row < self.first_row else row
        while row in self.successors:
            row = self.successors[row]
        return row

    def new_item(self, row: int) -> Item | None:
        return self.new[row - self.first_row].item if row >= self.first_row else None

    def add(self, item: Item, base: Version) -> tuple[int, Item]:
        return self._append(self.vocabulary.stored_item(item, base.names), None)

    def is_unchanged(self, item: Item, row: int, known: Item, base: Version) -> bool:
        """Whether no one has edited the record's id, text or label."""
        if (item.id, item.text, item.tokens) != (known.id, known.text, known.tokens) or self._is_revoted(item, known):
            return False
        return item.voted or same_label(self._task, item.label, base.labels.get(row, known.label))

    def record(self, item: Item, row: int, known: Item, base: Version, *, own: bool) -> tuple[int, Item]:
        """`own` says that `known` came from this very record. Another source's silence takes nothing away."""
        if self.is_unchanged(item, row, known, base):
            return self._keep(item, row, known, base, own)
        if item.page and known.page and (item.page.fetched or "~") < (known.page.fetched or ""):
            return row, known  # an older capture, which arrived late
        ledger = self._ledger
        units = ledger.index.units(row) if row < self.first_row else range(0)
        lined_up = len(item.tokens or ()) == len(known.tokens or ())
        renewed = item.text != known.text and word_overlap(known.text, item.text) < SAME_TEXT_OVERLAP
        merged, conflicts = replace(self.vocabulary.stored_item(item, base.names)), list[int]()
        if units and lined_up and not renewed and not item.voted:
            merged.label, conflicts = self._labels(
                item, merged, units, known, base.labels.get(row, known.label), base, own
            )
            merged.voted = known.voted and merged.label == known.label
        elif item.label is None and item.tokens is None and not (own and base.labels.get(row, known.label) is not None):
            merged.label = known.label

        same = (merged.id, merged.text, merged.tokens) == (known.id, known.text, known.tokens)
        if same and same_label(self._task, merged.label, known.label) and not self._is_revoted(item, known):
            row, merged = self._keep(item, row, known, base, own)
        else:
            row, merged = self._append(merged if own else _completed(merged, known), row)
        if not lined_up:
            if ledger.reviewed[units].any():
                self.reworded.append(repr(item.id))
        elif renewed or conflicts:
            self.stale.append(Entry(kind=Kind.STALE, row=row, positions=conflicts or None))
            self.second_looks += bool(merged.label is not None or ledger.reviewed[units].any())
        return row, merged

    def _labels(
        self, item: Item, incoming: Item, units: range, known: Item, before: Any, base: Version, own: bool
    ) -> tuple[Any, list[int]]:
        """The label to store, and the positions at which the file's edit contradicts regild's."""
        ledger, meaning = self._ledger, partial(self.vocabulary.meaning, dates=base.names)
        theirs, translated, was, kept = (
            list(self._task.split(label, len(units))) for label in (item.label, incoming.label, before, known.label)
        )
        conflicts = []
        for position, unit in enumerate(units):
            meant = meaning(theirs[position])
            if meant == meaning(was[position]) or (meant is None and not own):
                continue
            given, ours = (self.vocabulary.names(codes[unit]) for codes in (ledger.given, ledger.exported))
            # Taking over the answer to a conflict settles it.
            if meant != given and (meant != ours or unit in ledger.stale):
                kept[position] = translated[position]
            if meant != ours and (ours != given or ledger.answered[unit]):
                conflicts.append(position)
        return self._task.join(kept), conflicts

    def _is_revoted(self, item: Item, known: Item) -> bool:
        """Whether the raters' consensus must be found anew."""
        if not item.voted and not item.votes:
            return False
        known = self._as_spelled(known)
        if item.voted and not known.voted and not same_label(self._task, item.label, known.label):
            return True
        now, before = (one.votes if one.votes else [one.label] for one in (item, known))
        return now != before

    def _keep(self, item: Item, row: int, known: Item, base: Version, own: bool) -> tuple[int, Item]:
        if row in base.labels and item.annotator is None and not item.votes:  # the correction has another author
            item = replace(item, annotator=known.annotator)
        if _evidence_of(item) != _evidence_of(known) and row < self.first_row:
            spelled = self._as_spelled(known)
            if _evidence_of(item if own else _completed(item, spelled)) != _evidence_of(spelled):
                incoming = self.vocabulary.stored_item(item, base.names)
                parts = dict(
                    zip(_EVIDENCE, _evidence_of(incoming if own else _completed(incoming, known)), strict=True)
                )
                self.evidence[row] = replace(known, **parts)
        return row, known

    def _append(self, item: Item, replaces: int | None) -> tuple[int, Item]:
        if replaces is not None:
            self.successors[replaces] = self.next_row
        self.new.append(NewItem(item, replaces))
        return self.next_row - 1, item

    def _as_spelled(self, known: Item) -> Item:
        aliases = self._ledger.renames.aliases
        return respelled(known, self._ledger.renames.spelling) if aliases else known


def _completed(item: Item, known: Item) -> Item:
    """The item, with the evidence that only `known` has."""
    lacking = (name for name in _EVIDENCE if getattr(item, name) is None)
    parts = {name: getattr(known, name) for name in lacking if name != "fields" or item.text == known.text}
    if item.votes is not None:
        parts.pop("voters", None)
    for name in ("opinions", "metadata"):
        if getattr(item, name) and getattr(known, name):
            parts[name] = getattr(known, name) | getattr(item, name)
    return replace(item, **parts)
