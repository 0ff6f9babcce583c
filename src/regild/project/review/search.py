"""Searching the items, by text, label, score and state."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.corpus.labels import UNLABELLED
from regild.corpus.segments import plain_name
from regild.errors import InputError
from regild.project.case import Case
from regild.project.evidence.selection import Where, units_where
from regild.project.review import word_index
from regild.project.review.queue import BROWSE, opened_cases
from regild.project.review.remarks import Remark, remarks
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import items
from regild.store.log import Entry

_MOST_SCORED, _QUEUE_HEAD = 20_000, 400
_TURN, _PAUSE = 4096, 0.001  # units, and seconds
_SHOWN_STATES = (
    "excluded",
    "disputed",
    "auto-corrected",
    "corrected",
    "labelled",
    "confirmed",
    "skipped",
    "unlabelled",
    "unreviewed",
)


@dataclass(frozen=True)
class Hit:
    case: Case  # ready for `answer`
    state: str
    score: float | None  # the chance that the label is wrong; None once it is reviewed, or if there is no label
    remarks: list[Remark] = field(default_factory=list)  # notes and difficult marks, oldest first


@dataclass(frozen=True)
class SearchResult:
    total: int
    hits: list[Hit]


def carries(ledger: Ledger, name: str) -> Bools:
    """By label code, whether it includes this label, tag or entity kind. UNLABELLED indexes the last entry."""
    space, scheme = ledger.space, ledger.scheme
    columns = {column for column, known in enumerate(space.names) if name in (known, plain_name(known, scheme))}
    return np.array([*(not columns.isdisjoint(label) for label in space.sets), False])


def _marked(ledger: Ledger, units: Ints | set[int]) -> Bools:
    marked = np.zeros(len(ledger.given), bool)
    marked[list(units) if isinstance(units, set) else units] = True
    return marked


def _remarked(workspace: Workspace, test: Callable[[Entry], object]) -> set[int]:
    return {unit for unit, entries in remarks(workspace).items() if any(map(test, entries))}


STATES: dict[str, Callable[[Ledger], Bools]] = {
    "unreviewed": lambda ledger: ~ledger.reviewed & ~ledger.excluded,
    "reviewed": lambda ledger: ledger.reviewed,
    "corrected": lambda ledger: (ledger.current != ledger.given) & (ledger.given != UNLABELLED) & ~ledger.excluded,
    "auto-corrected": lambda ledger: ledger.auto_corrected,
    "confirmed": lambda ledger: ledger.answered & (ledger.current == ledger.given) & ~ledger.excluded,
    "labelled": lambda ledger: ledger.answered & (ledger.given == UNLABELLED) & ~ledger.excluded,
    "unlabelled": lambda ledger: ledger.current == UNLABELLED,
    "skipped": lambda ledger: _marked(ledger, set[int]().union(*ledger.skipped.values())) & ~ledger.reviewed,
    "disputed": lambda ledger: _marked(ledger, ledger.disputed),
    "excluded": lambda ledger: ledger.excluded,
}
_REMARKS: dict[str, Callable[[Entry], object]] = {"difficult": attrgetter("difficult"), "noted": attrgetter("note")}


def search(
    workspace: Workspace,
    text: str,
    label: str | None,
    state: str | None,
    min_score: float,
    max_score: float,
    by_score: bool,
    offset: int,
    limit: int,
    where: Where | None = None,
) -> SearchResult:
    if state is not None and state not in STATES | _REMARKS:
        raise InputError(f"There is no state {state!r}. Choose from: {', '.join(STATES | _REMARKS)}.")
    if offset < 0 or limit < 0:
        raise InputError("The offset and the limit cannot be negative.")
    with_text = _units_with(workspace, text.strip()) if text.strip() else None
    with workspace.synced() as ledger:
        index = ledger.index
        wanted = index.live[index.rows] & units_where(workspace, where)
        if label is not None:
            wanted &= carries(ledger, label)[ledger.current]
        if state in _REMARKS:
            wanted &= _marked(ledger, _remarked(workspace, _REMARKS[state]))
        elif state is not None:
            wanted &= STATES[state](ledger)
        units = np.flatnonzero(wanted) if with_text is None else with_text[wanted[with_text]]
    scores = np.full(len(wanted), np.nan)  # by unit; each is scored once, so what is shown is what was sorted
    if min_score > 0 or max_score < 1:
        _score(workspace, units, scores)
        units = units[(scores[units] >= min_score) & (scores[units] <= max_score)]
    if by_score:
        units = _most_suspect_first(workspace, units, scores)
    if index.scheme:  # an entity is one hit, at the rank of its first token to pass
        units = units[np.sort(np.unique(index.cases[units], return_index=True)[1])]
    shown = units[offset : offset + limit]
    _score(workspace, shown, scores)
    with workspace.synced():
        return SearchResult(len(units), _hits(workspace, shown, scores[shown]))


def _units_with(workspace: Workspace, text: str) -> Ints:
    with workspace.synced() as ledger, workspace.database.read() as connection:
        rows = [row for found in items.rows_by_id(connection, [text]).values() for row in found]
        named = [unit for row in rows for unit in ledger.index.units(ledger.index.latest(row))]
        terms = word_index.terms_of(text)
        noted = _remarked(workspace, lambda entry: all(term in word_index.fold(entry.note or "") for term in terms))
    if workspace.task.tokenised:
        words = word_index.word_index(workspace)
        found = words.phrase(text.split())
        found = found if len(found) or named else words.containing(text)
    else:
        found = word_index.documents_with(workspace, text)
    return np.union1d(found, np.array([*named, *noted], np.int64))


def _open_to_doubt(ledger: Ledger, units: Ints) -> Bools:
    doubtable: Bools = ledger.active[units] & ~ledger.reviewed[units] & (ledger.given[units] != UNLABELLED)
    return doubtable


def _most_suspect_first(workspace: Workspace, units: Ints, scores: Floats) -> Ints:
    """Scoring a large corpus is slow, so there the queue's head comes first, and then the rest."""
    with workspace.synced() as ledger:
        head = units[_open_to_doubt(ledger, units)]
        if np.isnan(scores[head]).sum() > _MOST_SCORED:
            head = workspace.method("fix").pick(_QUEUE_HEAD, _marked(ledger, head))
    _score(workspace, head, scores)
    return np.concatenate([head[highest(scores[head], len(head))], units[~np.isin(units, head)]])


