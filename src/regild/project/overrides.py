"""What a caller passed beside the corpus."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Overrides:
    model: Any = None  # it lasts while the project is open
    # For a new project, which stores them. They have one row for each unit, and are arrays, frames or files.
    embeddings: Any = None
    probabilities: Any = None
