import csv
import gzip
import io
import socket
import tarfile
import zipfile

import pytest
from crawls import load, page, record, texts, write_bundle
from support import write_jsonl

from regild import Project
from regild.errors import InputError
from regild.formats import limits
from regild.formats.pages import capture, shards

BUNDLES = ["crawl", "crawl.zip", "crawl.tar.gz"]
TABLE = b"file,label,site,url\npages/2.html,faculty,x,http://a.test/2\npages/1.html,course,y,http://a.test/1\n"


@pytest.mark.parametrize("name", BUNDLES)
def test_a_bundle_gives_its_pages_and_names_the_rest(tmp_path, name):
    files = {
        "a.html": page("one"),
        "a_files/advert.html": page("frame"),
        "b.HTM.gz": gzip.compress(page("two")),
        "site.test/index.php?id=3": b"<!-- hi -->\n<!DOCTYPE html><p>three",
        "site.test/logo.png": b"\x89PNG",
        "more.warc.gz": gzip.compress(record("http://a.test/", page("four"))),
        "__MACOSX/._a.html": b"\0\5",
    }
    items, notes = load(write_bundle(tmp_path / name, files))
    expected = {"a.html": "one", "b.HTM.gz": "two", "site.test/index.php?id=3": "three", "http://a.test/": "four"}
    assert texts(items) == expected
    assert {item.label for item in items} == {None}
    assert "logo.png" in notes


@pytest.mark.parametrize("name", BUNDLES)
def test_a_folder_for_each_class(tmp_path, name):
    wrapper = "" if name == "crawl" else "pages/"
    files = {f"{wrapper}{folder}/1.html": page(folder) for folder in ("course", "staff", "unlabelled")}
    source = write_bundle(tmp_path / name, files)
    items, notes = load(source)
    labels = {"course/1.html": "course", "staff/1.html": "staff", "unlabelled/1.html": None}
    assert {item.id: item.label for item in items} == labels
    assert "--label-column none" in notes
    assert {item.label for item in load(source, label_column="none")[0]} == {None}


@pytest.mark.parametrize("folders", [("a.test", "b.onion"), ("2026-01-05", "2026-01-12"), ("x/deep", "y/deep")])
def test_hosts_and_dates_are_not_classes_unless_asked(tmp_path, folders):
    source = write_bundle(tmp_path / "crawl", {f"{folder}/1.html": page(folder) for folder in folders})
    assert [item.label for item in load(source)[0]] == [None, None]
    assert [item.label for item in load(source, label_column="folder")[0]] == [name.split("/")[0] for name in folders]


@pytest.mark.parametrize("name", BUNDLES)
def test_a_bundle_with_a_table_of_paths(tmp_path, name):
    files = {f"kb/pages/{number}.html": page(f"page {number}") for number in (1, 2, 3)} | {"kb/labels.csv": TABLE}
    items, notes = load(write_bundle(tmp_path / name, files))
    assert [(item.text, item.label, item.page.url) for item in items] == [
        ("page 2", "faculty", "http://a.test/2"),
        ("page 1", "course", "http://a.test/1"),
        ("page 3", None, None),
    ]
    assert "3.html" in notes


def test_an_archives_table_exports_with_only_the_correction(tmp_path):
    files = {"pages/1.html": page("one"), "pages/2.html": page("two"), "labels.csv": TABLE}
    with Project.create(None, write_bundle(tmp_path / "kb.tar.gz", files), encoder=None) as project:
        project.answer(project.case("pages/1.html"), "faculty")
        project.export(tmp_path / "fixed.csv")
    assert (tmp_path / "fixed.csv").read_bytes() == TABLE.replace(b"course", b"faculty")


def test_a_manifest_gives_no_labels(tmp_path):
    manifest = b"file,origin,valid\na/1.html,x,1\nb/2.html,y,0\na/3.html,x,1\n"
    files = {name: page(name) for name in ("a/1.html", "b/2.html", "a/3.html")} | {"manifest.csv": manifest}
    assert [item.label for item in load(write_bundle(tmp_path / "crawl.zip", files))[0]] == [None] * 3


def test_loose_files_come_together(tmp_path):
    write_bundle(tmp_path, {"x/a.html": page("one"), "y/a.html": page("two"), "saved": page("three")})
    assert texts(load([tmp_path / "x/a.html", tmp_path / "y/a.html"])[0]) == {"x/a.html": "one", "y/a.html": "two"}
    assert texts(load(tmp_path / "saved")[0]) == {"saved": "three"}


def test_a_table_of_html(tmp_path):
    rows = [
        {"url": "http://a.test/", "html": "<meta charset=koi8-r><p>café<script>x</script>", "label": "food"},
        {"url": "http://b.test/", "html": "<div>" * 5_000, "label": "spam"},
    ]
    items, notes = load(write_jsonl(tmp_path / "pages.jsonl", rows))
    assert [(item.id, item.text, item.label) for item in items] == [
        ("http://a.test/", "café", "food"),
        ("http://b.test/", "", "spam"),
    ]
    assert "nested" in notes
    assert "b.test" in notes


