"""Several reviewers on one project: overlap, leases and agreement."""

from dataclasses import dataclass, replace

import numpy as np

from regild.audit.agreement import krippendorff_alpha, tally
from regild.corpus.ballots import Ballots
from regild.errors import InputError
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import log, settings
from regild.store.log import Entry, Kind
from regild.store.settings import Settings


@dataclass(frozen=True)
class ReviewerAgreement:
    name: str
    answers: int  # units answered
    shared: int  # of those, units that someone else also answered
    agreement: float | None  # the share of those other answers that match


@dataclass(frozen=True)
class Agreement:
    alpha: float | None  # Krippendorff's
    shared: int  # units with answers from two or more reviewers
    disputed: int  # units waiting in mode="settle"
    reviewers: list[ReviewerAgreement]  # by name; raters who have none are left out
    among: str = "reviewers"  # or "raters", whose votes were imported


def check_team_settings(chosen: Settings) -> Settings:
    if not 0 <= chosen.overlap <= 1:
        raise InputError(f"Overlap is a share from 0 to 1, such as 0.1, not {chosen.overlap}.")
    if not 0 < chosen.lease_seconds < float("inf"):
        raise InputError(f"A lease lasts a positive number of seconds, not {chosen.lease_seconds}.")
    return chosen


def configure_team(workspace: Workspace, overlap: float | None, lease_seconds: float | None) -> None:
    with workspace.database.write() as connection:
        old = settings.load(connection)
        new = replace(
            old,
            overlap=old.overlap if overlap is None else overlap,
            lease_seconds=old.lease_seconds if lease_seconds is None else lease_seconds,
        )
        if check_team_settings(new) != old:
            settings.save(connection, new)
            log.append(connection, [Entry(kind=Kind.SETTINGS)])


def agreement(workspace: Workspace, among: str | None) -> Agreement:
    if among not in (None, "reviewers", "raters"):
        raise InputError(f"Agreement is among 'reviewers' or 'raters', not {among!r}.")
    with workspace.synced() as ledger:
        given = {"reviewers": _own_answers(ledger), "raters": ledger.ballots.on(ledger.active)}
        overlap = {name: int((np.bincount(ballots.units) > 1).sum()) for name, ballots in given.items()}
        among = among or ("raters" if overlap["raters"] and not overlap["reviewers"] else "reviewers")
        names, units, people, codes = given[among]
        alpha = krippendorff_alpha(units, codes, ledger.space)
        disputed = sum(bool(ledger.active[unit]) for unit in ledger.disputed)
    tallies = zip(names, *(column.tolist() for column in tally(units, people, codes)), strict=False)
    reviewers = [
        ReviewerAgreement(name, answers, shared, matched / compared if compared else None)
        for name, answers, shared, compared, matched in tallies
        if name is not None and answers
    ]
    return Agreement(alpha, overlap[among], disputed, sorted(reviewers, key=lambda one: one.name), among)


def _own_answers(ledger: Ledger) -> Ballots:
    numbers: dict[str | None, int] = {}
    entries = [
        (unit, numbers.setdefault(name, len(numbers)), code)
        for unit in sorted(ledger.marks)
        if ledger.active[unit]
        for name, code in ledger.opinions(unit).items()
    ]
    return Ballots(list(numbers), *np.array(entries, int).reshape(-1, 3).T)
