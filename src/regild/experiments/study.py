"""One experiment's corpus and settings, with the vectors and noisy labels that its runs share."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from regild.arrays import Floats, Ints
from regild.corpus.index import text_key
from regild.errors import InputError
from regild.experiments.corpus import Corpus
from regild.experiments.noise import inject_noise, simulate_silver
from regild.experiments.options import Options
from regild.features import paper
from regild.features.cache import cached_arrays
from regild.features.vectors import embed

OWN_VECTORS = "regild"
DOCUMENT_VECTORS, TOKEN_VECTORS = ("tfidf", "word2vec", "fasttext", OWN_VECTORS), ("pos-window", OWN_VECTORS)


@dataclass
class Study:
    corpus: Corpus
    options: Options
    cache: Path
    methods: list[str]
    repeats: int
    batch: int
    rounds: int
    _vectors: dict[str, Floats | None] = field(default_factory=dict)

    def rng(self, repeat: int, purpose: str) -> np.random.Generator:
        """Every method sees the same draws in a given repeat."""
        return np.random.default_rng([self.options.seed, repeat, *purpose.encode()])

    def places(self, repeat: int) -> Floats:
        """Each item's place in a shuffle, from 0 to under 1. Copies of a text share one, so no split parts them."""
        texts = np.unique([text_key(item.text) for item in self.corpus.items], return_inverse=True)[1]
        order = self.rng(repeat, "split").permutation(texts.max() + 1)
        return np.asarray(order[texts] / len(order))

    def split(self, repeat: int, test_share: float) -> tuple[Ints, Ints]:
        """(training rows, test rows)"""
        is_test = self.places(repeat) < test_share
        return np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def draw(self, repeat: int, rows: Ints, share: float) -> Ints:
        """A random share of the rows, and at least two."""
        return np.sort(self.rng(repeat, "seed set").permutation(rows)[: max(2, round(share * len(rows)))])

    @property
    def vector_names(self) -> tuple[str, ...]:
        """Those that suit the task. The first is that of Ménard and Mougeot."""
        return TOKEN_VECTORS if self.corpus.task.tokenised else DOCUMENT_VECTORS

    def check_vectors(self, name: str) -> None:
        if name not in self.vector_names:
            raise InputError(
                f"There are no vectors {name!r} for this task. Choose from: {', '.join(self.vector_names)}."
            )

    def vectors(self, name: str, tags: Ints | None = None) -> Floats | None:
        """A row for each unit, or None where a project makes its own from n-grams. `tags` join the POS window."""
        if name == "pos-window" and tags is not None:
            key = f"{name} {hash(tags.tobytes())}"
            if key not in self._vectors:  # they are large, so only the latest is kept
                by_sentence = np.split(tags, self.corpus.offsets[1:-1])
                self._vectors = {key: paper.pos_window(self._contents, [list(part) for part in by_sentence])}
            return self._vectors[key]
        if name not in self._vectors:
            self._vectors[name] = self._make_vectors(name)
        return self._vectors[name]

    def noise_names(self, otherwise: tuple[float | str, ...]) -> list[str]:
        """The kinds of noise to run: those asked for, or the corpus's silver labels, or else `otherwise`."""
        kinds = self.options.noise or (otherwise if self.corpus.silver is None else ["silver"])
        if "silver" in kinds and self.corpus.silver is None:
            raise InputError("The corpus has no silver labels. Name their column with --silver-column.")
        return list(dict.fromkeys(map(_noise_name, kinds)))

    def noisy_labels(self, noise: str, repeat: int) -> Ints:
        if noise == "silver":
            labels = self.corpus.silver
        elif noise == "simulated":
            labels = self._simulated_silver
        else:
            labels = inject_noise(self.corpus, float(noise.removesuffix("%")) / 100, self.rng(repeat, noise))
        if labels is None or np.array_equal(labels, self.corpus.gold):
            raise InputError(f"With the noise {noise!r}, no label is wrong. Choose other noise with --noise.")
        return labels

    @cached_property
    def _simulated_silver(self) -> Ints:
        vectors = self.vectors(self.vector_names[0])
        assert vectors is not None
        return simulate_silver(self.corpus, vectors, self.options.seed)

    @cached_property
    def _contents(self) -> list[Any]:
        return self.corpus.contents(np.arange(len(self.corpus)))

    def _make_vectors(self, name: str) -> Floats | None:
        contents, encoder, seed = self._contents, self.options.encoder, self.options.seed
        if name == OWN_VECTORS:
            is_encoded = encoder is not None and not self.corpus.task.tokenised
            return embed(str(encoder), lambda: contents, self.cache) if is_encoded else None
        if name == "pos-window":
            return paper.pos_window(contents)

        def compute() -> dict[str, Floats]:
            if name == "tfidf":
                return {"vectors": paper.stemmed_tfidf(contents)}
            return {"vectors": (paper.word2vec if name == "word2vec" else paper.fasttext)(contents, seed=seed)}

        return cached_arrays(self.cache / f"{name}-{seed}-{self.corpus.digest[:16]}.arrays", compute)["vectors"]


def _noise_name(kind: float | str) -> str:
    if kind in ("silver", "simulated"):
        return str(kind)
    try:
        rate = float(str(kind).removesuffix("%")) / (100 if str(kind).endswith("%") else 1)
    except ValueError:
        rate = 0
    if not 0 < rate < 1:
        raise InputError(f"The noise is 'silver', 'simulated' or a share such as 0.1 or 10%, not {kind!r}.")
    return f"{100 * rate:g}%"
