"""What an interactive reviewer needs beyond `next` and `answer`: span edits, and cases that stay on a screen."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from regild.corpus.iob import Scheme
from regild.corpus.segments import Segment, lone_tag, plain_name, retagged, runs
from regild.errors import InputError
from regild.project.case import Case, beside, plain_cases
from regild.project.review.answers import case_entry, check_cases
from regild.project.review.queue import reviewer_name
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Part, Workspace
from regild.store import leases, log
from regild.store.log import Kind
from regild.store.values import storable

_RENAMING = (Kind.RENAME, Kind.UNDO)


class Vantage(NamedTuple):
    """The labels at the moment at which cases are shown."""

    labels: str  # changes when a label is added, defined or renamed
    scheme: Scheme | None


def item_units(ledger: Ledger, row: int, positions: Sequence[int] = ()) -> Sequence[int]:
    """An item's units, or those at `positions`."""
    if row not in range(len(ledger.index)) or ledger.index.purged[row]:
        raise InputError("This item is not in the project, or was purged from it.")
    units = ledger.index.units(row)
    if any(position not in range(len(units)) for position in positions):
        raise InputError(f"The positions {list(positions)} do not fit this item.")
    return [units[position] for position in positions] or units


def current_tags(ledger: Ledger, row: int) -> list[str | None]:
    codes = ledger.current[list(item_units(ledger, row))].tolist()
    return [ledger.space.names[code] if code >= 0 else None for code in codes]


def hold(workspace: Workspace, cases: Iterable[Case], reviewer: str, purpose: str) -> None:
    """Make these cases the reviewer's only leases for `purpose`, except those that someone else has."""
    places = {(case.row, position) for case in cases for position in case.positions or [0]}
    with workspace.database.write(durable=False) as connection:
        free = sorted(places - leases.held_by_others(connection, reviewer))
        leases.replace(connection, reviewer, purpose, free, workspace.settings.lease_seconds)


class Editing(Part):
    @property
    def uid(self) -> str:
        """Tells this project from every other, wherever its folder is."""
        return self._workspace.folder.id

    @property
    def scheme(self) -> Scheme | None:
        with self._workspace.synced() as ledger:
            return ledger.scheme

    @property
    def revision(self) -> int:
        """The number of the log's latest entry."""
        with self._workspace.synced() as ledger:
            return ledger.entries[-1].seq

    def vantage(self) -> Vantage:
        with self._workspace.synced() as ledger:
            changes = ledger.standing(Kind.DEFINE, Kind.RENAME)
            labels = f"{len(ledger.space.names)}-{len(changes)}-{changes[-1].seq if changes else 0}"
            return Vantage(labels, ledger.scheme)

    def overtaken(self, row: int, revision: int) -> bool:
        """Whether this item was answered after `revision`, or a label may have a new name. It waits for no model."""
        with self._workspace.database.read() as connection:
            later = log.entries_after(connection, revision)
        return any(entry.row == row if entry.kind == Kind.ANSWER else entry.kind in _RENAMING for entry in later)

    def present_name(self, label: str, revision: int) -> str:
        """What a label, tag or entity kind that was seen at `revision` is called now."""
        with self._workspace.synced() as ledger:
            if plain_name(label, ledger.scheme) != label:
                return ledger.present_name(label, revision)
            return plain_name(ledger.present_name(lone_tag(label, ledger.scheme), revision), ledger.scheme)

    def case_at(self, row: int, positions: Sequence[int] = (), *, reviewer: str | None = None) -> Case:
        """Like `case`, by `Case.row`, which differs even between rows that repeat an id."""
        with self._workspace.synced() as ledger:
            units = item_units(ledger, row, positions)
            return plain_cases(self._workspace, [units], "edit", reviewer_name(reviewer))[0]

    def hold(self, cases: Iterable[Case], *, reviewer: str | None = None, purpose: str = "screen") -> None:
        """Keep cases leased through the following `next`, in place of those last held for this `purpose`."""
        hold(self._workspace, cases, reviewer_name(reviewer), purpose)

    def retag(
        self,
        case: Case,
        edits: Iterable[tuple[int, int, str | None]] = (),
        *,
        reviewer: str | None = None,
        note: str | None = None,
        difficult: bool = False,
        key: str | None = None,
    ) -> int:
        """Answer a token case by labelling any runs of its sentence, each (start, stop, label), as one action.

        Under an IOB scheme the label is an entity kind or "O", and the prefixes are written validly.
        The case's tokens that no edit covers are confirmed.
        """
        check_cases(self._workspace, [case])
        if not case.positions:
            raise InputError("Only a token case can be retagged. Use project.answer for a document.")
        with self._workspace.synced() as ledger:
            item_units(ledger, case.row, case.positions)
            tags, scheme = current_tags(ledger, case.row), ledger.scheme
        # The reviewer confirms the tags that were shown, even if someone else has answered since.
        for position, tag in zip(case.positions, case.label or [None] * len(case.positions), strict=False):
            tags[position] = tag
        new = retagged(tags, [Segment(*edit) for edit in edits], scheme, confirmed=case.positions)
        others = [beside(case, run) for run in runs(new.keys() - case.positions)]
        entries = [
            case_entry(Kind.ANSWER, part, reviewer, label=[storable(new[position]) for position in part.positions])
            for part in (case, *others)
        ]
        entries[0].note, entries[0].difficult = note, difficult
        return self._workspace.append(entries, key)
