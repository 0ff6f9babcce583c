"""How near a text is, in meaning, to each label's name."""

from collections.abc import Iterator
from functools import cache

from xxhash import xxh3_64

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.features.projection import unit_length
from regild.methods.pool import Pool
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.signal import Signal
from regild.models.linear_algebra import widen

SPREAD = 0.4
_SAMPLE = 2000


def evidence(pool: Pool, focus: Focus) -> Iterator[Signal]:
    features = pool.features
    if not features.encoder or features.own_embeddings or features.field_names or focus.partial or focus.imported < 2:
        return
    labels = [label.replace("_", " ").replace("-", " ") for label in pool.space.names[: focus.imported]]
    name = f"nearness-{xxh3_64(repr(labels).encode()).hexdigest()}"  # so that no fit from before a rename is read

    def encode() -> Arrays:
        vectors = features.featuriser.transform(labels)[0]
        axes = unit_length(vectors - vectors.mean(axis=0)).T
        nearness = features.dense[:: 1 + len(pool) // _SAMPLE] @ axes
        spread = (nearness - nearness.mean(axis=0)).std() + 1e-6
        return {"axes": axes / spread, "means": nearness.mean(axis=0) / spread}

    found = cache(lambda: pool.cached_arrays(name, encode))

    def values(units: Ints, candidates: CandidateLabels) -> Floats:
        return widen(features.dense[units] @ found()["axes"] - found()["means"], candidates.given.shape[1])

    yield Signal(name, values, 0, SPREAD, needs_encoder=True)  # a name may be a mere code, so it starts at nothing
