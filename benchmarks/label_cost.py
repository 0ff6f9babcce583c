"""How many labels regild needs to match the usual active-learning recipe.

The recipe is logistic regression on the same sentence vectors, with margin sampling (multi-label: Mean Max Loss).
Both start with no labels, answer in batches of 50, and are scored by micro-F1 on texts that neither has seen.
"""

import random
import statistics
import warnings

import numpy as np
from common import as_source, load, parser, print_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from regild import Project
from regild.defaults import ENGLISH_ENCODER
from regild.features import vectors

BATCH = 50
BUDGETS = {"reuters-tool": 1000, "banking77-uniform": 2000, "noisyag-med": 700, "reuters-multi": 1000}
BUDGETS |= dict.fromkeys(("trec-weak", "hausa-topics-distant", "opp115-rater", "brighter-sv-rater", "goemotions"), 500)


def split(rows, most=15_000):
    """(pool, test)"""
    shuffled, size = random.Random(0).sample(rows, len(rows))[:most], min(2500, len(rows) // 4)
    return shuffled[size:], shuffled[:size]


def marks(labels, names):
    return np.array(
        [[name == label or (isinstance(label, list) and name in label) for name in names] for label in labels]
    )


def recipe_f1(pool, test, names, budget):
    multi = isinstance(pool[0]["gold"], list)
    known, unseen = (
        vectors.embed(ENGLISH_ENCODER, lambda rows=rows: [r["text"] for r in rows]) for rows in (pool, test)
    )
    truth, chosen = marks([row["gold"] for row in pool], names), np.random.default_rng(0).permutation(len(pool))[:BATCH]
    everything = np.vstack([known, unseen])
    while True:
        chances = np.zeros((len(everything), len(names)))
        if multi:
            for column in np.flatnonzero(truth[chosen].any(axis=0)):
                model = LogisticRegression(C=100, max_iter=300).fit(known[chosen], truth[chosen, column])
                chances[:, column] = model.predict_proba(everything)[:, 1]
            doubts = -np.log(np.maximum(chances, 1 - chances)).mean(axis=1)
        else:
            model = LogisticRegression(C=100, max_iter=300).fit(known[chosen], truth[chosen].argmax(axis=1))
            chances[:, model.classes_] = model.predict_proba(everything)
            doubts = -np.diff(np.sort(chances, axis=1)[:, -2:], axis=1)[:, 0]
        if len(chosen) >= budget:
            guesses = chances > 0.5 if multi else chances == chances.max(axis=1, keepdims=True)
            return f1_score(marks([row["gold"] for row in test], names), guesses[len(pool) :], average="micro")
        doubts[chosen] = -np.inf
        chosen = np.append(chosen, np.argsort(-doubts[: len(pool)])[:BATCH])


def regild_curve(pool, test, names, budget, method=None):
    """Yields (labels, micro-F1, expected calibration error) after each batch."""
    gold, multi = {row["id"]: row["gold"] for row in pool}, isinstance(pool[0]["gold"], list)
    truth, placed = marks([row["gold"] for row in test], names), None
    with Project.create(None, as_source(pool, None), task="multi" if multi else "single", labels=names) as project:
        for spent in range(BATCH, budget + 1, BATCH):
            project.answer_all((case, gold[case.id]) for case in project.next(BATCH, mode="learn", method=method))
            classifier = project.classifier()
            if placed is None:  # the steps of `predict` that no answer changes
                dense, sparse = classifier.featuriser.transform([row["text"] for row in test])
                placed = dense, sparse, classifier.model.smoother.place(dense, sparse)
            labels, confidences = classifier.model.calibration.decide(classifier.model.scores(*placed))
            guesses = labels if multi else np.eye(len(names), dtype=bool)[labels]
            gaps = np.bincount((confidences * 10).astype(int), confidences - (guesses == truth).all(axis=1))
            yield spent, f1_score(truth, guesses, average="micro"), np.abs(gaps).sum() / len(test)


def main():
    warnings.filterwarnings("ignore", "The number of unique classes")  # true of every small first batch
    options = parser(__doc__)
    options.add_argument("names", nargs="*", default=list(BUDGETS), help="corpora to run")
    arguments, ratios = options.parse_args(), []

    def results():
        for name in arguments.names:
            (pool, test), budget = split(load(arguments.data, name)), BUDGETS.get(name, 500)
            labels = [row["gold"] for row in pool + test]
            names = sorted({one for label in labels for one in (label if isinstance(label, list) else [label])})
            target = recipe_f1(pool, test, names, budget)
            reached = (point for point in regild_curve(pool, test, names, 2 * budget) if point[1] >= target)
            spent, _, error = next(reached, (4 * budget, None, float("nan")))
            ratios.append(budget / spent)
            yield name, f"{target:.3f}", budget, spent, f"{ratios[-1]:.1f}", f"{error:.3f}"

    print_table(("corpus", "micro-F1", "recipe's labels", "regild's", "ratio", "calibration error"), results())
    print(f"\n{statistics.geometric_mean(ratios):.2f} times fewer labels (geometric mean)")


if __name__ == "__main__":
    main()
