"""What an interactive reviewer needs beyond `next` and `answer`: span edits, and cases that stay on a screen."""

from collections.abc import Iterable, Sequence

from regild.corpus.segments import Segment, retagged, runs
from regild.errors import InputError
from regild.project.case import Case, beside
from regild.project.review.answers import case_entry, check_cases, in_view, item_units, restorations
from regild.project.review.label_names import meant_kind, meant_label
from regild.project.review.queue import BROWSE, opened_cases
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import leases
from regild.store.log import Kind
from regild.store.values import storable


def current_tags(ledger: Ledger, row: int) -> list[str | None]:
    codes = ledger.current[list(item_units(ledger, row))].tolist()
    return [ledger.space.names[code] if code >= 0 else None for code in codes]


def hold(workspace: Workspace, cases: Iterable[Case], reviewer: str, purpose: str) -> None:
    """Make these cases the reviewer's only leases for `purpose`, except those that someone else has."""
    places = {(case.row, position) for case in cases for position in case.positions or [0]}
    with workspace.database.write(durable=False) as connection:
        free = sorted(places - leases.held_by_others(connection, reviewer))
        leases.replace(connection, reviewer, purpose, free, workspace.settings.lease_seconds)


def case_at(workspace: Workspace, row: int, positions: Sequence[int] = (), *, reviewer: str | None = None) -> Case:
    """Like `Project.case`, by `Case.row`, which differs even between rows that repeat an id.

    It is for a screen that shows the item's history, so its answer overrules the earlier ones.
    """
    with workspace.synced() as ledger:
        units = item_units(ledger, row, positions)
        return opened_cases(workspace, [units], BROWSE, reviewer)[0]


def retag(
    workspace: Workspace,
    case: Case,
    edits: Iterable[tuple[int, int, str | None]],
    reviewer: str | None,
    note: str | None,
    difficult: bool,
    key: str | None,
) -> int:
    check_cases(workspace, [case])
    if not case.positions:
        raise InputError("Only a token case can be retagged. Use project.answer for a document.")
    with workspace.synced() as ledger:
        item_units(ledger, case.row, case.positions)
        tags, scheme = current_tags(ledger, case.row), ledger.scheme
        # The reviewer confirms the tags that were shown, even if someone else has answered since.
        for position, tag in zip(case.positions, case.label or [None] * len(case.positions), strict=False):
            tags[position] = tag and meant_label(ledger, tag, case.revision)
        meant = [Segment(start, stop, name and meant_kind(ledger, name, case.revision)) for start, stop, name in edits]
        new = retagged(tags, meant, scheme, confirmed=case.positions)
        parts = [case, *(beside(case, run) for run in runs(new.keys() - case.positions))]
        for at, part in enumerate(parts):
            # Around a case that a method picked, the sentence shows what others have answered.
            if part.mode == BROWSE or (part.mode == "edit" and case.method):
                parts[at] = in_view(ledger, part, reviewer)
    entries = [
        case_entry(Kind.ANSWER, part, reviewer, label=[storable(new[position]) for position in part.positions])
        for part in parts
    ]
    entries[0].note, entries[0].difficult = note, difficult
    return workspace.append([*entries, *restorations([case] if case.excluded else [], reviewer)], key)
