"""Past a limit, a file is refused quickly and in little memory."""

import gzip
import io
import json
import struct
import subprocess
import sys
import tarfile
import zipfile

import brotli
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from crawls import HTML, record, write_bundle
from support import require

from regild import InputError
from regild.formats import limits, read
from regild.formats.pages import bundles

MEGABYTE = 1 << 20


def packed(start, filler, megabytes):
    """gzip members can follow one another, so one small member makes a file of any size."""
    return gzip.compress(start) + gzip.compress(filler * (MEGABYTE // len(filler))) * megabytes


def zipped(files):
    """Each file is a piece, repeated."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (piece, times) in files.items():
            with archive.open(name, "w") as file:
                for _ in range(times):
                    file.write(piece)
    return content.getvalue()


def tarred(name, megabytes):
    info = tarfile.TarInfo(name)
    info.size = megabytes * MEGABYTE
    return packed(info.tobuf(), b" ", megabytes)


def crowded_zip():
    """An empty zip whose 64-bit end record counts ten million files."""
    end = struct.pack("<4sQ2H2L4Q", b"PK\6\6", 44, 45, 45, 0, 0, 10**7, 10**7, 0, 0)
    return end + struct.pack("<4sLQL", b"PK\6\7", 0, 0, 1) + b"PK\5\6" + bytes(18)


def parquet_of(text):
    content = io.BytesIO()
    pq.write_table(
        pa.table({"text": [text]}), content, compression="zstd", use_dictionary=False, write_statistics=False
    )
    return content.getvalue()


def far_cell():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.add_worksheet().write(1_000_000, 16_000, "stray")
    return content.getvalue()


def warc_of(body, packing):
    return record("http://a.test/", body, [HTML, f"Content-Encoding: {packing}"])


def brotli_of(megabytes):
    packer = brotli.Compressor(quality=1)
    return b"".join(packer.process(b" " * MEGABYTE) for _ in range(megabytes)) + packer.finish()


LONG, PACKED, TOKENS = "longer than the limit of 32,000,000", "more than 200 times", "limit of 1,000,000 tokens"
LARGE_PAGE = "over the limit of 10,000,000 bytes"
PAST_A_LIMIT = {
    "line.csv.gz": (lambda: packed(b"text,label\n", b"a", 3000), LONG),
    "cell.csv.gz": (lambda: packed(b'text,label\n"', b"\n", 200), "line 3: the blank lines"),
    "blank.txt.gz": (lambda: packed(b"__label__a b\n", b"\n", 200), "line 2: the blank lines"),
    "lines.jsonl.gz": (lambda: packed(b"", b'{"text": "a"}\n', 3000), PACKED),
    "string.jsonl.gz": (lambda: packed(b'{"text": "', b"a", 100), "line 1: a record is longer"),
    "nesting.json": (lambda: b'[{"text": "a", "x": ' + b"[" * 100_000, "nested more than the limit of 100"),
    "labels.csv": (lambda: b"text,label\n" + b"".join(b"a,l%d\n" % n for n in range(20_001)), "20,001 different"),
    "sentence.conll": (lambda: b"a O\n" * 1_000_001, TOKENS),
    "blank.conll.gz": (lambda: packed(b"a O\n", b"\n", 200), "line 2: the blank lines"),
    "spans.jsonl": (lambda: b'{"label": [[0, 1, "X"]], "text": "%s"}' % (b"a " * 15_000_000), TOKENS),
    "cell.parquet": (lambda: parquet_of("a" * 33_000_000), LONG),
    "stray.xlsx": (far_cell, "limit is 20,000,000 cells"),
    "table.zip": (lambda: zipped({"a.csv": (b" " * MEGABYTE, 260)}), PACKED),
    "crowded.zip": (crowded_zip, "limit of 5,000,000 files"),
    "texts.tar.gz": (lambda: tarred("x/a.txt", 3000), PACKED),
    "pages.tar.gz": (lambda: tarred("a.html", 3000), PACKED),
    "large.html.gz": (lambda: packed(b"<p>", b"a", 3000), LARGE_PAGE),
    "tags.html": (lambda: b"<b>" * 300_000, "limit of 250,000 tags"),
    "deep.html": (lambda: b"<div>" * 200_000, "limit of 512 levels"),
    "gzip.warc": (lambda: warc_of(packed(b"<p>", b" ", 3000), "gzip"), LARGE_PAGE),
    "brotli.warc": (lambda: warc_of(brotli_of(2200), "br"), LARGE_PAGE),
    "record.warc.gz": (lambda: packed(b"WARC/1.1\r\nContent-Length: 3000000000\r\n\r\n", b" ", 3000), PACKED),
    "headers.warc.gz": (lambda: packed(b"WARC/1.1\r\n", b"a: b\r\n", 3000), "cut short or damaged"),
}
# One process tries them all, because starting one costs more than most refusals.
CAPPED = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
import regild
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        regild.find(path, encoder=None)
    except regild.InputError as error:
        print(json.dumps([path.name, str(error)]), flush=True)
"""


def test_under_a_memory_cap(tmp_path):
    require(sys.platform == "linux", "the cap is set with Linux's RLIMIT_DATA")
    for name, (make, _) in PAST_A_LIMIT.items():
        (tmp_path / name).write_bytes(make())
    result = subprocess.run([sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    refusals = dict(map(json.loads, result.stdout.splitlines()))
    assert not {
        name: refusals.get(name) for name, (_, cause) in PAST_A_LIMIT.items() if cause not in refusals.get(name, "")
    }


def test_nesting_is_allowed_up_to_the_limit(load):
    def nested(levels):
        return '{"text": "a", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"

    assert len(load("a.jsonl", nested(limits.NESTING)).items) == 1
    with pytest.raises(InputError, match="nested more"):
        load("a.jsonl", nested(limits.NESTING + 1))


def test_columns(load):
    with pytest.raises(InputError, match="20,000 columns"):
        load("a.csv", "text" + ",x" * 30_000)


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip", "a.parquet"])
def test_other_packed_files(load, monkeypatch, name):
    def save(path):
        if name == "a.parquet":
            return pq.write_table(pa.table({"text": ["a" * 10_000] * 1_000}), path)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            return archive.writestr("x/a.txt", "a" * 10 * MEGABYTE)

    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", MEGABYTE)
    with pytest.raises(InputError, match="unpacks to more than"):
        load(name, save)


def test_a_sentence_of_rows_without_end(load, monkeypatch):
    monkeypatch.setattr(limits, "SENTENCE_TOKENS", 100)
    with pytest.raises(InputError, match="line 2: this sentence is over the limit"):
        load("a.csv", "word,tag\n" + "a,B-X\n" * 101)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "folder"])
def test_what_is_read_whole(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", 100)
    with pytest.raises(InputError, match="limit of 100 bytes"):
        list(read(write_bundle(tmp_path / name, {f"{n}/a.txt": b"a" * 60 for n in range(2)})))


def test_files_in_a_tar(tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "ARCHIVE_FILES", 3)
    with pytest.raises(InputError, match="limit of 3 files"):
        list(read(write_bundle(tmp_path / "a.tar.gz", {f"{n}/a.txt": b"a" for n in range(4)})))
