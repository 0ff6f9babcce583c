"""What a log entry changed, as the history and the report tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from regild.corpus.item import Item
from regild.corpus.labels import set_in_words
from regild.corpus.segments import plain_name, segments
from regild.corpus.tasks import names_in
from regild.project.case import Excerpt, excerpt_around, names_of
from regild.project.state.ledger import Ledger
from regild.project.state.undone_merges import parted_names
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind

# In these modes the reviewer is shown the label as others have left it.
_PRESENT_LABEL_MODES = ("recheck", "edit", "browse")


@dataclass(frozen=True)
class Change:
    """One thing that an action did. Labels are in words, and None where they do not apply."""

    kind: str
    id: str | None  # None when it is about a label, not an item
    row: int | None
    positions: list[int]  # an entity's are whole, before and after
    text: str  # an excerpt, or a label's definition
    before: str | None
    after: str | None
    note: str | None
    difficult: bool
    merge: bool = False  # a rename to a label that was there already
    # The same as data. A document has names, which are None while it is unlabelled; tokens have (words, name) segments.
    parts: Excerpt | None = field(default=None, repr=False)
    names_before: list[str] | None = field(default=None, repr=False)
    names_after: list[str] | None = field(default=None, repr=False)
    segments_before: list[tuple[str, str | None]] = field(default_factory=list, repr=False)
    segments_after: list[tuple[str, str | None]] = field(default_factory=list, repr=False)


def changes_of(workspace: Workspace, entries: Sequence[Entry], items: dict[int, Item]) -> list[Change]:
    """One for each of an action's entries. Those that together changed one entity are one change."""
    changes: dict[object, Change] = {}
    for entry in entries:
        if entry.kind == Kind.CORRECT:
            continue  # the model's corrections are too many to list
        if entry.row is None:
            changes[entry.seq] = _label_change(entry, entries)
        elif entry.kind != Kind.ANSWER:
            changes[entry.seq] = _item_change(entry, entry.row, items[entry.row], entry.positions or [])
        else:
            codes = _codes_around(workspace.ledger, entry.row, entry)
            change = _relabelling(workspace, entry, entry.row, items[entry.row], entry.positions or [], *codes)
            changes.setdefault((entry.row, *change.positions), _as_said(workspace.ledger, entry, change))
    return list(changes.values())


def correction_at(workspace: Workspace, unit: int, entry: Entry) -> Change:
    """From a unit's imported label to its present one, which `entry` gave."""
    ledger = workspace.ledger
    row = int(ledger.index.rows[unit])
    units, item = ledger.index.units(row), workspace.items([row])[row]
    positions = [unit - units.start] if ledger.task.tokenised else []
    before, after = (codes[units.start : units.stop].tolist() for codes in (ledger.given, ledger.current))
    return _relabelling(workspace, entry, row, item, positions, before, after)


def _as_said(ledger: Ledger, entry: Entry, change: Change) -> Change:
    """An answer that named a merged label said "this or that", though the merge has been undone since."""
    parted = parted_names(ledger.renames, entry.seq)
    said = {
        plain_name(part, ledger.scheme): " or ".join(plain_name(other, ledger.scheme) for other in parted[name])
        for name in parted.keys() & names_in(entry.label)
        for part in parted[name]
    }
    if not said:
        return change
    names = change.names_after and list(dict.fromkeys(said.get(name, name) for name in change.names_after))
    runs = [(words, name and said.get(name, name)) for words, name in change.segments_after]
    after = set_in_words(names) if names else " ".join(name or "" for _, name in runs)
    return replace(change, after=after, names_after=names, segments_after=runs)


def _label_change(entry: Entry, action: Sequence[Entry]) -> Change:
    detail = entry.detail or {}
    text, old, new = detail.get("definition", ""), detail.get("old"), detail.get("new", detail.get("label"))
    merge = entry.kind == Kind.RENAME and any((other.detail or {}).get("merge") for other in action)
    return Change(entry.kind, None, None, [], text, old, new, None, False, merge, None, old and [old], new and [new])


def _item_change(entry: Entry, row: int, item: Item, positions: list[int]) -> Change:
    parts = excerpt_around(item, positions)
    return Change(entry.kind, item.id, row, positions, str(parts), None, None, entry.note, entry.difficult, parts=parts)


def _relabelling(
    workspace: Workspace, entry: Entry, row: int, item: Item, positions: list[int], *codes: list[int]
) -> Change:
    """`codes` are those of the whole item, before and after."""
    space, scheme = workspace.ledger.space, workspace.ledger.scheme
    if not positions:
        (old,), (new,) = codes
        return replace(
            _item_change(entry, row, item, []),
            before=space.describe(old),
            after=space.describe(new),
            names_before=names_of(workspace, old),
            names_after=names_of(workspace, new),
        )
    sides = [segments([space.names[code] if code >= 0 else None for code in side], scheme) for side in codes]
    runs, reach = [range(start, stop) for side in sides for start, stop, _ in side], set(positions)
    while (wider := {at for run in runs if not reach.isdisjoint(run) for at in run}) != reach:
        reach = wider
    positions, tokens = sorted(reach), item.tokens or []
    before, after = (" ".join(space.describe(side[at]) for at in positions) for side in codes)
    was, now = ([(" ".join(tokens[a:b]), name) for a, b, name in side if a in reach] for side in sides)
    change = _item_change(entry, row, item, positions)
    return replace(change, before=before, after=after, segments_before=was, segments_after=now)


def _codes_around(ledger: Ledger, row: int, entry: Entry) -> tuple[list[int], list[int]]:
    """An item's codes before and after an answer's action."""
    own = [other for other in ledger.actions[entry.action] if (other.row, other.kind) == (row, Kind.ANSWER)]
    answered = {
        unit: (other, ledger.answer_code(unit, label, other.seq))
        for other in own
        for units in [ledger.units_of(other)]
        for unit, label in zip(units, ledger.task.split(other.label, len(units)), strict=True)
    }
    before, after = [], []
    for unit in ledger.index.units(row):
        answer, code = answered.get(unit, (None, None))
        before.append(_code_before(ledger, unit, entry, by_anyone=not answer or answer.mode in _PRESENT_LABEL_MODES))
        after.append(before[-1] if code is None else code)
    return before, after


def _code_before(ledger: Ledger, unit: int, entry: Entry, *, by_anyone: bool) -> int:
    """The reviewer's own answer before this action, or anyone's, or else the imported label."""
    earlier = [
        code
        for other, code in ledger.marks.get(unit, ())
        if other.kind == Kind.ANSWER and other.seq < entry.action and (by_anyone or other.reviewer == entry.reviewer)
    ]
    return earlier[-1] if earlier else int(ledger.given[unit])
