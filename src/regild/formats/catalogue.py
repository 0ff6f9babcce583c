"""The formats by name, and how a file's format is told."""

import importlib
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from regild.errors import InputError
from regild.formats.base import Original, ReadOptions
from regild.formats.containers.base import Table
from regild.formats.protocol import Format, Head
from regild.formats.streams import PACKED_SUFFIXES, open_bytes


class Registration(NamedTuple):
    module: str  # in regild.formats; imported on first use
    suffixes: tuple[str, ...]  # the first is given to new files, and "" is a folder
    magic: tuple[bytes, ...] = ()  # what a binary file starts with
    trust_name: bool = False  # a text file with this ending is not tried as another format
    appendable: bool = False  # two files, one after the other, are one file


_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Endings, contents and schemas are tried in this order.
FORMATS = {
    "jsonl": Registration("containers.jsonfile", (".jsonl", ".ndjson", ".jl"), trust_name=True, appendable=True),
    "json": Registration("containers.jsonfile", (".json",), trust_name=True),
    "json-table": Registration("containers.jsongrid", (".json",)),
    "fasttext": Registration("containers.fasttext", (".txt", ".ft", ".fasttext"), appendable=True),
    "conllu": Registration("schemas.conll", (".conllu", ".conllup", ".conllx"), trust_name=True, appendable=True),
    "conll": Registration("schemas.conll", (".conll", ".iob", ".iob2", ".bio"), trust_name=True, appendable=True),
    "csv": Registration("containers.delimited", (".csv",)),
    "tsv": Registration("containers.delimited", (".tsv", ".tab")),
    "xlsx": Registration("containers.workbook", (".xlsx", ".xlsm"), (_ZIP,)),
    "xls": Registration("containers.workbook", (".xlsx", ".xls", ".xlsb", ".ods"), (_ZIP, _OLE)),  # read only
    "parquet": Registration("containers.parquet", (".parquet", ".pq"), (b"PAR1",), trust_name=True),
    "arrow": Registration(
        "containers.ipc", (".arrow", ".feather", ".arrows"), (b"ARROW1", b"\xff" * 4), trust_name=True
    ),
    "datasets": Registration("containers.ipc", ("",), (b"\xff" * 4,)),  # a folder from `save_to_disk`
    "spacy": Registration("schemas.docbin", (".spacy",), trust_name=True),
    "folders": Registration("containers.class_folders", ("",)),
    # These are told by their records. Naming them matters only for export.
    "label-studio": Registration("schemas.labelstudio", (".json",)),
    "prodigy": Registration("schemas.prodigy", (".jsonl",)),
    "argilla": Registration("schemas.argilla", (".json",)),
    "doccano": Registration("schemas.doccano", (".jsonl",)),
    "dataturks": Registration("schemas.dataturks", (".json",)),
    "preferences": Registration("schemas.preferences", (".jsonl",)),
}
ARCHIVE = re.compile(r"\.(zip|tar(\.gz|\.bz2|\.xz)?|tgz)$", re.IGNORECASE)
_ALIASES = {
    "excel": "xlsx",
    "labelstudio": "label-studio",
    "conll-u": "conllu",
    "ndjson": "jsonl",
    "text": "fasttext",
    "feather": "arrow",
}
_HEAD = 65_536


def checked(format: str) -> str:
    name = _ALIASES.get(format.lower(), format.lower())
    if name not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    return name


def load(format: str) -> Format:
    found: Format = importlib.import_module(f"regild.formats.{FORMATS[format].module}").FORMAT
    return found


def _text_formats() -> Iterator[Format]:
    """Those that are told by their text or their records. The others are slow to import."""
    modules = {entry.module: name for name, entry in FORMATS.items() if not entry.magic}
    return map(load, modules.values())


def formats_for(container: str) -> list[Format]:
    """Those whose records a container may hold."""
    return [load(container), *_text_formats()]


def writes_folder(format: str | None) -> bool:
    return format in FORMATS and FORMATS[format].suffixes == ("",)


def open_table(name: str, original: Original, options: ReadOptions) -> Table:
    """A table, in the format that the options name or that the file shows."""
    format = checked(options.format) if options.format else None
    if format is None or load(format).table is None:
        format = detect(name, original)
    kind = load(format).table
    assert kind is not None
    table = kind(name, original, format)
    if (other := table.other_format()) and (kind := load(other).table):
        table = kind(name, original, other)
    table.is_new = True
    table.inspect(options)
    return table


def split_name(name: str) -> tuple[str, str]:
    """A file name's stem and ending: ("news", ".csv.gz")."""
    path = PurePath(name)
    packed = path.suffix if path.suffix.lower() in PACKED_SUFFIXES else ""
    inner = PurePath(path.name.removesuffix(packed))
    return inner.stem, inner.suffix + packed


def suffix_of(name: str) -> str:
    """The ending that tells a file's format: ".csv" for News.CSV.gz."""
    return "." + split_name(name)[1].lower().lstrip(".").partition(".")[0]


def by_suffix(name: str) -> str | None:
    suffix = suffix_of(name)
    return next((format for format, entry in FORMATS.items() if suffix in entry.suffixes), None)


def format_for(name: str, source_name: str = "", source_format: str | None = None) -> str:
    """The format of a new file. With its source's ending, or none, it has its source's format."""
    suffix = suffix_of(name)
    if source_format in FORMATS and suffix in (".", suffix_of(source_name)):
        return source_format  # such as CoNLL in .txt, or tabs in .csv
    if (format := by_suffix(name)) is None:
        raise InputError(
            f"Cannot tell a format from the name {name}. End it in .csv, .jsonl, .xlsx or .parquet, or use --format."
        )
    return format


def detect(name: str, original: Original) -> str:
    """A file's format. Its content overrules its name, which says little for .txt and is sometimes wrong."""
    with open_bytes(name, original) as stream:
        start = stream.read(_HEAD)
    named = by_suffix(name)
    if binary := [format for format, entry in FORMATS.items() if start.startswith(entry.magic)]:
        return named if named in binary else binary[0]
    # Dropping zero bytes leaves the punctuation of UTF-16 readable, and only that is looked at.
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode(errors="replace")
    if not text.strip():
        raise InputError(f"{name} is empty.")
    if named and FORMATS[named].trust_name:
        return named
    head = Head(text, text.splitlines()[: -1 if len(start) == _HEAD else None], named)
    recognised = next(filter(None, (one.recognise(head) for one in _text_formats() if one.recognise)), None)
    if format := recognised or (named and not FORMATS[named].magic and named):
        return format
    readable = [format for format, entry in FORMATS.items() if not entry.magic and load(format).table]
    raise InputError(f"Cannot tell the format of {name}. Name it with --format: {', '.join(readable)}.")
