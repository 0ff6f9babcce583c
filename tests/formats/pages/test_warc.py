import gzip
import io
import zlib

import pyarrow
import pytest
from crawls import HTML, load, page, record, texts, write_warc
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from regild import Project
from regild.formats.pages.capture import PAGE_BYTES

URL, BODY = "http://a.test/", page("hello")
GOOD = [record(f"{URL}{number}", page(number)) for number in range(3)]


def chunked(data):
    pieces = [data[start : start + 16] for start in range(0, len(data), 16)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_what_an_independent_writer_wrote(tmp_path, packed, version):
    path = tmp_path / ("crawl.warc.gz" if packed else "crawl.warc")
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=packed, warc_version=version)
        writer.write_record(writer.create_warcinfo_record("crawl", {"software": "test"}))
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=koi8-r")], "HTTP/1.1")
        body = io.BytesIO("<p>Привет".encode("koi8-r"))
        date = {"WARC-Date": "2026-01-05T10:00:00Z"}
        writer.write_record(
            writer.create_warc_record(URL, "response", body, http_headers=headers, warc_headers_dict=date)
        )
    (item,), notes = load(path)
    assert (item.id, item.page.url, item.text, notes) == (URL, URL, "Привет", "")
    assert item.page.fetched == "2026-01-05T10:00:00.000000Z"


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (gzip.compress(BODY, mtime=0), ["Content-Encoding: gzip"]),
        (gzip.compress(BODY, mtime=0), []),
        (BODY, ["Content-Encoding: gzip", "Transfer-Encoding: chunked"]),
        (chunked(BODY), ["transfer-encoding: Chunked"]),
        (chunked(BODY), []),
        (chunked(gzip.compress(BODY, mtime=0)), ["Content-Encoding: x-gzip", "Transfer-Encoding: chunked"]),
        (zlib.compress(BODY), ["Content-Encoding: deflate"]),
        (zlib.compress(BODY, wbits=-15), ["Content-Encoding: deflate"]),
        (pyarrow.compress(BODY, "brotli", asbytes=True), ["Content-Encoding: br"]),
        (pyarrow.compress(BODY, "zstd", asbytes=True), ["Content-Encoding: zstd"]),
        (b"hello", ["Content-Encoding: gzip"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bodies_are_decoded(tmp_path, body, headers):
    assert texts(load(write_warc(tmp_path / "a.warc", [record(URL, body, [HTML, *headers])]))[0]) == {URL: "hello"}


def test_kinds_of_record(tmp_path):
    records = [
        record(f"<{URL}bracketed>", BODY),
        record(f"{URL}bracketed", b"the same again", ["Content-Type: text/plain"], kind="conversion"),
        record(f"{URL}resource", BODY, kind="resource"),
        record(f"{URL}wet", b"a < b\nc", ["Content-Type: text/plain"], kind="conversion"),
        record(f"{URL}untyped", BODY, []),
        record(f"{URL}moved", b"", [], status="301 Moved"),
        record(f"{URL}gone", page("Not found"), status="404 Not Found"),
        record(f"{URL}same", b"", status="304 Not Modified"),
        record(f"{URL}logo", b"GIF89a", ["Content-Type: image/gif"]),
        record(f"{URL}asked", b"GET / HTTP/1.1\r\n\r\n", [], kind="request"),
        record(f"{URL}again", b"", [], kind="revisit"),
    ]
    items, notes = load(write_warc(tmp_path / "a.warc", records))
    assert {item.id.removeprefix(URL): item.text for item in items} == {
        "bracketed": "hello",
        "resource": "hello",
        "wet": "a < b\nc",
        "untyped": "hello",
        "moved": "",
        "gone": "Not found",
    }
    assert "not HTML pages: 2" in notes
    assert "not pages in this source: 1" in notes


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: record(f"{URL}bad", gzip.compress(BODY)[:-15], [HTML, "Content-Encoding: gzip"]), "damaged"),
        (lambda: record(f"{URL}bad", bytes(range(200)), [HTML, "Content-Encoding: br"]), "damaged"),
        (lambda: record(f"{URL}bad", gzip.compress(b" " * (PAGE_BYTES + 1), 1), [HTML]), "10,000,000 bytes"),
        (lambda: record(f"{URL}bad", b" " * (PAGE_BYTES + 500_000)), "10,000,000 bytes"),
        (lambda: record(f"{URL}bad", BODY).replace(b"Content-Length: ", b"Content-Length: x"), "damaged"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_load(tmp_path, make, cause):
    items, notes = load(write_warc(tmp_path / "a.warc", [GOOD[0], make(), *GOOD[1:]]))
    assert [item.text for item in items] == ["0", "1", "2"]
    assert cause in notes
    assert "Left out 1 page because" in notes
    assert f"{URL}bad" in notes


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_crawl_that_was_cut_short_keeps_its_whole_pages(tmp_path, name):
    path = write_warc(tmp_path / name, GOOD)
    path.write_bytes(path.read_bytes()[:-40])
    items, notes = load(path)
    assert [item.text for item in items] == ["0", "1"]
    assert "cut short" in notes


def test_one_gzip_stream_under_any_name(tmp_path):
    (tmp_path / "download").write_bytes(gzip.compress(b"".join(GOOD)))
    assert len(load(tmp_path / "download")[0]) == 3


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.integers(0, len(GOOD[1]) - 1), st.integers(0, 40), st.binary(max_size=6))
def test_damage_to_one_record_never_costs_an_earlier_one(tmp_path, start, length, noise):
    damaged = GOOD[1][:start] + noise + GOOD[1][start + length :]
    items, _ = load(write_warc(tmp_path / "a.warc", [GOOD[0], damaged, GOOD[2], record(URL, BODY)]))
    assert (items[0].text, items[-1].text) == ("0", "hello")


def with_header(content, header):
    return content.replace(b"\r\n", f"\r\n{header}\r\n".encode(), 1)


def test_a_revisit_brings_an_earlier_text_back(tmp_path):
    def visit(day, text, kind="response"):
        content = record(URL, page(text) * (kind == "response"), date=f"2026-01-0{day}T10:00:00Z", kind=kind)
        return with_header(content, f"WARC-Payload-Digest: sha1:{text}")

    crawl = write_warc(tmp_path / "a.warc", [visit(1, "alpha"), visit(2, "beta"), visit(3, "alpha", "revisit")])
    with Project.create(None, crawl, encoder=None, labels=["x", "y"]) as project:
        assert project.case(URL).text == "alpha"
    items, notes = load(write_warc(tmp_path / "b.warc", [visit(1, "alpha"), visit(3, "alpha", "revisit")]))
    assert len(items) == 1 and "repeat an earlier capture: 1" in notes


def test_pages_that_are_not_whole_are_named(tmp_path):
    records = [
        with_header(GOOD[0], "WARC-Truncated: length"),
        with_header(GOOD[1], "WARC-Segment-Number: 1"),
        record(f"{URL}1", b"more", kind="continuation"),
    ]
    items, notes = load(write_warc(tmp_path / "a.warc", records))
    assert len(items) == 2
    assert f"cut them short: '{URL}0'" in notes and f"continuation records: '{URL}1'" in notes
