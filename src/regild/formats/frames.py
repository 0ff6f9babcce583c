"""Data frames and lists of dicts, packed as Parquet or JSON Lines so that they are read and kept like files."""

import importlib
import io
from collections.abc import Iterable, Mapping
from typing import Any

from regild.errors import InputError, RegildError
from regild.formats import limits, names
from regild.formats.tables.jsonfile import dump

_FRAMES = {
    ("pandas", "DataFrame"),
    ("polars", "DataFrame"),
    ("polars", "LazyFrame"),
    ("pyarrow", "Table"),
    ("datasets", "Dataset"),
}


def _library(source: Any) -> str | None:
    """Told by name, because importing these libraries is slow and none of them need be installed."""
    kinds = ((kind.__module__.partition(".")[0], kind.__name__) for kind in type(source).__mro__)
    return next((kind[0] for kind in kinds if kind in _FRAMES), None)


def is_frame(source: Any) -> bool:
    return _library(source) is not None


def pack_records(records: Iterable[Any]) -> bytes:
    packed = io.BytesIO()
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(f"Record {number} is a {type(record).__name__}. Each record must be a dict.")
        try:
            packed.write(dump(record if isinstance(record, dict) else dict(record)) + b"\n")
        except (RecursionError, ValueError, TypeError) as error:
            raise InputError(
                f"Record {number} is not plain data of at most {limits.NESTING} levels ({error}). Simplify it."
            ) from None
    return packed.getvalue()


def pack_frame(frame: Any) -> tuple[str, bytes, str | None]:
    """A file ending, the file, and the column that holds a pandas index which can serve as ids."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    library, index = _library(frame), None
    if library == "pandas":
        try:
            table = pa.Table.from_pandas(frame)
        except (pa.ArrowException, ValueError, OverflowError):  # a column of mixed types
            return ".jsonl", pack_records(frame.reset_index(drop=frame.index.name is None).to_dict("records")), None
        numbered = frame.index.name is None and frame.index.equals(type(frame)(index=range(len(frame))).index)
        if not numbered and frame.index.is_unique and frame.index.nlevels == 1:
            table = pa.Table.from_pandas(frame, preserve_index=True)
            index = None if names.matching(map(str, frame.columns), names.ID[:1]) else table.column_names[-1]
    elif library == "polars":
        table = frame.lazy().collect().to_arrow()
    elif library == "datasets":
        table = frame.with_format("arrow")[:].replace_schema_metadata(frame.features.arrow_schema.metadata)
    else:
        table = frame
    categories = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    packed = io.BytesIO()
    pq.write_table(table, packed, compression="none", use_dictionary=categories)
    return ".parquet", packed.getvalue(), index


def from_arrow(table: Any, library: str) -> Any:
    """An Arrow table as a frame of "pandas", "polars" or "datasets"."""
    try:
        module = importlib.import_module(library)
    except ImportError as error:
        raise RegildError(f"This needs {library}. Install it with: pip install {library}") from error
    if library == "datasets":
        return module.Dataset(table)
    if library == "polars":
        return module.from_arrow(table)
    frame = table.to_pandas()
    for name in frame.columns.intersection(table.column_names):
        if "list" in str(table.schema.field(name).type):  # Arrow would give NumPy arrays where there were lists
            frame[name] = module.Series(table[name].to_pylist(), frame.index, object)
    return frame
