"""Folders and archives: a folder of text files for each class, or several data files together."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from regild.errors import InputError
from regild.formats import catalogue, limits
from regild.formats.base import ReadOptions
from regild.formats.containers.conll import looks_like_conll
from regild.formats.containers.jsonfile import JsonFile
from regild.formats.frames import pack_records
from regild.formats.names import UNLABELLED_FOLDERS, quoted, split_in
from regild.formats.pages.bundles import open_bundle, read_whole
from regild.formats.streams import BOM, decode

_PIECE = 1 << 16
# Files are opened by descriptor here, because for a short text a file object costs as much as the reading or writing.
_BINARY = getattr(os, "O_BINARY", 0)
_TEXT_FILE = re.compile(r"[^.]*|.*\.(txt|text|md|eml|\d+)", re.IGNORECASE | re.DOTALL)
_NOT_DATA = re.compile(r"(readme|licen[cs]e|changes|dataset_info|dataset_infos|state)(\.\w+)?|~\$.*", re.IGNORECASE)

_PARALLEL = re.compile(
    r"(|.*?[/._-])(?:(?P<text>seq\.in|texts?|words|tokens|sentences)|(?P<tags>seq\.out|tags)|(?P<label>labels?))(?:\.txt)?",
    re.IGNORECASE,
)
_MOST_PARALLEL = 100

Content: TypeAlias = str | bytes  # a file's path, or the bytes of one in an archive


class FolderMember(NamedTuple):
    name: str
    original: bytes
    notes: list[str]
    format: str | None = None  # set when regild packed the part itself
    path: Path | None = None  # of a file on disk


def unbundle(path: Path, options: ReadOptions) -> list[FolderMember]:
    listed, stem = _members(path)
    members = {name: content for name, content in listed.items() if content is not None}
    if {"dataset_dict.json", "state.json"} & members.keys() and any(name.endswith(".arrow") for name in members):
        from regild.formats.containers.ipc import pack_folder  # slow to import

        wanted = (name for name in members if name.endswith((".json", ".arrow")) and "cache-" not in _base(name))
        files = {name: _member(name, members[name]).original for name in wanted}
        return [FolderMember(stem, pack_folder(path.name, files), [], "datasets")]
    if options.format is None and (parallel := _parallel_files(stem, members, options)):
        return parallel
    texts, tables = [], []
    for name in members:
        if _NOT_DATA.fullmatch(base := _base(name)):
            continue
        if _TEXT_FILE.fullmatch(base):
            texts.append(name)
        elif catalogue.by_suffix(base) not in (None, "fasttext"):
            tables.append(name)
    if options.format not in (None, "folders") or _are_corpora(texts, members):
        tables, texts = tables + texts, []
    chosen = texts if len(texts) > len(tables) or options.format == "folders" else tables
    if not chosen:
        raise InputError(f"{path.name} holds no text files, and no files in a format that regild reads.")
    left = sorted(listed.keys() - set(chosen))
    notes = [f"{len(left):,} other files in {path.name} were not read: {quoted(left, 5)}."] if left else []
    if chosen is texts:
        return [
            FolderMember(
                stem, _class_folders({name: members[name] for name in texts}, options, notes), notes, "folders"
            )
        ]
    repeated = len({_base(name) for name in tables}) < len(tables)
    parts = [_member(name.replace("/", "-") if repeated else _base(name), members[name]) for name in tables]
    parts = _doccano_members(stem, parts) or parts
    parts[0].notes.extend(notes)
    return parts


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def _member(name: str, content: Content) -> FolderMember:
    if isinstance(content, bytes):
        return FolderMember(name, content, [])
    return FolderMember(name, Path(content).read_bytes(), [], path=Path(content))


def _parallel_files(stem: str, members: dict[str, Content], options: ReadOptions) -> list[FolderMember]:
    """Files such as seq.in, seq.out and label, whose lines go together. Each set of them is a table."""
    sets: dict[str, dict[str, str]] = {}
    for name in members if len(members) <= _MOST_PARALLEL else ():
        if found := _PARALLEL.fullmatch(name):
            sets.setdefault(found[1].strip("/._-").replace("/", "-"), {})[str(found.lastgroup)] = name
    sets = {prefix: files for prefix, files in sets.items() if "text" in files and len(files) > 1}
    parts = []
    for prefix, files in sets.items():
        notes = [f"The lines of {quoted(files.values())} were read as one table, which exports as JSON Lines."]
        texts = {
            role: decode(name, _member(name, members[name]).original, options.encoding, notes)[0]
            for role, name in files.items()
        }
        lines = {
            role: re.split(r"\r?\n", text.removeprefix(BOM).rstrip("\r\n"))
            for role, text in sorted(texts.items(), reverse=True)
        }
        if len(set(map(len, lines.values()))) > 1:
            counts = ", ".join(f"{files[role]} has {len(lines[role]):,}" for role in files)
            raise InputError(f"The files' lines do not go together: {counts}. Give each of them a line for each item.")
        records = (dict(zip(lines, row, strict=True)) for row in zip(*lines.values(), strict=True))
        parts.append(FolderMember(f"{prefix or stem}.jsonl", pack_records(records), notes, "jsonl"))
    if parts and (left := sorted(members.keys() - {name for files in sets.values() for name in files.values()})):
        parts[0].notes.append(f"These other files were not read: {quoted(left, 5)}.")
    return parts


def _members(path: Path) -> tuple[dict[str, Content | None], str]:
    """Each file by its path within the bundle (None for a link that leads outside), and the bundle's name."""
    with open_bundle(path) as bundle:
        found = {one.name: one.path or (read_whole(one, bundle) if one.open else None) for one in bundle.members}
    # Archives usually wrap everything in one folder, which is not a class.
    tops = {name.partition("/")[0] for name in found}
    wrapper = f"{tops.pop()}/" if len(tops) == 1 and bundle.packed is not None else ""
    return {name.removeprefix(wrapper): found[name] for name in sorted(found)}, catalogue.ARCHIVE.sub("", bundle.name)