def test_a_tables_paths_stay_inside_its_folder(tmp_path):
    secret = write_bundle(tmp_path, {"secret.html": page("secret")}) / "secret.html"
    folder = write_bundle(tmp_path / "kb", {"pages/a.html": page("fine"), "note.txt": b"plain"})
    (folder / "link.html").symlink_to(secret)
    (folder / "up").symlink_to(tmp_path)
    paths = ["pages\\a.html", "note.txt", "../secret.html", str(secret), "link.html", "up/secret.html", "gone.html"]
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file", "label"), *((path, "x") for path in paths)])
    items, notes = load(folder / "labels.csv")
    assert [item.text for item in items] == ["fine", "plain", "", "", "", "", ""]
    assert "Left out 4 pages, each because it is a link" in notes
    assert "gone.html" in notes
    assert "secret" not in " ".join(item.text for item in load(folder)[0])


def test_links_and_escaping_names_in_an_archive_are_named_and_not_followed(tmp_path):
    secret = write_bundle(tmp_path, {"secret.html": page("secret")}) / "secret.html"
    with tarfile.open(tmp_path / "crawl.tar", "w") as archive:
        for name in ("a.html", "../out.html", "/root.html"):
            info = tarfile.TarInfo(name)
            info.size = len(page("fine"))
            archive.addfile(info, io.BytesIO(page("fine")))
        for name, kind, target in (("soft.html", tarfile.SYMTYPE, str(secret)), ("b.html", tarfile.LNKTYPE, "a.html")):
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    items, notes = load(tmp_path / "crawl.tar")
    assert texts(items) == {"a.html": "fine", "b.html": "fine"}
    assert all(name in notes for name in ("../out.html", "/root.html", "soft.html"))


@pytest.mark.parametrize("name", BUNDLES)
def test_a_page_past_a_limit_is_named_while_the_rest_load(tmp_path, name):
    files = {"big.html": b" " * (capture.PAGE_BYTES + 1), "deep.html": b"<div>" * 5_000, "z.html": page("fine")}
    items, notes = load(write_bundle(tmp_path / name, files))
    assert texts(items) == {"z.html": "fine"}
    assert "10,000,000 bytes: 'big.html'" in notes
    assert "512 levels: 'deep.html'" in notes


@pytest.mark.parametrize("name", BUNDLES[1:])
def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, name, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1_000_000)
    monkeypatch.setattr(limits, "EXPANSION", 10)
    with pytest.raises(InputError, match="times its size"):
        load(write_bundle(tmp_path / name, {f"{number}.html": b" " * 500_000 for number in range(4)}))


@pytest.mark.parametrize("name", BUNDLES[1:])
def test_an_archive_that_is_cut_short(tmp_path, name):
    path = write_bundle(tmp_path / name, {f"{number}.html": page(str(7**number) * 9) for number in range(300)})
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(InputError, match="damaged"):
        load(path)


def test_a_zip_whose_unpacking_has_no_bound_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "crawl.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.html", page("one"))
    with pytest.raises(InputError, match="bzip2"):
        load(tmp_path / "crawl.zip")


def test_language_filter_and_cleaning(tmp_path):
    files = {
        "en.html": page("The Market opens at 9am and sells fresh vegetables to everyone who lives in the town."),
        "de.html": page("Der Markt öffnet am Morgen und verkauft frisches Gemüse an alle, die in der Stadt wohnen."),
        "ru.html": page("Рынок открывается утром и продаёт свежие овощи всем, кто живёт в городе"),
    }
    source = write_bundle(tmp_path / "crawl", files)
    items, notes = load(source, language="EN, ru")
    assert list(texts(items)) == ["en.html", "ru.html"]
    assert "de.html" in notes
    items, notes = load(source, clean=True)
    assert texts(items)["en.html"].startswith("the market opens at and sells")
    assert "cleaning left no text: 'ru.html'" in notes
    with pytest.raises(InputError, match="no language code 'english'"):
        load(source, language="english")


def test_nothing_that_a_page_links_to_is_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        html = f'<!DOCTYPE x SYSTEM "{url}"><meta http-equiv=refresh content="0;url={url}"><img src={url}>hello'
        assert load(write_bundle(tmp_path / "crawl", {"a.html": html.encode()}))[0][0].text == "hello"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_interrupted_import_does_not_extract_again(tmp_path, monkeypatch):
    source = write_bundle(tmp_path / "crawl", {f"{number:02}.html": page(number) for number in range(40)})
    monkeypatch.setattr(shards, "SHARD_PAGES", 4)
    monkeypatch.setattr(shards, "UNSAVED_SHARDS", 1)
    extracted, extract = [], shards.extract

    def interrupted(one):
        if one.name == "36.html":
            raise KeyboardInterrupt
        return extract(one)

    monkeypatch.setattr(shards, "extract", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Project.create(tmp_path / "p", source, encoder=None, prepare=False)
    next(tmp_path.rglob("extracted/*")).write_bytes(b"damaged")
    monkeypatch.setattr(shards, "extract", lambda one: extracted.append(one) or extract(one))
    with Project.create(tmp_path / "p", source, encoder=None, prepare=False) as project:
        assert [project.case(f"{number:02}.html").text for number in range(40)] == [*map(str, range(40))]
    assert len(extracted) == 12  # the first shard, the damaged one and the last
    assert not list(tmp_path.rglob("extracted"))
