"""Data frames and lists of dicts, packed as Parquet or JSON Lines so that they are read and kept like files."""

import importlib.util
import io
from collections.abc import Iterable, Mapping
from typing import Any

from regild.errors import InputError, RegildError
from regild.formats import limits, names
from regild.formats.containers.jsonfile import dump

_FRAMES = {
    ("pandas", "DataFrame"),
    ("polars", "DataFrame"),
    ("polars", "LazyFrame"),
    ("pyarrow", "Table"),
    ("datasets", "Dataset"),
    ("datasets", "IterableDataset"),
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
    from arro3.core import Table

    from regild.formats.containers import parquet

    library, index, packed = _library(frame), None, io.BytesIO()
    if library == "pandas":
        numbered = frame.index.name is None and frame.index.tolist() == list(range(len(frame)))
        identifies = not numbered and frame.index.is_unique and frame.index.nlevels == 1
        identifies = identifies and not names.matching(map(str, frame.columns), names.ID[:1])
        try:
            table = importlib.import_module("pyarrow").Table.from_pandas(frame, preserve_index=not numbered)
        except (ImportError, ValueError, TypeError, OverflowError, NotImplementedError):  # or a column of mixed types
            flat = frame.reset_index() if identifies else frame
            return ".jsonl", pack_records(flat.to_dict("records")), str(flat.columns[0]) if identifies else None
        index = table.column_names[-1] if identifies else None
        categories = {
            str(name): {"categories": kind.categories.tolist(), "ordered": kind.ordered}
            for name, kind in frame.dtypes.items()
            if kind.name == "category" and kind.categories.inferred_type in ("string", "integer")
        }
        frame = table.replace_schema_metadata(table.schema.metadata | {parquet.CATEGORIES: dump(categories)})
    elif library == "polars":
        frame.lazy().collect().write_parquet(packed, compression="uncompressed")
        return ".parquet", packed.getvalue(), None
    elif library == "datasets":
        if not hasattr(frame, "num_rows"):  # a stream
            frame = importlib.import_module(library).Dataset.from_list(list(frame.with_format(None)), frame.features)
        frame = frame.with_format("arrow")[:].replace_schema_metadata(frame.features.arrow_schema.metadata)
    parquet.save(Table.from_arrow(frame), packed, "uncompressed")
    return ".parquet", packed.getvalue(), index


def from_arrow(table: Any, library: str) -> Any:
    """An Arrow table as a frame of "pandas", "polars", "datasets" or "pyarrow"."""
    try:
        module = importlib.import_module(library)
    except ImportError as error:
        raise RegildError(f"This needs {library}. Install it with: pip install {library}") from error
    if library == "polars":
        return module.DataFrame(table)
    if library == "pandas":
        return _to_pandas(table, module)
    table = importlib.import_module("pyarrow").table(table)
    return module.Dataset(table) if library == "datasets" else table


def _to_pandas(table: Any, pandas: Any) -> Any:
    from regild.formats.containers.parquet import categories_of

    if importlib.util.find_spec("pyarrow") is None:
        return pandas.DataFrame({name: table[name].to_pylist() for name in table.column_names})
    frame = from_arrow(table, "pyarrow").to_pandas()
    categories = categories_of(table.schema)
    for name in frame.columns.intersection(table.column_names):
        if "List" in str(table[name].type):  # Arrow would give NumPy arrays where there were lists
            frame[name] = pandas.Series(table[name].to_pylist(), frame.index, object)
        elif name in categories:
            values = table[name].to_pylist()
            known = [value for value in dict.fromkeys(categories[name]["categories"] + values) if value is not None]
            frame[name] = pandas.Categorical(values, known, categories[name]["ordered"])
    return frame
