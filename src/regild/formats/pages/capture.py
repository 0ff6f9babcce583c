"""A page before its text is taken, and the reasons for leaving one out."""

import codecs
from collections.abc import Iterable
from typing import IO, NamedTuple

from regild.formats.names import quoted

PAGE_BYTES = 10_000_000
PAGE_TAGS = 250_000
NESTING = 512  # levels; the parser lays deeper elements side by side, as browsers do
TOO_DEEP_ELEMENTS = 4_000  # unclosed tags take real pages past `NESTING`, but not this far


class Refusal(NamedTuple):
    """Why a page is left out. The reason follows "because", and is the same for every page of its kind."""

    reason: str


TOO_LARGE = Refusal(f"it is over the limit of {PAGE_BYTES:,} bytes")
TOO_MANY_TAGS = Refusal(f"it is over the limit of {PAGE_TAGS:,} tags")
TOO_DEEP = Refusal(f"it is nested far past the limit of {NESTING} levels")
NOT_TEXT = Refusal("it is binary data, not HTML")
OUTSIDE = Refusal("it is a link, or its path leads outside the folder")
MISSING = Refusal("there is no page at its path")


class Capture(NamedTuple):
    name: str  # a path or an address
    html: bytes | str | Refusal
    url: str | None = None
    fetched: str | None = None
    charset: str | None = None  # as the server gave it


def is_binary(html: bytes) -> bool:
    wide = html.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"<\0", b"\0<"))
    head = html[:1000].rstrip(b"\0")
    controls = len(head) - len(head.translate(None, bytes([*range(9), *range(14, 27)])))
    return html.startswith(b"%PDF-") or (not wide and 20 * controls > len(head))


def read_page(stream: IO[bytes]) -> bytes | Refusal:
    html = stream.read(PAGE_BYTES + 1)
    return TOO_LARGE if len(html) > PAGE_BYTES else html


def refusal_notes(refused: Iterable[tuple[str, Refusal]]) -> list[str]:
    """One note for each reason, which names its pages."""
    by_reason: dict[str, list[str]] = {}
    for name, refusal in refused:
        by_reason.setdefault(refusal.reason, []).append(name if len(name) <= 60 else f"{name[:24]}…{name[-35:]}")
    return [
        f"Left out {len(names):,} page{'s, each' if len(names) > 1 else ''} because {reason}: {quoted(names)}."
        for reason, names in by_reason.items()
    ]
