"""Where an export's files go, in which format, and without harm to the sources."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from regild.corpus.item import TaskName
from regild.errors import InputError
from regild.files import atomic_path
from regild.formats import catalogue, conversion, streams, writer
from regild.progress import step
from regild.project.exports.plan import ExportPlan
from regild.wording import UNSHOWABLE

STANDARD_OUTPUT = "-"
_PACKINGS = {".zip": "zip", ".tar": "tar", ".gz": "gztar", ".tgz": "gztar", ".bz2": "bztar", ".xz": "xztar"}
_REPLACED = "\ufffd"
_APPENDABLE = ("conllu", "conll", "jsonl", "fasttext")


class Delivery(NamedTuple):
    path: Path
    format: str | None  # None is the source's own shape
    parts: list[ExportPlan]


def is_folder(target: str, sources: int, format: str | None) -> bool:
    """Whether the target is a folder for one file a source, rather than one file."""
    if target == STANDARD_OUTPUT or format == "folders":
        return False
    if catalogue.ARCHIVE.search(target):
        return True
    return target.endswith(("/", os.sep)) or Path(target).is_dir() or (sources > 1 and not Path(target).suffix)


def deliveries(parts: list[ExportPlan], target: str, format: str | None) -> list[Delivery]:
    if catalogue.ARCHIVE.search(Path(target).name):
        return [Delivery(Path(target), format, parts)]
    if format is None and [part.format for part in parts] == ["folders"] and not Path(target).suffix:
        format = "folders"
    if not is_folder(target, len(parts), format):
        return [Delivery(Path(target), _format_of(parts, Path(target).name, format), parts)]
    found, taken = [], set()
    for part in parts:
        own = format or ("jsonl" if part.original is None else {"xls": "xlsx", "folders": "folders"}.get(part.format))
        stem, suffix = catalogue.split_name(part.name.replace("\\", "/").rpartition("/")[2])
        suffix = catalogue.FORMATS[own].suffixes[0] if own and own != catalogue.by_suffix(part.name) else suffix
        name, copy = (stem or "corpus") + suffix, 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}{suffix}"
        taken.add(name.casefold())
        found.append(Delivery(Path(target, name), _format_of([part], name, own), [part]))
    return found


def _format_of(parts: list[ExportPlan], name: str, asked: str | None) -> str | None:
    first = parts[0]
    if asked and len(parts) == 1 and first.original and writer.is_export_of(asked, first.layout):
        return None
    named, suffix = asked or catalogue.by_suffix(name), catalogue.suffix_of(name)
    if not asked and (named is None or suffix == catalogue.suffix_of(first.name)):
        named = first.format  # such as CoNLL in .txt, or tabs in .csv
    if named not in catalogue.FORMATS or (named == "xls" and suffix != ".xlsx"):
        if name == STANDARD_OUTPUT:
            return "jsonl"
        raise InputError(f"Cannot write a file such as {name}. End its name in .csv, .jsonl, .xlsx or .parquet.")
    alike = all(_manner(part) == _manner(first) for part in parts) and (len(parts) == 1 or named in _APPENDABLE)
    return None if alike and first.original and named == first.format and named != "folders" else named


def _manner(part: ExportPlan) -> tuple[object, ...]:
    """What sources must share if they are to follow one another in one file."""
    settings = part.layout.get("settings", {})
    shape = writer.shape_of(part.layout) if part.original else None
    own = shape and (shape.own_columns, type(shape.labels))
    columns = settings.get("columns") if part.format.startswith("conll") else None
    # Neither a list's brackets nor a line of column names may come twice.
    framed = id(part) if settings.get("opening") or settings.get("header") else None
    return part.format, settings.get("encoding"), own, columns, framed


def protect(targets: Iterable[Path], sources: Iterable[str | Path], remedy: str = "Choose another name.") -> None:
    """Refuse to write over a source."""
    existing = [source for source in sources if os.path.isfile(source)]  # noqa: PTH113 - takes any string
    for target in targets:
        if target.exists() and any(target.samefile(source) for source in existing):
            raise InputError(f"{target} is one of the corpus's own files, and was left as it is. {remedy}")


@contextmanager
def drafted(target: Path) -> Iterator[Path]:
    """A path to write. What is written there reaches the target whole, or not at all."""
    if str(target) != STANDARD_OUTPUT and target.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file.")
    if str(target) != STANDARD_OUTPUT and (target.is_file() or not target.exists()):
        with atomic_path(target.resolve()) as draft:
            yield draft
        return
    with tempfile.TemporaryDirectory() as folder:  # a pipe or a device, which must be written to and not replaced
        draft = Path(folder, "output")
        yield draft
        with draft.open("rb") as written, ExitStack() as stack:
            sys.stdout.flush()
            stream = sys.stdout.buffer if str(target) == STANDARD_OUTPUT else stack.enter_context(target.open("wb"))
            if stream.isatty():  # which would obey the escape codes in a text
                lines = (line.decode(errors="replace").rstrip("\r\n") for line in written)
                stream.writelines(f"{UNSHOWABLE.sub(_REPLACED, line)}\n".encode() for line in lines)
            else:
                shutil.copyfileobj(written, stream)
            stream.flush()


@contextmanager
def _drafted_folder(target: Path) -> Iterator[Path]:
    if target.is_file() or (target.exists() and any(target.iterdir())) or str(target) == STANDARD_OUTPUT:
        raise InputError(f"Class folders are written only into a new or empty folder, and {target} is not one.")
    target.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.resolve().parent) as folder:
        yield Path(folder, "classes")
        if target.exists():
            target.rmdir()
        Path(folder, "classes").rename(target)


def deliver(planned: list[Delivery], task: TaskName) -> None:
    """Write every file, and only then put them in place."""
    with ExitStack() as stack:
        for path, format, parts in planned:
            packed = catalogue.ARCHIVE.search(path.name)
            as_classes = format == "folders" and not packed
            draft = stack.enter_context(_drafted_folder(path) if as_classes else drafted(path))
            with step(f"Writing {path.name}"):
                if packed:
                    _write_archive(parts, draft, format, task)
                elif format is not None:
                    entries = chain.from_iterable(part.entries() for part in parts)
                    conversion.convert(
                        entries, draft, format, task, [part.layout if part.original else {} for part in parts]
                    )
                elif len(parts) == 1:
                    _rewrite(parts[0], draft)
                else:
                    _append_all(parts, draft)


def _write_archive(parts: list[ExportPlan], target: Path, format: str | None, task: TaskName) -> None:
    """What an export to a folder would write, packed as the name says."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
        content = Path(folder, "content")
        deliver(deliveries(parts, f"{content}/", format), task)
        Path(shutil.make_archive(str(content), _PACKINGS[target.suffix.lower()], content)).replace(target)


def _rewrite(part: ExportPlan, target: Path) -> None:
    assert part.original is not None
    writer.rewrite(part.original(), part.layout, part.edits, target, part.predicted)


def _append_all(parts: list[ExportPlan], target: Path) -> None:
    encoding, piece = parts[0].layout["settings"]["encoding"], target.with_name(f"{target.name}.part")
    breaks = 2 if parts[0].format.startswith("conll") else 1  # a blank line ends a sentence
    try:
        with streams.create_text(target, encoding) as file:
            for part in parts:
                _rewrite(part, piece)
                text = piece.read_bytes().decode(encoding).removeprefix(streams.BOM)
                ending = text[len(text.rstrip()) :]
                line_end = "\r\n" if "\r\n" in text[-10_000:] else "\n"
                file.write(text + line_end * (breaks - ending.count("\n")) if text.strip() else "")
    finally:
        piece.unlink(missing_ok=True)
