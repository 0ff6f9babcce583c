"""The search for the network's settings, by Optuna, over micro- and macro-F1 at once."""

from typing import Any, NamedTuple

import numpy as np

from regild.arrays import Floats, Ints
from regild.errors import InputError, import_extra
from regild.models.folds import held_out_masks
from regild.models.metrics import classification_scores
from regild.models.network import Network
from regild.models.targets import Labels, indicators, is_multi_label, label_count, predicted
from regild.progress import step

_FOLDS = 5  # one of them is the validation set


class Tried(NamedTuple):
    network: Network
    micro_f1: float
    macro_f1: float
    is_best: bool  # on the Pareto front: no other trial is better by one measure and as good by the other


def tune_network(
    vectors: Floats, labels: Labels, *, trials: int = 50, groups: Ints | None = None, seed: int = 0
) -> list[Tried]:
    """Every trial, best first. The first one tried has the paper's settings."""
    optuna = import_extra("optuna", "tuning")
    vectors, labels = np.asarray(vectors), np.asarray(labels)
    width, multi_label = label_count(labels), is_multi_label(labels)
    held = next(held_out_masks(np.arange(len(labels)) if groups is None else groups, _FOLDS, seed), None)
    if held is None:
        raise InputError("Tuning needs at least two different items: one to train on and one to test.")

    def objectives(trial: Any) -> tuple[float, float]:
        network = Network(
            hidden=trial.suggest_int("hidden", 25, 400, log=True),
            epochs=trial.suggest_int("epochs", 10, 150, log=True),
            batch_size=trial.suggest_int("batch_size", 16, 128, log=True),
            learning_rate=trial.suggest_float("learning_rate", 1e-4, 3e-2, log=True),
            dropout=trial.suggest_float("dropout", 0, 0.5),
        )
        chances = network.fit(vectors[~held], labels[~held], width, seed).probabilities(vectors[held])
        guesses = indicators(predicted(chances, multi_label), width)
        scores = classification_scores(indicators(labels[held], width), guesses, multi_label)
        return scores["micro_f1"], scores["macro_f1"]

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(directions=["maximize"] * 2, sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(vars(Network()))
    with step("Tuning the network", trials) as advance:
        study.optimize(objectives, n_trials=trials, callbacks=[lambda _study, _trial: advance(1)])
    front = {trial.number for trial in study.best_trials}
    tried = [
        Tried(Network(**each.params), each.values[0], each.values[1], each.number in front) for each in study.trials
    ]
    return sorted(tried, key=lambda each: -each.micro_f1 - each.macro_f1)
