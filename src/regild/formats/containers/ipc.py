"""Arrow files, and the folders of them that a Hugging Face dataset's `save_to_disk` writes."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any

from arro3 import core as arrow
from arro3.io import read_ipc, read_ipc_stream, write_ipc, write_ipc_stream

from regild.errors import InputError
from regild.formats.base import Original, Record
from regild.formats.containers.arrow import array_of
from regild.formats.containers.parquet import Parquet, info_of, naming_damage, packed
from regild.formats.protocol import Format
from regild.formats.streams import open_raw

_FILE_MAGIC = b"ARROW1"
_FOLDER = b"regild.folder"  # in the schema of a packed folder: its column of splits, and each split's JSON files
_SHARD, _STATE, _INFO, _SPLITS = "data-00000-of-00001.arrow", "state.json", "dataset_info.json", "dataset_dict.json"


def _is_stream(original: Original) -> bool:
    with open_raw(original) as file:
        return file.read(len(_FILE_MAGIC)) != _FILE_MAGIC


class ArrowFile(Parquet):
    @contextmanager
    def _opened(self, batch_size: int = 0) -> Iterator[arrow.RecordBatchReader]:
        with naming_damage(self.name, "Arrow"), open_raw(self.original) as file:
            yield (read_ipc_stream if _is_stream(self.original) else read_ipc)(file)

    def _save(self, table: arrow.Table, target: Path) -> None:
        """A packed folder is unpacked if the target is a folder."""
        if _FOLDER in table.schema.metadata and target.is_dir():
            _save_to_disk(table, target)
        else:
            (write_ipc_stream if _is_stream(self.original) else write_ipc)(table, target, compression=None)


def pack_folder(name: str, files: Mapping[str, bytes]) -> bytes:
    """A saved Dataset or DatasetDict as one Arrow stream, with a column for the split."""
    try:
        splits = json.loads(files[_SPLITS])["splits"] if _SPLITS in files else [""]
        saved = {split: {file: json.loads(files[_in(split, file)]) for file in (_STATE, _INFO)} for split in splits}
        shards = [
            (split, files[_in(split, one["filename"])])
            for split in splits
            for one in saved[split][_STATE]["_data_files"]
        ]
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a whole Hugging Face dataset ({error!r}). Save it again.") from None
    with naming_damage(name, "Arrow"):
        tables = [(split, read_ipc_stream(io.BytesIO(data)).read_all()) for split, data in shards]
        kinds = {repr((table.column_names, table.schema.types, info_of(table.schema))) for _, table in tables}
        if len(kinds) != 1:
            raise InputError(
                f"The splits of {name} do not have the same columns. Give each split's folder as a source."
            )
        schema = tables[0][1].schema
        column = None if splits == [""] else "_split" if "split" in schema.names else "split"
        if column:
            schema = schema.append(arrow.Field(column, arrow.DataType.string()))
        schema = schema.with_metadata(schema.metadata | {_FOLDER: json.dumps([column, saved]).encode()})
        batches = [
            arrow.RecordBatch.from_arrays(
                [*batch.columns, *[array_of([split] * batch.num_rows)] * bool(column)], schema=schema
            )
            for split, table in tables
            for batch in table.to_batches()
            if batch.num_rows
        ]
        stream = io.BytesIO()
        write_ipc_stream(arrow.Table.from_batches(batches, schema=schema), stream, compression=None)
    return stream.getvalue()


def _in(split: str, file: str) -> str:
    return f"{split}/{file}" if split else file


def _save_to_disk(table: arrow.Table, target: Path) -> None:
    metadata = table.schema.metadata
    column, saved = json.loads(metadata.pop(_FOLDER))
    names = [name for name in table.column_names if name != column]
    schema = arrow.Schema([table.field(name) for name in names], metadata=metadata)
    features: dict[str, Any] = info_of(schema).get("info", {}).get("features", {})
    if column:
        (target / _SPLITS).write_text(json.dumps({"splits": list(saved)}))
    for split, files in saved.items():
        if not (folder := target / split).resolve().is_relative_to(target.resolve()):
            raise InputError(f"The split {split!r} cannot be a folder's name. Export to .parquet instead.")
        folder.mkdir(parents=True, exist_ok=True)
        batches = []
        for batch in table.to_batches():
            rows = [
                row
                for row, own in enumerate(batch[column].to_pylist() if column else [""] * batch.num_rows)
                if own == split
            ]
            if rows:
                taken = batch.take(arrow.Array(rows, arrow.DataType.int32()))
                batches.append(arrow.RecordBatch.from_arrays([taken[name] for name in names], schema=schema))
        write_ipc_stream(arrow.Table.from_batches(batches, schema=schema), folder / _SHARD, compression=None)
        # With the old fingerprint, `map` would serve results that it cached for the old labels.
        fingerprint = blake2b((folder / _SHARD).read_bytes(), digest_size=8).hexdigest()
        state = files[_STATE] | {"_data_files": [{"filename": _SHARD}], "_fingerprint": fingerprint}
        # The counts may be out of date. Features that are left out are read from the Arrow file.
        info = {key: value for key, value in files[_INFO].items() if key not in ("features", "splits")}
        (folder / _STATE).write_text(json.dumps(state, indent=2))
        (folder / _INFO).write_text(
            json.dumps(info | ({"features": features} if [*features] == names else {}), indent=2)
        )


def _write(columns: Sequence[str], records: Iterable[Record], target: Path, format: str) -> None:
    table = packed(columns, records)
    if format == "datasets":
        state = dict.fromkeys(["_format_columns", "_format_type", "_split"]) | {
            "_format_kwargs": {},
            "_output_all_columns": False,
        }
        target.mkdir(exist_ok=True)
        saved = json.dumps([None, {"": {_STATE: state, _INFO: {}}}]).encode()
        _save_to_disk(table.with_schema(table.schema.with_metadata({_FOLDER: saved})), target)
    else:
        write_ipc(table, target, compression=None)


FORMAT = Format(ArrowFile, write_records=_write)
