"""Several reviewers on one project: overlap, leases and agreement."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import permutations

from regild.audit.agreement import krippendorff_alpha, set_distance
from regild.errors import InputError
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
    reviewers: list[ReviewerAgreement]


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


def agreement(workspace: Workspace) -> Agreement:
    with workspace.synced() as ledger:
        sets = ledger.space.sets
        units = [ledger.opinions(unit) for unit in ledger.marks if ledger.active[unit]]
        disputed = sum(bool(ledger.active[unit]) for unit in ledger.disputed)
    shared = [opinions for opinions in units if len(opinions) > 1]
    pairs = [(one, unit[one] == unit[other]) for unit in shared for one, other in permutations(unit, 2)]
    compared, matched = Counter(name for name, _ in pairs), Counter(name for name, same in pairs if same)
    overlapping = Counter(name for opinions in shared for name in opinions)
    reviewers = [
        ReviewerAgreement(name, count, overlapping[name], matched[name] / compared[name] if compared[name] else None)
        for name, count in sorted(Counter(name for opinions in units for name in opinions).items())
    ]
    alpha = krippendorff_alpha(([sets[code] for code in opinions.values()] for opinions in shared), set_distance)
    return Agreement(alpha, len(shared), disputed, reviewers)
