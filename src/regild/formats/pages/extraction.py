"""One page's bytes to its text and its keys. Nothing is fetched and no script runs."""

import codecs
import re
from itertools import islice

import turbohtml
from turbohtml.detect import detect, normalize
from xxhash import xxh3_128_hexdigest

from regild.corpus.item import Item, Page
from regild.formats.pages import capture as limits
from regild.formats.pages.capture import Capture, Refusal, is_binary

_NOT_TEXT = "script, style, template, iframe, noembed, noframes, datalist, rp, rt, svg title, svg desc, svg metadata"
# The renderer would run these into their neighbours, or indent, number and pad them.
_AS_BLOCKS = (
    "blockquote, caption, center, dialog, dir, fieldset, form, hgroup, hr, legend, menu, noscript, ol, table, tr, ul"
)
_APART = "button, img, input, label, option, select, td, text, textarea, th"
_PLAIN = turbohtml.PlainText(layout="strict", bullet="")
_UNSEEN = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff]")
# XHTML may close these in their opening tag. Read as HTML, they would take the rest of the page for their content.
_SELF_CLOSED = re.compile(rb"<(?:script|style|title|textarea|iframe)\b[^<>]{0,2000}/>")
# A browser shows frames and drops the text that stands in for them. regild fetches no frames, so it needs that text.
_FRAMES = re.compile(rb"</?(?:frameset|noframes?)\b[^<>]{0,2000}>", re.IGNORECASE)


def extract(capture: Capture) -> Item | Refusal:
    """An unlabelled item, whose id is the capture's name."""
    html, charset = capture.html, capture.charset
    if isinstance(html, Refusal):
        return html
    if isinstance(html, str):
        html, charset = html.encode(errors="replace"), "utf-8"
    if len(html) > limits.PAGE_BYTES:
        return limits.TOO_LARGE
    if html.count(b"<") > limits.PAGE_TAGS:
        return limits.TOO_MANY_TAGS
    if is_binary(html):
        return limits.NOT_TEXT
    mended = _close_comments(_SELF_CLOSED.sub(b"", html) if b"<?xml" in html[:100] else html)
    document = _parse(mended, charset)
    if document.select_one("frameset") is not None:
        document = _parse(_FRAMES.sub(b"", mended), charset)
    tree = _tag_tree(document)
    if tree.count(";") > limits.PAGE_TAGS:  # mending misnested tags multiplies them
        return limits.TOO_MANY_TAGS
    if tree.count(f" {limits.NESTING};") > limits.TOO_DEEP_ELEMENTS:
        return limits.TOO_DEEP
    page = Page(capture.url, capture.fetched, xxh3_128_hexdigest(html), xxh3_128_hexdigest(tree.encode()))
    return Item(capture.name, _text(document), page=page)


def _close_comments(html: bytes) -> bytes:
    """Let a comment that is never closed end at its first `>`, as it did in the browsers that it was written for."""
    end = html.rfind(b"-->") + 1
    return html if html.find(b"<!--", end) < 0 else html[:end] + html[end:].replace(b"<!--", b"<!")


def _parse(html: bytes, charset: str | None) -> turbohtml.Document:
    """Parse as a browser does, except where the bytes prove a declaration wrong about being UTF-8."""
    if html.startswith((b"<\0", b"\0<")):
        charset = "utf-16le" if html[0] else "utf-16be"
    elif not html.isascii() and (text := _as_utf8(html)):
        return turbohtml.parse(text, positions=False)
    try:
        document = turbohtml.parse(html, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:  # the server named a charset that does not exist
        return _parse(html, None)
    if document.encoding == "UTF-8" and not html.isascii():
        html = html.removeprefix(codecs.BOM_UTF8)
        undeclared = html.replace(b"<", b" ")
        return turbohtml.parse(html, encoding=detect(undeclared).encoding, positions=False)
    return document


def _as_utf8(html: bytes) -> str | None:
    """Sites cut text in the middle of a character, so a few bad bytes among many good ones are dropped."""
    try:
        return html.decode("utf-8-sig")
    except UnicodeDecodeError:
        sound = html.decode(errors="ignore")
        good, bad = len(sound) - len(sound.encode("ascii", "ignore")), len(html) - len(sound.encode())
        return sound.removeprefix("\ufeff") if good >= 2 * bad else None


def _tag_tree(document: turbohtml.Document) -> str:
    """Each element's name and depth, in order: the nesting, without attributes or text."""
    depths: dict[turbohtml.Node | None, int] = {}
    parts = []
    for element in islice(document.iter_elements(), limits.PAGE_TAGS + 1):
        depth = depths[element] = depths.get(element.parent, 0) + 1
        parts.append(f"{element.tag} {depth};")
    return "".join(parts)


def _text(document: turbohtml.Document) -> str:
    """The title and the words of the page, with a line for each block."""
    # Markup stays unread after a title that is never closed, and in the noscript of a page that a browser saved.
    for element in document.select("head > title, noscript:not(:has(*))"):
        if "</" in element.text or element.text.lstrip().startswith("<img"):
            markup, element.tag = element.text, "div"
            element.set_inner_html(markup)
    document.remove(_NOT_TEXT)
    for selector, tag in ((f"head, title, {_AS_BLOCKS}", "div"), ("listing, plaintext, xmp", "pre")):
        for element in document.select(selector):
            element.tag = tag
    for element in document.select(_APART):
        element.insert_before(turbohtml.Text(" "))
        if len(element):
            element.insert_after(turbohtml.Text(" "))
    for link in document.select("a + a"):  # menus leave it to their styles to part the links
        if isinstance(link.previous_sibling, turbohtml.Element):
            link.insert_before(turbohtml.Text(" "))
    rendered = normalize("NFC", _UNSEEN.sub("", document.to_text(_PLAIN)))
    lines = (" ".join(line.split()) for line in rendered.splitlines() if line)
    return "\n".join(filter(None, lines))
