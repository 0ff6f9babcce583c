"""From whatever the user gives to readings."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats import catalogue, frames
from regild.formats.base import Reading, ReadOptions
from regild.formats.tables import read_table

# A path, several paths, a data frame (pandas, Polars, Arrow or Hugging Face), or an iterable of dicts.
Source: TypeAlias = Any


def read(source: Source, options: ReadOptions | None = None) -> Iterator[Reading]:
    """One reading for each file or frame in the source."""
    options = options or ReadOptions()
    if options.task not in (None, "single", "multi", "tokens"):
        raise InputError(f"There is no task {options.task!r}. Choose from: single, multi, tokens.")
    if isinstance(source, str | os.PathLike):
        yield from _read_paths([Path(source)], options)
    elif frames.is_frame(source):
        yield _read_frame("frame", source, options)
    elif isinstance(source, Mapping) and source and all(map(frames.is_frame, source.values())):
        are_splits = type(source).__name__.endswith("DatasetDict")
        for name, frame in source.items():
            reading = _read_frame(str(name), frame, options)
            reading.split = str(name) if are_splits else reading.split
            yield reading
    elif isinstance(source, Iterable) and not isinstance(source, Mapping | bytes) and not hasattr(source, "read"):
        yield from _read_several(iter(source), options)
    else:
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a path, several paths, a data frame, or a list of dicts."
        )


def _read_several(members: Iterator[Any], options: ReadOptions) -> Iterator[Reading]:
    first = next(members, None)
    if first is None:
        raise InputError("The source is empty. Give at least one file or record.")
    if isinstance(first, str | os.PathLike):
        yield from _read_paths([Path(member) for member in chain([first], members)], options)
    elif frames.is_frame(first):
        for number, frame in enumerate(chain([first], members), 1):
            yield _read_frame(f"frame-{number}", frame, options)
    else:
        reading = _read_table("records.jsonl", frames.pack_records(chain([first], members)), _unpacked(options))
        reading.unit = "record"
        yield reading


def _unpacked(options: ReadOptions) -> ReadOptions:
    """The options for content that regild has put in a container of its own."""
    return replace(options, format=None, encoding=None)


def _read_frame(name: str, frame: Any, options: ReadOptions) -> Reading:
    suffix, packed, index = frames.pack_frame(frame)
    return _read_table(name + suffix, packed, replace(_unpacked(options), id_column=options.id_column or index))


def _read_paths(paths: list[Path], options: ReadOptions) -> Iterator[Reading]:
    paths = [path.expanduser() for path in paths]
    try:
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
                raise InputError(f"There is no file {str(path)[:300]}. Check its name and folder.")
        web = [path for path in paths if _holds_pages(path, options)]
        among_web = set(web)
        for path in paths:
            if web and path is web[0]:
                from regild.formats.pages import read_pages

                yield from read_pages(web, options)
            elif path not in among_web:
                yield from _read_path(path, options)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or 'the source'}: {error.strerror or error}.") from error


def _holds_pages(path: Path, options: ReadOptions) -> bool:
    if options.format:
        return options.format.lower() in ("html", "warc", "pages")
    if not path.is_dir() and (catalogue.by_suffix(path.name) or not path.is_file()):
        return False
    from regild.formats.pages import holds_pages  # its parsers are slow to import

    return holds_pages(path)


def _read_path(path: Path, options: ReadOptions) -> Iterator[Reading]:
    if not path.is_dir() and not catalogue.ARCHIVE.search(path.name):
        # What is parsed is what the project keeps, even if the file changes meanwhile.
        yield _read_table(path.name, path.read_bytes(), options, path if path.is_file() else None)
        return
    from regild.formats.folders import unbundle

    for part in unbundle(path, options):
        reading = _read_table(part.name, part.original, _unpacked(options) if part.format else options, part.path)
        reading.format = part.format or reading.format
        reading.notes[:0] = part.notes
        reading.layout["origin"] = str(path.resolve())
        yield reading


def _read_table(name: str, original: bytes, options: ReadOptions, path: Path | None = None) -> Reading:
    return read_table(name, original, options, _with_linked_content, path)


def _with_linked_content(*arguments: Any) -> Iterator[Item]:
    from regild.formats.pages.linked import with_linked_content  # its parsers are slow to import

    return with_linked_content(*arguments)
