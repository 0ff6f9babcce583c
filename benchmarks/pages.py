"""Web pages in: garbled text, speed beside BeautifulSoup with lxml, the rates behind a large crawl, and duplicates.

`--data` holds html-pages.tar.gz and webkb.tar.gz.
"""

import gzip
import io
import re
import tarfile
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from bs4 import BeautifulSoup
from common import parser, print_table, timed
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from regild import Project
from regild.formats import read
from regild.formats.pages.capture import Capture
from regild.formats.pages.extraction import extract

# The replacement character, C1 controls, and UTF-8 that was read as a Western code page.
GARBLED = re.compile("[\ufffd\x80-\x9f]|[ÃÂÅÄÐÑ][\xa1-\xbf]|â€")
RUNS = 3


def raw_pages(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar if member.name.endswith(".html")}


def own_text(html):
    return extract(Capture("", html)).text


def soup_text(html):
    soup = BeautifulSoup(html, "lxml")
    for element in soup(["script", "style"]):
        element.decompose()
    return soup.get_text(" ")


def compare(data):
    pages = list(raw_pages(data / "html-pages.tar.gz").values())
    rows, texts = [], {}
    for name, convert in (("regild, with its keys", own_text), ("BeautifulSoup with lxml", soup_text)):
        seconds, texts[convert] = min(timed(lambda convert=convert: [*map(convert, pages)]) for _ in range(RUNS))
        garbled = sum(bool(GARBLED.search(text)) for text in texts[convert])
        rows.append((name, sum(bool(text.strip()) for text in texts[convert]), garbled, round(seconds, 3)))
    print_table((f"{len(pages)} pages, one core", "with text", "garbled", "seconds"), rows)
    print(f"\n{rows[1][3] / rows[0][3]:.1f} times faster.")
    # A wrong code page can give valid letters, which only a second reading shows.
    letters = [[Counter(re.findall(r"[^\W\0-\x7f]", text)) for text in texts[side]] for side in (own_text, soup_text)]
    differing = sum((own - other).total() > 0.05 * own.total() for own, other in zip(*letters, strict=True))
    print(f"Pages on which the two differ in over 5% of regild's non-ASCII letters: {differing}\n")


def write_crawl(path, pages, count):
    """Each copy of a page starts with other words, so that none is skipped as a duplicate."""
    headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
    with gzip.open(path, "wb", compresslevel=4) as file:
        writer = WARCWriter(file, gzip=False)
        for number in range(count):
            html = re.sub(rb"(?i)<title[^>]*>", rb"\g<0>%d " % number, pages[number % len(pages)], count=1)
            url = f"https://example.org/{number}"
            writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(html), http_headers=headers))


def rates(data, count):
    from regild.defaults import ENGLISH_ENCODER
    from regild.features.minhash import near_groups, signatures
    from regild.features.vectors import embed

    pages = list(raw_pages(data / "html-pages.tar.gz").values())
    with tempfile.TemporaryDirectory() as scratch:
        crawl, folder = Path(scratch, "crawl.warc.gz"), Path(scratch, "project")
        write_crawl(crawl, pages, count)
        reading, items = timed(lambda: [item for part in read(crawl) for item in part.items])
        extracting = timed(lambda: [*map(own_text, pages)])[0] * count / len(pages)
        texts = [item.text for item in items]
        importing, project = timed(lambda: Project.create(folder, crawl, prepare=False))
        project.close()
        stored = sum(path.stat().st_size for path in folder.rglob("*"))
        embed(ENGLISH_ENCODER, lambda: ["warm up"])
        steps = {
            "Read and extract WARC.gz": reading,
            "Extract alone, one core": extracting,
            "Read, extract and store": importing,
            "Encode": timed(lambda: embed(ENGLISH_ENCODER, lambda: texts))[0],
            "Find near duplicates": timed(lambda: near_groups(signatures(texts)))[0],
        }
    print_table(("step", "pages a second"), [(name, round(count / seconds)) for name, seconds in steps.items()])
    sizes = np.mean([*map(len, pages)]), np.mean([*map(len, texts)]), stored / count
    print("\nA page: {:,.0f} bytes of HTML, {:,.0f} characters of text, {:,.0f} bytes stored.\n".format(*sizes))


def webkb(data):
    seconds, project = timed(lambda: Project.create(None, data / "webkb.tar.gz", encoder=None, prepare=False))
    grouping, groups = timed(project.duplicates)
    print(f"WebKB: {project.status().items:,} pages loaded in {seconds:.1f} s, grouped in {grouping:.1f} s")
    kinds = {kind: [group for group in groups if group.kind == kind] for kind in ("bytes", "text", "tree", "near")}
    print_table(
        ("kind", "groups", "pages", "groups with conflicts"),
        [(k, len(found), sum(g.size for g in found), sum(g.conflict for g in found)) for k, found in kinds.items()],
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--pages", type=int, default=1024, help="the size of the crawl that is timed")
    arguments = options.parse_args()
    warnings.simplefilter("ignore")
    compare(arguments.data)
    rates(arguments.data, arguments.pages)
    webkb(arguments.data)
