"""Training dynamics: what a model believes about its own training set after each epoch."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from regild.arrays import Floats, Ints
from regild.models.choice import start_training
from regild.models.targets import Labels, label_count
from regild.progress import step


class Dynamics:
    """Iterate over it to train on everything and get each epoch's probabilities, or drive it with `train`."""

    def __init__(self, vectors: Floats, labels: Labels, model: Any = None, seed: int = 0) -> None:
        self.vectors, self.labels = vectors, labels
        self._training = start_training(model, vectors, labels, label_count(labels), seed)
        self.epochs = self._training.epochs
        self.mean_probabilities: Floats = np.zeros((len(labels), label_count(labels)), np.float32)

    def numbers(self) -> Iterator[int]:
        """The epochs' numbers, from one, with progress."""
        with step("Watching the model learn", self.epochs) as advance:
            for number in range(1, self.epochs + 1):
                yield number
                advance(1)

    def train(self, rows: Ints | None = None) -> Floats:
        """Train one epoch on `rows`, and return every unit's probabilities."""
        self._training.epoch(rows)
        probabilities = self._training.model.probabilities(self.vectors)
        self.mean_probabilities += probabilities / self.epochs
        return probabilities

    def __iter__(self) -> Iterator[Floats]:
        return (self.train() for _ in self.numbers())
