"""What the methods get of a project: its arrays, and somewhere to keep their fits."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from regild.arrays import Bools
from regild.corpus.evidence import EMBEDDINGS
from regild.features import Features
from regild.features.cache import Arrays, cached_arrays, load_arrays, save_arrays
from regild.features.growth import LARGE
from regild.methods.pool import Pool
from regild.project.evidence.loader import load_evidence, stored_matrix, stored_probabilities, whole_values
from regild.project.overrides import Overrides
from regild.project.state.duplicate_keys import families
from regild.project.state.follower import LogFollower, StoredCorpus
from regild.project.state.ledger import Ledger
from regild.store import matrices
from regild.store.log import Kind


@dataclass(frozen=True)
class ArrayFolder:
    """An `ArrayCache` on disk. Without a folder, nothing is kept."""

    folder: Path | None
    features: Features  # what was fitted to another encoder's vectors must not be read

    def __call__(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        return cached_arrays(self._path(name), compute)

    def __contains__(self, name: str) -> bool:
        return (path := self._path(name)) is not None and path.exists()

    def load(self, name: str) -> Arrays | None:
        return load_arrays(path) if (path := self._path(name)) else None

    def save(self, name: str, arrays: Arrays) -> None:
        if path := self._path(name):
            with suppress(OSError):  # a cache that cannot be written costs only time
                save_arrays(path, arrays)

    def within(self, name: str) -> "ArrayFolder":
        return ArrayFolder(self.folder and self.folder / name, self.features)

    def _path(self, name: str) -> Path | None:
        return self.folder and self.folder / f"{name}-{self.features.identity}.arrays"


def make_pool(state: LogFollower, cache: Path | None, overrides: Overrides) -> Pool:
    corpus, ledger, settings, index = state.corpus, state.ledger, state.settings, state.corpus.index
    with corpus.database.read() as connection:
        embeddings = matrices.header(connection, EMBEDDINGS)
    features = corpus.cached(_features, settings.encoder, cache, embeddings and embeddings.seq)
    probabilities = stored_probabilities(corpus, ledger)
    # A merge changes what the label codes mean. A new name alone does not, so the fits are kept.
    coding = "-".join(["labels", *map(str, ledger.merges(settings.labels))][-20:])
    fits = corpus.derived_path(coding)
    # In a small corpus, dense vectors that are made from the n-grams change with every `add`.
    lasting = features.encoder or (features.basis >= LARGE and not features.own_embeddings)
    return Pool(
        space=ledger.space,
        features=features,
        given=ledger.given,
        current=ledger.current,
        answered=ledger.answered,
        active=ledger.active,
        first_active=_active_at_import(ledger),
        held_out=ledger.held_out,
        uninformative=ledger.uninformative,
        rows=index.rows,
        groups=index.copies[index.rows],
        cases=index.cases,
        cached_arrays=ArrayFolder(fits, features),
        lasting_arrays=ArrayFolder(features.cache if fits and lasting else fits, features),
        scheme=ledger.scheme,
        votes=ledger.ballots.by_unit(),
        evidence=load_evidence(state, probabilities),
        reviewers=ledger.reviewers,
        changes=ledger.changes,
        find_families=lambda: corpus.cached(families)[index.rows],
        definitions=lambda: {label.name: label.definition for label in ledger.label_table()},
        seed=settings.seed,
        model=settings.model if overrides.model is None else overrides.model,
        probabilities=whole_values(probabilities, index),
    )


def _active_at_import(ledger: Ledger) -> Bools:
    """Later exclusions are left out, so that the prior is the same whenever it is fitted."""
    since = next((entry.seq for entry in reversed(ledger.entries) if entry.kind in (Kind.IMPORT, Kind.PURGE)), 0)
    active = ledger.active.copy()
    for unit in np.flatnonzero(ledger.excluded & ledger.index.reviewable[ledger.index.rows]).tolist():
        active[unit] = all(entry.seq > since for entry, _ in ledger.marks[unit] if entry.kind == Kind.EXCLUDE)
    return active


def _features(
    corpus: StoredCorpus, encoder: str | None, cache: Path | None, _embeddings_version: int | None
) -> Features:
    embeddings = whole_values(stored_matrix(corpus, EMBEDDINGS), corpus.index)
    return Features(corpus.content, encoder, cache, embeddings, corpus.earlier)
