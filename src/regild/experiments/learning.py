"""The active learning experiments of San Gil et al."""

import time
from collections.abc import Iterator

import numpy as np

from regild.arrays import Ints
from regild.corpus.labels import UNLABELLED
from regild.experiments.protocol import Experiment, Plot, at_last, grid
from regild.experiments.results import Row, Run, measured, select
from regild.experiments.study import OWN_VECTORS, Study
from regild.experiments.trial import Trial
from regild.methods.registry import DEFAULT

STRATEGIES = (
    *(DEFAULT, "random", "least-confidence", "mean-entropy", "max-entropy", "max-score", "mean-max-loss"),
    *("margin", "egl", "badge", "clue", "dal", "dalucs"),
)
SCORES = ("micro_f1", "macro_f1", "accuracy")
TEST_SHARE, SEED_SHARE = 0.19, 1 / 81  # of the corpus, and of the rest: 1% seed, 80% pool and 19% test
_EXTREME_TEST_SHARE, _EXTREME_SEED_SHARE = 0.3, 0.03
_BATCH_DIVISORS = (10, 5, 2, 1)
_TIMES = ("seconds", "processor_seconds")


def labelled_only(study: Study, rows: Ints, labels: Ints | None = None) -> Ints:
    """Codes for the corpus, in which only these items have their `labels`, or else their gold ones."""
    corpus = study.corpus
    return np.where(np.isin(corpus.rows, rows), corpus.gold if labels is None else labels, UNLABELLED)


def learner(study: Study, method: str, repeat: int, rows: Ints, labels: Ints) -> Trial:
    return Trial(study, method, repeat, rows, labels, vectors=study.options.vectors or OWN_VECTORS, model="network")


def _normal_start(study: Study, method: str, repeat: int) -> tuple[Trial, Ints]:
    train, test = study.split(repeat, TEST_SHARE)
    return learner(study, method, repeat, train, labelled_only(study, study.draw(repeat, train, SEED_SHARE))), test


def _curve(study: Study, trial: Trial, test: Ints, start: int = 0, batch: int | None = None) -> Iterator[Row]:
    """Scores after each round, and before the first if this is the start. Each round is asked for in `batch`es."""
    if not start:
        yield from measured(trial.scores(test), queried=0)
    batch = batch or study.batch
    for queried in range(start + study.batch, start + study.rounds * study.batch + 1, study.batch):
        if not trial.project.left("learn"):
            return
        for done in range(0, study.batch, batch):
            trial.answer(trial.next(min(batch, study.batch - done), "learn"))
        yield from measured(trial.scores(test), queried=queried)


def _balance(trial: Trial, when: str) -> Iterator[Row]:
    space = trial.corpus.space
    counts = space.counts(trial.labels)
    for name, count in zip(space.names, counts.tolist(), strict=True):
        yield from measured({"count": count, "share": count / max(counts.sum(), 1)}, when=when, label=name)


def _normal(study: Study, method: str, repeat: int) -> Iterator[Row]:
    trial, test = _normal_start(study, method, repeat)
    with trial:
        yield from _balance(trial, "before")
        yield from _curve(study, trial, test)
        yield from _balance(trial, "after")


def _slight_shift(study: Study, method: str, repeat: int) -> Iterator[Row]:
    """Each label in turn is missing from the first labelled set. Rows without `withheld` are the mean over them."""
    train, test = study.split(repeat, TEST_SHARE)
    curves: dict[tuple[int, str], list[float]] = {}
    for name, has_label in zip(study.corpus.space.names, study.corpus.item_marks().T, strict=True):
        others = train[~has_label[train]]
        if 0 < len(others) < len(train):
            with learner(study, method, repeat, train, labelled_only(study, study.draw(repeat, others, 0.5))) as trial:
                for row in _curve(study, trial, test):
                    curves.setdefault((row["queried"], row["measure"]), []).append(row["value"])
                    yield {"withheld": name} | row
    labels = max(map(len, curves.values()), default=0)
    for (queried, measure), values in curves.items():
        if len(values) == labels:  # some pools run dry sooner
            yield from measured({measure: float(np.mean(values))}, queried=queried)


def _extreme_shift(study: Study, method: str, repeat: int) -> Iterator[Row]:
    """The pool gains one label's items at a time, commonest first. An item arrives with the last of its labels."""
    train, test = study.split(repeat, _EXTREME_TEST_SHARE)
    marks = study.corpus.item_marks()[train]
    arrivals = (marks * np.arange(marks.shape[1])).max(axis=1)
    labels = labelled_only(study, study.draw(repeat, train[arrivals == arrivals.min()], _EXTREME_SEED_SHARE))
    for stage, arrival in enumerate(np.unique(arrivals)):
        with learner(study, method, repeat, train[arrivals <= arrival], labels) as trial:
            for row in _curve(study, trial, test, stage * study.rounds * study.batch):
                yield {"newest": study.corpus.space.names[arrival]} | row
            labels = trial.labels


def _selection_time(study: Study, method: str, repeat: int) -> Iterator[Row]:
    """The time of `next` for one batch, in the second round, once the model is trained."""
    trial, test = _normal_start(study, method, repeat)
    with trial:
        trial.answer(trial.next(study.batch, "learn"))
        trial.scores(test)
        wall, processor = time.perf_counter(), time.process_time()
        trial.next(study.batch, "learn")
        yield from measured(
            {"seconds": time.perf_counter() - wall, "processor_seconds": time.process_time() - processor}
        )


def _batch_size(study: Study, method: str, repeat: int, batch: int) -> Iterator[Row]:
    trial, test = _normal_start(study, method, repeat)
    with trial:
        yield from _curve(study, trial, test, batch=batch)


def _practical_runs(study: Study) -> list[Run]:
    sizes = sorted({-(-study.batch // divisor) for divisor in _BATCH_DIVISORS})
    compared = [method for method in study.methods if method in (DEFAULT, "mean-max-loss")] or study.methods[:1]
    return grid(study, _selection_time) + grid(study, _batch_size, method=compared, batch=sizes)


def _last_scores(rows: list[Row]) -> list[Row]:
    return at_last(select(rows, withheld=None), "queried", *SCORES)


_CURVES = Plot("", "lines", "queried", SCORES, without="withheld")

NORMAL = Experiment(
    lambda study: grid(study, _normal),
    "learn",
    STRATEGIES,
    (_CURVES, Plot("-balance", "bars", "label", ("share",), panels="when")),
    _last_scores,
    batch=500,
)
SLIGHT_SHIFT = Experiment(
    lambda study: grid(study, _slight_shift),
    "learn",
    STRATEGIES,
    (_CURVES, Plot("-by-label", "lines", "queried", ("micro_f1",), panels="withheld")),
    _last_scores,
    rounds=4,
)
EXTREME_SHIFT = Experiment(
    lambda study: grid(study, _extreme_shift), "learn", STRATEGIES, (_CURVES,), _last_scores, rounds=5
)
PRACTICAL = Experiment(
    _practical_runs,
    "learn",
    STRATEGIES,
    (
        Plot("-time", "bars", "method", _TIMES),
        Plot("-batch", "lines", "queried", ("micro_f1",), series="batch", panels="method"),
    ),
    lambda rows: [row for row in rows if row["measure"] in _TIMES] + at_last(rows, "queried", "micro_f1"),
    batch=500,
    rounds=5,
)
