"""The pages in a WARC file."""

import gzip
import io
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.message import Message
from functools import lru_cache
from html import escape
from typing import IO, Any, TypeAlias

import brotli
from warcio.bufferedreaders import ChunkedDataReader
from warcio.statusandheaders import StatusAndHeadersParser

from regild.corpus.item import Item
from regild.formats.names import quoted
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
_CUT = {"WARC-Truncated": "the crawler cut them short", "WARC-Segment-Number": "the rest is in continuation records"}
_MAGICS = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}


Snapshot: TypeAlias = tuple[str | None, str | None]  # an address, and when it was fetched


@dataclass
class WarcLog:
    """What the records said beside their pages."""

    passed: Counter[str] = field(default_factory=Counter)  # those that hold no page
    cut: dict[str, list[str]] = field(default_factory=dict)  # pages that are not whole, by cause
    snapshots: dict[object, Snapshot] = field(default_factory=dict)  # by each way in which a revisit may refer to one
    revisits: list[tuple[Snapshot, list[object]]] = field(default_factory=list)

    def revisited(self, items: dict[Snapshot, Item]) -> Iterator[Item]:
        """A revisit says that a page again had an earlier text. Those that change what is latest are items."""
        latest = {url: (fetched or "", item.text) for (url, fetched), item in sorted(items.items(), key=_when)}
        for (url, fetched), references in sorted(self.revisits, key=_when):
            earlier = next((self.snapshots[key] for key in references if key in self.snapshots), None)
            item = items.get(earlier) if earlier else None
            if item is None or item.page is None or url is None:
                self.passed["WARC revisit records of captures that are not pages in this source"] += 1
            elif url in latest and (latest[url][1] == item.text or latest[url][0] > (fetched or "")):
                self.passed["WARC revisit records, which repeat an earlier capture"] += 1
            else:
                latest[url] = fetched or "", item.text
                yield replace(item, id=url, page=replace(item.page, url=url, fetched=fetched))

    def notes(self, name: str) -> list[str]:
        notes = [f"{name}: passed over {kind}: {count:,}." for kind, count in self.passed.items()]
        return notes + [
            f"Only the start of {len(urls):,} pages was read, as {why}: {quoted(urls)}."
            for why, urls in self.cut.items()
        ]


def _when(entry: tuple[Snapshot, object]) -> str:
    return entry[0][1] or ""


def warc_captures(name: str, stream: IO[bytes], allowance: Allowance, log: WarcLog) -> Iterator[Capture]:
    """The HTML of each response or resource, and the text of each conversion."""
    last_url = None
    for place, headers, block in _records(name, BoundedStream(stream, allowance), allowance):
        if headers is None:
            yield Capture(place, BROKEN_RECORD)
            continue
        kind, url = headers.get_header("WARC-Type"), _address(headers, "WARC-Target-URI")
        snapshot, digest = (url, _instant(headers.get_header("WARC-Date"))), headers.get_header("WARC-Payload-Digest")
        if kind == "revisit":
            referred = (
                _address(headers, "WARC-Refers-To-Target-URI") or url,
                _instant(headers.get_header("WARC-Refers-To-Date")),
            )
            log.revisits.append((snapshot, [headers.get_header("WARC-Refers-To"), digest, referred]))
        elif kind == "continuation":
            log.passed["WARC continuation records"] += 1
        elif kind in ("response", "resource") or (kind == "conversion" and url != last_url):
            found = _page(kind, headers, block, allowance)
            if found is None:
                log.passed["WARC records that are not HTML pages"] += 1
                continue
            last_url = url
            log.snapshots |= dict.fromkeys(
                filter(None, [headers.get_header("WARC-Record-ID"), digest, snapshot]), snapshot
            )
            for header, why in _CUT.items():
                if headers.get_header(header):
                    log.cut.setdefault(why, []).append(url or place)
            yield Capture(url or place, found[0], *snapshot, found[1])


def _address(headers: Any, name: str) -> str | None:
    return (headers.get_header(name) or "").strip("<> ") or None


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
