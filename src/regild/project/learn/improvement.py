"""Did it help? The classifier's score on the test split, trained on the imported labels and on the corrected ones."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.audit.shares import percent
from regild.corpus import iob
from regild.progress import step
from regild.project.evidence.selection import in_splits, in_test_split, is_test_split
from regild.project.learn.curve import Interval
from regild.project.learn.predictions import judge_units
from regild.project.state.workspace import Workspace
from regild.wording import plural

if TYPE_CHECKING:
    from regild.methods.pool import Pool
    from regild.models.targets import Labels

_MOST_TESTED = 20_000  # items


@dataclass(frozen=True)
class Improvement:
    statement: str
    measure: str  # "accuracy", "micro-F1" or, for entities, "span F1"
    imported: Interval
    corrected: Interval
    gain: Interval  # paired; each bound holds with 95% confidence
    by_reviewers: int  # training labels that they changed
    by_model: int
    excluded: int  # training units that were taken out
    tested: int  # units
    test_reviewed: int
    test_corrected: int


def improvement(workspace: Workspace) -> Improvement | None:
    """Call it inside `synced`. None without a labelled test split, or until a label outside it has changed."""
    from regild.models.classifier.scores import gain, interval  # slow to import

    ledger, pool = workspace.ledger, workspace.pool
    in_test = in_test_split(workspace)
    # The model's corrections would reward the model for agreeing with itself, so only people's count in the test.
    test = np.flatnonzero(_scored(workspace, in_test) & pool.active & (ledger.current >= 0))
    if not len(test):
        return None
    train = (ledger.given >= 0) & ledger.index.live[pool.rows] & ~np.isin(pool.families, pool.families[in_test])
    by_reviewers, by_model, excluded = (
        int((train & changed).sum())
        for changed in (
            pool.active & (ledger.current != ledger.given),
            pool.active & ledger.auto_corrected,
            ~pool.active,
        )
    )
    if not (train & pool.active).any() or not by_reviewers + by_model + excluded:
        return None
    items = np.random.default_rng(0).permutation(np.unique(pool.rows[test]))[:_MOST_TESTED]
    test = test[np.isin(pool.rows[test], items)]
    with step("Training on the imported and the corrected labels"):
        before = _scores(pool, test, _guesses(pool, ledger.given, train, test))
        after = _scores(pool, test, _guesses(pool, ledger.exported, train & pool.active, test))
    found = Improvement(
        "",
        "span F1" if pool.scheme else "accuracy" if pool.space.exclusive else "micro-F1",
        Interval(*interval(before, len(test))),
        Interval(*interval(after, len(test))),
        Interval(*gain(before, after, len(test))),
        by_reviewers,
        by_model,
        excluded,
        len(test),
        int(ledger.answered[test].sum()),
        int((ledger.current != ledger.given)[test].sum()),
    )
    return replace(found, statement=_statement(found, workspace.task.noun))


def _scored(workspace: Workspace, held: Bools) -> Bools:
    """The test split, or for want of one, the validation split."""
    tests = in_splits(workspace, lambda name: is_test_split(name) and "test" in name.lower())
    return tests if tests.any() else held


def _guesses(pool: Pool, codes: Ints, train: Bools, test: Ints) -> Labels:
    """Both classifiers are made in the same way, so they differ by their labels alone. Neither is kept."""
    from regild.project.state.pool import ArrayFolder  # slow to import

    nothing = np.zeros(len(pool), bool)
    taught = replace(
        pool,
        current=codes,
        active=train,
        answered=nothing,
        held_out=nothing,
        changes=[],
        lasting_arrays=ArrayFolder(None, pool.features),
    )
    return judge_units(taught, test).labels


def _scores(pool: Pool, test: Ints, guesses: Labels) -> Floats:
    """On the test units, and then on each resample of their items."""
    from regild.methods.snapshot import Snapshot  # these are slow to import
    from regild.models.classifier.scores import Resampled

    truth, rows = Snapshot(pool).decode(pool.current[test]), pool.rows[test]
    if not pool.scheme:
        return Resampled.of(truth, guesses, rows, len(pool.space.names)).micro_f1  # with one label, it is the accuracy
    names, marks = np.array(pool.space.names, object), []
    for sentence in np.split(np.arange(len(test)), np.flatnonzero(np.diff(rows)) + 1):
        wanted, given = (set(iob.spans(names[tags[sentence]].tolist())) for tags in (truth, guesses))
        # A sentence with no entity has a line too, so that both classifiers get the same resamples.
        marks += [(rows[sentence[0]], span in wanted, span in given) for span in wanted | given or [None]]
    table = np.array(marks, int)
    return Resampled.of(table[:, 1:2] > 0, table[:, 2:] > 0, table[:, 0], 1).micro_f1


def _statement(found: Improvement, noun: str) -> str:
    value, low, high = (100 * part for part in vars(found.gain).values())
    harm = "It did harm" + ", or the test labels have the same errors" * (found.test_reviewed < found.tested)
    verdict = "It helped" if low > 0 else harm if high < 0 else "The test split shows no clear change"
    changes = f"{plural(found.by_reviewers, 'correction')} by reviewers"
    changes += f", {found.by_model:,} by the model" if found.by_model else ""
    changes += f", {plural(found.excluded, noun)} excluded" if found.excluded else ""
    if found.test_reviewed == found.tested:
        checked = f"Reviewers have checked all {found.tested:,} test labels, and corrected {found.test_corrected:,}."
    else:
        checked = (
            f"Reviewers have checked {found.test_reviewed:,} of the {found.tested:,} test labels, and corrected "
            f"{found.test_corrected:,}. Errors that the rest share with the imported training labels hide a gain"
        )
        checked += ", and checking only the suspects favours the model." if found.test_reviewed else "."
    return (
        f"{verdict}: {found.measure} is {percent(found.imported.value)} when trained on the imported labels and "
        f"{percent(found.corrected.value)} on the corrected ones ({changes}), a change of {value:+.1f} points "
        f"({low:+.1f} to {high:+.1f}). {checked}"
    )
