"""From whatever the user gives to readings."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats import catalogue, frames
from regild.formats.base import Reading, ReadOptions
from regild.formats.containers.orients import splits_in
from regild.formats.schemas.docbin import pack_docs
from regild.formats.tables import read_table

# A path, several paths, a data frame (pandas, Polars, Arrow or Hugging Face), or dicts or spaCy's Docs.
Source: TypeAlias = Any

_FLAG = re.compile(r"""(?<!\S)--([a-z][a-z-]+)(?: ('[^']*'|"[^"]*"|(?:single|multi|tokens|none)\b))?""")


def read(source: Source, options: ReadOptions | None = None) -> Iterator[Reading]:
    """One reading for each file or frame in the source."""
    options = options or ReadOptions()
    if options.task not in (None, "single", "multi", "tokens"):
        raise InputError(f"There is no task {options.task!r}. Choose from: single, multi, tokens.")
    if isinstance(source, str | os.PathLike):
        yield from _read_paths([Path(source)], options)
    elif frames.is_frame(source):
        yield _read_frame("frame", source, options)
    elif type(source).__name__ == "DocBin":
        yield _read_packed("docs.spacy", pack_docs(source), options, "The documents")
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
    elif any(kind.__module__ == "spacy.tokens.doc" for kind in type(first).__mro__):
        yield _read_packed("docs.spacy", pack_docs(chain([first], members)), options, "The documents")
    else:
        reading = _read_packed("records.jsonl", frames.pack_records(chain([first], members)), options, "The records")
        reading.unit = "record"
        yield reading


def _unpacked(options: ReadOptions) -> ReadOptions:
    """The options for content that regild has put in a container of its own."""
    return replace(options, format=None, encoding=None)


def _read_frame(name: str, frame: Any, options: ReadOptions) -> Reading:
    suffix, packed, index = frames.pack_frame(frame)
    title = "The data frame" if name == "frame" else f"The data frame {name.removeprefix('frame-')!r}"
    return _read_packed(name + suffix, packed, replace(options, id_column=options.id_column or index), title)


def _read_packed(name: str, packed: bytes, options: ReadOptions, title: str) -> Reading:
    """Objects that regild has put in a file of its own. Messages speak of the objects, and name keywords."""

    def reworded(message: str) -> str:
        message = _FLAG.sub(_keyword, message.replace(name, title))
        return re.sub(
            r"^(The [^:,]*, )line\b|^Line(?=s? \d)", lambda found: f"{found[1]}row" if found[1] else "Row", message
        )

    @contextmanager
    def rewording() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(reworded(str(error))) from None

    def items(found: Iterable[Item]) -> Iterator[Item]:
        with rewording():
            yield from found
        reading.notes[:] = map(reworded, reading.notes)

    with rewording():
        reading = read_bytes(name, packed, _unpacked(options))
    reading.items = items(reading.items)
    return reading


def _keyword(flag: re.Match[str]) -> str:
    value = flag[2] or ""
    return f"{flag[1].replace('-', '_')}={value if value[:1] in ('', chr(39), chr(34)) else repr(value)}"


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
        data = path.read_bytes()
        splits = splits_in(data)
        for split, rows in splits.items():
            reading = read_bytes(f"{path.stem}-{split}.json", json.dumps(rows).encode(), _unpacked(options))
            reading.split, reading.layout["origin"] = split, str(path.resolve())
            yield reading
        if not splits:
            yield read_bytes(path.name, data, options, path if path.is_file() else None)
        return
    from regild.formats.folders import unbundle

    for part in unbundle(path, options):
        own = replace(_unpacked(options), format="datasets") if part.format == "datasets" else _unpacked(options)
        reading = read_bytes(part.name, part.original, own if part.format else options, part.path)
        reading.format = part.format or reading.format
        reading.notes[:0] = part.notes
        reading.layout["origin"] = str(path.resolve())
        yield reading


def read_bytes(name: str, original: bytes, options: ReadOptions, path: Path | None = None) -> Reading:
    return read_table(name, original, options, _with_linked_content, path)


def _with_linked_content(*arguments: Any) -> Iterator[Item]:
    from regild.formats.pages.linked import with_linked_content  # its parsers are slow to import

    return with_linked_content(*arguments)
