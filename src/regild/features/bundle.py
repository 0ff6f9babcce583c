"""All views of one corpus's units, each computed on first use."""

import logging
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64

from regild.arrays import Floats
from regild.corpus.content import Content
from regild.errors import InputError, RegildError
from regild.features.cache import Arrays, cached_arrays
from regild.features.counts import Counts, count, shards
from regild.features.featuriser import Featuriser
from regild.features.growing_arrays import cached_items, grown_arrays
from regild.features.hashes import Hashes
from regild.features.projection import Projection, unit_length
from regild.features.vectors import embed, forget_vectors, revision_of, word_vectors
from regild.features.vocabulary import Vocabulary
from regild.features.windows import window_hashes
from regild.parallel import map_threads
from regild.progress import step

_VERSION = 1  # raise it when a view's definition changes, so that old caches are not read
_VOCABULARY_SAMPLE = 100_000  # items
_MOST_KEPT_COUNTS = 50_000_000  # 400 MB
_VIEWS = ("vocabulary", "sparse", "projection", "dense", "windows", "contextual")
_WITHOUT_WORD_VECTORS = "%s Meanwhile, tokens are judged by their spelling and their neighbours."

logger = logging.getLogger("regild")


class Features:
    """`encoder` is a hub model, a folder, or None for n-grams alone. `cache` is None for in-memory projects.

    `embeddings` are the user's own vectors, one row for each unit, and stand in for the encoder's.
    The arrays that come back may be read-only. Any thread may ask for any view.
    """

    def __init__(
        self, content: Content, encoder: str | None, cache: Path | None, embeddings: Floats | None = None
    ) -> None:
        self.content, self.cache, self.tokenised = content, cache, content.tokenised
        self.encoder = None if self.tokenised else encoder  # the one behind `dense`
        self._word_encoder = encoder if self.tokenised and embeddings is None else None
        self._size = len(content)  # the content may grow while a view is computed
        self.own_embeddings = embeddings is not None
        self._folder = cache / "features" / f"{_VERSION}-{content.fingerprint}" if cache else None
        self._views: dict[str, Arrays] = {} if embeddings is None else {"dense": {"vectors": unit_length(embeddings)}}
        self._locks = {name: threading.Lock() for name in _VIEWS}
        self._sparse: csr_array | None = None
        self._counted: list[Counts] = []

    @property
    def dense(self) -> Floats:
        """Units by at most a few hundred columns, float32, rows of unit length. Exists for every task and encoder."""

        def compute() -> Arrays:
            if self.encoder is None:
                return {"vectors": self._projection().transform(self.sparse)}
            return {"vectors": embed(self.encoder, self._items, self.cache, self._revision)}

        return self._view("dense", compute)["vectors"]

    @property
    def sparse(self) -> csr_array:
        """Word and character tf-idf for documents, window features for tokens; float32, rows of unit length."""

        def compute() -> Arrays:
            with step("Counting n-grams", self._size) as advance:
                vocabulary = self.vocabulary
                counted, self._counted = self._counted, []
                matrix = vocabulary.weigh(counted, advance) if counted else vocabulary.transform(self._items(), advance)
            return {"data": matrix.data, "indices": matrix.indices, "starts": matrix.indptr}

        if self._sparse is None:
            parts = self._view("sparse", compute)
            shape = len(parts["starts"]) - 1, len(self.vocabulary.buckets)
            self._sparse = csr_array((parts["data"], parts["indices"], parts["starts"]), shape)
            self._sparse.has_canonical_format = True
        return self._sparse

    @property
    def contextual(self) -> Floats | None:
        """Tokens by the encoder's width, float16: the mean of each word's pieces, as read in its sentence.

        None for documents, without an encoder, and where it cannot be had. The user's own embeddings are `dense`.
        """
        with self._locks["contextual"]:
            if "contextual" not in self._views:
                self._views["contextual"] = self._encode_words()
            return self._views["contextual"].get("vectors")

    @property
    def contextual_is_ready(self) -> bool:
        """False while asking for `contextual` may mean a long wait for the encoder."""
        if self._word_encoder is None or "contextual" in self._views:
            return True
        return cached_items(self._path("contextual")) >= self._size

    @cached_property
    def identity(self) -> str:
        """Changes with the encoder, its weights or the user's embeddings. Put it in the key of whatever is fitted."""
        digest = xxh3_64(repr((_VERSION, self.encoder or self._word_encoder, self._revision)).encode())
        if self.own_embeddings:
            digest.update(np.ascontiguousarray(self.dense).data)
        return digest.hexdigest()

    @property
    def windows(self) -> Hashes:
        """Tokens by `windows.TEMPLATES`: equal hashes in a column mean the same word, ending, neighbour and so on."""
        return self._view("windows", lambda: {"hashes": window_hashes(list(self._items()))})["hashes"]

    @property
    def vocabulary(self) -> Vocabulary:
        def compute() -> Arrays:
            return Vocabulary.fit(self._count_sample(), self.tokenised, self._size).to_arrays()

        return Vocabulary.from_arrays(self._view("vocabulary", compute))

    @property
    def featuriser(self) -> Featuriser:
        """Gives new texts or sentences the `dense` and `sparse` rows that they would have in this corpus."""
        if self.own_embeddings:
            raise InputError("This project uses your own embeddings, so regild cannot make vectors for new texts.")
        return Featuriser(self.vocabulary, self.encoder or self._projection())

    @property
    def semantic(self) -> bool:
        """Whether `dense` knows something that `sparse` does not."""
        return self.own_embeddings or self.encoder is not None

    @property
    def dense_is_ready(self) -> bool:
        """False while asking for `dense` may mean a long wait for the encoder."""
        if self.encoder is None or "dense" in self._views:
            return True
        # Only look for the model if there are vectors, since that may start a download.
        return bool(self._folder and any(self._folder.glob("dense-*"))) and self._is_cached("dense")

    @cached_property
    def _revision(self) -> str:
        if self._word_encoder:
            try:
                return revision_of(self._word_encoder, self.cache)
            except RegildError as error:
                logger.warning(_WITHOUT_WORD_VECTORS, error)
        return revision_of(self.encoder, self.cache) if self.encoder and not self.own_embeddings else ""

    def _encode_words(self) -> Arrays:
        encoder = self._word_encoder
        if not (encoder and self._size and self._revision):
            return {}

        def parts(start: int) -> Iterator[tuple[int, Arrays]]:
            return word_vectors(encoder, self._revision, self._items(start), self._size - start)

        self._drop_stale_folders()
        try:
            found = grown_arrays(self._path("contextual"), self._size, parts)
        except InputError as error:
            logger.warning(_WITHOUT_WORD_VECTORS, error)
            return {}
        return {"vectors": found["vectors"][: found["lengths"][: self._size].sum()]}

    def _count_sample(self) -> Iterator[Counts]:
        """A small corpus is its own sample. Its counts are then kept for `sparse`, if there is room."""
        stride, kept, room = 1 + self._size // _VOCABULARY_SAMPLE, [], _MOST_KEPT_COUNTS
        sample = shards(islice(self._items(), 0, None, stride), self.tokenised)
        for counts in map_threads(partial(count, tokenised=self.tokenised), sample):
            room -= len(counts.features)
            if stride == 1 and room >= 0:
                kept.append(counts)
            yield counts
        self._counted = kept if room >= 0 else []

    def _projection(self) -> Projection:
        return Projection(**self._view("projection", lambda: vars(Projection.fit(self.sparse))))

    def _items(self, start: int = 0) -> Iterator[Any]:
        return islice((self.content.sentences if self.tokenised else self.content.texts)(start), self._size - start)

    def _path(self, name: str) -> Path | None:
        if self._folder is None:
            return None
        is_encoded = name == "contextual" or (name == "dense" and self.encoder)
        return self._folder / (f"{name}-{self.identity}.arrays" if is_encoded else f"{name}.arrays")

    def _is_cached(self, name: str) -> bool:
        return bool((path := self._path(name)) and path.exists())

    def _drop_stale_folders(self) -> None:
        if self._folder and not self._folder.exists():  # what is there describes an earlier corpus
            for stale in set(self._folder.parent.glob("*")) - {self._folder}:
                shutil.rmtree(stale, ignore_errors=True)

    def _view(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        with self._locks[name]:
            if name not in self._views:
                self._drop_stale_folders()
                self._views[name] = cached_arrays(self._path(name), compute)
            return self._views[name]


def forget_texts(cache: Path, texts: Iterable[str]) -> None:
    """Remove all that features keep about these texts. Other texts' vectors stay, so nothing is encoded again."""
    if (cache / "features").exists():
        shutil.rmtree(cache / "features")
    forget_vectors(cache, texts)
