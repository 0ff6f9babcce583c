"""Which records are new items, which the project already has, and which are newer snapshots of its items."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from regild.corpus.item import Item, Label
from regild.corpus.labels import UNLABELLED
from regild.corpus.tasks import UnitLabel, names_in
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import items
from regild.store.items import NewItem
from regild.store.log import Entry, Kind
from regild.store.sources import Source
from regild.wording import listing, plural

if TYPE_CHECKING:
    from regild.project.imports.service import Batch

# A snapshot's label is rechecked when it shares less than this with the earlier text, by words.
SAME_TEXT_OVERLAP = 0.7


@dataclass
class Placement:
    first_row: int
    new: list[NewItem] = field(default_factory=list)
    rows: list[list[int]] = field(default_factory=list)  # for each batch, each record's row
    stale: list[Entry] = field(default_factory=list)
    reworded: list[str] = field(default_factory=list)  # answered sentences whose tokens no longer line up
    notes: list[str] = field(default_factory=list)

    def add(self, item: Item, replaces: int | None = None) -> int:
        self.new.append(NewItem(item, replaces))
        return self.first_row + len(self.new) - 1


def place(workspace: Workspace, batches: list[Batch], earlier: list[Source]) -> Placement:
    placement = Placement(len(workspace.ledger.index))
    name_uses = Counter(source.name for source in earlier)
    newest: dict[str, tuple[int, Item]] = {}  # by id
    for batch in batches:
        name = batch.reading.name
        name_uses[name] += 1
        prefix = f"{name}:" if name_uses[name] == 1 else f"{name}({name_uses[name]}):"
        _separate_conflicts(batch, placement.notes)
        _recognise_by_text(workspace, batch, earlier)
        stored = _stored(workspace, [item.id for item in batch.items if item.id and item.id not in newest])
        newest.update({item_id: repeats[0] for item_id, repeats in stored.items()})
        if not _ids_name_same_items(batch, newest, placement.first_row, known_name=name_uses[name] > 1):
            placement.notes.append(f"{name} reuses ids for other texts, so its ids now start with {prefix!r}.")
            for item in batch.items:
                item.id = item.id and prefix + item.id
        _number_missing_ids(batch, prefix if earlier or len(batches) > 1 else "", newest)
        first_new, rows = placement.first_row + len(placement.new), []
        for item in batch.items:
            assert item.id is not None
            if stored.get(item.id):
                newest[item.id] = stored[item.id].popleft()
            known = newest.get(item.id)
            # A row that one table repeats stays a row of its own, because its label may differ.
            if known is None or (known[0] >= first_new and not _is_capture(item)):
                rows.append(placement.add(item))
                newest[item.id] = rows[-1], item
            else:
                rows.append(_place_known(workspace.ledger, item, *known, placement))
                if rows[-1] != known[0]:
                    newest[item.id] = rows[-1], item
        placement.rows.append(rows)
    if snapshots := sum(new.replaces is not None for new in placement.new):
        placement.notes.append(
            f"{plural(snapshots, 'item')} came again with a new text or label, and the latest counts. "
            f"{len(placement.stale):,} changed enough for a second look at their labels."
        )
    if placement.reworded:
        placement.notes.append(
            f"Words were added to or removed from {listing(placement.reworded)}, so the answers about them no "
            "longer fit. They stay in the history, and those sentences can be served again."
        )
    return placement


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


def _is_capture(item: Item) -> bool:
    """A page that is known by its address, and so can be captured more than once."""
    return item.page is not None and item.page.url is not None and item.id == item.page.url


def _stored(workspace: Workspace, ids: list[str]) -> dict[str, deque[tuple[int, Item]]]:
    """Each known id's live rows. It has several when a table repeated it."""
    index = workspace.ledger.index
    if not len(index):
        return {}
    with workspace.database.read() as connection:
        known = items.rows_by_id(connection, ids)
        live = {item_id: [row for row in rows if index.live[row]] for item_id, rows in known.items()}
        stored = items.fetch(connection, chain.from_iterable(live.values()))
    return {item_id: deque((row, stored[row]) for row in rows) for item_id, rows in live.items() if rows}


def _recognise_by_text(workspace: Workspace, batch: Batch, earlier: list[Source]) -> None:
    """When a file without ids comes again, edited or grown, each known text takes the id that it was given."""
    versions = [source for source in earlier if source.name == batch.reading.name and source.copy]
    if not versions or any(item.id for item in batch.items):
        return
    ids: dict[str, deque[str | None]] = defaultdict(deque)
    for known in workspace.items(versions[-1].rows).values():
        ids[known.text].append(known.id)
    for item in batch.items:
        if ids.get(item.text):
            item.id = ids[item.text].popleft()


