"""The error detection experiments of San Gil et al."""

from collections.abc import Iterator

import numpy as np

from regild.arrays import Bools, Ints
from regild.experiments.learning import SCORES, TEST_SHARE, learner
from regild.experiments.protocol import Experiment, Plot, grid
from regild.experiments.results import Row, Run, measured, select
from regild.experiments.study import OWN_VECTORS, Study
from regild.experiments.trial import Trial
from regild.methods.registry import DEFAULT, look_up

DETECTORS = (
    *(DEFAULT, "retag", "confident-learning", "mean-distance", "knn-entropy", "dled"),
    *("datamap", "curriculum", "leitner", "active-aed"),
)
RATES = (0.05, 0.1, 0.2)
WITH_ANSWERS = " with answers"
_LEARN_FROM_ANSWERS = (DEFAULT, "active-aed")
_PERCENTILES = (50, 60, 70, 75, 80, 85, 90, 95, 98)
_UNCLEANED, _ALL_RESTORED = "no cleaning", "all restored"


def _is_flagger(method: str) -> bool:
    return look_up("fix", method).kind in ("flagger", "seeder")


def _review_order(study: Study, method: str, repeat: int, rows: Ints, noisy: Ints) -> tuple[Ints, int]:
    """(the units in the order served, how many of them are flagged). A scorer is cut at the true error rate."""
    name, units = method.removesuffix(WITH_ANSWERS), study.corpus.units(rows)
    errors = int((noisy != study.corpus.gold)[units].sum())
    with Trial(study, name, repeat, rows, noisy, vectors=study.options.vectors or OWN_VECTORS) as trial:
        flagged = trial.project.flag_count(name) if _is_flagger(name) else errors
        order: list[int] = []
        while method != name and len(order) < flagged:
            order += trial.answer(trial.next(min(study.batch, flagged - len(order)))).tolist()
        return np.array([*order, *trial.units(trial.next(len(units)))]), flagged


def detection_scores(hits: Bools, flagged: int) -> dict[str, float]:
    """`hits` says, in the order served, which units are wrong."""
    found, errors = int(hits[:flagged].sum()), int(hits.sum())
    return {"precision": found / max(flagged, 1), "recall": found / errors, "f1": 2 * found / (flagged + errors)}


def _normal(study: Study, method: str, repeat: int, noise: str) -> Iterator[Row]:
    corpus, noisy = study.corpus, study.noisy_labels(noise, repeat)
    order, flagged = _review_order(study, method, repeat, np.arange(len(corpus)), noisy)
    hits = (noisy != corpus.gold)[order]
    precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
    yield from measured(detection_scores(hits, flagged) | {"average_precision": precisions[hits].mean()})
    if not corpus.task.exclusive:
        given, gold = corpus.marks(noisy[order]), corpus.marks(corpus.gold[order])
        for name, wrong in (("recall_added", given & ~gold), ("recall_removed", gold & ~given)):
            if wrong.any():
                yield from measured({name: detection_scores(np.any(wrong, axis=1), flagged)["recall"]})
    if not method.endswith(WITH_ANSWERS) and not _is_flagger(method):
        for percentile in _PERCENTILES:
            yield from measured(detection_scores(hits, len(hits) * (100 - percentile) // 100), percentile=percentile)


def _impact(study: Study, method: str, repeat: int, noise: str) -> Iterator[Row]:
    """Every method's corrections are judged by the same model, on clean test labels."""
    train, test = study.split(repeat, TEST_SHARE)
    gold, labels = study.corpus.gold, study.noisy_labels(noise, repeat).copy()
    restored: Ints = np.arange(len(gold) if method == _ALL_RESTORED else 0)
    if method not in (_UNCLEANED, _ALL_RESTORED):
        order, flagged = _review_order(study, method, repeat, train, labels)
        restored = order[:flagged]
        yield from measured({"reviewed": flagged})
    labels[restored] = gold[restored]
    with learner(study, "random", repeat, train, labels) as trial:
        yield from measured(trial.scores(test))


def _variants(study: Study) -> list[str]:
    """A method that learns from answers runs twice: ranked once like the others, and with a reviewer."""
    endings = {True: ("", WITH_ANSWERS), False: ("",)}
    return [method + ending for method in study.methods for ending in endings[method in _LEARN_FROM_ANSWERS]]


def _impact_runs(study: Study) -> list[Run]:
    return grid(study, _impact, method=[_UNCLEANED, *study.methods, _ALL_RESTORED], noise=study.noise_names(RATES))


_MEASURES = ("f1", "precision", "recall", "average_precision")

NORMAL = Experiment(
    lambda study: grid(study, _normal, method=_variants(study), noise=study.noise_names(RATES)),
    "fix",
    DETECTORS,
    (
        Plot("", "bars", "noise", _MEASURES, without="percentile"),
        Plot("-sweep", "lines", "percentile", _MEASURES[:3], panels="noise"),
    ),
    lambda rows: [row for row in select(rows, percentile=None) if row["measure"] in _MEASURES],
    batch=50,
)
IMPACT = Experiment(
    _impact_runs,
    "fix",
    DETECTORS,
    (Plot("", "bars", "noise", SCORES[:2]),),
    lambda rows: [row for row in rows if row["measure"] in SCORES[:2]],
)
