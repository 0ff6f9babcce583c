"""Softmax regression of each token's imported tag on its window, in folds, so that no token predicts itself."""

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Bools, Floats, Ints
from regild.features.hashing import Hashes, bucket, combine
from regild.features.windows import TEMPLATES, shifted
from regild.models.doubt.kernel import compact
from regild.models.doubt.options import softmax
from regild.models.doubt.prior import NEIGHBOURS, NONE, Prior
from regild.parallel import map_threads
from regild.progress import step

FLOOR = 9.0  # scores are log probabilities plus this, and never negative
_FOLDS, _EPOCHS, _RATE = 3, 2, 0.5
_MOST_WEIGHTS = 50_000_000  # features share rows of weights beyond this
_CHUNK = 16_384
_COLUMN = {name: column for column, name in enumerate(TEMPLATES)}


def fit_token_prior(windows: Hashes, tags: Ints, tag_count: int, rows: Ints, groups: Ints, train: Bools) -> Prior:
    """`rows` are the tokens' sentences. Sentences that share one of `groups` share a fold."""
    prior = Prior.blank(len(tags), tag_count)
    if not train.any():
        return prior
    _find_neighbours(prior, windows, np.flatnonzero(train))
    word = windows[:, _COLUMN["word"]]
    before, after = (shifted(tags, rows, offset, -2).astype(np.uint32) for offset in (-1, 1))
    before, after = combine(before, 1), combine(after, 2)
    context = np.stack([before, after, combine(before, after), combine(word, before), combine(word, after)], axis=1)
    features = compact(_one_hot(bucket(np.hstack([windows, context])), 1 << 21))[1]
    width = min(features.shape[1], _MOST_WEIGHTS // tag_count)
    columns = (features.indices % width).reshape(len(tags), -1)
    folds = bucket(combine(groups.astype(np.uint32), 0)) % _FOLDS

    def fit_fold(fold: int) -> None:
        weights = _train(columns, width, tags, tag_count, np.flatnonzero(train & (folds != fold)))
        held = np.flatnonzero(folds == fold)
        for start in range(0, len(held), _CHUNK):
            units = held[start : start + _CHUNK]
            chances = softmax(_one_hot(columns[units], width) @ weights)
            prior.record(units, np.log(np.maximum(chances * np.float32(np.exp(FLOOR)), 1)))

    with step("Comparing tags", _FOLDS) as advance:
        for _ in map_threads(fit_fold, range(_FOLDS)):
            advance(1)
    return prior


def _train(columns: Ints, width: int, tags: Ints, tag_count: int, units: Ints) -> Floats:
    """AdaGrad in small batches. Stopping early is what keeps the weights small."""
    weights, history = np.zeros((width, tag_count), np.float32), np.ones(width, np.float32)
    rng, size = np.random.default_rng(0), int(np.clip(len(units) // 100, 8, 2048))
    for _ in range(_EPOCHS):
        order = rng.permutation(units)
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            used, vectors = compact(_one_hot(columns[batch], width))
            present = weights[used]
            errors = softmax(vectors @ present)
            errors[np.arange(len(batch)), tags[batch]] -= 1
            gradient = vectors.T @ errors
            history[used] += np.einsum("ij,ij->i", gradient, gradient)
            weights[used] = present - gradient * (_RATE / np.sqrt(history[used]))[:, None]
    return weights


def _one_hot(columns: Ints, width: int) -> csr_array:
    starts = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
    return csr_array(
        (np.ones(columns.size, np.float32), columns.ravel().astype(np.int32), starts), (len(columns), width)
    )


def _find_neighbours(prior: Prior, windows: Hashes, units: Ints) -> None:
    """Other uses of the same word, sorted so that those with the same words around them are adjacent."""
    word, previous, following = (windows[units, _COLUMN[name]] for name in ("word", "previous", "next"))
    order = np.lexsort((previous, following, word))
    for column, offset in enumerate((1, -1, 2, -2)[:NEIGHBOURS]):
        prior.neighbours[units[order], column] = shifted(units[order], word[order], offset, NONE)
