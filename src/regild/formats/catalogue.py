"""The formats by name, and how a file's format is told."""

import importlib
import re
from pathlib import PurePath
from types import ModuleType
from typing import NamedTuple

from regild.errors import InputError
from regild.formats.base import Original, ReadOptions
from regild.formats.containers.base import Table
from regild.formats.streams import PACKED_SUFFIXES, open_bytes


class Format(NamedTuple):
    module: str  # in regild.formats.containers, imported on first use
    table: str
    suffixes: tuple[str, ...]  # the first is given to new files


FORMATS = {
    "csv": Format("delimited", "Delimited", (".csv",)),
    "tsv": Format("delimited", "Delimited", (".tsv", ".tab")),
    "jsonl": Format("jsonfile", "JsonFile", (".jsonl", ".ndjson", ".jl")),
    "json": Format("jsonfile", "JsonFile", (".json",)),
    "json-table": Format("jsongrid", "JsonGrid", (".json",)),
    "xlsx": Format("workbook", "Workbook", (".xlsx", ".xlsm")),
    "xls": Format("workbook", "Workbook", (".xlsx", ".xls", ".xlsb", ".ods")),  # read only
    "parquet": Format("parquet", "Parquet", (".parquet", ".pq")),
    "conllu": Format("conll", "Conll", (".conllu", ".conllup", ".conllx")),
    "conll": Format("conll", "Conll", (".conll", ".iob", ".iob2", ".bio")),
    "fasttext": Format("fasttext", "FastText", (".txt", ".ft", ".fasttext")),
    # These are told by their records. Naming them matters only for export.
    "label-studio": Format("jsonfile", "JsonFile", (".json",)),
    "prodigy": Format("jsonfile", "JsonFile", (".jsonl",)),
    "doccano": Format("jsonfile", "JsonFile", (".jsonl",)),
    "folders": Format("jsonfile", "JsonFile", ("",)),
}
TOOLS = ("label-studio", "prodigy", "doccano", "folders")
ARCHIVE = re.compile(r"\.(zip|tar(\.gz|\.bz2|\.xz)?|tgz)$", re.IGNORECASE)
_ALIASES = {"excel": "xlsx", "labelstudio": "label-studio", "conll-u": "conllu", "ndjson": "jsonl", "text": "fasttext"}
_HEAD = 65_536


def checked(format: str) -> str:
    name = _ALIASES.get(format.lower(), format.lower())
    if name not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    return name


def module_of(format: str) -> ModuleType:
    return importlib.import_module(f"regild.formats.containers.{FORMATS[format].module}")


def table_of(format: str) -> type[Table]:
    table: type[Table] = getattr(module_of(format), FORMATS[format].table)
    return table


def open_table(name: str, original: Original, options: ReadOptions) -> Table:
    """A surveyed table, in the format that the options name or that the file shows."""
    format = checked(options.format) if options.format else None
    if format is None or format in TOOLS:
        format = detect(name, original)
    if format in ("json", "jsonl", "json-table"):
        is_grid = module_of("json-table").is_grid(name, original)
        format = "json-table" if is_grid else format.removesuffix("-table")
    table = table_of(format)(name, original, format)
    table.survey(options)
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


def detect(name: str, original: Original) -> str:
    """A file's format. Its content overrules its name, which says little for .txt and is sometimes wrong."""
    with open_bytes(name, original) as stream:
        start = stream.read(_HEAD)
    named = by_suffix(name)
    if start.startswith(b"PAR1") or named == "parquet":
        return "parquet"
    if start.startswith(b"PK\x03\x04"):
        return "xls" if named == "xls" else "xlsx"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "xls"
    # Dropping zero bytes leaves the punctuation of UTF-16 readable, and only that is looked at.
    head = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode(errors="replace")
    if not head.strip():
        raise InputError(f"{name} is empty.")
    if named in ("json", "jsonl", "conllu", "conll"):
        return named
    if re.match(r'\s*(\{\s*"|\[\s*\{)', head):
        return "jsonl" if head.lstrip().startswith("{") else "json"
    if named == "csv":
        return named
    lines = head.splitlines()[: -1 if len(start) == _HEAD else None]
    if sum("__label__" in line for line in lines) * 2 > len(lines) or head.lstrip().startswith("__label__"):
        return "fasttext"
    if module_of("conll").looks_like_conll(lines):
        return "conll"
    if named == "tsv" or module_of("csv").looks_like_table(lines):
        return "tsv" if named == "tsv" or "\t" in head[:2000] else "csv"
    if named == "fasttext":
        return named
    raise InputError(f"Cannot tell the format of {name}. Name it with --format: {', '.join(FORMATS)}.")