def _separate_conflicts(batch: Batch, notes: list[str]) -> None:
    """Keep both texts of an id that one file uses twice, and report it."""
    taken = {item.id for item in batch.items}
    first: dict[str, int] = {}
    uses: Counter[str] = Counter()
    conflicts = []
    for record, item in enumerate(batch.items):
        if not item.id or _is_capture(item):
            continue
        original, earlier = item.id, first.setdefault(item.id, record)
        if batch.items[earlier].text != item.text:
            while item.id in taken:
                uses[original] += 1
                item.id = f"{original}#{uses[original] + 1}"
            taken.add(item.id)
            place = batch.reading.place
            conflicts.append(f"{original!r} ({place(earlier)} and {place(record)}, now {item.id!r})")
    if conflicts:
        notes.append(
            f"Conflict in {batch.reading.name}: one id has different texts: {listing(conflicts, 5)}. "
            "Each is kept as an item of its own. If the wrong column was taken for the ids, use --id-column."
        )


def _ids_name_same_items(
    batch: Batch, newest: dict[str, tuple[int, Item]], first_row: int, *, known_name: bool
) -> bool:
    """False when a file only happens to count its rows, or name its pages, as another did."""
    differing = alike = 0
    for item in batch.items:
        if item.id in newest and not _is_capture(item):
            row, known = newest[item.id]
            local_id = item.id.isdecimal() or (item.page is not None and not known_name)
            if known.text == item.text:
                alike += 1
            elif row >= first_row and item.page is None:
                return False  # files given together are parts of a corpus, not versions of it
            elif local_id and word_overlap(known.text, item.text) < SAME_TEXT_OVERLAP:
                differing += 1
            else:
                alike += 1
    return differing <= alike


def _number_missing_ids(batch: Batch, prefix: str, newest: dict[str, tuple[int, Item]]) -> None:
    taken = {item.id for item in batch.items}
    if not prefix and any(taken):
        prefix = "row:"
    for number, item in enumerate(batch.items, 1):
        if not item.id:
            item.id = f"{prefix}{number}"
            while item.id in taken or item.id in newest:
                item.id += "'"


def _place_known(ledger: Ledger, item: Item, row: int, known: Item, placement: Placement) -> int:
    same_text = item.text == known.text
    units = ledger.index.units(row) if row < len(ledger.index) else range(0)
    if same_text and item.label in (None, known.label):
        return row
    lined_up = len(item.tokens or ()) == len(known.tokens or ())
    renewed = not same_text and word_overlap(known.text, item.text) < SAME_TEXT_OVERLAP
    contested = _contested(ledger, units, item) if lined_up else []
    if item.label is not None and units and lined_up and not renewed:
        item.label = _without_our_changes(ledger, units, item, known)
        if same_text and (item.tokens, item.label) == (known.tokens, known.label):
            return row
    if item.page and known.page and (item.page.fetched or "~") < (known.page.fetched or ""):
        return row  # an older capture, which arrived late
    if item.label is None and item.tokens is None:
        item.label = known.label
    new_row = placement.add(item, replaces=row)
    if not lined_up:
        if ledger.reviewed[units].any():
            placement.reworded.append(repr(item.id))
    elif renewed:
        placement.stale.append(Entry(kind=Kind.STALE, row=new_row))
    elif contested:
        placement.stale.append(Entry(kind=Kind.STALE, row=new_row, positions=contested if item.tokens else None))
    return new_row


def _without_our_changes(ledger: Ledger, units: range, item: Item, known: Item) -> Label | None:
    """The file's label, with the imported one where it only repeats an answer or a rename, as our own export does.

    Importing those would turn corrections into confirmations, for the counts, the audit and the ranking alike.
    """
    labels, imported = (list(ledger.task.split(one.label, len(units))) for one in (item, known))
    for position, unit in enumerate(units):
        answers = (code for entry, code in ledger.marks.get(unit, ()) if entry.kind == Kind.ANSWER)
        if labels[position] is not None and _is_among(ledger, labels[position], [ledger.given[unit], *answers]):
            labels[position] = imported[position]
    return ledger.task.join(labels)


def _is_among(ledger: Ledger, label: UnitLabel, codes: list[int]) -> bool:
    known = (ledger.space.decode(code) for code in codes if code != UNLABELLED)
    return any(set(names_in(one)) == set(names_in(label)) for one in known)


def _contested(ledger: Ledger, units: range, item: Item) -> list[int]:
    """Positions where the file's label has changed since an answer, and not to that answer."""
    labels = ledger.task.split(item.label, len(units))
    return [
        position
        for position, unit in enumerate(units)
        if ledger.answered[unit] and labels[position] is not None
        if not _is_among(ledger, labels[position], [ledger.given[unit], ledger.current[unit]])
    ]
