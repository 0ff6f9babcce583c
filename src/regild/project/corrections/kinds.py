"""Corrections grouped by the label that they take away and the one that they give."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regild.arrays import Ints
from regild.corpus.iob import OUTSIDE, split_tag
from regild.project.case import excerpt
from regild.project.state.correction_run import Corrections
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace

_EXAMPLES, _KINDS_WITH_EXAMPLES = 3, 100


@dataclass(frozen=True)
class ModelCorrection:
    id: str
    position: int | None
    text: str  # an excerpt
    old: str
    new: str
    confidence: float
    row: int  # the item's place in the project, since ids can repeat


@dataclass(frozen=True)
class CorrectionKind:
    old: str  # in words; for entities, the kind without its prefix
    new: str
    count: int  # units
    confidence: float  # the mean
    examples: list[ModelCorrection]  # from the surest to the least sure


def kinds_of(ledger: Ledger, corrections: Corrections) -> tuple[list[tuple[str, str]], Ints]:
    """The (old, new) pairs, and each correction's place among them. The tokens of one entity are of one kind."""
    space, old = ledger.space, ledger.given[corrections.units]
    if ledger.scheme is None:
        width = len(space.sets)
        pairs, places = np.unique(old.astype(np.int64) * width + corrections.codes, return_inverse=True)
        return [(space.describe(pair // width), space.describe(pair % width)) for pair in pairs.tolist()], places

    def in_words(codes: Iterable[int]) -> str:
        return " + ".join(sorted({split_tag(space.names[code])[1] for code in codes} - {""})) or OUTSIDE

    numbers, places = dict[tuple[str, str], int](), np.zeros(len(old), np.int64)
    for members in _members(corrections.entities):
        places[members] = numbers.setdefault(
            (in_words(old[members]), in_words(corrections.codes[members])), len(numbers)
        )
    return list(numbers), places


def summarise(workspace: Workspace, corrections: Corrections) -> list[CorrectionKind]:
    """Commonest first. Call it inside `synced`."""
    pairs, places = kinds_of(workspace.ledger, corrections)
    kinds = []
    for rank, members in enumerate(sorted(_members(places), key=len, reverse=True)):
        confidences = corrections.confidences[members]
        spread = np.unique(np.linspace(0, len(members) - 1, _EXAMPLES * (rank < _KINDS_WITH_EXAMPLES)).astype(int))
        examples = listed(workspace, corrections.only(members[np.argsort(-confidences, kind="stable")[spread]]))
        old, new = pairs[places[members[0]]]
        kinds.append(CorrectionKind(old, new, len(members), float(confidences.mean()), examples))
    return kinds


def listed(workspace: Workspace, corrections: Corrections) -> list[ModelCorrection]:
    ledger, index = workspace.ledger, workspace.ledger.index
    rows = index.rows[corrections.units].tolist()
    items, found = workspace.items(rows) if rows else {}, []
    for row, unit, code, confidence in zip(rows, *(column.tolist() for column in corrections[:3]), strict=True):
        position = unit - int(index.offsets[row]) if workspace.task.tokenised else None
        old, new = ledger.space.describe(ledger.given[unit]), ledger.space.describe(code)
        text = excerpt(items[row], position)
        found.append(ModelCorrection(str(items[row].id), position, text, old, new, confidence, row))
    return found


def _members(groups: Ints) -> list[Ints]:
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else []
