"""What the rest of a corpus says about each token's tag, from four sources that never see the token's own.

A tagger trained on other sentences catches slips. It repeats any mistake that is made on every use of a word, so a
second tagger is trained on other words. The word's other uses, and its uses in another letter case, vote as well.
"""

import numpy as np
from scipy.sparse import csr_array, vstack

from regild.arrays import Bools, Floats, Ints
from regild.features.hashes import BUCKETS, Hashes, bucket, combine
from regild.features.windows import COLUMNS, shifted
from regild.models.label_noise.prior import KEPT_LABELS, NEIGHBOURS, NONE, Prior, best_columns
from regild.models.linear_algebra import compact, one_hot, softmax
from regild.parallel import map_threads
from regild.progress import Advance, step

# How much each source's log probability counts.
OTHER_SENTENCES, OTHER_WORDS, OTHER_USES, OTHER_CASES = 0.3, 0.35, 0.25, 0.15
_RARE = 20  # uses of a word at which the tagger of other words counts half
_LEAST_CHANCE = 1e-4
_FOLDS, _EPOCHS, _RATE = 3, 2, 0.5
_MOST_WEIGHTS = 50_000_000  # features share rows of weights beyond this
_CELLS = 1_000_000  # tokens x tags that are held at once
_NAMES_THE_WORD = ("form", "word", "first 4", "previous pair", "next pair")


def fit_token_prior(windows: Hashes, tags: Ints, tag_count: int, rows: Ints, train: Bools) -> Prior:
    """Scores are log odds. `rows` are the tokens' sentences."""
    prior = Prior.blank(len(tags), tag_count)
    if not train.any():
        return prior
    _find_neighbours(prior, windows, np.flatnonzero(train))
    tags, word = np.where(train, tags, NONE), windows[:, COLUMNS["word"]]
    before, after = (combine(shifted(tags, rows, offset, -2).astype(np.uint32), offset + 2) for offset in (-1, 1))
    around = np.stack([before, after, combine(before, after)], axis=1)
    with step("Comparing tags", 2 * _FOLDS) as advance:
        features = np.hstack([windows, around, combine(word[:, None], around[:, :2])])
        by_sentence = _tag_in_folds(features, tags, tag_count, combine(rows.astype(np.uint32), 0), advance)
        features = np.hstack([np.delete(windows, [COLUMNS[name] for name in _NAMES_THE_WORD], axis=1), around])
        by_word = _tag_in_folds(features, tags, tag_count, word, advance)

    words, forms = (np.unique(windows[:, COLUMNS[name]], return_inverse=True)[1] for name in ("word", "form"))
    own = csr_array((train.astype(np.float32), tags.clip(0), np.arange(len(tags) + 1)), (len(tags), tag_count))
    word_votes, form_votes, guesses = _totals(words, own), _totals(forms, own), _totals(forms, by_word)
    for units in _chunks(np.arange(len(tags)), tag_count):
        votes = word_votes[words[units]].toarray()
        guess = guesses[forms[units]].toarray()
        rarity = _RARE / (_RARE + votes.sum(axis=1, keepdims=True))
        scores = OTHER_SENTENCES * np.log(by_sentence[units].toarray() + _LEAST_CHANCE)
        scores += OTHER_WORDS * rarity * np.log(guess / guess.sum(axis=1, keepdims=True) + 10 * _LEAST_CHANCE)
        scores += OTHER_USES * np.log(votes - own[units].toarray() + 0.1)
        scores += OTHER_CASES * np.log((votes - form_votes[forms[units]].toarray()).clip(0) + 0.1)
        prior.record(units, scores - scores.min(axis=1, keepdims=True))
    return prior


def _totals(kinds: Ints, values: csr_array) -> csr_array:
    """The sum of the rows of each kind."""
    return csr_array(one_hot(kinds[:, None], kinds.max() + 1).T @ values)


def _tag_in_folds(features: Hashes, tags: Ints, tag_count: int, keys: Hashes, advance: Advance) -> csr_array:
    """Tokens by tags: the larger probabilities, from a tagger that saw no token with the same key."""
    matrix = compact(one_hot(bucket(features), BUCKETS))[1]
    width = min(matrix.shape[1], _MOST_WEIGHTS // tag_count)
    columns, folds = (matrix.indices % width).reshape(len(tags), -1), bucket(keys) % _FOLDS
    del matrix

    def tag_fold(fold: int) -> list[csr_array]:
        weights = _train(columns, width, tags, tag_count, np.flatnonzero((tags != NONE) & (folds != fold)))
        parts = []
        for units in _chunks(np.flatnonzero(folds == fold), tag_count):
            chances = softmax(one_hot(columns[units], width) @ weights)
            best = best_columns(chances, KEPT_LABELS)
            parts.append(one_hot(best, tag_count))
            parts[-1].data = np.take_along_axis(chances, best, axis=1).ravel()
        return parts

    tagged = []
    for parts in map_threads(tag_fold, range(_FOLDS)):
        tagged += parts
        advance(1)
    return csr_array(vstack(tagged, format="csr"))[np.argsort(np.argsort(folds, kind="stable"))]


def _train(columns: Ints, width: int, tags: Ints, tag_count: int, units: Ints) -> Floats:
    """Softmax regression by AdaGrad in small batches. Stopping early is what keeps the weights small."""
    weights, history = np.zeros((width, tag_count), np.float32), np.ones(width, np.float32)
    rng, size = np.random.default_rng(0), int(np.clip(len(units) // 100, 8, 2048))
    for _ in range(_EPOCHS):
        order = rng.permutation(units)
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            used, vectors = compact(one_hot(columns[batch], width))
            present = weights[used]
            errors = softmax(vectors @ present)
            errors[np.arange(len(batch)), tags[batch]] -= 1
            gradient = vectors.T @ errors
            history[used] += np.einsum("ij,ij->i", gradient, gradient)
            weights[used] = present - gradient * (_RATE / np.sqrt(history[used]))[:, None]
    return weights


def _chunks(units: Ints, tag_count: int) -> list[Ints]:
    return np.array_split(units, 1 + len(units) * tag_count // _CELLS)


def _find_neighbours(prior: Prior, windows: Hashes, units: Ints) -> None:
    """Other uses of the same word, sorted so that those with the same words around them are adjacent."""
    word, previous, following = (windows[units, COLUMNS[name]] for name in ("word", "previous", "next"))
    order = np.lexsort((previous, following, word))
    for column, offset in enumerate((1, -1, 2, -2)[:NEIGHBOURS]):
        prior.neighbours[units[order], column] = shifted(units[order], word[order], offset, NONE)
