"""Turns new texts or sentences into vectors that match a corpus's, without that corpus."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from regild.arrays import Floats
from regild.features.cache import Arrays
from regild.features.counts import Texts
from regild.features.encoder import encode
from regild.features.projection import Projection
from regild.features.vocabulary import Vocabulary


@dataclass(frozen=True)
class Featuriser:
    vocabulary: Vocabulary
    dense_source: str | Projection  # an encoder's name, or a projection of the sparse features

    def transform(self, texts: Texts) -> tuple[Floats, csr_array]:
        """(dense, sparse) of one shard, with a row for each text, or for each token of each sentence."""
        sparse = self.vocabulary.transform(texts)
        if isinstance(self.dense_source, Projection):
            return self.dense_source.transform(sparse), sparse
        return encode(self.dense_source, cast("list[str]", texts)), sparse

    def to_arrays(self) -> Arrays:
        """The whole state. It holds no text, and `numpy.savez` stores it without pickle."""
        source = self.dense_source
        dense = vars(source) if isinstance(source, Projection) else {"encoder": np.array(source)}
        return self.vocabulary.to_arrays() | dense

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Featuriser":
        source = str(arrays["encoder"]) if "encoder" in arrays else Projection(arrays["columns"], arrays["axes"])
        return cls(Vocabulary.from_arrays(arrays), source)
