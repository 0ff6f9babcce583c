from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit, softmax


@pytest.fixture(params=["single", "multi"])
def noisy(request):
    """Clustered vectors with 15% wrong labels, and probabilities that lean to the right ones."""
    rng, size, width = np.random.default_rng(1), 150, 4
    multi = request.param == "multi"
    truth = rng.random((size, width)) < 0.35 if multi else np.eye(width, dtype=bool)[rng.integers(width, size=size)]
    logits = 3 * (truth - 0.5) + rng.normal(size=truth.shape)
    labels, wrong = truth.copy() if multi else truth.argmax(axis=1), np.flatnonzero(rng.random(size) < 0.15)
    if multi:
        labels[wrong, rng.integers(width, size=len(wrong))] ^= True
    else:
        labels[wrong] = (labels[wrong] + 1) % width
    return SimpleNamespace(
        multi=multi,
        labels=labels,
        marks=labels if multi else np.eye(width, dtype=bool)[labels],
        vectors=truth @ rng.normal(size=(width, 6)) + rng.normal(0, 0.5, (size, 6)),
        probabilities=expit(logits) if multi else softmax(logits, axis=1),
    )
