"""All views of one corpus's units, each computed on first use."""

import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64

from regild.arrays import Floats
from regild.corpus.content import Content
from regild.errors import InputError
from regild.features.cache import Arrays
from regild.features.counts import Counts, count, shards
from regild.features.featuriser import Featuriser
from regild.features.fields import MOST_FIELDS, Fields, FieldVocabulary, relation_scales
from regild.features.growth import LARGE, Edition, basis_of
from regild.features.hashes import Hashes
from regild.features.projection import SAMPLE, Projection, unit_length
from regild.features.vectors import embed, forget_vectors, revision_of, word_vectors
from regild.features.view_cache import ViewCache, once
from regild.features.vocabulary import Vocabulary
from regild.features.windows import window_hashes
from regild.parallel import map_threads
from regild.progress import step

_VERSION = 3  # raise it when a view's definition changes, so that old caches are not read
_VOCABULARY_SAMPLE = 100_000  # items
_RELATION_SAMPLE = 256
_MOST_KEPT_COUNTS = 50_000_000  # 400 MB
_CHUNK = 20_000  # items
_WITHOUT_WORD_VECTORS = "%s Meanwhile, tokens are judged by their spelling and their neighbours."

logger = logging.getLogger("regild")


class Features:
    """`encoder` is a hub model, a folder, or None for n-grams alone. `cache` is None for in-memory projects.

    `embeddings` are the user's own vectors, one row for each unit, and stand in for the encoder's.
    `earlier` are the corpus's editions since its last purge, oldest first. What they cached is extended.
    The arrays that come back may be read-only. Any thread may ask for any view.
    """

    def __init__(
        self,
        content: Content,
        encoder: str | None,
        cache: Path | None,
        embeddings: Floats | None = None,
        earlier: Sequence[Edition] = (),
    ) -> None:
        self.content, self.cache, self.tokenised = content, cache, content.tokenised
        self.encoder = None if self.tokenised else encoder  # the one behind `dense`
        self.own_embeddings = embeddings is not None
        self.field_names = content.field_names if len(content.field_names) > 1 and not self.tokenised else ()
        self._size = len(content)  # the content may grow while a view is computed
        editions = [*earlier, (content.fingerprint, self._size)]
        # How many of the first items chose the vocabulary, the projection and the relations' scales.
        fingerprint, self.basis = basis_of(editions)
        self._columns = _digest(fingerprint, self.field_names)
        self._model = None if self.own_embeddings else encoder
        self._embeddings = None if embeddings is None else np.ascontiguousarray(unit_length(embeddings))
        self._field_count = min(len(self.field_names), MOST_FIELDS)
        folders = [cache / "features" / f"{_VERSION}-{name}" for name, _ in editions if cache]
        self._views = ViewCache(folders, self._size)
        self._counted: list[Counts] = []

    @property
    @once
    def dense(self) -> Floats:
        """Units by about a thousand columns at most, float32, rows of unit length. Every task and encoder has it."""
        if self._embeddings is not None:
            return self._embeddings
        return self._views.grown("dense", self._dense_key(), self._dense_parts)["vectors"]

    @property
    @once
    def sparse(self) -> csr_array:
        """Word and character tf-idf for documents, window features for tokens; float32, rows of unit length."""
        parts = self._views.grown("sparse", self._columns, self._sparse_parts)
        starts = np.pad(np.cumsum(parts["sizes"], dtype=np.int32), (1, 0))
        matrix = csr_array((parts["data"], parts["indices"], starts), (len(starts) - 1, len(self.vocabulary.buckets)))
        matrix.has_canonical_format = True
        return matrix

    @property
    @once
    def projected(self) -> Floats:
        """`sparse`, reduced to a few columns by latent semantic analysis, whatever `dense` is made from."""

        def parts(start: int) -> Iterator[tuple[int, Arrays]]:
            projection = Projection(**self._views.whole("axes", self._columns, self._project_sparse))
            yield (
                self._size - start,
                {"vectors": projection.transform(self.sparse[self._units(start) :] if start else self.sparse)},
            )

        return self._views.grown("projected", self._columns, parts)["vectors"]

    @property
    @once
    def field_vectors(self) -> list[Floats]:
        """Each field's unit vectors, in one space; for one text, `dense`. Fields past MOST_FIELDS join the last."""
        if not self.field_names or self.own_embeddings:
            return [self.dense]

        def parts(start: int) -> Iterator[tuple[int, Arrays]]:
            for fields, vectors in self._encoded_fields(start):
                yield len(fields.present), {"vectors": np.stack(vectors or self._unscaled.measure(fields)[0], axis=1)}

        return list(self._views.grown("fields", self._dense_key(), parts)["vectors"].swapaxes(0, 1))

    @property
    @once
    def contextual(self) -> Floats | None:
        """Tokens by the encoder's width, float16: the mean of each word's pieces, at the middle layer if it has one.

        None for documents, without an encoder, and where it cannot be had. The user's own embeddings are `dense`.
        """
        encoder = self._model
        if not (self.tokenised and encoder and self._size and self._revision):
            return None

        def parts(start: int) -> Iterator[tuple[int, Arrays]]:
            return word_vectors(encoder, self._revision, self._items(start), self._size - start)

        try:
            return self._views.grown("contextual", self.identity, parts)["vectors"]
        except InputError as error:
            logger.warning(_WITHOUT_WORD_VECTORS, error)
            return None

    @property
    @once
    def windows(self) -> Hashes:
        """Tokens by `windows.TEMPLATES`: equal hashes in a column mean the same word, ending, neighbour and so on."""

        def parts(start: int) -> Iterator[tuple[int, Arrays]]:
            return ((len(chunk), {"hashes": window_hashes(chunk)}) for chunk in self._chunks(start))

        return self._views.grown("windows", "", parts)["hashes"]

    @property
    @once
    def vocabulary(self) -> Vocabulary | FieldVocabulary:
        def compute() -> Arrays:
            blocks = self._field_count + 1  # each has the vocabulary's columns
            return Vocabulary.fit(self._count_sample(), self.tokenised, self.basis * blocks, blocks).to_arrays()

        vocabulary = Vocabulary.from_arrays(self._views.whole("vocabulary", self._columns, compute))
        return FieldVocabulary(self.field_names, vocabulary) if self.field_names else vocabulary

    @property
    @once
    def featuriser(self) -> Featuriser:
        """Gives new texts or sentences the `dense` and `sparse` rows that they would have in this corpus."""
        if self.own_embeddings:
            raise InputError("This project uses your own embeddings, so regild cannot make vectors for new texts.")
        if not self.field_names:
            return self._unscaled

        def compute() -> Arrays:
            fields = self._field_sample(_RELATION_SAMPLE)
            return {"scales": relation_scales(self._unscaled.measure(fields)[1], fields.related)}

        scales = self._views.whole("scales", self._dense_key(), compute)["scales"]
        return replace(self._unscaled, relation_scales=scales)

    @property
    def semantic(self) -> bool:
        """Whether `dense` knows something that `sparse` does not."""
        return self.own_embeddings or self.encoder is not None

    @property
    def dense_is_ready(self) -> bool:
        """False while asking for `dense` may mean a long wait for the encoder."""
        return self.encoder is None or self.own_embeddings or self._views.is_ready("dense", self._dense_key)

    @property
    def contextual_is_ready(self) -> bool:
        """False while asking for `contextual` may mean a long wait for the encoder."""
        return not (self.tokenised and self._model) or self._views.is_ready("contextual", lambda: self.identity)

    @property
    @once
    def identity(self) -> str:
        """Changes with the encoder, its weights or the user's embeddings. Put it in the key of whatever is fitted."""
        own = None if self._embeddings is None else xxh3_64(self._embeddings.data).hexdigest()
        return _digest(_VERSION, self._model, self._revision, self.field_names, own)

    @property
    def basis_key(self) -> str:
        """Two corpora with the same key agree, in every view, on all the rows that both have."""
        return _digest(self.identity, self._columns)

    def kept(self, name: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """A fit to the first `basis` items, which outlives an `add`. Only the latest of each name stays on disk."""
        return self._views.whole(name, _digest(self.basis_key, key), compute)

    @property
    @once
    def _revision(self) -> str:
        try:
            return revision_of(self._model, self.cache) if self._model else ""
        except InputError as error:
            if not self.tokenised:
                raise
            logger.warning(_WITHOUT_WORD_VECTORS, error)
            return ""

    @property
    @once
    def _unscaled(self) -> Featuriser:
        if self.encoder:
            return Featuriser(self.vocabulary, self.encoder, revision=self._revision)
        return Featuriser(self.vocabulary, Projection(**self._views.whole("projection", self._columns, self._project)))

    def _dense_key(self) -> str:
        if self.encoder is None:
            return self._columns
        return self.basis_key if self.field_names else self.identity

    def _dense_parts(self, start: int) -> Iterator[tuple[int, Arrays]]:
        if self.field_names:
            featuriser = self.featuriser
            for fields, vectors in self._encoded_fields(start):
                yield len(fields.present), {"vectors": featuriser.field_rows(fields, vectors)}
        elif self.encoder:
            yield self._size - start, {"vectors": self._embed(lambda: self._items(start), start)}
        else:
            sparse = self.sparse[self._units(start) :] if start else self.sparse
            yield self._size - start, {"vectors": self._unscaled.vectors((), sparse)}

    def _sparse_parts(self, start: int) -> Iterator[tuple[int, Arrays]]:
        with step("Counting n-grams", self._size - start) as advance:
            vocabulary = self.vocabulary
            counted, self._counted = self._counted, []
            if counted and not start and isinstance(vocabulary, Vocabulary):
                parts: Iterable[tuple[int, csr_array]] = [(self._size, vocabulary.weigh(counted, advance))]
            else:
                parts = ((len(chunk), vocabulary.transform(chunk, advance)) for chunk in self._chunks(start))
            for items, rows in parts:
                yield items, {"data": rows.data, "indices": rows.indices, "sizes": np.diff(rows.indptr)}

    def _encoded_fields(self, start: int) -> Iterator[tuple[Fields, list[Floats] | None]]:
        """Chunks of items, each with its fields' vectors if there is an encoder."""
        number, done = self._field_count, 0

        def texts() -> Iterator[str]:
            for chunk in self._chunks(start):
                yield from chain.from_iterable(zip(*Fields.of(chunk, number).texts, strict=True))

        vectors = self._embed(texts, start) if self.encoder else None
        for chunk in self._chunks(start):
            first, done = done, done + number * len(chunk)
            own = None if vectors is None else [vectors[first + field : done : number] for field in range(number)]
            yield Fields.of(chunk, number), own

    def _embed(self, texts: Callable[[], Iterable[str]], start: int) -> Floats:
        # A few added texts are encoded sooner than they are looked for among all the others.
        search = start < max(LARGE, 100 * (self._size - start))
        return embed(str(self.encoder), texts, self.cache, self._revision, search=search)

    def _project(self) -> Arrays:
        if isinstance(self.vocabulary, FieldVocabulary):
            texts = self._field_sample(SAMPLE // self._field_count).texts
            return vars(Projection.fit(self.vocabulary.shared.transform(chain.from_iterable(texts))))
        return self._project_sparse()

    def _project_sparse(self) -> Arrays:
        units = self._units(self.basis)
        return vars(Projection.fit(self.sparse[: units : 1 + units // SAMPLE]))

    def _count_sample(self) -> Iterator[Counts]:
        """A small corpus is its own sample. Its counts are then kept for `sparse`, if there is room."""
        kept, room = [], _MOST_KEPT_COUNTS
        if self.field_names:
            sample: Iterable[Any] = chain.from_iterable(self._field_sample(_VOCABULARY_SAMPLE // 2).texts)
        else:
            sample = self._sample(_VOCABULARY_SAMPLE)
        is_whole = self.basis == self._size < _VOCABULARY_SAMPLE and not self.field_names
        for counts in map_threads(partial(count, tokenised=self.tokenised), shards(sample, self.tokenised)):
            room -= len(counts.features)
            if is_whole and room >= 0:
                kept.append(counts)
            yield counts
        self._counted = kept if room >= 0 else []

    def _sample(self, most: int) -> Iterator[Any]:
        return islice(self._items(), 0, self.basis, 1 + self.basis // most)

    def _field_sample(self, most: int) -> Fields:
        return Fields.of(self._sample(most), self._field_count)

    def _items(self, start: int = 0) -> Iterator[Any]:
        content = self.content
        read = content.sentences if self.tokenised else content.fields if self.field_names else content.texts
        return islice(read(start), self._size - start)

    def _chunks(self, start: int) -> Iterator[list[Any]]:
        items = self._items(start)
        return (list(islice(items, _CHUNK)) for _ in range(start, self._size or 1, _CHUNK))

    def _units(self, items: int) -> int:
        """How many units the first items have. It counts back from the end, which is near."""
        return int(self.sparse.shape[0]) - sum(map(len, self._items(items))) if self.tokenised else items


def forget_texts(cache: Path, texts: Iterable[str]) -> None:
    """Remove all that features keep about these texts. Other texts' vectors stay, so nothing is encoded again."""
    if (cache / "features").exists():
        shutil.rmtree(cache / "features")
    forget_vectors(cache, texts)


def _digest(*values: object) -> str:
    return xxh3_64(repr(values).encode()).hexdigest()
