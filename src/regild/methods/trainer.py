"""From a pool's labels to the classifier."""

import re
import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from regild.arrays import Floats, Ints
from regild.errors import InputError
from regild.features.cache import Arrays
from regild.methods.pool import Pool
from regild.methods.ranking import lots
from regild.methods.snapshot import Snapshot
from regild.models.classifier.centroids import Centroids
from regild.models.classifier.decisions import Decisions, joined
from regild.models.classifier.gaussian_process import Examples, GaussianProcess
from regild.models.classifier.model import LabelModel, TrainingSet, blocks
from regild.models.classifier.neighbour_smoother import LANDMARKS, NeighbourSmoother, Points
from regild.models.classifier.sgd_logistic import SgdLogistic, fit_base_model
from regild.models.linear_algebra import inverse_factor
from regild.progress import step

EXACT = 3000  # the most labelled units in the Gaussian process; the base model takes the rest
_SPARE = 500  # room that is left there for new answers when the base model is trained
_MAY_WAIT = 0.02  # as a share of the labels that the base model has learnt
ANSWER_NOISE, _IMPORTED_NOISE, _NAME_NOISE, _RESIDUAL_NOISE = 0.05, 0.3, 0.05, 1.0
_MOST_NAMES = 500
_MOST_PLACED = 40_000
_BASE_FILE = "base-model-1"


class Trained(NamedTuple):
    model: LabelModel
    gaussian_process: GaussianProcess
    units: Ints  # the Gaussian process's first examples


