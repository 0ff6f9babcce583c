"""Turns new texts or sentences into vectors that match a corpus's, without that corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from regild.arrays import Floats
from regild.errors import InputError
from regild.features.cache import Arrays
from regild.features.encoder import PROBES, encode
from regild.features.fields import Fields, FieldVocabulary, field_rows, relations
from regild.features.projection import Projection
from regild.features.vocabulary import Vocabulary

_SAME_MODEL = 0.95  # the least cosine between one model's vectors in two precisions


@dataclass(frozen=True)
class Featuriser:
    vocabulary: Vocabulary | FieldVocabulary
    dense_source: str | Projection  # an encoder's name, or a projection of the n-grams
    relation_scales: Floats | None = None  # where there are several fields
    revision: str | None = None  # of the encoder, in the project that this came from
    probes: Floats | None = None  # once saved: its vectors of PROBES, which tell the model on any hardware

    @property
    def field_names(self) -> tuple[str, ...]:
        return self.vocabulary.names if isinstance(self.vocabulary, FieldVocabulary) else ()

    def transform(self, contents: Sequence[Any]) -> tuple[Floats, csr_array]:
        """(dense, sparse) of one shard, with a row for each item, or for each token of each sentence.

        An item is its text, its text for each of `field_names`, or its tokens.
        """
        sparse = self.vocabulary.transform(contents)
        if not isinstance(self.vocabulary, FieldVocabulary):
            return self.vectors(contents, sparse), sparse
        return self.field_rows(Fields.of(contents, self.vocabulary.count)), sparse

    def vectors(self, texts: Sequence[str], grams: csr_array) -> Floats:
        if isinstance(self.dense_source, Projection):
            return self.dense_source.transform(grams)
        if self.probes is not None:
            _check_model(self.dense_source, self.probes)
        return encode(self.dense_source, texts, self.revision)

    def measure(self, fields: Fields, vectors: list[Floats] | None = None) -> tuple[list[Floats], Floats]:
        """Each field's vectors, unless they are given, and the relations between the fields."""
        assert isinstance(self.vocabulary, FieldVocabulary)
        grams = self.vocabulary.by_field(fields)
        vectors = vectors or list(map(self.vectors, fields.texts, grams))
        return vectors, relations(vectors, grams)

    def field_rows(self, fields: Fields, vectors: list[Floats] | None = None) -> Floats:
        assert self.relation_scales is not None
        return field_rows(fields, *self.measure(fields, vectors), self.relation_scales)

    def to_arrays(self) -> Arrays:
        """The whole state. It holds no text but the fields' names, and `numpy.savez` stores it without pickle."""
        arrays, source = self.vocabulary.to_arrays(), self.dense_source
        if self.relation_scales is not None:
            arrays["relation_scales"] = self.relation_scales
        if isinstance(source, Projection):
            return arrays | vars(source)
        probes = encode(source, PROBES, self.revision) if self.probes is None else self.probes
        return arrays | {"encoder": np.array(source), "probes": probes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Featuriser":
        source = str(arrays["encoder"]) if "encoder" in arrays else Projection(arrays["columns"], arrays["axes"])
        vocabulary: Vocabulary | FieldVocabulary = (shared := Vocabulary.from_arrays(arrays))
        if "field_names" in arrays:
            vocabulary = FieldVocabulary(tuple(arrays["field_names"].tolist()), shared)
        return cls(vocabulary, source, arrays.get("relation_scales"), probes=arrays.get("probes"))


def _check_model(encoder: str, probes: Floats) -> None:
    found = encode(encoder, PROBES)
    if found.shape != probes.shape or (found * probes).sum(axis=1).min() < _SAME_MODEL:
        raise InputError(
            f"The encoder {encoder} is no longer the model that this classifier was trained with. "
            "Put that model back, or save the classifier again from its project."
        )
