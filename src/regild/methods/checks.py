"""The arrays that users give to the plain functions, checked and in the types that the functions expect."""

from typing import Any

import numpy as np

from regild.arrays import Floats
from regild.errors import InputError
from regild.models.targets import Labels, is_multi_label, label_count


def as_vectors(values: Any, name: str = "vectors") -> Floats:
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
        array = array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must be a table of numbers ({error}).") from error
    if array.ndim != 2:
        raise InputError(f"The {name} must have one row for each item, but their shape is {array.shape}.")
    if not np.isfinite(array.sum(axis=1)).all():
        raise InputError(f"Row {np.isfinite(array.sum(axis=1)).argmin()} of the {name} holds NaN or infinity.")
    return array


def as_probabilities(values: Any) -> Floats:
    probabilities = as_vectors(values, "probabilities")
    if probabilities.min(initial=0) < -1e-6 or probabilities.max(initial=0) > 1 + 1e-6:
        raise InputError("Probabilities lie between 0 and 1. If these are logits, apply a softmax or a sigmoid first.")
    return probabilities.clip(0, 1)


def as_labels(values: Any, count: int, width: int | None = None) -> Labels:
    """`count` is the number of items, and `width` that of the probabilities' columns, if there are any."""
    wanted = "Give the labels as column numbers from 0 (single-label) or as a 0/1 matrix (multi-label)."
    try:
        labels = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError as error:
        raise InputError(wanted) from error
    if labels.ndim not in (1, 2) or labels.dtype.kind not in "biuf" or (labels < 0).any() or (labels % 1).any():
        raise InputError(wanted)
    if is_multi_label(labels) and (labels > 1).any():
        raise InputError(wanted)
    if len(labels) != count:
        raise InputError(f"There are {len(labels):,} labels for {count:,} items. Give one for each.")
    labels = labels.astype(bool if is_multi_label(labels) else np.intp)
    needed = label_count(labels)
    if width is not None and (needed > width or (is_multi_label(labels) and needed != width)):
        raise InputError(f"The labels need {needed} columns of probabilities, but there are {width}.")
    return labels


def with_probabilities(probabilities: Any, labels: Any) -> tuple[Floats, Labels]:
    checked = as_probabilities(probabilities)
    return checked, as_labels(labels, *checked.shape)


def with_vectors(vectors: Any, labels: Any) -> tuple[Floats, Labels]:
    checked = as_vectors(vectors)
    return checked, as_labels(labels, len(checked))


def with_hidden(probabilities: Any, hidden: Any) -> tuple[Floats, Floats]:
    chances, vectors = as_probabilities(probabilities), as_vectors(hidden)
    if len(chances) != len(vectors):
        raise InputError(f"There are {len(chances):,} rows of probabilities but {len(vectors):,} vectors.")
    return chances, vectors
