"""A case: what a reviewer is shown, and answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from regild.arrays import Ints
from regild.corpus.evidence import RATERS, likeliest_label
from regild.corpus.item import Item, Label
from regild.corpus.labels import UNLABELLED
from regild.corpus.tasks import UnitLabel, names_in
from regild.methods.base import Method, Reason
from regild.project.audits.draws import AUDIT
from regild.project.state.ledger import OVERRULING_MODES
from regild.project.state.workspace import Workspace
from regild.store.log import DEFAULT_REVIEWER

_EXCERPT_CHARACTERS = 300
_EXCERPT_WORDS = 8


@dataclass(frozen=True)
class Excerpt:
    """Some tokens among the words around them. A document's start is all `before`."""

    before: str
    marked: str = ""
    after: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.before, self.marked and f"[{self.marked}]", self.after]))


@dataclass(frozen=True)
class Neighbour:
    """Another unit that one of a case's reasons points to."""

    id: str
    text: str  # an excerpt; a token is in [brackets] among the words around it
    label: str  # as it stands now, in words
    imported_label: str
    kind: str  # "similar", "corrected", "duplicate" or "other"
    position: int | None = None
    parts: Excerpt | None = field(default=None, repr=False)  # of `text`
    names: list[str] | None = field(default=None, repr=False)  # in `label`; None is unlabelled
    imported_names: list[str] | None = field(default=None, repr=False)


@dataclass
class Case:
    id: str
    text: str
    label: Label | None  # for tokens, one tag for each of `positions`
    suggestion: Label | None = None
    score: float = 0.0  # by default in "fix" and "recheck", the chance that `label` is wrong
    confidence: float | None = None  # the chance that `suggestion` is right
    auto_label: Label | None = None  # what `auto_correct` put in place of `label`, until someone answers
    reasons: list[str] = field(default_factory=list)
    neighbours: list[Neighbour] = field(default_factory=list, repr=False)
    positions: list[int] = field(default_factory=list)  # words of the sentence, from zero; empty for documents
    tokens: list[str] | None = field(default=None, repr=False)
    tags: list[str | None] | None = field(default=None, repr=False)  # of the whole sentence
    url: str | None = field(default=None, repr=False)
    opinions: dict[str, Label | None] = field(default_factory=dict, repr=False)  # by reviewer, in "settle"
    fields: dict[str, str] = field(default_factory=dict, repr=False)  # the parts of `text`, if it has several
    annotator: str | None = field(default=None, repr=False)  # who gave the imported label
    metadata: dict[str, str] = field(default_factory=dict, repr=False)
    split: str | None = field(default=None, repr=False)
    # Of the imported raters, each with a name where there is one. Empty where the answer must be the reviewer's own.
    votes: list[tuple[str | None, Label | None]] = field(default_factory=list, repr=False)
    # Likewise: what each opinion column, the user's probabilities and each language model take the label to be.
    other_labels: dict[str, Label] = field(default_factory=dict, repr=False)
    excluded: bool = field(default=False, repr=False)  # answering it then brings its item back
    mode: str = "edit"
    blind: bool = field(default=False, repr=False)  # an audit hides its label, so that the answer is the reviewer's own
    method: str | None = field(default=None, repr=False)
    reviewer: str = field(default=DEFAULT_REVIEWER, repr=False)
    row: int = field(default=-1, repr=False)  # the item's place in the project
    revision: int = field(default=0, repr=False, compare=False)  # the log's latest entry when it was shown


def beside(case: Case, positions: list[int]) -> Case:
    """A case for other tokens of the same sentence, which its reviewer changed in passing."""
    mode = case.mode if case.mode in OVERRULING_MODES else "edit"
    return replace(case, positions=positions, mode=mode, method=None, blind=False)


def plain_cases(
    workspace: Workspace, spans: Sequence[Sequence[int]], mode: str, reviewer: str, *, fresh_eyes: bool = False
) -> list[Case]:
    """A case for each run of units, with no model's opinion. `fresh_eyes` hides other reviewers' answers to it."""
    ledger = workspace.ledger
    index, codes = ledger.index, ledger.given if fresh_eyes else ledger.current
    items = workspace.items(index.rows[units[0]] for units in spans)
    cases = []
    for units in spans:
        row = int(index.rows[units[0]])
        item, sentence = items[row], index.units(row)
        case = Case(str(item.id), item.text, workspace.label(units, codes), mode=mode, reviewer=reviewer, row=row)
        case.url, case.revision = item.page.url if item.page else None, ledger.entries[-1].seq
        case.fields, case.metadata = item.fields or {}, item.metadata or {}
        case.annotator, case.split = item.annotator, item.split
        if workspace.task.tokenised:
            case.positions = [int(unit) - sentence.start for unit in units]
            case.tokens = item.tokens
            shown = [(codes if unit in units else ledger.current)[unit] for unit in sentence]
            case.tags = [None if code == UNLABELLED else ledger.space.names[code] for code in shown]
        if mode == AUDIT:
            case.blind, case.label = True, None
            case.tags = case.tags and [None if at in case.positions else tag for at, tag in enumerate(case.tags)]
        elif (ledger.exported[units] != ledger.current[units]).any():
            case.auto_label = workspace.label(units, ledger.exported)
            words = " ".join(map(ledger.space.describe, ledger.exported[units]))
            case.reasons.append(f"The model has corrected this to {words}. Your answer overrules it.")
        cases.append(case)
    return cases


