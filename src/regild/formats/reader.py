"""From whatever the user gives to readings."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from regild import progress
from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats import catalogue, frames, limits, names
from regild.formats.base import Original, Reading, ReadOptions
from regild.formats.cells import BadRecordError
from regild.formats.containers.base import Table
from regild.formats.schemas.catalogue import choose_shape, to_json
from regild.formats.schemas.schema import Shape

if TYPE_CHECKING:
    from regild.formats.pages.linked import FindPage

# A path, several paths, a data frame (pandas, Polars, Arrow or Hugging Face), or an iterable of dicts.
Source: TypeAlias = Any
_LASTING_OPTIONS = (
    "id_column",
    "text_column",
    "label_column",
    "label_separator",
    "annotator_column",
    "opinion_column",
    "sheet",
    "clean",
)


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
        reading = read_table("records.jsonl", frames.pack_records(chain([first], members)), _unpacked(options))
        reading.unit = "record"
        yield reading


def _unpacked(options: ReadOptions) -> ReadOptions:
    """The options for content that regild has put in a container of its own."""
    return replace(options, format=None, encoding=None)


def _read_frame(name: str, frame: Any, options: ReadOptions) -> Reading:
    suffix, packed, index = frames.pack_frame(frame)
    return read_table(name + suffix, packed, replace(_unpacked(options), id_column=options.id_column or index))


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
        # A pipe can be read only once.
        yield read_table(path.name, path if path.is_file() else path.read_bytes(), options)
        return
    from regild.formats.folders import unbundle

    for part in unbundle(path, options):
        reading = read_table(part.name, part.original, _unpacked(options) if part.format else options)
        reading.format = part.format or reading.format
        reading.notes[:0] = part.notes
        reading.layout["origin"] = str(path.resolve())
        yield reading


def read_table(name: str, original: Original, options: ReadOptions, find: "FindPage | None" = None) -> Reading:
    """One container of records. `find` gives the pages that it names, where they have been read already."""
    with progress.step(f"Looking through {name}"):
        table = catalogue.open_table(name, original, options)
        if next(table.rows(), None) is None:
            raise InputError(f"{name} holds no records.")
        try:
            shape = choose_shape(table, options)
        except BadRecordError as problem:
            raise InputError(f"{name}: {problem}") from None
    layout = {"name": name, "table": table.format, "settings": table.settings, "shape": to_json(shape)}
    # A newer version of the file is read the same way.
    layout["options"] = {name: value for name in _LASTING_OPTIONS if (value := getattr(options, name))}
    declared = getattr(shape.labels, "names", None)
    labels = declared if isinstance(declared, list) else table.declared(shape.labels.column)
    reading = Reading(name, table.format, (), shape.task, labels, layout, table.notes, original, table.unit)
    reading.split = names.split_in(name)
    reading.items = _items(reading, table, shape, options, find)
    return reading


def _items(
    reading: Reading, table: Table, shape: Shape, options: ReadOptions, find: "FindPage | None"
) -> Iterator[Item]:
    def with_records() -> Iterator[tuple[Item, dict[str, Any]]]:
        for rows in shape.groups(table, shape.consulted):
            reading.places.append(rows[0].place)
            try:
                item = shape.item(rows)
            except BadRecordError as problem:
                raise table.error(rows[0].place, problem) from None
            if len(item.text) > limits.RECORD_CHARACTERS:
                raise limits.too_long(f"{table.name}, {table.unit} {rows[0].place}")
            item.split = item.split or reading.split
            yield item, rows[0].record

    if shape.content == "text":
        yield from (item for item, _ in with_records())
    else:
        from regild.formats.pages.linked import with_linked_content

        yield from with_linked_content(with_records(), reading, shape, options, find)
    for remark, places in shape.remarks.items():
        table.note_places(places, remark)
