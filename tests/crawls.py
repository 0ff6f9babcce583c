"""Small crawls for the tests."""

import gzip
import io
import random
import tarfile
import zipfile

from regild.formats import read
from regild.formats.base import ReadOptions

HTML = "Content-Type: text/html"


def page(text, title=""):
    return f"<html><head><title>{title}</title></head><body><p>{text}</p></body></html>".encode()


def prose(seed, length=80):
    """Text that shares almost no pair of words with another seed's."""
    rng = random.Random(seed)
    return " ".join(
        rng.choice("bdfgklmnprst") + rng.choice("aeiou") + rng.choice(["la", "mo", "ri", "tus", "nek"])
        for _ in range(length)
    )


def record(url, body, headers=(HTML,), *, date="2026-01-05T10:00:00Z", kind="response", status="200 OK"):
    content_type = "application/http;msgtype=response"
    if kind == "response":
        body = "".join(f"{line}\r\n" for line in (f"HTTP/1.1 {status}", *headers, "")).encode() + body
    elif headers:
        content_type = headers[0].partition(": ")[2]
    head = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:uuid:0>\r\nWARC-Date: {date}\r\n"
        f"WARC-Target-URI: {url}\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body + b"\r\n\r\n"


def write_warc(path, records):
    path.write_bytes(b"".join(map(gzip.compress, records) if path.suffix == ".gz" else records))
    return path


def write_crawl(path, texts, date="2026-01-05T10:00:00Z"):
    return write_warc(path, [record(url, page(text), date=date) for url, text in texts.items()])


def write_bundle(path, files):
    """A zip, a tar.gz or a folder, as the name says."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    elif path.suffix == ".gz":
        with tarfile.open(path, "w:gz", compresslevel=1) as archive:
            for name, content in files.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    else:
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    return path


def load(source, **options):
    """(items, all notes as one text)"""
    items, notes = [], []
    for reading in read(source, ReadOptions(**options)):
        items += reading.items
        notes += reading.notes
    return items, " ".join(notes)


def texts(items):
    return {item.id: item.text for item in items}
