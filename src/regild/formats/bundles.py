"""Folders and archives: a folder of text files for each class, or several data files together."""

import os
import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from regild.errors import InputError
from regild.formats import catalogue, limits
from regild.formats.base import Entry, Original, ReadOptions
from regild.formats.frames import pack_records
from regild.formats.names import quoted
from regild.formats.streams import BOM, decode
from regild.formats.tables.jsonfile import JsonFile

_TAR = re.compile(r"\.(tar(\.gz|\.bz2|\.xz)?|tgz)$", re.IGNORECASE)
_TEXT_FILE = re.compile(r"[^.]*|.*\.(txt|text|md|eml|\d+)", re.IGNORECASE | re.DOTALL)
_PAPERWORK = re.compile(r"(readme|licen[cs]e|changes|dataset_info|dataset_infos|state)(\.\w+)?", re.IGNORECASE)
_UNLABELLED = ("unlabelled", "unlabeled", "unsup")


class Part(NamedTuple):
    name: str
    original: Original
    notes: list[str]
    format: str | None = None  # set when regild packed the part itself


def is_bundle(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip" or bool(_TAR.search(path.name))


def unbundle(path: Path, options: ReadOptions) -> list[Part]:
    members = {
        name: content
        for name, content in sorted((_walk(path) if path.is_dir() else _unpack(path)).items())
        if not any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/"))
    }
    data = [name for name in members if not _PAPERWORK.fullmatch(_base(name))]
    texts = [name for name in data if _TEXT_FILE.fullmatch(_base(name))]
    tables = [name for name in data if catalogue.by_suffix(name) not in (None, "fasttext")]
    if options.format not in (None, "folders") or _are_corpora(texts, members):
        tables, texts = tables + texts, []
    chosen = texts if len(texts) > len(tables) or options.format == "folders" else tables
    if not chosen:
        raise InputError(f"{path.name} holds no text files, and no files in a format that regild reads.")
    left = [name for name in members if name not in set(chosen)] if len(chosen) < len(members) else []
    notes = [f"{len(left):,} other files in {path.name} were not read: {quoted(left, 5)}."] if left else []
    stem = _TAR.sub("", path.resolve().name).removesuffix(".zip")
    if chosen is texts:
        return [Part(stem, _class_folders({name: members[name] for name in texts}, options, notes), notes, "folders")]
    repeated = len({_base(name) for name in tables}) < len(tables)
    parts = [Part(name.replace("/", "-") if repeated else _base(name), members[name], []) for name in tables]
    parts = _doccano_members(stem, parts) or parts
    parts[0].notes.extend(notes)
    return parts


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def _walk(folder: Path) -> dict[str, Original]:
    def fail(error: OSError) -> None:
        raise error

    found: dict[str, Original] = {}
    for parent, folders, files in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(".") and not name.endswith(".regild")]
        base = Path(parent)
        prefix = "".join(f"{part}/" for part in base.relative_to(folder).parts)
        found |= {prefix + name: file for name in files if (file := base / name).is_file()}
    return found


def _unpack(path: Path) -> dict[str, Original]:
    found: dict[str, Original] = {}
    packed, total = path.stat().st_size, 0
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                limits.check_whole(path.name, packed, sum(entry.file_size for entry in archive.infolist()))
                found = {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}
        else:
            with tarfile.open(path) as tar:
                for member in tar:
                    total += member.size + tarfile.BLOCKSIZE
                    limits.check_whole(path.name, packed, total)
                    if member.isfile() and (stream := tar.extractfile(member)):
                        found[member.name] = stream.read()
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path.name} is damaged or locked with a password. Unpack it, or copy it again.") from error
    found = {name.replace("\\", "/").removeprefix("./").lstrip("/"): content for name, content in found.items()}
    # Archives usually wrap everything in one folder, which is not a class.
    tops = {name.partition("/")[0] for name in found if not name.startswith("__MACOSX")}
    wrapper = f"{tops.pop()}/" if len(tops) == 1 else ""
    return {name.removeprefix(wrapper): content for name, content in found.items()}


