"""What a file in a folder or an archive is."""

import re
from typing import Literal, TypeAlias

from regild.formats import catalogue

Kind: TypeAlias = Literal["html", "warc", "text", "table", "other"]

HEAD_BYTES = 4096
_BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".warc", ".wet"), "warc"),
    **dict.fromkeys((".txt", ".text", ".md", ".eml"), "text"),
    **dict.fromkeys((".css", ".js", ".gif", ".ico", ".jpeg", ".jpg", ".pdf", ".png", ".svg", ".webp"), "other"),
}
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?><!--.*?-->|<\?xml[^>]*>)\s*+)*+<(?:!doctype\s+html|html|head|body|title|meta)\b",
    re.IGNORECASE | re.DOTALL,
)


def kind_by_name(name: str) -> Kind | None:
    """None when the name does not tell, as with `index.php?page=2`."""
    return _BY_SUFFIX.get(catalogue.suffix_of(name)) or ("table" if catalogue.by_suffix(name) else None)


def kind_by_content(head: bytes) -> Kind:
    if head.startswith(b"WARC/"):
        return "warc"
    return "html" if _HTML_START.match(head) else "other" if b"\0" in head else "text"
