"""The user's own embeddings and probabilities, from arrays, frames or files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from regild.arrays import Floats
from regild.corpus.labels import variant_key
from regild.errors import InputError
from regild.formats import catalogue, frames, names
from regild.formats.base import ReadOptions
from regild.formats.names import quoted


def load_matrix(source: Any, what: str) -> tuple[Floats, list[str] | None]:
    """A matrix with a row for each unit, and the names of its columns if it has any."""
    columns = None
    try:
        if isinstance(source, str | os.PathLike):
            what = f"{what} in {os.fspath(source)}"
            source, columns = _from_file(Path(source).expanduser())
        elif frames.is_frame(source) and hasattr(source, "to_numpy"):
            source, columns = source.to_numpy(), [str(column) for column in source.columns]
        elif hasattr(source, "toarray"):
            source = source.toarray()
        elif isinstance(source, list) and source and np.ndim(source[0]) == 2:  # a matrix for each sentence
            source = np.concatenate(source)
        matrix = np.asarray(source, np.float32)
    except InputError:
        raise
    except (ValueError, TypeError, EOFError, BadZipFile, OSError) as error:
        raise InputError(f"The {what} cannot be read as a table of numbers: {error}") from error
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"The {what} must have rows and columns, and their shape is {matrix.shape}.")
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise InputError(f"The {what} have a missing or infinite value in row {finite.argmin() + 1}. Fill it in.")
    return matrix, columns


def _from_file(path: Path) -> tuple[Any, list[str] | None]:
    if path.suffix.lower() == ".npy":
        return np.load(path), None
    if path.suffix.lower() == ".npz":
        with np.load(path) as arrays:
            if len(arrays.files) != 1:
                raise ValueError(f"it holds {len(arrays.files)} arrays. Save only the one that is meant.")
            return arrays[arrays.files[0]], None
    if catalogue.by_suffix(path.name) in (None, "fasttext"):
        return np.loadtxt(path, ndmin=2), None
    table = catalogue.open_table(path.name, path, ReadOptions())
    columns = table.columns
    if table.settings.get("header", 0) >= 0 and all(map(_is_fraction, columns)):
        table.settings |= {"header": -1, "first": 0}  # the first row is numbers too
    columns = [name for name in columns if not names.is_named(name, names.ID) and name != "column 1"]
    rows = [[record.get(column) for column in columns] for _, record in table.rows()]
    if len(columns) == 1 and rows and isinstance(rows[0][0], list):
        return [row[0] for row in rows], None
    return rows, columns if table.settings.get("header", 0) >= 0 else None


def _is_fraction(name: str) -> bool:
    return "." in name and name.split(" (")[0].lower().strip("0123456789.e+-") == ""


def has_label_names(columns: list[str] | None, labels: Sequence[str]) -> bool:
    """A frame that was made from an array only numbers its columns."""
    return columns is not None and (columns != list(map(str, range(len(columns)))) or set(labels) <= set(columns))


def by_label(
    matrix: Floats, columns: list[str] | None, labels: Sequence[str], declared: Sequence[str], used: Sequence[str]
) -> Floats:
    """Probabilities with their columns in the order of `labels`. Only the `used` ones must have a column.

    Columns without names follow the declared labels, or else the sorted labels, as in scikit-learn.
    """
    if columns is None or not has_label_names(columns, labels):
        orders = [list(declared), _sorted(labels), _sorted(used)]
        orders = [order for order in orders if order and set(order) >= set(used)] or [[]]
        columns = next((order for order in orders if len(order) == matrix.shape[1]), None)
        if columns is None:
            raise InputError(
                f"The probabilities have {matrix.shape[1]} columns, and there are {len(orders[0])} labels: "
                f"{quoted(orders[0])}. Give one column for each, or declare their order with --labels."
            )
    positions = {variant_key(name): number for number, name in enumerate(columns)}
    positions |= {name: number for number, name in enumerate(columns)}
    found = {label: positions.get(label, positions.get(variant_key(label), -1)) for label in labels}
    if missing := [label for label in used or labels if found[label] < 0]:
        raise InputError(f"The probabilities have no column for {quoted(missing)}. Name each column after its label.")
    if matrix.min() < 0 or matrix.max() > 1.0001:
        raise InputError("The probabilities must lie between 0 and 1. If they are logits, apply a softmax first.")
    chosen = np.array(list(found.values()), int)
    return np.where(chosen < 0, 0, matrix[:, chosen])


def _sorted(labels: Sequence[str]) -> list[str]:
    return sorted(labels, key=int) if all(label.lstrip("-").isdecimal() for label in labels) else sorted(labels)
