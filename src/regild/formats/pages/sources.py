"""From files, folders and archives of pages to readings."""

import gzip
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeAlias

from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats.base import NO_COLUMN, Original, Reading, ReadOptions
from regild.formats.names import quoted
from regild.formats.pages.bundles import (
    READ_ERRORS,
    Bundle,
    Member,
    is_archive,
    loose_files,
    open_bundle,
    read_whole,
    unreadable,
)
from regild.formats.pages.capture import MISSING, OUTSIDE, Capture, Refusal, read_page, refusal_notes
from regild.formats.pages.kinds import HEAD_BYTES, Kind, kind_by_content, kind_by_name
from regild.formats.pages.labels import FOLDER, class_folders, read_index
from regild.formats.pages.shards import extract_all
from regild.formats.pages.size_limits import Allowance
from regild.formats.pages.warc import Snapshot, WarcLog, warc_captures

OpenBundle: TypeAlias = Callable[[], AbstractContextManager[Bundle]]

_FILES_THAT_TELL = 50
_SAVED_PARTS = re.compile(r"(.*)_files/")  # where a browser puts a saved page's frames and pictures


def holds_pages(path: Path) -> bool:
    """Whether a file is HTML or WARC, or a folder or archive holds more such files than plain texts."""
    if not path.is_dir() and not is_archive(path):
        return _kind(next(loose_files([path]).members)) in ("html", "warc")
    with open_bundle(path) as bundle:
        telling = (kind for kind in map(_kind, bundle.members) if kind in ("html", "warc", "text"))
        kinds = Counter(islice(telling, _FILES_THAT_TELL))
    return bool(kinds["warc"] or (kinds["html"] and 2 * kinds["html"] >= kinds["text"]))


def read_pages(paths: list[Path], options: ReadOptions) -> Iterator[Reading]:
    """A reading for each folder, archive and WARC file, and one for all loose HTML files."""
    if options.task == "tokens":
        raise InputError("Web pages are labelled as documents. Use the task 'single' or 'multi'.")
    loose = []
    for path in paths:
        if path.is_dir() or is_archive(path):
            yield from (_from(path, reading) for reading in _read_bundle(partial(open_bundle, path), options))
        elif _kind(next(loose_files([path]).members)) == "warc":
            yield _from(path, _reading(_loose([path]), path.name, {path.name: "warc"}, options))
        else:
            loose.append(path)
    if loose:
        bundle = loose_files(loose)
        yield _reading(_loose(loose), bundle.name, {member.name: "html" for member in bundle.members}, options)


def _from(path: Path, reading: Reading) -> Reading:
    """Note where the pages are, so that no export overwrites them."""
    reading.layout["origin"] = str(path.resolve())
    return reading


def _loose(paths: list[Path]) -> OpenBundle:
    return lambda: nullcontext(loose_files(paths))


