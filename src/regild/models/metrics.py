"""The three measures of San Gil et al."""

import numpy as np

from regild.arrays import Bools


def classification_scores(truth: Bools, guesses: Bools, multi_label: bool) -> dict[str, float]:
    """Both arrays are units by labels. Multi-label accuracy is the share of right cells, as the authors count it.

    Macro-F1 leaves out the labels that neither array uses.
    """
    hits, claims = (truth & guesses).sum(axis=0), truth.sum(axis=0) + guesses.sum(axis=0)
    right = truth == guesses
    return {
        "accuracy": float(np.mean(right if multi_label else right.all(axis=1))),
        "micro_f1": float(2 * hits.sum() / max(claims.sum(), 1)),
        "macro_f1": float(np.mean(2 * hits[claims > 0] / claims[claims > 0])) if claims.any() else 0.0,
    }
