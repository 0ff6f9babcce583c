"""All views of one corpus's units, each computed on first use."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats
from regild.corpus.content import Content

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"


class Features:
    """`encoder` is a hub model, a folder, or None for n-grams alone. `cache` is None for in-memory projects.

    `embeddings` are the user's own vectors, one row for each unit, and stand in for the encoder's.
    """

    def __init__(
        self, content: Content, encoder: str | None, cache: Path | None, embeddings: Floats | None = None
    ) -> None:
        raise NotImplementedError

    @property
    def dense(self) -> Floats:
        """Units by at most a few hundred columns, float32, rows of unit length. Exists for every task and encoder."""
        raise NotImplementedError

    @property
    def sparse(self) -> csr_array:
        """Word and character tf-idf for documents, window features for tokens; float32."""
        raise NotImplementedError
