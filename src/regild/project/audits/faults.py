"""Kinds of fault, as in Table 2 of San Gil et al.: correct, uninformative text, wrong label and difficult."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regild.arrays import Bools
from regild.audit.goodman import goodman
from regild.audit.sample import Knowledge, bounds_of
from regild.corpus.labels import UNLABELLED
from regild.project.audits.draws import DrawLog
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace

KINDS = ("correct", "uninformative", "wrong", "difficult")
_GROUP_MODES = {"flagged": ("fix", "teach"), "queried": ("learn",)}


@dataclass(frozen=True)
class Share:
    count: int  # among the units that reviewers saw
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class FaultRow:
    """The four intervals hold all at once. A difficult case is not also counted as correct or wrong."""

    group: str  # "corpus" (as imported, by the audit), "flagged" (by "fix" or "teach") or "queried" (by "learn")
    seen: int
    shares: dict[str, Share]  # by kind


def fault_rows(workspace: Workspace, confidence: float) -> list[FaultRow]:
    ledger = workspace.ledger
    kinds = _kinds(ledger)
    rows = [_corpus_row(workspace, kinds, confidence)]
    for group, modes in _GROUP_MODES.items():
        served = [
            unit
            for unit, marks in ledger.marks.items()
            if any(mark.entry.mode in modes and mark.entry.method for mark in marks)
        ]
        counts = [int(kinds[kind][served].sum()) for kind in KINDS]
        if seen := sum(counts):
            columns = zip(KINDS, counts, *goodman(counts, confidence), strict=True)
            shares = {kind: Share(count, count / seen, float(low), float(high)) for kind, count, low, high in columns}
            rows.append(FaultRow(group, seen, shares))
    return [row for row in rows if row is not None]


def _kinds(ledger: Ledger) -> dict[str, Bools]:
    """The units known to be of each kind."""
    difficult = np.zeros(len(ledger.given), bool)
    for entry in ledger.entries:
        if entry.difficult and entry.action not in ledger.undone:
            difficult[ledger.units_of(entry)] = True
    difficult &= ledger.active
    plain = ledger.active & ledger.answered & ~difficult
    wrong = (ledger.given != UNLABELLED) & (ledger.current != ledger.given)
    uninformative = ledger.uninformative & ledger.index.live[ledger.index.rows]
    return dict(zip(KINDS, (plain & ~wrong, uninformative, plain & wrong, difficult), strict=True))


def _corpus_row(workspace: Workspace, kinds: dict[str, Bools], confidence: float) -> FaultRow | None:
    ledger, sample = workspace.ledger, DrawLog.of(workspace).sample()
    corpus = (ledger.given != UNLABELLED) & (ledger.active | kinds["uninformative"])
    judged = corpus & np.logical_or.reduce(list(kinds.values()))
    unknown, size = corpus & ~judged, int(corpus.sum())
    tail, nothing = (1 - confidence) / 2 / len(KINDS), np.zeros_like(corpus)
    faults = {kind: kinds[kind] & corpus for kind in KINDS[1:]}
    # The draws favour faults, so "correct" is bounded through its complement.
    faults["correct"] = judged & ~kinds["correct"]
    seen = np.flatnonzero(corpus) if sample is None or not unknown.any() else sample.units
    shares = {}
    for kind in KINDS:
        bounds = bounds_of(sample, Knowledge(faults[kind], unknown, nothing), tail)
        if bounds is None or not size:
            return None
        best, low, high = ((int(faults[kind].sum()) + count) / size for count in bounds[:3])
        count = int(kinds[kind][seen].sum())
        shares[kind] = Share(count, 1 - best, 1 - high, 1 - low) if kind == "correct" else Share(count, best, low, high)
    return FaultRow("corpus", sum(share.count for share in shares.values()), shares)