def _score(workspace: Workspace, units: Ints, scores: Floats) -> None:
    """Fill in these units' missing scores. Call it outside `synced`, so that reviewers are served between its turns."""
    units = units[np.isnan(scores[units])]
    for start in range(0, len(units), _TURN):
        turn = units[start : start + _TURN]
        with workspace.synced() as ledger:
            if len(turn := turn[_open_to_doubt(ledger, turn)]):
                scores[turn] = workspace.method("fix").assess(turn).scores
        time.sleep(_PAUSE)  # locks are not fair: without it, this thread would take the next turn too


def _hits(workspace: Workspace, units: Ints, scores: Floats) -> list[Hit]:
    ledger, index = workspace.ledger, workspace.ledger.index
    spans = [
        [other for other in index.units(int(index.rows[unit])) if index.cases[other] == index.cases[unit]]
        for unit in units
    ]
    states = {name: STATES[name](ledger)[units] for name in _SHOWN_STATES}
    cases, said = opened_cases(workspace, spans, BROWSE, None), remarks(workspace)

    def remarks_on(span: list[int]) -> list[Remark]:
        entries = {entry.seq: entry for unit in span for entry in said.get(unit, ())}
        return [Remark(entry.reviewer, entry.note, entry.difficult) for _, entry in sorted(entries.items())]

    return [
        Hit(
            case,
            next(name for name in states if states[name][at]),
            None if np.isnan(score) else float(score),
            remarks_on(spans[at]),
        )
        for at, (case, score) in enumerate(zip(cases, scores, strict=True))
    ]
