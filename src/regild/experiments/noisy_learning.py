"""Active learning from a reviewer who errs, with and without detection in the loop (San Gil et al., Algorithm 1)."""

from collections.abc import Iterator

import numpy as np

from regild.experiments.learning import SEED_SHARE, TEST_SHARE, labelled_only, learner
from regild.experiments.protocol import Experiment, Plot, at_last, grid
from regild.experiments.results import Row, Run, measured
from regild.experiments.study import Study
from regild.experiments.trial import Trial
from regild.methods.registry import DEFAULT

_JOIN = " + "
_MEASURES = ("micro_f1", "queried_error_rate", "labelled_error_rate", "rechecks")


def _noisy_learning(study: Study, method: str, repeat: int, noise: str) -> Iterator[Row]:
    """A first answer is the noisy label, and a second look gives the gold one."""
    strategy, _, detector = method.partition(_JOIN)
    (train, test), noisy, gold = study.split(repeat, TEST_SHARE), study.noisy_labels(noise, repeat), study.corpus.gold
    start = labelled_only(study, study.draw(repeat, train, SEED_SHARE), noisy)
    pool = np.setdiff1d(study.corpus.units(train), np.flatnonzero(start >= 0))
    wrong, asked, rechecks = noisy != gold, np.zeros(0, int), 0
    with learner(study, strategy, repeat, train, start) as trial:
        if detector:
            trial.project.set_loop(strategy=strategy, detector=detector, batch=study.batch, holdout_share=0)
        for number in range(1, study.rounds + 1):
            cases = trial.next(study.batch, "learn")
            if not cases:
                return
            asked = np.concatenate([asked, trial.answer(cases, noisy)])
            rechecks += _recheck(trial) if detector else 0
            rates = {
                "pool_error_rate": wrong[pool].mean(),
                "queried_error_rate": wrong[asked].mean(),
                "labelled_error_rate": (trial.labels != gold)[trial.labels >= 0].mean(),
            }
            yield from measured(trial.scores(test) | rates | {"rechecks": rechecks}, queried=number * study.batch)


def _recheck(trial: Trial) -> int:
    """Take second looks for as long as the project's loop asks for them, and count them."""
    count = 0
    while (step := trial.project.learning_step()).mode == "recheck":
        cases = trial.project.next(step.count, mode="recheck", method=step.method)
        if not cases:
            break
        trial.answer(cases)
        count += len(cases)
    return count


def _runs(study: Study) -> list[Run]:
    pairs = [(name, name + _JOIN + (DEFAULT if name == DEFAULT else "datamap")) for name in study.methods]
    methods = [name for pair in pairs for name in pair]
    return grid(study, _noisy_learning, method=methods, noise=study.noise_names(("simulated",)))


NOISE = Experiment(
    _runs,
    "learn",
    (DEFAULT, "random", "mean-max-loss"),
    (Plot("", "lines", "queried", _MEASURES, panels="noise"),),
    lambda rows: at_last(rows, "queried", *_MEASURES, "pool_error_rate"),
    batch=500,
    rounds=5,
)
