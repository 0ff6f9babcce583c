import numpy as np
import pytest
from scipy.sparse import csr_array

from regild.models.consensus import posterior as module
from regild.models.consensus.posterior import Votes, label_posterior

SIZE, WIDTH = 1500, 6
SKILLS = np.array([0.85, 0.6, 0.4, 0])


def crowd(seed=0):
    """Raters who know the answer or else guess, and the exact posterior under that model."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(WIDTH, size=SIZE)
    said = np.where(rng.random((SIZE, 4)) < SKILLS, truth[:, None], rng.integers(WIDTH, size=(SIZE, 4)))
    exact = (np.eye(WIDTH)[said] * SKILLS[:, None] + (1 - SKILLS[:, None]) / WIDTH).prod(axis=1)
    votes = Votes(np.repeat(np.arange(SIZE), 4), np.tile(np.arange(4), SIZE), csr_array(np.eye(WIDTH)[said.ravel()]))
    return truth, votes, exact / exact.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("room", "block"), [(10**7, 10**7), (0, 10**7), (0, 3500)], ids=["all", "voted", "blocks"])
def test_the_posterior_is_near_the_one_that_knows_each_raters_skill(room, block, monkeypatch):
    monkeypatch.setattr(module, "_BLOCK", block)
    monkeypatch.setattr(module, "_ALL_LABELS", room)
    _, votes, exact = crowd()
    found = label_posterior(votes, exclusive=True).toarray()
    assert np.abs(found - exact).max(axis=1).mean() < 0.05


def test_a_sample_of_the_unvoted_labels_stands_for_them_all(monkeypatch):
    _, votes, _ = crowd()
    whole = label_posterior(votes, exclusive=False).toarray()
    monkeypatch.setattr(module, "_ALL_LABELS", 15_000)
    sampled = label_posterior(votes, exclusive=False)
    assert sampled.nnz < 0.6 * whole.size
    assert np.abs(sampled.toarray() - whole)[votes.shares().nonzero()].mean() < 0.03


@pytest.mark.parametrize("exclusive", [True, False])
def test_a_witness_counts_for_as_much_as_it_knows(exclusive):
    truth, votes, _ = crowd()
    noise = np.random.default_rng(1).random((SIZE, WIDTH))
    alone, useless, good = (
        label_posterior(votes, exclusive=exclusive, witness=witness).toarray()
        for witness in (None, lambda _: csr_array(noise), lambda _: csr_array(noise + 0.7 * np.eye(WIDTH)[truth]))
    )
    assert np.abs(useless - alone).mean() < 0.01
    assert (good.argmax(axis=1) != truth).sum() < 0.5 * (alone.argmax(axis=1) != truth).sum()
