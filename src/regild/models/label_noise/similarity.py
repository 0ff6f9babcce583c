"""How answers carry to similar units: a Gaussian process whose kernel is linear in vectors, n-grams and groups.

It has two parts. One adds to the log odds of each label, and the other to the log odds that the imported label is
right, which is called trust. Arrays with both have trust first.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.hashes import Hashes
from regild.models.linear_algebra import one_hot, sparse_products, widen

_FEW_ANSWERS = 100  # are quicker to compare with than to turn into a weight for every n-gram
_BLOCK = 64
_MOST_TABLE_BITS = 22
_INFORMATION = 0.03  # that an answer gives about the weights of its groups
_HALVING = 2000  # answers that halve the variance of the weights of vectors


class Inputs(NamedTuple):
    """By unit."""

    dense: Floats
    sparse: csr_array
    keys: Hashes  # one for each group


class Variances(NamedTuple):
    """Of each weight before any answer. The last axis is trust and label."""

    dense: Floats  # by column
    sparse: Floats
    groups: Floats  # by group, or by unit and group

    def after(self, earlier: Weights, keys: Hashes, *, settled: bool = False) -> Variances:
        """What earlier answers leave of them, roughly, for the units with these keys.

        With `settled`, the answers that were added last do not count.
        """
        counts = earlier.counts[:, int(settled)]
        dense = self.dense * np.float32(_HALVING / (_HALVING + counts[0]))
        known = np.append(np.float32(0), counts[1:])[earlier.slots(keys)][:, :, None]
        return Variances(dense, self.sparse, self.groups / (1 + np.float32(_INFORMATION) * known * self.groups))


def kernels(left: Inputs, right: Inputs, variances: Variances) -> Floats:
    """Trust and label, by left, by right. Variances by unit are the right's."""
    found = np.stack([(left.dense * dense) @ right.dense.T for dense in variances.dense.T])
    if right.sparse.nnz:
        found += variances.sparse[:, None, None] * sparse_products(left.sparse, right.sparse)
    groups = np.broadcast_to(variances.groups, (*right.keys.shape, 2))
    for start in range(0, len(right.keys), _BLOCK):
        block = slice(start, start + _BLOCK)
        shared = (right.keys[block, None, :] == left.keys).astype(np.float32)
        found[:, :, block] += (shared @ groups[block]).T
    return found


@dataclass(frozen=True)
class Weights:
    """The process's mean. Its columns are trust, and then the labels in focus."""

    dense: Floats
    keys: Hashes  # ascending. The first is zero and has no weight: it stands for every group that no answer was in
    groups: Floats  # by key
    counts: Floats  # of the answers with each key, and of those before the last were added. The first counts all
    ngrams: Callable[[], csr_array]  # of the answered units; kept, they would take kilobytes for each answer
    duals: Floats  # by answered unit: what its n-grams add

    @classmethod
    def blank(cls, inputs: Inputs) -> Weights:
        dense, groups, duals = (np.zeros((size, 1), np.float32) for size in (inputs.dense.shape[1], 1, 0))
        return cls(dense, np.zeros(1, np.uint32), groups, widen(groups, 2), lambda: inputs.sparse[:0], duals)

    def plus(self, inputs: Inputs, duals: Floats, variances: Variances) -> Weights:
        """With the mean of a process that has these duals at these inputs."""
        from scipy.sparse import vstack

        width = max(duals.shape[1], self.dense.shape[1])
        duals, part = widen(duals, width), np.minimum(np.arange(width), 1)
        keys, slots = np.unique(np.concatenate([self.keys, inputs.keys.ravel()]), return_inverse=True)
        old, new = slots[: len(self.keys)], slots[len(self.keys) :].reshape(inputs.keys.shape)
        spread = np.zeros((len(keys), 2), np.float32)
        spread[new] = variances.groups
        groups, counts = one_hot(new, len(keys)).T @ duals * spread[:, part], np.zeros((len(keys), 2), np.float32)
        counts[:, 0], counts[0, 0] = np.bincount(new.ravel(), None, len(keys)), len(duals)
        groups[old] += widen(self.groups, width)
        counts[old] += self.counts[:, :1]
        dense = widen(self.dense, width) + inputs.dense.T @ duals * variances.dense[:, part]
        duals = np.vstack([widen(self.duals, width), duals * variances.sparse[part]])
        return Weights(
            dense, keys, groups, counts, lambda: csr_array(vstack([self.ngrams(), inputs.sparse], "csr")), duals
        )

    def predict(self, inputs: Inputs) -> Floats:
        found: Floats = inputs.dense @ self.dense + one_hot(self.slots(inputs.keys), len(self.keys)) @ self.groups
        if not len(self.duals) or not inputs.sparse.nnz:
            return found
        if len(self.duals) <= _FEW_ANSWERS and len(found) <= 10 * _FEW_ANSWERS:
            found += (inputs.sparse @ self._by_ngram).toarray() @ self.duals
        else:
            found += inputs.sparse @ self._ngram_weights
        return found

    def slots(self, keys: Hashes) -> Ints:
        """Places in `keys`."""
        if keys.size <= 10 * _FEW_ANSWERS**2:
            slots = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
            return np.where(self.keys[slots] == keys, slots, 0)
        table, shift = self._table
        slots = table[keys >> shift]
        found, slots = slots.ravel(), np.zeros(keys.size, np.int32)
        hits = np.flatnonzero(found)
        wanted, found = keys.ravel()[hits], found[hits]
        crowded = self.keys[found] != wanted  # another key has that place in the table
        found[crowded] = self.keys.searchsorted(wanted[crowded]).clip(max=len(self.keys) - 1)
        slots[hits] = np.where(self.keys[found] == wanted, found, 0)
        return slots.reshape(keys.shape)

    @cached_property
    def _table(self) -> tuple[Ints, int]:
        """Slots by the first bits of their keys: several times quicker than searching."""
        bits = min(_MOST_TABLE_BITS, len(self.keys).bit_length() + 5)
        table = np.zeros(1 << bits, np.int32)
        table[self.keys >> (32 - bits)] = np.arange(len(self.keys))
        return table, 32 - bits

    @cached_property
    def _by_ngram(self) -> csr_array:
        return self.ngrams().T.tocsr()

    @cached_property
    def _ngram_weights(self) -> Floats:
        return np.asarray(self.ngrams().T @ self.duals)