def add_opinion(workspace: Workspace, cases: Sequence[Case], spans: Sequence[Sequence[int]], method: Method) -> None:
    """Fill in each case's score, suggestion and reasons. A span is as suspect as its most suspect token."""
    if not cases:
        return
    starts = np.cumsum([0, *map(len, spans)])
    units = np.concatenate([np.asarray(span, np.int64) for span in spans])
    scores, suggestions, confidences = method.assess_cases(spans)
    parts = [slice(start, stop) for start, stop in pairwise(starts)]
    leads = np.array([part.start + np.argmax(scores[part]) for part in parts])
    explanations = method.explain(units[leads])
    rows = workspace.ledger.index.rows
    items = workspace.items(rows[unit] for reasons in explanations for reason in reasons for unit in reason.units)
    for case, part, lead, reasons in zip(cases, parts, leads, explanations, strict=True):
        case.score = float(scores[lead])
        case.suggestion = _suggestion(workspace, units[part], suggestions[part])
        confidence = float(np.min(confidences[part]))
        case.confidence = None if np.isnan(confidence) or case.suggestion is None else confidence
        case.reasons += [reason.text for reason in reasons]
        case.neighbours = _neighbours(workspace, reasons, items)


def add_evidence(workspace: Workspace, cases: Sequence[Case], spans: Sequence[Sequence[int]]) -> None:
    """Fill in each case's votes and other labels."""
    ballots, space = workspace.ledger.ballots, workspace.ledger.space
    for case, units in zip(cases, spans, strict=True):
        votes: dict[tuple[int, int], list[UnitLabel]] = {}
        for at, unit in enumerate(units):
            seen: Counter[int] = Counter()  # raters without a name share one number
            for vote in range(*ballots.units.searchsorted(np.array([unit, unit + 1], ballots.units.dtype))):
                seen[rater := int(ballots.raters[vote])] += 1
                votes.setdefault((rater, seen[rater]), [None] * len(units))[at] = space.decode(ballots.codes[vote])
        case.votes = [(ballots.names[rater], workspace.task.join(labels)) for (rater, _), labels in votes.items()]
        for name, opinions in workspace.pool.evidence.opinions.items():
            label = workspace.task.join([likeliest_label(opinions, unit, space) for unit in units])
            if name != RATERS and label is not None:
                case.other_labels[name] = label


def excerpt(item: Item, position: int | None) -> str:
    """Enough of an item to recognise it by."""
    return str(excerpt_around(item, [] if position is None else [position]))


def excerpt_around(item: Item, positions: Sequence[int]) -> Excerpt:
    if item.tokens is None or not positions:
        return Excerpt(item.text if len(item.text) <= _EXCERPT_CHARACTERS else item.text[:_EXCERPT_CHARACTERS] + "…")
    start, stop = min(positions), max(positions) + 1
    edges = (max(0, start - _EXCERPT_WORDS), start, stop, stop + _EXCERPT_WORDS)
    return Excerpt(*(" ".join(item.tokens[first:last]) for first, last in pairwise(edges)))


def names_of(workspace: Workspace, code: int) -> list[str] | None:
    """The names in one unit's label, or None if it is unlabelled."""
    return None if code == UNLABELLED else names_in(workspace.ledger.space.decode(code))


def _suggestion(workspace: Workspace, units: Ints, suggested: Ints) -> Label | None:
    if np.all(suggested == UNLABELLED):
        return None
    codes = np.where(suggested == UNLABELLED, workspace.ledger.current[units], suggested)
    return workspace.label(range(len(codes)), codes)


def _neighbours(workspace: Workspace, reasons: list[Reason], items: dict[int, Item]) -> list[Neighbour]:
    ledger, found = workspace.ledger, dict[int, Neighbour]()
    for reason in reasons:
        for unit in reason.units:
            row = int(ledger.index.rows[unit])
            position = int(unit - ledger.index.offsets[row]) if workspace.task.tokenised else None
            now, imported = (ledger.space.describe(codes[unit]) for codes in (ledger.current, ledger.given))
            parts = excerpt_around(items[row], [] if position is None else [position])
            names = (names_of(workspace, codes[unit]) for codes in (ledger.current, ledger.given))
            neighbour = Neighbour(str(items[row].id), str(parts), now, imported, reason.kind, position, parts, *names)
            found.setdefault(unit, neighbour)
    return list(found.values())
