"""Where an export's files go, in which format, and without harm to the sources."""

import os
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, count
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


class Delivery(NamedTuple):
    path: Path
    format: str | None  # None is the source's own shape
    parts: list[ExportPlan]
    in_place: bool = False


def is_folder(target: str, sources: int, format: str | None) -> bool:
    """Whether the target is a folder for one file a source, rather than one file."""
    if target == STANDARD_OUTPUT or catalogue.writes_folder(format):
        return False
    if catalogue.ARCHIVE.search(target):
        return True
    return target.endswith(("/", os.sep)) or Path(target).is_dir() or (sources > 1 and not Path(target).suffix)


def deliveries(parts: list[ExportPlan], target: str, format: str | None) -> list[Delivery]:
    """Parts that are `in_place` go to their own files, whatever the target."""
    own: dict[Path, list[ExportPlan]] = defaultdict(list)  # a workbook's sheets share a file
    for part in parts:
        if part.in_place and part.path:
            own[part.path].append(part)
    found = [Delivery(path, _format_of(sheets[:1], path.name, format), sheets, True) for path, sheets in own.items()]
    if own and not Path(target).is_dir():
        return found
    if catalogue.ARCHIVE.search(Path(target).name):
        return [Delivery(Path(target), format, parts)]
    if format is None and len(parts) == 1 and catalogue.writes_folder(parts[0].format) and not Path(target).suffix:
        format = parts[0].format
    if not is_folder(target, len(parts), format):
        return [Delivery(Path(target), _format_of(parts, Path(target).name, format), parts)]
    taken = {str(path).casefold() for path in own}
    for part, folder in zip(parts, _subfolders(parts), strict=True):
        if part.in_place:
            continue
        usual = "jsonl" if part.original is None else "xlsx" if part.format == "xls" else None
        named = format or usual or (part.format if catalogue.writes_folder(part.format) else None)
        stem, suffix = catalogue.split_name(part.name.replace("\\", "/").rpartition("/")[2])
        suffix = catalogue.FORMATS[named].suffixes[0] if named and named != catalogue.by_suffix(part.name) else suffix
        names = ((stem or "corpus") + ("" if copy == 1 else f"-{copy}") + suffix for copy in count(1))
        paths = (Path(target, folder, name) for name in names)
        path = next(path for path in paths if str(path.resolve()).casefold() not in taken)
        taken.add(str(path.resolve()).casefold())
        found.append(Delivery(path, _format_of([part], path.name, named), [part]))
    return found


def _subfolders(parts: list[ExportPlan]) -> list[Path]:
    """Files of one name, such as en/train.csv and fr/train.csv, keep the folders that tell them apart."""
    namesakes = defaultdict(set)
    for part in parts:
        if part.path:
            namesakes[part.name, part.path.anchor].add(part.path.parent)
    common = {key: os.path.commonpath(folders) for key, folders in namesakes.items()}
    return [one.path.parent.relative_to(common[one.name, one.path.anchor]) if one.path else Path() for one in parts]


def _format_of(parts: list[ExportPlan], name: str, asked: str | None) -> str | None:
    first = parts[0]
    if asked and len(parts) == 1 and first.original and writer.is_export_of(asked, first.layout):
        return None
    if name == STANDARD_OUTPUT and not asked and first.format not in catalogue.FORMATS.keys() - {"xls"}:
        return "jsonl"
    named = asked or catalogue.format_for(name, first.name, first.format)
    if named == "xls" and catalogue.suffix_of(name) != ".xlsx":
        raise InputError(f"Cannot write a file such as {name}. End its name in .csv, .jsonl, .xlsx or .parquet.")
    alike = len(parts) == 1 or writer.can_append([part.layout for part in parts])
    return None if alike and first.original and named == first.format and named != "folders" else named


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
        raise InputError(f"This format is written only into a new or empty folder, and {target} is not one.")
    target.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.resolve().parent) as folder:
        Path(folder, "content").mkdir()
        yield Path(folder, "content")
        if target.exists():
            target.rmdir()
        Path(folder, "content").rename(target)


@contextmanager
def delivered(planned: list[Delivery], task: TaskName) -> Iterator[list[tuple[Delivery, Path]]]:
    """Write every file as a draft. They are put in place when the block ends."""
    drafts = []
    with ExitStack() as stack:
        for delivery in planned:
            path, format, parts, in_place = delivery
            packed = catalogue.ARCHIVE.search(path.name)
            as_folder = catalogue.writes_folder(format or parts[0].format) and not packed
            draft = stack.enter_context(_drafted_folder(path) if as_folder else drafted(path))
            with step(f"Writing {path.name}"):
                if packed:
                    _write_archive(parts, draft, format, task)
                elif format is not None:
                    entries = chain.from_iterable(part.entries() for part in parts)
                    conversion.convert(
                        entries, draft, format, task, [part.layout if part.original else {} for part in parts]
                    )
                elif len(parts) == 1 or in_place:
                    for part in parts:
                        _rewrite(part, draft, None if part is parts[0] else draft.read_bytes())
                else:
                    _append_all(parts, draft)
            drafts.append((delivery, draft))
        yield drafts


def _write_archive(parts: list[ExportPlan], target: Path, format: str | None, task: TaskName) -> None:
    """What an export to a folder would write, packed as the name says."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
        content = Path(folder, "content")
        with delivered(deliveries(parts, f"{content}/", format), task):
            pass
        Path(shutil.make_archive(str(content), _PACKINGS[target.suffix.lower()], content)).replace(target)


def _rewrite(part: ExportPlan, target: Path, original: bytes | None = None) -> None:
    assert part.original is not None
    data = original or part.original()
    writer.rewrite(data, part.layout, part.edits, target, part.predicted, part.consensus, part.correctors)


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
