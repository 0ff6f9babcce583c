"""Folders, zip and tar archives and loose files, all seen as named files. An archive is never unpacked to disk."""

import io
import os
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import IO, Any, NamedTuple

from regild.errors import InputError
from regild.formats import limits
from regild.formats.pages.capture import MISSING, OUTSIDE, Refusal, read_page
from regild.formats.pages.size_limits import Allowance, BoundedStream
from regild.formats.streams import open_bytes

ARCHIVE_FILES = 5_000_000
_PIECE = 1 << 20
_ZIP64_END = re.compile(rb"PK\x06\x06.{28}(.{8}).{16}PK\x06\x07", re.DOTALL)  # gives the number of files
_ZIP_TAIL = 70_000
# What the standard library raises for a damaged, encrypted or unreadable file.
READ_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


class Member(NamedTuple):
    name: str  # its path, with forward slashes
    open: Callable[[], AbstractContextManager[IO[bytes]]] | None  # None for a link or a path that leads outside
    path: str | None = None  # where it is on disk. A Path would cost more than reading a short file


@dataclass
class Bundle:
    name: str
    members: Iterator[Member]  # in the order that is quickest to read
    packed: int | None = None  # an archive's size
    held: int = 0  # bytes that were read whole


def read_inside(folder: Path, relative: str) -> bytes | Refusal:
    """The page at a path that a table gives, which may not lead outside the table's folder."""
    try:
        path = (folder / relative.strip().replace("\\", "/")).resolve()
        if not path.is_relative_to(folder.resolve()):
            return OUTSIDE
        if not path.is_file():
            return MISSING
        with open_bytes(relative, path) as stream:
            return read_page(stream)
    except (OSError, ValueError, RuntimeError) as error:
        return unreadable(error)


def unreadable(error: Exception) -> Refusal:
    cause = "it is encrypted" if "encrypted" in str(error) else getattr(error, "strerror", None) or "it is damaged"
    return Refusal(f"it cannot be read ({cause})")


def read_whole(member: Member, bundle: Bundle) -> bytes:
    """A file in an archive. All that are read so count together against the limit."""
    assert member.open is not None
    content = io.BytesIO()
    try:
        with member.open() as stream:
            while piece := stream.read(_PIECE):
                bundle.held += content.write(piece)
                limits.check_whole(bundle.name, bundle.packed or 0, bundle.held)
    except READ_ERRORS as error:
        raise InputError(f"{bundle.name}, {member.name}: {unreadable(error).reason}. Unpack it yourself.") from error
    return content.getvalue()


def is_archive(path: Path) -> bool:
    with open_bytes(path.name, path) as stream:
        head = stream.read(262)
    return head.startswith(b"PK\x03\x04") or head[257:] == b"ustar"


def loose_files(paths: list[Path]) -> Bundle:
    """Files are known by their names, with as much of their paths as tells them apart."""
    whole = list(dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in paths))
    shared = os.path.commonpath([path.parent for path in whole])
    name = whole[0].name if len(whole) == 1 else Path(shared).name or "pages"
    return Bundle(name, (_on_disk(path.relative_to(shared).as_posix(), str(path)) for path in whole))


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    if path.is_dir():
        yield Bundle(path.resolve().name, _walk(path.resolve(), str(path.resolve()), ""))
        return
    size = path.stat().st_size
    try:
        with open_bytes(path.name, path) as stream:
            is_zip = stream.read(2) == b"PK" and zipfile.is_zipfile(stream)
            stream.seek(0)
            if is_zip:
                _check_count(path.name, _declared_count(stream))
                with zipfile.ZipFile(stream) as archive:
                    yield Bundle(path.name, _listed(path.name, _zipped(path.name, archive)), size)
            else:
                bounded: Any = BoundedStream(stream, Allowance(path.name, size))
                with tarfile.open(fileobj=bounded, mode="r:", errors="replace") as tar:
                    yield Bundle(path.name, _listed(path.name, _tarred(tar)), size)
    except (zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{path.name} is cut short or damaged ({error}). Copy or download it again.") from error


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _on_disk(name: str, path: str) -> Member:
    return Member(name, lambda: Path(path).open("rb"), path)


def _walk(root: Path, folder: str, prefix: str) -> Iterator[Member]:
    """A folder's files, and then those of its folders. A link to a folder is not followed."""
    with os.scandir(folder) as listing:
        entries = sorted((entry for entry in listing if not _is_hidden(entry.name)), key=attrgetter("name"))
    if {"project.json", "cache"} <= {entry.name for entry in entries}:  # a regild project, kept beside its pages
        return
    inner = []
    for entry in entries:
        name = prefix + (entry.name if entry.name.isascii() else os.fsencode(entry.name).decode(errors="replace"))
        if entry.is_dir(follow_symlinks=False):
            inner.append(_walk(root, entry.path, f"{name}/"))
        elif _is_file_inside(root, entry):
            yield _on_disk(name, entry.path)
        else:
            yield Member(name, None)
    yield from chain.from_iterable(inner)


def _is_file_inside(root: Path, entry: os.DirEntry[str]) -> bool:
    if not entry.is_symlink():
        return entry.is_file()
    return Path(entry).is_file() and Path(entry).resolve().is_relative_to(root)


def _declared_count(zipped: IO[bytes]) -> int:
    """How many files a large zip holds. zipfile would first load the details of them all."""
    zipped.seek(max(0, zipped.seek(0, os.SEEK_END) - _ZIP_TAIL))
    end = _ZIP64_END.search(zipped.read())
    return int.from_bytes(end[1], "little") if end else 0


def _check_count(archive: str, count: int) -> None:
    if count > ARCHIVE_FILES:
        raise InputError(f"{archive} holds more than the limit of {ARCHIVE_FILES:,} files. Split it.")


def _zipped(name: str, archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        if info.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):  # zipfile unpacks these with no bound
            raise InputError(f"{name} is packed with bzip2 or LZMA. Unpack it, or zip it again with the usual method.")
        if not info.is_dir():
            is_link = info.external_attr >> 28 == 0o12
            yield Member(_zip_name(info), None if is_link else partial(archive.open, info))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _tarred(tar: Any) -> Iterator[Member]:
    """tarfile would keep a kilobyte for each file. Only its place is kept here, for the hard links to it."""
    places: dict[str, tuple[int, int]] = {}
    while info := tar.next():
        tar.members.clear()
        if info.islnk() and info.linkname in places:  # how tar stores a repeated file
            info.type, (info.offset_data, info.size) = tarfile.REGTYPE, places[info.linkname]
        if info.isfile():
            places[info.name] = info.offset_data, info.size
        if not info.isdir():
            yield Member(info.name, partial(tar.extractfile, info) if info.isfile() else None)


def _listed(archive: str, members: Iterator[Member]) -> Iterator[Member]:
    for count, member in enumerate(members, 1):
        _check_count(archive, count)
        name = posixpath.normpath(member.name.replace("\\", "/"))
        if name.startswith(("/", "../")):
            yield Member(member.name, None)
        elif not any(map(_is_hidden, name.split("/"))):
            yield Member(name, member.open)
