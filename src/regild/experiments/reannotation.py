"""The experiments of Ménard and Mougeot."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from regild.arrays import Ints
from regild.experiments.protocol import Experiment, Plot, grid
from regild.experiments.results import Row, Run, measured
from regild.experiments.study import OWN_VECTORS, Study
from regild.experiments.trial import Trial
from regild.methods.registry import DEFAULT, look_up

_OUTLIER_DETECTORS = ("seed-svm", "seed-covariance", "seed-isolation-forest", "seed-lof")
SEEDERS = (DEFAULT, "random", *_OUTLIER_DETECTORS, *(f"{name}-blind" for name in _OUTLIER_DETECTORS))
QUERIES = (DEFAULT, "random", "centroid-distance", "centroid-cosine", "hierarchical", "margin", "double-centroid")
_RANDOM_BY_LABEL = "random by label"
_REPORTED_BUDGETS = (200, 400)
_FOLDS = 10


def _seeding(
    trial_for: Callable[[bool, int, str], Trial], study: Study, method: str, repeat: int, noise: str
) -> Iterator[Row]:
    """A seed set has one case for each silver label. Its error detection precision is the share that are wrong.

    The paper averages over 100 draws from the outliers. This is the exact mean over all draws.
    """
    corpus, silver = study.corpus, study.noisy_labels(noise, repeat)
    wrong, size = silver != corpus.gold, len(np.unique(silver))
    candidates: Ints = np.arange(len(silver))
    by_label = method == _RANDOM_BY_LABEL
    if method not in ("random", _RANDOM_BY_LABEL):
        trial, is_seeder = trial_for(method == DEFAULT, repeat, noise), look_up("fix", method).kind == "seeder"
        candidates = trial.units(trial.next(trial.project.flag_count(method) if is_seeder else size, method=method))
        by_label = is_seeder and not method.endswith("-blind")
    strata = silver[candidates] if by_label else np.zeros(len(candidates))
    precision = np.mean([wrong[candidates[strata == stratum]].mean() for stratum in np.unique(strata)])
    yield from measured({"edp": precision, "gain": precision / wrong.mean()})


def _seeding_runs(study: Study) -> list[Run]:
    """Drawing by label favours rare labels whatever the detector, so "random" is also run that way."""
    methods = [*study.methods, *([_RANDOM_BY_LABEL] if "random" in study.methods else [])]

    @lru_cache(maxsize=1)
    def trial_for(is_default: bool, repeat: int, noise: str) -> Trial:
        """No case is answered, so the seeders can share a project, and with it the slow feature reduction."""
        rows, vectors = np.arange(len(study.corpus)), study.options.vectors or study.vector_names[0]
        method = DEFAULT if is_default else "random"
        return Trial(study, method, repeat, rows, study.noisy_labels(noise, repeat), vectors=vectors)

    return grid(study, partial(_seeding, trial_for), method=methods, noise=study.noise_names(("simulated",)))


def _querying(study: Study, method: str, repeat: int, noise: str) -> Iterator[Row]:
    """Every method starts from the same random seed set, which counts towards its precision."""
    corpus, silver = study.corpus, study.noisy_labels(noise, repeat)
    wrong, vectors = silver != corpus.gold, study.options.vectors or study.vector_names[0]
    seen = np.zeros(0, int)
    with Trial(study, method, repeat, np.arange(len(corpus)), silver, vectors=vectors, tags=silver) as trial:
        for number in range(1, study.rounds + 2):
            cases = trial.next(study.batch, method="random" if number == 1 else method)
            if not cases:
                return
            seen = np.concatenate([seen, trial.answer(cases)])
            precision = wrong[seen].mean()
            values = {"errors_found": wrong[seen].sum(), "edp": precision, "gain": precision / wrong.mean()}
            yield from measured(values, reviewed=number * study.batch)


def _querying_headline(rows: list[Row]) -> list[Row]:
    reached = {row["reviewed"] for row in rows}
    budgets = reached.intersection(_REPORTED_BUDGETS) or {max(reached)}
    return [row for row in rows if row["reviewed"] in budgets and row["measure"] != "errors_found"]


def _vectorisers(study: Study, method: str, repeat: int) -> Iterator[Row]:
    """Each repeat is one fold of ten. A logistic regression learns from the vectors; the default is as shipped."""
    in_fold = (study.places(repeat // _FOLDS) * _FOLDS).astype(int) == repeat % _FOLDS
    if in_fold.any():
        train, gold = np.flatnonzero(~in_fold), study.corpus.gold
        with Trial(study, method, repeat, train, gold, vectors=method, model="logistic") as trial:
            yield from measured(trial.scores(np.flatnonzero(in_fold)))


def _vectoriser_runs(study: Study) -> list[Run]:
    methods = study.methods or [DEFAULT, *study.vector_names]
    for name in methods:
        study.check_vectors(OWN_VECTORS if name == DEFAULT else name)
    return grid(study, _vectorisers, method=methods)


SEEDING = Experiment(_seeding_runs, "fix", SEEDERS, (Plot("", "bars", "noise", ("edp", "gain")),), list)
QUERYING = Experiment(
    lambda study: grid(study, _querying, noise=study.noise_names(("simulated",))),
    "fix",
    QUERIES,
    (Plot("", "lines", "reviewed", ("errors_found", "edp"), panels="noise"),),
    _querying_headline,
    repeats=20,
    batch=20,
    rounds=19,
)
VECTORISERS = Experiment(
    _vectoriser_runs, None, (), (Plot("", "bars", "method", ("micro_f1", "macro_f1")),), list, repeats=_FOLDS
)