def _are_corpora(texts: list[str], members: dict[str, Content]) -> bool:
    """Whether a few .txt files are fastText or CoNLL files, rather than one document each."""
    if not 0 < len(texts) <= 12:
        return False
    heads = [_bytes(members[name], 20_000).decode(errors="replace") for name in texts]
    return all("__label__" in head or looks_like_conll(head.splitlines()) for head in heads)


def _bytes(content: Content, most: int) -> bytes:
    if isinstance(content, bytes):
        return content[:most]
    descriptor, data = os.open(content, os.O_RDONLY | _BINARY), bytearray()
    try:
        while piece := os.read(descriptor, min(_PIECE, most - len(data))):
            data += piece
    finally:
        os.close(descriptor)
    return bytes(data)


def _class_folders(files: dict[str, Content], options: ReadOptions, notes: list[str]) -> bytes:
    unique = len({_base(name) for name in files}) == len(files)
    encodings: Counter[str] = Counter()

    def records() -> Iterator[dict[str, str | None]]:
        total = 0
        for name, content in files.items():
            data = _bytes(content, limits.RECORD_CHARACTERS + 1)
            total += len(data)
            limits.check_whole("The folder", total, total)
            if len(data) > limits.RECORD_CHARACTERS:
                raise limits.too_long(name)
            text, encoding = decode(name, data, options.encoding, [])
            encodings[encoding] += 1
            label = _base(name.rpartition("/")[0])
            record = {
                "id": _base(name) if unique else name,
                "text": text.removeprefix(BOM),
                "label": label if label and label.lower() not in UNLABELLED_FOLDERS else None,
                "file": name,
            }
            if split := split_in(name.rpartition("/")[0].rpartition("/")[0]):  # as in train/spam/1.txt
                record["split"] = split
            marked = encoding + ("+bom" if text.startswith(BOM) else "")
            yield record if marked == "utf-8" else record | {"file_encoding": marked}

    packed = pack_records(records())
    if others := [f"{count:,} as {name}" for name, count in encodings.items() if not name.startswith("utf")]:
        notes.append(f"Files that are not Unicode were read so: {', '.join(others)}. To choose, use --encoding.")
    return packed


def _doccano_members(stem: str, parts: list[FolderMember]) -> list[FolderMember]:
    """doccano exports the same items once for each annotator. Together they are one table of votes."""
    if len(parts) < 2 or not all(part.name.endswith(".jsonl") for part in parts):
        return []
    if not all(b'"Comments"' in _bytes(part.original, 1_000_000) for part in parts):
        return []
    records = []
    for part in parts:
        table = JsonFile(part.name, part.original, "jsonl")
        table.inspect(ReadOptions())
        # An item that a member never opened is listed with no labels.
        unopened = {"label": None} if "label" in table.columns else {}
        annotator = {"annotator": part.name.removesuffix(".jsonl")}
        records += [record | ({} if record.get("label") else unopened) | annotator for _, record in table.rows()]
    return [FolderMember(f"{stem}.jsonl", pack_records(records), [], "jsonl")]
