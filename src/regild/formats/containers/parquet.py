"""Parquet. Hugging Face ClassLabel columns are read and written by name."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from arro3 import core as arrow
from arro3.io import read_parquet, write_parquet

from regild.errors import InputError
from regild.formats import limits
from regild.formats.base import Original, ReadOptions, Record
from regild.formats.cells import as_text
from regild.formats.containers.arrow import array_like, array_of, in_chunks, joined
from regild.formats.containers.base import Patches, Table
from regild.formats.protocol import Format
from regild.formats.streams import open_raw, size_of

CATEGORIES = b"regild.categories"  # of a pandas frame's columns, which Parquet would reorder and prune
_FEATURES = b"huggingface"
_MAGIC = b"PAR1"
_WRITTEN_ROWS = 20_000
_ROW_BYTES = 100  # a row of repeated values takes no room in the file, but it does in memory


@contextmanager
def opened(name: str, original: Original, batch_size: int = 4096) -> Iterator[arrow.RecordBatchReader]:
    with open_raw(original) as file:
        file.seek(max(0, size_of(original) - len(_MAGIC)))
        if file.read() != _MAGIC:
            raise InputError(f"{name} cannot be read as Parquet. If it is, it was cut short: copy it again.")
    with naming_damage(name, "Parquet"):
        yield read_parquet(original, batch_size=batch_size)


@contextmanager
def naming_damage(name: str, format: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # The library reports damage as a bare Exception or as a Rust panic, which is not an Exception at all.
        if type(error).__name__ not in ("Exception", "PanicException", "ValueError", "OverflowError", "OSError"):
            raise
        raise InputError(f"{name} cannot be read as {format} ({str(error)[:200]}). Save or copy it again.") from error


def save(table: Any, target: Path | IO[bytes], compression: str = "snappy") -> None:
    """Some readers look for a schema's metadata in the file's footer, and some in its Arrow schema."""
    footer = {key.decode(): value.decode(errors="replace") for key, value in table.schema.metadata.items()}
    write_parquet(table, target, compression=compression, key_value_metadata=footer)


class Parquet(Table):
    unit = "row"

    def _opened(self, batch_size: int = 4096) -> AbstractContextManager[arrow.RecordBatchReader]:
        return opened(self.name, self.original, batch_size)

    def _save(self, table: arrow.Table, target: Path) -> None:
        save(table, target)

    def inspect(self, options: ReadOptions) -> None:
        left = limits.unpacked_bytes(size_of(self.original))
        # One long value can stand for any number of rows, so the size is added up in very small steps.
        with self._opened(32) as reader:
            schema = reader.schema
            limits.check_columns(self.name, len(schema))
            sharing = [at for at, kind in enumerate(schema.types) if "View" in str(kind) or "Dictionary" in str(kind)]
            for batch in reader:
                left -= batch.nbytes + _ROW_BYTES * batch.num_rows
                for column in map(batch.column, sharing):  # these would count a buffer that many batches share
                    left += column.nbytes - len(repr(column.to_pylist()))
                if left < 0:
                    raise limits.too_packed(self.name)
        if len(set(schema.names)) < len(schema):
            raise InputError(f"{self.name} has two columns with one name. Rename one of them.")
        classes = {column: feature["names"] for column, feature in _class_labels(info_of(schema)).items()}
        categories = {name: list(map(as_text, kind["categories"])) for name, kind in categories_of(schema).items()}
        self.settings = {"columns": schema.names, "classes": classes, "declared": categories | classes}

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        outer = {name.partition(".")[0] for name in only or ()}
        wanted = [name for name in self.columns if only is None or name in only or name in outer] or self.columns[:1]
        place = 0
        with self._opened(512) as reader:
            for batch in reader:
                for values in zip(*(self._named(name, batch[name].to_pylist()) for name in wanted), strict=True):
                    place += 1
                    yield place, dict(zip(wanted, values, strict=True))

    def _named(self, column: str, values: Any) -> Any:
        if not (names := self.settings["classes"].get(column)):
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
        with self._opened() as reader:
            table = reader.read_all()
        metadata, info = table.schema.metadata, info_of(table.schema)
        for column in dict.fromkeys(column for patch in patches.values() for column in patch or ()):
            changes = {row: patch[column] for row, patch in patches.items() if patch and column in patch}
            table = _with_changes(table, column, changes, info)
        schema = table.schema.with_metadata(metadata | ({_FEATURES: json.dumps(info).encode()} if info else {}))
        batches, start = [], 0
        for batch in table.to_batches():
            kept = [row for row in range(batch.num_rows) if patches.get(start + row, {}) is not None]
            start += batch.num_rows
            taken = batch if len(kept) == batch.num_rows else batch.take(arrow.Array(kept, arrow.DataType.int32()))
            batches.append(arrow.RecordBatch.from_arrays(taken.columns, schema=schema))
        self._save(arrow.Table.from_batches(batches, schema=schema), target)


def categories_of(schema: Any) -> dict[str, dict[str, Any]]:
    return dict(json.loads(schema.metadata.get(CATEGORIES, b"{}")))


def info_of(schema: Any) -> dict[str, Any]:
    try:
        info = json.loads(schema.metadata.get(_FEATURES, b"{}"))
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
    if feature and "num_classes" in feature:
        feature["num_classes"] = len(feature["names"])
    array = array_like(values, table.field(column).type) if exists else array_of(values)
    chunks = in_chunks(array, table.chunk_lengths)
    if not exists:
        return table.append_column(arrow.Field(column, array.type), chunks)
    if array.type != table.field(column).type and info:
        if feature and arrow.DataType.is_list(array.type):
            info["info"]["features"][column] = {"feature": feature, "_type": "Sequence"}
        else:
            info["info"]["features"].pop(column, None)
    # The field is made anew, because its metadata may list the old values as the only ones.
    return table.set_column(table.column_names.index(column), arrow.Field(column, array.type), chunks)


def _numbered(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_numbered(name, names) for name in value]
    if value is not None and value not in names:
        names.append(value)
    return -1 if value is None else names.index(value)


def _write(columns: Sequence[str], records: Iterable[Record], target: Path, format: str) -> None:
    save(packed(columns, records), target)


def packed(columns: Sequence[str], records: Iterable[Record]) -> arrow.Table:
    """Records are packed a batch at a time, because Arrow holds them in a fraction of the memory."""
    waiting, chunks = iter(records), {column: list[arrow.Array]() for column in columns}
    while batch := list(islice(waiting, _WRITTEN_ROWS)):
        for column, arrays in chunks.items():
            arrays.append(array_of([record.get(column) for record in batch]))
    return arrow.Table.from_pydict({column: joined(arrays) for column, arrays in chunks.items()})


FORMAT = Format(Parquet, write_records=_write)
