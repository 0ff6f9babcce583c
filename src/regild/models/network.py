"""The network of San Gil et al.: one hidden tanh layer with dropout, trained by Adam."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import saxpy
from scipy.special import expit

from regild.arrays import Floats, Ints
from regild.errors import InputError
from regild.models.linear_algebra import inverse_link
from regild.models.targets import Labels, indicators, is_multi_label
from regild.parallel import single_threaded_blas
from regild.progress import step

_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8  # Adam's usual constants
_RUN = 32  # batches that are gathered, and given their dropout masks, at once
_BLOCK = 16_384  # units


@dataclass(frozen=True)
class Network:
    """The settings, which default to the paper's. Give one as a project's `model`."""

    hidden: int = 100
    epochs: int = 100
    batch_size: int = 32
    learning_rate: float = 5e-3
    dropout: float = 0.2

    def __post_init__(self) -> None:
        if min(self.hidden, self.epochs, self.batch_size, self.learning_rate) <= 0 or not 0 <= self.dropout < 1:
            raise InputError(f"{self} cannot be trained. Its sizes and rate must be positive, and its dropout under 1.")

    def fit(self, vectors: Floats, labels: Labels, width: int, seed: int = 0) -> FittedNetwork:
        """`width` is the number of labels, some of which may be unused."""
        training = NetworkTraining(self, vectors, labels, width, seed)
        with step("Training the network", self.epochs) as advance:
            for _ in range(self.epochs):
                training.epoch()
                advance(1)
        return training.model


@dataclass(frozen=True)
class FittedNetwork:
    first: Floats  # inputs by hidden units; the last row is the bias
    second: Floats  # hidden units by labels
    bias: Floats
    multi_label: bool

    def hidden(self, vectors: Floats) -> Floats:
        inputs = np.asarray(vectors, np.float32) @ self.first[:-1]
        inputs += self.first[-1]
        return np.tanh(inputs, out=inputs)

    def logits(self, vectors: Floats) -> Floats:
        logits = np.empty((len(vectors), len(self.bias)), np.float32)
        for start in range(0, len(vectors), _BLOCK):
            logits[start : start + _BLOCK] = self.hidden(vectors[start : start + _BLOCK]) @ self.second + self.bias
        return logits

    def probabilities(self, vectors: Floats) -> Floats:
        return inverse_link(self.logits(vectors), not self.multi_label)


def label_weights(labels: Labels) -> Floats:
    """Weights of mean one that favour rare labels."""
    present = labels.sum(axis=0)
    odds: Floats = np.maximum(len(labels) - present, 1) / np.maximum(present, 1)
    return np.asarray(odds / odds.mean(), np.float32)


class NetworkTraining:
    """Training, an epoch at a time, so that detectors can watch it or choose each epoch's units.

    A step takes little more than 0.1 ms, so the number of passes over the weights decides the speed. Adam's two
    moments are therefore not decayed at each step. New gradients are scaled up instead, which is the same
    arithmetic, and the decay is applied once for each run of batches.
    """

    def __init__(self, settings: Network, vectors: Floats, labels: Labels, width: int, seed: int = 0) -> None:
        self.settings, self.epochs = settings, settings.epochs
        self._vectors, self._labels, self._width = vectors, labels, width
        self._rng = np.random.default_rng(seed)
        inputs, hidden = vectors.shape[1], settings.hidden
        self._shapes = (inputs + 1, hidden), (hidden, width), (1, width)
        size = sum(rows * columns for rows, columns in self._shapes)
        self._weights, self._gradient, self._mean, self._square = np.zeros((4, size), np.float32)
        first, second, bias = self._layers(self._weights)
        for layer, fan_in in ((first, inputs), (second, hidden), (bias, hidden)):
            layer[:] = self._rng.uniform(-1, 1, layer.shape) / np.sqrt(fan_in)
        self.model = FittedNetwork(first, second, bias[0], is_multi_label(labels))  # shares the weights
        self._loss_weights = label_weights(labels) / width if self.model.multi_label else np.ones(width, np.float32)
        self._steps = 0

    def epoch(self, rows: Ints | None = None) -> None:
        """One shuffled pass over `rows`, or over every unit."""
        order = self._rng.permutation(len(self._labels) if rows is None else rows)
        run = _RUN * self.settings.batch_size
        with single_threaded_blas:
            for start in range(0, len(order), run):
                self._train(order[start : start + run])

    def _train(self, rows: Ints) -> None:
        size, multi_label = self.settings.batch_size, self.model.multi_label
        inputs = np.ones((len(rows), self._vectors.shape[1] + 1), np.float32)
        inputs[:, :-1] = self._vectors[rows]
        targets = indicators(self._labels[rows], self._width).astype(np.float32)
        masks = self._dropout_masks(len(rows))
        first, second, bias = self._layers(self._weights)
        first_gradient, second_gradient, bias_gradient = self._layers(self._gradient)
        mean_scale = square_scale = 1.0
        for start in range(0, len(rows), size):
            batch, mask = inputs[start : start + size], masks[start : start + size]
            hidden = batch.dot(first)
            hidden *= mask
            np.tanh(hidden, hidden)
            errors = hidden.dot(second)
            errors += bias
            if multi_label:
                expit(errors, out=errors)
            else:
                errors -= np.maximum.reduce(errors, 1, keepdims=True)
                np.exp(errors, errors)
                errors /= np.add.reduce(errors, 1, keepdims=True)
            errors -= targets[start : start + size]
            errors *= self._loss_weights
            np.dot(hidden.T, errors, second_gradient)
            np.add.reduce(errors, 0, out=bias_gradient, keepdims=True)
            errors = errors.dot(second.T)
            hidden *= hidden
            errors *= np.subtract(1, hidden, hidden)
            errors *= mask
            np.dot(batch.T, errors, first_gradient)
            mean_scale *= _MEAN_DECAY
            square_scale *= _SQUARE_DECAY
            self._adam_step(len(batch), mean_scale, square_scale)
        self._mean *= mean_scale
        self._square *= square_scale

    def _adam_step(self, batch_size: int, mean_scale: float, square_scale: float) -> None:
        """The gradient is a sum over the batch. Each true moment is the stored one times its scale."""
        self._steps += 1
        work = self._gradient
        saxpy(work, self._mean, a=(1 - _MEAN_DECAY) / (batch_size * mean_scale))
        saxpy(np.square(work, work), self._square, a=(1 - _SQUARE_DECAY) / (batch_size**2 * square_scale))
        root_scale = (square_scale / (1 - _SQUARE_DECAY**self._steps)) ** 0.5
        np.sqrt(self._square, work)
        work += _EPSILON / root_scale
        rate = self.settings.learning_rate * mean_scale / (1 - _MEAN_DECAY**self._steps) / root_scale
        saxpy(np.divide(self._mean, work, work), self._weights, a=-rate)

    def _dropout_masks(self, count: int) -> Floats:
        cells, dropout = count * self.settings.hidden, self.settings.dropout
        draws = self._rng.bit_generator.random_raw(cells // 4 + 1).view(np.uint16)[:cells]
        masks: Floats = (draws >= int(dropout * 2**16)) * np.float32(1 / (1 - dropout))
        return masks.reshape(count, -1)

    def _layers(self, flat: Floats) -> list[Floats]:
        ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        return [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), self._shapes, strict=True)]
