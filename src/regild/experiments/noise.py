"""Wrong labels for a corpus that has only right ones."""

import numpy as np

from regild.arrays import Floats, Ints
from regild.experiments.corpus import Corpus
from regild.models.folds import cross_validated
from regild.models.targets import predicted


def inject_noise(corpus: Corpus, rate: float, rng: np.random.Generator) -> Ints:
    """Give a share of the units another class or, if multi-label, flip one of their labels (San Gil et al.)."""
    labels, width = corpus.as_labels(corpus.gold).copy(), len(corpus.space.names)
    units = rng.permutation(len(labels))[: int(round(rate * len(labels), 6))]
    if corpus.task.exclusive:
        labels[units] = (labels[units] + rng.integers(1, width, len(units))) % width
    else:
        labels[units, rng.integers(width, size=len(units))] ^= True
    return corpus.as_codes(labels)


def simulate_silver(corpus: Corpus, vectors: Floats, seed: int) -> Ints:
    """Five-fold held-out predictions of a logistic regression that learns from gold (Ménard and Mougeot)."""
    from sklearn.linear_model import LogisticRegression

    labels = corpus.as_labels(corpus.gold)
    probabilities = cross_validated(vectors, labels, model=LogisticRegression(), groups=corpus.rows, seed=seed)
    return corpus.as_codes(predicted(probabilities, not corpus.task.exclusive))
