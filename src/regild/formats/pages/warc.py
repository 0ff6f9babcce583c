"""The pages in a WARC file."""

import gzip
import io
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from email.message import Message
from functools import lru_cache
from html import escape
from typing import IO, Any

import brotli
from warcio.bufferedreaders import ChunkedDataReader
from warcio.statusandheaders import StatusAndHeadersParser

from regild.formats.pages.capture import PAGE_BYTES, TOO_LARGE, Capture, Refusal, is_binary
from regild.formats.pages.size_limits import Allowance, BoundedStream

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

UNDECODABLE = Refusal("its body is damaged, or packed in an unknown way")
BROKEN_RECORD = Refusal("its WARC record is cut short or damaged")
_HEADERS = StatusAndHeadersParser([], verify=False)
_HEADER_BYTES = 256_000
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_WITHOUT_PAGE = ("100", "101", "204", "206", "304")  # HTTP statuses
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,8}(;[^\r\n]*)?\r\n")
_MAGICS = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}


def warc_captures(name: str, stream: IO[bytes], allowance: Allowance, passed: Counter[str]) -> Iterator[Capture]:
    """The HTML of each response or resource, and the text of each conversion. `passed` counts what holds no page."""
    last_url = None
    for place, headers, block in _records(name, BoundedStream(stream, allowance), allowance):
        if headers is None:
            yield Capture(place, BROKEN_RECORD)
            continue
        kind, url = headers.get_header("WARC-Type"), (headers.get_header("WARC-Target-URI") or "").strip("<> ")
        if kind == "revisit":
            passed["WARC revisit records, which repeat an earlier capture"] += 1
        elif kind in ("response", "resource") or (kind == "conversion" and url != last_url):
            found = _page(kind, headers, block, allowance)
            if found is None:
                passed["WARC records that are not HTML pages"] += 1
            else:
                last_url = url
                yield Capture(url or place, found[0], url or None, _instant(headers.get_header("WARC-Date")), found[1])


def _records(name: str, stream: BoundedStream, allowance: Allowance) -> Iterator[tuple[str, Any, bytes]]:
    """(place, headers, start of the block) of each record. A damaged one has no headers, and the next is sought."""
    number, lost, place = 0, False, name
    try:
        while line := stream.readline():
            if not line.startswith(b"WARC/"):
                if line.strip() and not lost:
                    lost = True
                    yield f"{name}, after record {number}", None, b""
                continue
            number, place = number + 1, f"{name}, record {number + 1}"
            headers = _HEADERS.parse(_header_block(stream), line)
            place = headers.get_header("WARC-Target-URI") or place
            length = headers.get_header("Content-Length") or ""
            lost = not re.fullmatch("[0-9]{1,18}", length)
            if not lost:
                wanted = min(int(length), PAGE_BYTES + _HEADER_BYTES)
                block = stream.read(wanted)
                allowance.spend(len(block))
                lost = len(block) < wanted
                if not lost and wanted < int(length):
                    stream.seek(stream.tell() + int(length) - wanted)
            yield (place, None, b"") if lost else (place, headers, block)
            place = f"{name}, after record {number}"
    except (EOFError, gzip.BadGzipFile, zlib.error):
        yield place, None, b""
        yield f"all that follows record {number} of {name}", None, b""


def _header_block(stream: BoundedStream) -> IO[bytes]:
    """The lines up to a blank one, which the parser would collect without limit."""
    block = io.BytesIO()
    while (line := stream.readline()).strip():
        if block.tell() + block.write(line) > _HEADER_BYTES:
            raise EOFError
    block.seek(0)
    return block


def _page(
    kind: str, headers: Any, block: bytes, allowance: Allowance
) -> tuple[bytes | str | Refusal, str | None] | None:
    """(HTML, charset), or None if the record holds something else."""
    body = io.BytesIO(block)
    if block.startswith(b"HTTP/") and kind == "response":
        headers = _HEADERS.parse(body)
        if headers.get_statuscode() in _WITHOUT_PAGE:
            return None
    media, charset = _content_type(headers.get_header("Content-Type") or "")
    if kind == "conversion" and media == "text/plain":
        return f"<pre>{escape(block.decode(errors='replace'))}", None
    if media and media not in _HTML_TYPES:
        return None
    html = TOO_LARGE if len(block) >= PAGE_BYTES + _HEADER_BYTES else _decode(body.read(), headers, allowance)
    if isinstance(html, bytes) and html and not media and not _MARKUP.match(html):
        return None
    return html, charset


@lru_cache(maxsize=256)
def _content_type(header: str) -> tuple[str, str | None]:
    message = Message()
    message["Content-Type"] = header[:200]
    return message.get_content_type() if "/" in header else "", message.get_content_charset()


def _decode(body: bytes, headers: Any, allowance: Allowance) -> bytes | Refusal:
    """Crawlers often undo an encoding and keep its header, or the reverse, so the bytes have the last word."""
    said_chunked = "chunked" in (headers.get_header("Transfer-Encoding") or "").lower()
    if _CHUNK_SIZE.match(body) and (said_chunked or body.endswith(b"\r\n0\r\n\r\n")):
        body = ChunkedDataReader(io.BytesIO(body)).read()
    said = (headers.get_header("Content-Encoding") or "").lower().replace("x-", "").split(",")
    for packing in [*map(str.strip, reversed(said[:2])), ""]:
        packing = _MAGICS.get(body[:2], packing)
        if packing in ("gzip", "deflate", "br", "zstd", "compress") and body and not _MARKUP.match(body):
            try:
                body = _unpack(body, packing)
            except (zlib.error, brotli.error, zstd.ZstdError, OSError, EOFError, ValueError):
                return UNDECODABLE if body[:2] in _MAGICS or is_binary(body) else body
            allowance.spend(len(body))
            if len(body) > PAGE_BYTES:
                return TOO_LARGE
    return body


def _unpack(body: bytes, packing: str) -> bytes:
    """At most one byte more than a page may have."""
    if packing == "gzip":
        return gzip.GzipFile(fileobj=io.BytesIO(body)).read(PAGE_BYTES + 1)
    if packing == "deflate":
        has_header = body[0] % 16 == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
        return zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS).decompress(body, PAGE_BYTES + 1)
    if packing == "zstd":
        return zstd.ZstdFile(io.BytesIO(body)).read(PAGE_BYTES + 1)
    if packing != "br":
        raise ValueError(f"{packing} is not supported")
    unpacker = brotli.Decompressor()
    html: bytes = unpacker.process(body, output_buffer_limit=PAGE_BYTES + 1)
    if len(html) <= PAGE_BYTES and not unpacker.is_finished():
        raise EOFError
    return html[: PAGE_BYTES + 1]


def _instant(date: str | None) -> str | None:
    """A time in one spelling, so that two compare as text."""
    try:
        time = datetime.fromisoformat(date or "")
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat(timespec="microseconds")[:-6] + "Z"
    except (ValueError, OverflowError):
        return None
