"""Bytes and text of a source, whether it is a file or held in memory, packed or plain."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from regild.errors import InputError
from regild.formats import limits
from regild.formats.base import Original

BOM = "\ufeff"
PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
STRAY_RETURNS = "Some texts hold a carriage return, which was read as part of the text and not as the end of a row."
_CHUNK = 1 << 22
_SAMPLE = 100_000
# What spreadsheets and editors save today. Rarer encodings would only win by accident, so they are left to --encoding.
_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "cp874 cp932 gb18030 cp949 big5 mac-roman"
)


def size_of(original: Original) -> int:
    return len(original) if isinstance(original, bytes) else original.stat().st_size


def open_raw(original: Original) -> IO[bytes]:
    return io.BytesIO(original) if isinstance(original, bytes) else original.open("rb")


@contextmanager
def open_bytes(name: str, original: Original) -> Iterator[IO[bytes]]:
    """The unpacked bytes. Packing is told by content, because downloads are often misnamed."""
    with open_raw(original) as raw:
        magic = raw.read(10)
        raw.seek(0)
        stream: Any = raw
        if magic.startswith(b"\x1f\x8b"):
            stream = gzip.open(raw)  # noqa: SIM115 - closed with `raw`
        elif magic.startswith(b"BZh") and magic[4:] == b"1AY&SY":
            stream = bz2.open(raw)  # noqa: SIM115
        elif magic.startswith(b"\xfd7zXZ"):
            stream = lzma.open(raw)  # noqa: SIM115
        try:
            yield stream
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{name} is cut short or damaged ({error}). Copy or download it again.") from error


def chunks(name: str, original: Original) -> Iterator[bytes]:
    """The unpacked bytes, within the limit on unpacking."""
    left = limits.unpacked_bytes(size_of(original))
    with open_bytes(name, original) as stream:
        while chunk := stream.read(_CHUNK):
            left -= len(chunk)
            if left < 0:
                raise limits.too_packed(name)
            yield chunk


def inspect_text(name: str, original: Original, encoding: str | None, notes: list[str], *, by_line: bool = True) -> str:
    """Check a text file against the limits, and return its codec, which leaves a byte order mark in the text."""
    head, telling, line_length = b"", bytearray(), 0
    for chunk in chunks(name, original):
        head = head or chunk[:_SAMPLE]
        last_break = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        line_length = line_length + len(chunk) if last_break < 0 else len(chunk) - last_break
        if by_line and line_length > limits.RECORD_CHARACTERS:
            raise limits.too_long(name)
        if len(telling) < _SAMPLE and not chunk.isascii():
            # Only lines with other bytes than ASCII say anything about a code page.
            telling += b"\n".join(line for line in chunk.splitlines() if not line.isascii()) + b"\n"
    chosen = encoding or _detect(name, head if _is_wide(head) else bytes(telling[:_SAMPLE]), notes)
    try:
        codec = codecs.lookup(chosen).name.removesuffix("-sig")
        "".encode(codec)
    except LookupError:
        raise InputError(f"There is no encoding {chosen!r}. Usual ones are utf-8, utf-16 and cp1252.") from None
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if head.lstrip(b"\0").startswith(codecs.BOM_UTF16_BE) else "-le"
    return codec


def _is_wide(head: bytes) -> bool:
    """Whether this may be UTF-16 or UTF-32, or else not text at all."""
    return head.count(0) * 5 > len(head) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _detect(name: str, sample: bytes, notes: list[str]) -> str:
    text = sample.decode(errors="replace")
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    # UTF-8 with a few damaged bytes is still UTF-8: reading it then names the line, and garbles nothing.
    if not _is_wide(sample) and 3 * damaged <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS.split())["encoding"]
    if found is None:
        raise InputError(f"{name} is not a text file. Name its format with --format, or its encoding with --encoding.")
    if not found.lower().startswith("utf"):
        example = next((word for word in sample.decode(found, "replace").split() if not word.isascii()), "")
        notes.append(f"Read as {found}, which gives {example[:40]!r}. If that looks wrong, use --encoding.")
    return found


@contextmanager
def open_text(name: str, original: Original, encoding: str, newline: str = "") -> Iterator[IO[str]]:
    """The text, with its line ends as they are."""
    try:
        with open_bytes(name, original) as stream:
            yield io.TextIOWrapper(stream, encoding, newline=newline)
    except UnicodeDecodeError as error:
        with open_bytes(name, original) as stream:
            lines = enumerate(io.TextIOWrapper(stream, encoding, errors="replace"), 1)
            line = next((number for number, text in lines if "\ufffd" in text), 1)
        raise InputError(
            f"{name}, line {line}: this is not {encoding} text. Mend the line, or name the encoding with --encoding."
        ) from error


def has_stray_returns(name: str, original: Original, encoding: str, is_one_record: Callable[[str], bool]) -> bool:
    """Whether the file has carriage returns inside lines, and none of them ends a record."""
    if not any(re.search(rb"\r(?!\0*\n)", chunk) for chunk in chunks(name, original)):
        return False
    with open_text(name, original, encoding, "\n") as file:
        lines = iter(lambda: file.readline(limits.RECORD_CHARACTERS), "")
        stray = [is_one_record(line) for line in lines if "\r" in line.rstrip("\r\n")]
    return bool(stray) and all(stray)


@contextmanager
def create_text(target: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """A new text file, packed if its name says so."""
    with target.open("wb") as raw:
        stream: Any = raw
        if target.suffix.lower() == ".gz":
            stream = gzip.GzipFile("", "wb", compresslevel=3, fileobj=raw, mtime=0)
        elif target.suffix.lower() == ".bz2":
            stream = bz2.open(raw, "wb")  # noqa: SIM115 - closed with the wrapper
        elif target.suffix.lower() == ".xz":
            stream = lzma.open(raw, "wb", preset=1)  # noqa: SIM115
        with writing_in(encoding), io.TextIOWrapper(stream, encoding, newline="") as file:
            yield file


@contextmanager
def writing_in(encoding: str) -> Iterator[None]:
    """Name the letters that the encoding lacks. Python's own error calls every code page "charmap"."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(
            f"{error.object[error.start : error.end]!r} cannot be written in {encoding}, the file's encoding. "
            "Export to another format, such as .xlsx or .jsonl."
        ) from error


def split_line_end(line: str) -> tuple[str, str]:
    body = line.rstrip("\r\n")
    return body, line[len(body) :]


def decode(name: str, data: bytes, encoding: str | None, notes: list[str]) -> tuple[str, str]:
    """A small file's text, and its codec."""
    if encoding is None and 0 not in data:
        with suppress(UnicodeDecodeError):  # a shortcut: a folder can hold a million such files
            return data.decode(), "utf-8"
    codec = inspect_text(name, data, encoding, notes)
    with open_text(name, data, codec) as file:
        return file.read(), codec