def _are_corpora(texts: list[str], members: dict[str, Original]) -> bool:
    """Whether a few .txt files are fastText or CoNLL files, rather than one document each."""
    if not 0 < len(texts) <= 12:
        return False
    heads = [_bytes(members[name], 20_000).decode(errors="replace") for name in texts]
    return all(
        "__label__" in head or catalogue.module_of("conll").looks_like_conll(head.splitlines()) for head in heads
    )


def _bytes(content: Original, most: int) -> bytes:
    if isinstance(content, bytes):
        return content[:most]
    with content.open("rb") as file:
        return file.read(min(most, os.fstat(file.fileno()).st_size))


def _class_folders(files: dict[str, Original], options: ReadOptions, notes: list[str]) -> bytes:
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
                "label": label if label and label.lower() not in _UNLABELLED else None,
                "file": name,
            }
            marked = encoding + ("+bom" if text.startswith(BOM) else "")
            yield record if marked == "utf-8" else record | {"file_encoding": marked}

    packed = pack_records(records())
    if others := [f"{count:,} as {name}" for name, count in encodings.items() if not name.startswith("utf")]:
        notes.append(f"Files that are not Unicode were read so: {', '.join(others)}. To choose, use --encoding.")
    return packed


def _doccano_members(stem: str, parts: list[Part]) -> list[Part]:
    """doccano exports the same items once for each annotator. Together they are one table of votes."""
    if len(parts) < 2 or not all(part.name.endswith(".jsonl") for part in parts):
        return []
    if not all(b'"Comments"' in _bytes(part.original, 1_000_000) for part in parts):
        return []
    records = []
    for part in parts:
        table = JsonFile(part.name, part.original, "jsonl")
        table.survey(ReadOptions())
        # An item that a member never opened is listed with no labels.
        unopened = {"label": None} if "label" in table.columns else {}
        annotator = {"annotator": part.name.removesuffix(".jsonl")}
        records += [record | ({} if record.get("label") else unopened) | annotator for _, record in table.rows()]
    return [Part(f"{stem}.jsonl", pack_records(records), [], "jsonl")]


def write_folders(entries: Iterable[Entry], target: Path) -> None:
    """A folder for each class. A file keeps its name, its bytes and the folders above its class."""
    target.mkdir()
    made, taken = {target}, set()
    for item, extras in entries:
        labels = [item.label] if isinstance(item.label, str) else item.label or []
        if len(labels) > 1 or item.tokens is not None:
            raise InputError(f"Item {item.id} has several labels, which class folders cannot hold. Export to .jsonl.")
        if any(label != _safe(label or "") for label in labels):
            raise InputError(f"The label {labels[0]!r} cannot be a folder's name. Export to .jsonl or .csv instead.")
        source = extras.get("file")
        old = PurePosixPath(source if isinstance(source, str) and source else f"{_safe(item.id or '')}.txt")
        above = [*old.parts[:-2], *labels] if labels else old.parts[:-1]
        folder, name, copy = target.joinpath(*(_safe(part or "") for part in above)), _safe(old.name), 1
        while (folder, name.casefold()) in taken:
            copy += 1
            name = _safe(f"{old.stem}-{copy}{old.suffix}")
        taken.add((folder, name.casefold()))
        if folder not in made:
            folder.mkdir(parents=True, exist_ok=True)
            made.add(folder)
        encoding, marked, _ = str(extras.get("file_encoding") or "utf-8").partition("+bom")
        (folder / name).write_bytes(((BOM if marked else "") + item.text).encode(encoding))


def _safe(name: str) -> str:
    """A name that stays inside its folder."""
    return re.sub(r"^\.|[/\\\0]", "_", name)[-200:] or "_"