def _read_bundle(reopen: OpenBundle, options: ReadOptions) -> Iterator[Reading]:
    kinds: dict[str, Kind] = {}
    tables: dict[str, Original] = {}
    outside = []
    with reopen() as bundle:
        for member in bundle.members:
            if member.open is None:
                outside.append((member.name, OUTSIDE))
                continue
            kinds[member.name] = _kind(member)
            if kinds[member.name] == "table" and member.name.count("/") <= 1:
                tables[member.name] = Path(member.path) if member.path else read_whole(member, bundle)
    pages: dict[str, Kind] = {
        name: kind for name, kind in kinds.items() if kind in ("html", "warc") and not _is_part(name, kinds)
    }
    notes, unlisted = refusal_notes(outside), dict(pages)
    extracted: dict[str, Item | Refusal] = {}

    def find(name: str) -> Item | Refusal:
        """An archive is read in its own order, so all of its pages are extracted when a table asks for the first."""
        if not extracted:
            extracted.update(extract_all(_captures(reopen, pages, WarcLog(), ""), options))
        unlisted.pop(name, None)
        return extracted.get(name, OUTSIDE if name.startswith(("/", "../")) else MISSING)

    indexes = {name: read_index(name, original, options, find) for name, original in tables.items()}
    if others := [name for name in kinds if name not in pages and not indexes.get(name)]:
        notes.append(f"Not read, as they are not pages: {len(others):,} files in {bundle.name}: {quoted(others, 5)}.")
    # Archives usually wrap everything in one folder, which is no part of a page's name.
    wrapper = "" if bundle.packed is None else posixpath.commonpath([posixpath.dirname(name) for name in pages] or [""])
    wrapper = wrapper and wrapper.partition("/")[0] + "/"
    for index in filter(None, indexes.values()):
        index.items = list(index.items)
        index.notes += notes
        notes = []
        yield index
    if any(indexes.values()):
        if unlisted:
            reading = _reading(reopen, bundle.name, unlisted, options, wrapper)
            reading.notes.append(f"Loaded without labels, as no table lists them: {quoted(unlisted, 5)}.")
            yield reading
        return
    if options.label_column not in (None, NO_COLUMN, FOLDER):
        raise InputError(f"{bundle.name} holds no table of its pages' paths, so it has no {options.label_column!r}.")
    classes = class_folders([name.removeprefix(wrapper) for name in pages], options, notes)
    reading = _reading(reopen, bundle.name, pages, options, wrapper, classes)
    reading.notes += notes
    yield reading


def _reading(
    reopen: OpenBundle,
    name: str,
    pages: dict[str, Kind],
    options: ReadOptions,
    wrapper: str = "",
    classes: dict[str, str] | None = None,
) -> Reading:
    def items() -> Iterator[Item]:
        refused, log, captured = [], WarcLog(), dict[Snapshot, Item]()
        for page_name, item in extract_all(_captures(reopen, pages, log, wrapper), options):
            if isinstance(item, Refusal):
                refused.append((page_name, item))
            else:
                item.label = classes.get(page_name) if classes else None
                if item.page and item.page.url:
                    captured[item.page.url, item.page.fetched] = item
                yield item
        yield from log.revisited(captured)
        reading.notes += refusal_notes(refused)
        reading.notes += log.notes(name)

    format = "warc" if "warc" in pages.values() else "html"
    reading = Reading(name, format, items(), "single" if classes else None, unit="page")
    return reading


def _captures(reopen: OpenBundle, pages: dict[str, Kind], log: WarcLog, wrapper: str) -> Iterator[Capture]:
    with reopen() as bundle:
        shared = Allowance(bundle.name, bundle.packed or 0)
        for member in bundle.members:
            if member.name not in pages or member.open is None:
                continue
            name = member.name.removeprefix(wrapper)
            allowance = Allowance(name, Path(member.path).stat().st_size) if member.path else shared
            try:
                with _unpacked(member) as stream:
                    if pages[member.name] == "warc":
                        yield from warc_captures(name, stream, allowance, log)
                    else:
                        yield Capture(name, read_page(stream))
                        allowance.spend(stream.tell())
            except READ_ERRORS as error:
                yield Capture(name, unreadable(error))


@contextmanager
def _unpacked(member: Member) -> Iterator[IO[bytes]]:
    """Downloaders leave pages gzipped under any name, so the content tells."""
    assert member.open is not None
    with member.open() as opened:
        stream: Any = opened
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = gzip.GzipFile(fileobj=stream)
        yield stream


def _kind(member: Member) -> Kind:
    named = kind_by_name(member.name)
    if named or member.open is None:
        return named or "other"
    try:
        with _unpacked(member) as stream:
            return kind_by_content(stream.read(HEAD_BYTES))
    except READ_ERRORS:
        return "other"


def _is_part(name: str, kinds: dict[str, Kind]) -> bool:
    saved = _SAVED_PARTS.match(name)
    return bool(saved and (f"{saved[1]}.html" in kinds or f"{saved[1]}.htm" in kinds))