class ClassifierTrainer:
    """Keeps what one round of answers does not change. Any thread may use it: get it with `pool.cached`."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.features = pool, pool.features
        self.landmarks = np.random.default_rng(0).permutation(len(pool))[:LANDMARKS]
        self.smoother = NeighbourSmoother(**pool.cached_arrays("smoother-2", self._map_corpus))
        self._lock = threading.Lock()
        self._slots = np.full(len(pool), -1)
        self._placed = self.smoother.place(self.features.dense[:0], self.features.sparse[:0])
        self._names: dict[str, Examples] = {}
        self._base_fit: _BaseFit | None = None
        self._latest: tuple[object, Trained] | None = None

    def examples(self, units: Ints) -> Examples:
        return Examples(self.points(units), self.features.sparse[units])

    def points(self, units: Ints) -> Points:
        """Finding a unit's neighbours is the slow part of scoring it, so the results are kept."""
        with self._lock:
            new = np.unique(units[self._slots[units] < 0])
            used = int(self._slots.max(initial=-1)) + 1
            if used + len(new) > len(self._placed.own):
                size = max(len(units), min(len(self.pool), _MOST_PLACED))
                self._placed = Points(*(np.empty((size, part.shape[1]), np.float32) for part in self._placed))
                self._slots[:], used, new = -1, 0, np.unique(units)
            if len(new):
                placed = self.smoother.place(self.features.dense[new], self.features.sparse[new])
                for kept, part in zip(self._placed, placed, strict=True):
                    kept[used : used + len(new)] = part
                self._slots[new] = np.arange(used, used + len(new))
            return self._placed.take(self._slots[units])

    def scores(self, model: LabelModel, units: Ints) -> Floats:
        dense, sparse = self.features.dense, self.features.sparse
        parts = (units[rows] for rows in blocks(len(units)))
        return np.concatenate([model.scores(dense[part], sparse[part], self.points(part)) for part in parts])

    def judge(self, model: LabelModel, units: Ints) -> Decisions:
        return joined(model.calibration.decide(self.scores(model, units[rows])) for rows in blocks(len(units)))

    def trained(self, state: Snapshot) -> Trained:
        """The classifier for these labels, shared by all who ask. There must be at least one labelled unit."""
        key, latest = (state.width, self.pool.definitions(), xxh3_64_hexdigest(state.codes.tobytes())), self._latest
        if latest is None or latest[0] != key:
            latest = self._latest = key, self.train(state, state.labelled)
        return latest[1]

    def train(self, state: Snapshot, units: Ints) -> Trained:
        """A classifier that knows the labels of these units alone."""
        space, features = self.pool.space, self.features
        base, exact = (None, units) if len(units) <= EXACT else self._split(state, units)
        targets = space.matrix(state.codes[exact])[:, : state.width].toarray()
        examples, guesses, base_share = self.examples(exact), None, 1 - len(exact) / len(units)
        noise = np.where(self.pool.answered[exact], ANSWER_NOISE, _IMPORTED_NOISE)
        offered = space.counts(state.codes[units])[: state.width] > 0
        if base is not None:
            guesses = base.probabilities(features.dense[exact], examples.sparse, space.exclusive)
            guesses = np.pad(guesses, ((0, 0), (0, state.width - guesses.shape[1])))
            # The more the base model has seen, the more of what it gets wrong is noise.
            noise *= 1 + _RESIDUAL_NOISE * base_share**4 / _IMPORTED_NOISE
        elif named := self.named(state):
            columns, names = named
            offered[columns] = True
            points = Points(*map(np.concatenate, zip(examples.points, names.points, strict=True)))
            examples = Examples(points, csr_array(vstack([examples.sparse, names.sparse], format="csr")))
            targets = np.vstack([targets, np.eye(state.width, dtype=np.float32)[columns]])
            noise = np.append(noise, np.full(len(columns), _NAME_NOISE))
        training = TrainingSet(examples, targets, noise, self.pool.answered[exact], guesses, base_share)
        return Trained(*LabelModel.fit(self.smoother, base, training, offered, space.exclusive), exact)

    def _map_corpus(self) -> Arrays:
        sample = np.sort(self.landmarks)
        dense, sparse = self.features.dense[sample], self.features.sparse[sample]
        with step("Mapping the corpus"):
            return vars(NeighbourSmoother.fit(dense, sparse, self.features.semantic))

    def warm_up(self, state: Snapshot) -> None:
        """Load now what the first fit needs, so that the first answers wait neither for the encoder nor for SciPy."""
        self.named(state)
        inverse_factor(np.ones((1, 1), np.float32))

    def named(self, state: Snapshot) -> tuple[Ints, Examples] | None:
        """Each label's name and definition as one more example of it, where they are words that an encoder knows."""
        names, definitions = self.pool.space.names[: state.width], self.pool.definitions()
        if not self.features.encoder or len(names) > _MOST_NAMES:
            return None
        phrases = {
            column: phrase
            for column, name in enumerate(names)
            if name in definitions and (phrase := _phrase(name, definitions[name]))
        }
        if len(set(phrases.values())) < 2:
            return None
        try:
            featuriser, texts = self.features.featuriser, list(phrases.values())
        except InputError:  # the vectors are the user's own, so the names have none
            return None
        key = xxh3_64_hexdigest(repr(texts).encode())
        if key not in self._names:
            dense = self.pool.cached_arrays(f"names-{key}", lambda: {"dense": featuriser.transform(texts)[0]})["dense"]
            self._names[key] = Examples(self.smoother.place_names(dense), self.features.vocabulary.transform(texts))
        return np.array(list(phrases)), self._names[key]

    def _split(self, state: Snapshot, units: Ints) -> tuple[SgdLogistic | Centroids, Ints]:
        """The base model, and the units that it has not seen. It is trained again only when they are too many."""
        space, features = self.pool.space, self.features
        stamps = np.array(
            [xxh32_intdigest(repr(space.decode(code)).encode()) for code in range(len(space.sets))], np.uint32
        )
        whole = len(units) == len(state.labelled)
        last = (self._base_fit or _BaseFit.load(self.pool)) if whole else None
        if (
            last is not None
            and (state.codes[last.units] >= 0).mean() > 0.99
            and not self.pool.held_out[last.units].any()
        ):
            known = last.units[stamps[state.codes[last.units]] == last.stamps]
            exact = self._within_room(state, np.setdiff1d(units, known, assume_unique=True), known)
            if EXACT - 2 * _SPARE <= len(exact) <= EXACT:
                self._base_fit = last
                return last.base, exact
        # The latest answers go to the Gaussian process, which learns from a single example.
        order = oldest_first(state, units)[::-1]
        exact, rest = np.sort(order[: EXACT - _SPARE]), np.sort(order[EXACT - _SPARE :])
        targets = space.matrix(state.codes[rest])[:, : state.width]
        base = fit_base_model(features.dense, features.sparse, rest, targets, space.exclusive)
        unseen = exact[:: 1 + len(exact) // _SPARE]
        targets = space.matrix(state.codes[unseen])[:, : state.width]
        base = base.sharpened(features.dense[unseen], features.sparse[unseen], targets.toarray(), space.exclusive)
        if whole:
            self._base_fit = _BaseFit(base, rest, stamps[state.codes[rest]])
            self._base_fit.save(self.pool)
        return base, exact

    def _within_room(self, state: Snapshot, unseen: Ints, known: Ints) -> Ints:
        """A few imported labels, the oldest, may wait for the base model's next training if it knows their classes."""
        space, surplus = self.pool.space, len(unseen) - EXACT
        if not 0 < surplus <= _MAY_WAIT * len(known):
            return unseen
        waiting = unseen[~self.pool.answered[unseen]][:surplus]
        if space.counts(state.codes[waiting])[space.counts(state.codes[known]) == 0].any():
            return unseen
        return np.setdiff1d(unseen, waiting, assume_unique=True)


@dataclass
class _BaseFit:
    """A base model and what it learnt from. It outlives an `add`, so that the classifier starts warm."""

    base: SgdLogistic | Centroids
    units: Ints
    stamps: Ints  # a checksum of each unit's label

    def save(self, pool: Pool) -> None:
        if isinstance(self.base, SgdLogistic):  # centroids are quick to make again
            names = np.array(pool.space.names[: len(self.base.bias)])
            extras = {"units": self.units, "stamps": self.stamps, "buckets": pool.features.vocabulary.buckets}
            pool.lasting_arrays.save(_BASE_FILE, vars(self.base) | extras | {"names": names, "basis": _basis(pool)})

    @classmethod
    def load(cls, pool: Pool) -> "_BaseFit | None":
        arrays = pool.lasting_arrays.load(_BASE_FILE)
        if arrays is None or arrays.pop("basis", "") != _basis(pool):
            return None
        names, units, stamps, buckets = (arrays.pop(key) for key in ("names", "units", "stamps", "buckets"))
        if not set(names.tolist()) <= pool.space.columns.keys() or units.max() >= len(pool):
            return None
        base = SgdLogistic(**arrays).moved(buckets, pool.features.vocabulary.buckets)
        return cls(base.relabelled([pool.space.columns[name] for name in names.tolist()]), units, stamps)


def _basis(pool: Pool) -> NDArray[np.str_]:
    """Without an encoder, the columns of the dense vectors change with the vocabulary."""
    return np.array("" if pool.features.encoder else pool.features.basis_key)


def oldest_first(state: Snapshot, units: Ints) -> Ints:
    """Imported labels in a random order that keeps copies together, then answers in the order they came."""
    pool, times = state.pool, np.zeros(len(state.codes))
    changed, first = np.unique(np.array(pool.changes[: state.changes], int), return_index=True)
    times[changed] = (1 + first) * pool.answered[changed]
    return units[np.lexsort((lots(state)[pool.groups[units]], times[units]))]


def _phrase(name: str, definition: str) -> str:
    """'cardArrival' and 'card_arrival' are 'card arrival'. 'LABEL_3' says nothing."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).strip()
    if re.fullmatch(r"((label|class|category|topic)\b)?[\W\d]*|.", words, re.IGNORECASE):
        words = ""
    return ": ".join(filter(None, (words, definition)))
