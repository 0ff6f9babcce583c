"""Auditing labels that a model keeps changing.

A draw is fair evidence about a version of the labels only if that version was made without the draw's answer: a model
does well on what it has learnt from. So the imported labels and each run of auto-correction are separate versions, and
each is judged by the draws that were answered after it was made. An older version still bounds today's labels, less
tightly, since each label that differs from it may be one error more or one fewer.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regild.arrays import Ints
from regild.audit.sample import Bounds, Knowledge, Sample
from regild.corpus.labels import UNLABELLED
from regild.project.audits.draws import DrawLog
from regild.project.state.correction_run import Corrections
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind

_RECENT = 4  # earlier versions that are tried


@dataclass(frozen=True)
class Version:
    made: int  # the latest log entry that it may depend on; 0 for the imported labels
    labels: Ints
    known: Knowledge  # which of those labels are wrong
    sample: Sample | None
    changed: int  # unknown units whose exported label is another


class Finding(NamedTuple):
    bounds: Bounds  # on the wrong labels in the export
    version: Version


def wrong_labels(ledger: Ledger, labels: Ints | None = None) -> Knowledge:
    """What the answers say of some labels, by default the imported ones."""
    imported = ledger.given != UNLABELLED
    changed = imported & ledger.answered & (ledger.current != (ledger.given if labels is None else labels))
    unknown = imported & ~ledger.answered
    unknown[list(ledger.stale)] = True  # the answer was about an earlier text
    unknown[ledger.rubber_stamped()] = True
    return Knowledge(changed & ledger.active & ~unknown, unknown & ledger.active, changed & ~ledger.active)


def versions(workspace: Workspace) -> list[Version]:
    """The standing version, then each that has more draws than any that is closer to it."""
    ledger, draws, partial = workspace.ledger, DrawLog.of(workspace), _partial_answers(workspace.ledger)
    made = max([_seen_by(ledger.run), *(seq for seq, _, _ in partial[-1:])])
    standing = version_of(workspace, ledger.run, made)
    if not len(draws.units) or not draws.first_unseen_at(made):
        return [standing]
    earlier: dict[int, tuple[Entry | None, int]] = {}
    runs = [(run, _seen_by(run)) for run in ledger.by_kind[Kind.CORRECT]]
    seqs = {seq for seq, _, _ in partial}
    ends = [seq for seq in seqs if seq + 1 not in seqs]  # of each pattern's entries
    patterns = [(ledger.run if _seen_by(ledger.run) < at else None, at) for at in ends]
    for run, at in sorted([*runs, *patterns], key=lambda pair: pair[1]):
        earlier[draws.first_unseen_at(at)] = run, at  # of those that share their draws, the last is likely the closest
    others = [version_of(workspace, run, at) for run, at in [(None, 0), *list(earlier.values())[-_RECENT:]]]
    useful, start = [standing], draws.first_unseen_at(made)
    for other in sorted(others, key=lambda version: version.changed):
        if other.sample and other.sample.start < start:
            useful.append(other)
            start = other.sample.start
    return useful


def version_of(workspace: Workspace, run: Entry | None = None, made: int = 0) -> Version:
    """The imported labels, with a run's corrections and the partial answers up to log entry `made`."""
    ledger, draws, labels = workspace.ledger, DrawLog.of(workspace), workspace.ledger.given
    if made:
        corrections, labels = _corrections(workspace, run), labels.copy()
        labels[corrections.units] = corrections.codes
        for seq, unit, code in _partial_answers(ledger):
            labels[unit] = code if seq <= made else labels[unit]
    known = wrong_labels(ledger, labels)
    changed = np.count_nonzero((labels != ledger.exported) & known.unknown & ~ledger.answered)
    return Version(made, labels, known, draws.sample(draws.first_unseen_at(made)), int(changed))


def narrowest(candidates: list[Version], bounds_of: Callable[[Version], Bounds | None]) -> Finding | None:
    findings = []
    for version in candidates:
        if (bounds := bounds_of(version)) is not None:
            high = min(bounds.high + version.changed, int(np.count_nonzero(version.known.unknown)))
            findings.append(Finding(bounds._replace(low=max(bounds.low - version.changed, 0), high=high), version))
    return min(findings, key=lambda finding: finding.bounds.width, default=None)


def _corrections(workspace: Workspace, run: Entry | None) -> Corrections:
    if run is workspace.ledger.run:
        return workspace.ledger.corrections
    if run is None:
        return Corrections.none()
    unpacked = workspace.cached(_unpacked_runs)
    if run.seq not in unpacked:
        unpacked[run.seq] = workspace.ledger.corrections_of(run)
    return unpacked[run.seq]


def _unpacked_runs(_: Workspace) -> dict[int, Corrections]:
    return {}


def _seen_by(run: Entry | None) -> int:
    return int(run.detail["seen"]) if run and run.detail else 0


def _partial_answers(ledger: Ledger) -> list[tuple[int, int, int]]:
    """(log entry, unit, code), oldest first. Like the model's corrections, they change labels that stay unreviewed."""
    marked = ((unit, mark) for unit, marks in ledger.partial_marks.items() for mark in marks)
    return sorted((entry.seq, unit, code) for unit, (entry, code) in marked if code != ledger.given[unit])
