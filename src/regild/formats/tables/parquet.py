"""Parquet. Hugging Face ClassLabel columns are read and written by name."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from regild.errors import InputError
from regild.formats import limits
from regild.formats.base import ReadOptions, Record
from regild.formats.cells import as_text
from regild.formats.streams import size_of
from regild.formats.tables.base import Patches, Table

_FEATURES = b"huggingface"
_BATCH_BYTES = 64_000_000


class Parquet(Table):
    unit = "row"

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with pq.ParquetFile(
                pa.BufferReader(self.original) if isinstance(self.original, bytes) else self.original
            ) as file:
                yield file
        except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
            reason = str(error).partition("\n")[0][:200]
            raise InputError(f"{self.name} cannot be read as Parquet ({reason}). Save or copy it again.") from error

    def survey(self, options: ReadOptions) -> None:
        with self._opened() as file:
            schema, metadata = file.schema_arrow, file.metadata
            unpacked = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
            # Repeated values take no room at all, so each row is also counted as a few bytes.
            if max(unpacked, 16 * metadata.num_rows) > limits.unpacked_bytes(size_of(self.original)):
                raise limits.too_packed(self.name)
        limits.check_columns(self.name, len(schema))
        if len(set(schema.names)) < len(schema):
            raise InputError(f"{self.name} has two columns with one name. Rename one of them.")
        declared = {column: feature["names"] for column, feature in _class_labels(_info(schema)).items()}
        self.settings = {"columns": schema.names, "declared": declared}

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        outer = {name.partition(".")[0] for name in only or ()}
        wanted = [column for column in self.columns if only is None or column in only or column in outer]
        left, place, size = limits.unpacked_bytes(size_of(self.original)), 0, 1024
        with self._opened() as file:
            # One long value can stand for any number of rows, so batches must be small where values are long.
            chunks = (
                file.metadata.row_group(group).column(column)
                for group in range(file.metadata.num_row_groups)
                for column in range(file.metadata.num_columns)
            )
            shared = (chunk.total_uncompressed_size for chunk in chunks if chunk.has_dictionary_page)
            size = max(16, min(size, 8 * _BATCH_BYTES // max(1, max(shared, default=1))))
            for batch in file.iter_batches(size, columns=wanted or self.columns[:1], use_threads=False):
                left -= batch.nbytes
                if left < 0:
                    raise limits.too_packed(self.name)
                columns = [self._named(name, batch[name].to_pylist()) for name in batch.schema.names]
                names = batch.schema.names
                for values in zip(*columns, strict=True):
                    place += 1
                    yield place, dict(zip(names, values, strict=True))

    def _named(self, column: str, values: list[Any]) -> list[Any]:
        if not (names := self.declared(column)):
            return values

        def name(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(name, value))
            if not isinstance(value, int):
                return value
            if value >= len(names):
                raise InputError(f"{self.name}: column {column!r} holds {value}, but names only {len(names)} classes.")
            return names[value] if value >= 0 else None

        return list(map(name, values))

    def rewrite(self, patches: Patches, target: Path) -> None:
        with self._opened() as file:
            table, metadata = file.read(), file.metadata
            codec = metadata.row_group(0).column(0).compression if metadata.num_row_groups else "SNAPPY"
        info = _info(table.schema)
        for column in dict.fromkeys(column for patch in patches.values() for column in patch or ()):
            changes = {row: patch[column] for row, patch in patches.items() if patch and column in patch}
            table = _with_changes(table, column, changes, info)
        if info:
            table = table.replace_schema_metadata(table.schema.metadata | {_FEATURES: json.dumps(info).encode()})
        if None in patches.values():
            table = table.filter([patches.get(row, {}) is not None for row in range(len(table))])
        pq.write_table(table, target, compression={"UNCOMPRESSED": "none", "LZ4_RAW": "lz4"}.get(codec, codec))


def _info(schema: Any) -> dict[str, Any]:
    try:
        info = json.loads((schema.metadata or {}).get(_FEATURES, b"{}"))
        return info if isinstance(info["info"]["features"], dict) else {}
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}


def _class_labels(info: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each column's ClassLabel feature, out of whichever kind of list wraps it."""
    found = {}
    for column, feature in info["info"]["features"].items() if info else ():
        while isinstance(feature, list) or (isinstance(feature, dict) and "feature" in feature):
            feature = feature["feature"] if isinstance(feature, dict) else next(iter(feature), None)
        if (
            isinstance(feature, dict)
            and feature.get("_type") == "ClassLabel"
            and isinstance(feature.get("names"), list)
        ):
            found[column] = feature
    return found


def _with_changes(table: Any, column: str, changes: dict[int, Any], info: dict[str, Any]) -> Any:
    """The table with some of a column's values replaced. `info` learns of new classes, and forgets a changed type."""
    exists = column in table.column_names
    values = table[column].to_pylist() if exists else [None] * len(table)
    feature = _class_labels(info).get(column)
    for row, value in changes.items():
        values[row] = _numbered(value, feature["names"]) if feature else value
    if not exists:
        return table.append_column(column, _array(values))
    position, field = table.column_names.index(column), table.schema.field(column)
    if feature and "num_classes" in feature:
        feature["num_classes"] = len(feature["names"])
    array = _array(values, field.type, table[column])
    if array.type != field.type and info and feature and pa.types.is_list(array.type):
        info["info"]["features"][column] = {"feature": feature, "_type": "Sequence"}
    elif array.type != field.type and info:
        info["info"]["features"].pop(column, None)
    return table.set_column(position, field.with_type(array.type), array)


def _numbered(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_numbered(name, names) for name in value]
    if value is not None and value not in names:
        names.append(value)
    return -1 if value is None else names.index(value)


def _array(values: list[Any], kind: Any = None, before: Any = None) -> Any:
    """Values in the given type if they fit it, else in the narrowest type that holds them all."""
    if any(isinstance(value, list) for value in values):
        values = [value if value is None or isinstance(value, list) else [value] for value in values]
    if kind is not None and pa.types.is_dictionary(kind) and not any(isinstance(value, list) for value in values):
        # The order of categories can carry meaning, and unused ones are declared labels.
        known = [value for chunk in before.chunks for value in chunk.dictionary.to_pylist()]
        numbers = {
            value: number for number, value in enumerate(dict.fromkeys(v for v in known + values if v is not None))
        }
        indices = pa.array(map(numbers.get, values), kind.index_type if len(numbers) < 128 else pa.int32())
        return pa.DictionaryArray.from_arrays(indices, _array(list(numbers), kind.value_type), ordered=kind.ordered)
    for attempt in [kind, None] if kind is not None else [None]:
        try:
            array = pa.array(values, attempt)
            if "struct<>" not in str(array.type):  # Parquet has no way to store an object without members
                return array
        except (pa.ArrowException, OverflowError, TypeError, ValueError):
            continue

    def text(value: Any) -> Any:
        return None if value is None else list(map(text, value)) if isinstance(value, list) else as_text(value)

    try:
        return pa.array(map(text, values))
    except pa.ArrowException:
        return pa.array(None if value is None else as_text(value) for value in values)


def write(columns: Sequence[str], records: Iterable[Record], target: Path, format: str) -> None:
    rows = list(records)
    pq.write_table(pa.table({column: _array([row.get(column) for row in rows]) for column in columns}), target)
