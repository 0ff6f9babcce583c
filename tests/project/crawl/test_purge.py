import errno
import gzip
import io
import json
import os
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import sqlalchemy as sa
from crawls import page, prose, write_bundle, write_crawl
from shared_files import SharedFile
from support import read_jsonl, require, topic_rows, write_jsonl

from regild import Project
from regild.errors import InputError, ProjectError
from regild.project.crawl import purge
from regild.store import schema

SECRET = "zqxsecret"
URL = f"http://{SECRET}.test/"
PAGES = {f"http://a.test/{seed}": prose(seed) for seed in range(12)}


def holders(project, word=SECRET):
    """Every file of the project, and every table, in which the word can be found."""
    found = []
    for path in filter(lambda path: path.is_file(), project.folder.rglob("*")):
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        elif data.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                data = b"".join(map(archive.read, archive.namelist()))
        elif data.startswith(b"PAR1"):
            data += str(pq.read_table(io.BytesIO(data)).to_pylist()).encode()
        if any(word.encode(encoding) in data for encoding in ("utf-8", "utf-16-le")) or word in path.name:
            found.append(path.name)
    with project.workspace.database.read() as connection:
        found += [
            name
            for name, table in schema.metadata.tables.items()
            if word in str(connection.execute(table.select()).all())
        ]
        if connection.dialect.name == "postgresql":
            name = f"regild_{project.workspace.folder.id}"
            statistics = f"SELECT histogram_bounds::text FROM pg_stats WHERE schemaname = '{name}'"
            found += ["statistics"] * (word in str(connection.execute(sa.text(statistics)).all()))
    return found


def test_a_page_goes_with_its_snapshots_address_and_notes(tmp_path, db):
    source = write_crawl(tmp_path / "1.warc.gz", PAGES | {URL: f"{SECRET} first " * 2000})
    with Project.create(tmp_path / "p", source, encoder=None, db=db) as project, Project.open(tmp_path / "p") as other:
        project.answer(project.case(URL), "bad", note=f"it says {SECRET}")
        project.answer(project.case("http://a.test/0"), "fine", note="this note stays")
        project.add(write_crawl(tmp_path / "2.warc", {URL: f"{SECRET} second"}, "2026-02-01T00:00:00Z"))
        stale = other.case(URL)
        if db:
            with project.workspace.database.write() as connection:
                connection.exec_driver_sql("ANALYZE items")
        assert holders(project)

        assert project.purge([URL]).items == 1

        assert holders(project) == []
        assert holders(project, "this note stays")
        for view in (project, other):
            assert {case.id for case in view.next(99, mode="learn")} == set(PAGES) - {"http://a.test/0"}
        with pytest.raises(InputError, match="purged"):
            other.answer(stale, "bad")
        assert project.add(source).added == 0
        project.export(tmp_path / "out.jsonl")
    assert [row["id"] for row in read_jsonl(tmp_path / "out.jsonl")] == list(PAGES)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl.gz", ".json", ".xlsx", ".parquet"])
def test_the_kept_copy_loses_the_record_and_still_exports(tmp_path, suffix):
    rows, _ = topic_rows(30)
    rows = [row | {"extra": f"{row['id']} extra"} for row in rows]
    rows[3] |= {"text": f"{SECRET} text", "extra": f"{SECRET} extra"}
    source = tmp_path / f"corpus{suffix}"
    Project.create(None, rows, encoder=None).export(source)
    before = source.read_bytes()
    with Project.create(tmp_path / "p", source, encoder=None) as project:
        project.answer(project.case("d7"), "new")
        assert str(source) in project.purge("d3").notes[0]
        assert holders(project) == []
        project.purge("d0")
        project.export(tmp_path / "out.jsonl")
    rows[7]["label"] = "new"
    assert read_jsonl(tmp_path / "out.jsonl") == [row for row in rows if row["id"] not in ("d0", "d3")]
    assert source.read_bytes() == before


def test_a_sentence(tmp_path):
    sentences = [f"{word} B-PER\nleft O\n\n" for word in ("Ana", SECRET, "Bo")]
    (tmp_path / "a.conll").write_text("".join(sentences))
    with Project.create(tmp_path / "p", tmp_path / "a.conll", encoder=None) as project:
        project.answer(project.case("3", [0]), ["B-ORG"])
        project.purge("2")
        assert holders(project) == []
        assert {case.id for case in project.next(9)} == {"1", "3"}
        project.export(tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text() == sentences[0] + sentences[2].replace("PER", "ORG")


def test_a_source_that_is_purged_whole_loses_its_name(tmp_path):
    with Project.create(tmp_path / "p", write_jsonl(tmp_path / "a.jsonl", topic_rows(9)[0]), encoder=None) as project:
        project.add(write_bundle(tmp_path, {f"{SECRET}.html": page(SECRET)}) / f"{SECRET}.html")
        project.add(write_jsonl(tmp_path / f"{SECRET}.jsonl", [{"id": "x", "text": SECRET}]))
        project.purge([f"{SECRET}.html", "x"])
        assert holders(project) == []
        project.export(tmp_path / "out.jsonl")
    assert read_jsonl(tmp_path / "out.jsonl") == topic_rows(9)[0]


def test_copies_keep_the_shared_label_and_are_reported(tmp_path):
    pages = {URL: SECRET, "http://mirror.test/": SECRET, "http://third.test/": SECRET, **PAGES}
    with Project.create(tmp_path / "p", write_crawl(tmp_path / "a.warc", pages), encoder=None) as project:
        project.answer(project.case(URL), "bad")
        assert project.purge(URL, with_copies=False).copies == ["http://mirror.test/", "http://third.test/"]
        assert project.case("http://third.test/").label == "bad"
        report = project.purge("http://mirror.test/")
        assert (report.items, report.copies, holders(project)) == (2, [], [])


@pytest.mark.parametrize("columns", [["text"], ["text", "title"]])
def test_its_vectors_go_and_the_others_stay(tmp_path, columns):
    from regild.features.cache import load_arrays

    def vectors():
        return sum(len(load_arrays(path)["vectors"]) for path in (tmp_path / "p").glob("cache/vectors/*/*.arrays"))

    rows = [row | {"title": f"About {row['text']}"} for row in topic_rows(12)[0]]
    with Project.create(tmp_path / "p", rows, text_column=columns) as project:
        assert vectors() == 12 * len(columns)
        project.purge("d3")
        assert vectors() == 11 * len(columns)
        assert {path.name for path in (tmp_path / "p/cache").iterdir()} <= {"vectors", "derived"}


def test_no_file_is_deleted_while_it_is_mapped(tmp_path, monkeypatch):
    """Windows refuses that."""
    require(Path("/proc/self/maps").exists(), "this system does not list a process's mapped files")
    Project.create(tmp_path / "p", topic_rows(30)[0], encoder=None).close()
    unlink, deleted = os.unlink, []

    def mapped():
        return [line for line in Path("/proc/self/maps").read_text().splitlines() if str(tmp_path / "p/cache") in line]

    def refusing(path, **options):
        deleted.append(name := Path(path).name)
        if any(line.endswith(f"/{name}") for line in mapped()):
            raise PermissionError(errno.EACCES, "In use", name)
        unlink(path, **options)

    with Project.open(tmp_path / "p") as project:
        project.next(3)
        assert mapped()
        monkeypatch.setattr(os, "unlink", refusing)
        project.purge("d3")
        assert (mapped(), any(name.endswith(".arrays") for name in deleted)) == ([], True)
        project.next(3)
        with Project.open(tmp_path / "p") as other:
            other.next(3)
            with pytest.raises(ProjectError, match="Close the other programs"):
                project.purge("d4")
        del other
        project.purge("d4")
        assert project.status().items == 28


def test_a_row_that_has_left_its_file_can_be_purged(tmp_path):
    rows = [*topic_rows(9)[0], {"id": "x", "text": SECRET, "label": "sport"}]
    with Project.create(tmp_path / "p", write_jsonl(tmp_path / "a.jsonl", rows), encoder=None) as project:
        project.add(write_jsonl(tmp_path / "a.jsonl", rows[:-1]))
        assert (project.purge("x").items, holders(project)) == (1, [])
        project.add(write_jsonl(tmp_path / "a.jsonl", [*rows, {"id": "y", "text": "new", "label": "sport"}]))
        assert (project.status().items, holders(project)) == (10, [])


@pytest.mark.parametrize("failing", ["_forget_vectors", "_without", "_clean_files"])
def test_the_same_call_finishes_after_a_crash(tmp_path, monkeypatch, failing):
    rows = [*topic_rows(9)[0], {"id": "x", "text": SECRET, "label": "sport"}]
    with Project.create(tmp_path / "p", write_jsonl(tmp_path / "a.jsonl", rows), encoder=None) as project:
        monkeypatch.setattr(purge, failing, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            project.purge("x")
    monkeypatch.undo()
    with Project.open(tmp_path / "p") as project:
        assert project.export(tmp_path / "out.jsonl").items == project.status().items
        project.purge("x")
        assert holders(project) == []
        with pytest.raises(InputError, match="no item"):
            project.purge("x")


def test_in_memory_and_everything():
    rows, _ = topic_rows(6)
    with Project.create(None, rows, encoder=None) as project:
        project.purge(row["id"] for row in rows)
        assert (project.status().items, project.next(3), project.duplicates()) == (0, [], [])


def test_the_command_purges_all_or_nothing(tmp_path, cli):
    Project.create(tmp_path / "p", topic_rows(9)[0], encoder=None).close()
    refused = cli("purge", tmp_path / "p", "d1", "typo")
    assert refused.code == 1
    assert "'typo'. Nothing was purged" in refused.err
    (tmp_path / "ids.txt").write_text("d2\r\n\r\nd3\r\n", encoding="utf-8-sig")
    assert "Purged 3 items" in cli("purge", tmp_path / "p", "d1", "--ids-from", tmp_path / "ids.txt").out
    assert json.loads(cli("status", tmp_path / "p", "--json").out)["items"] == 6


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("purged", [True, False])
def test_sentences_with_one_number_stay_apart_when_the_one_between_goes(tmp_path, suffix, purged):
    sentences = [(1, "Ann left"), (2, "Bo came"), (1, "Cy sang")]
    tagged = ((n, zip(text.split(), ["B-PER", "O"], strict=True)) for n, text in sentences)
    rows = [{"sentence_id": n, "word": word, "tag": tag} for n, pairs in tagged for word, tag in pairs]
    project = SharedFile(tmp_path / f"a.{suffix}", rows).project()
    project.purge("2") if purged else project.exclude(project.case("2"))
    project.answer(project.case("1#2", [0]), ["B-ORG"])
    for name in (f"out.{suffix}", "out.jsonl"):
        project.export(tmp_path / name)
        again = Project.create(None, tmp_path / name, encoder=None)
        assert [hit.case.text for hit in again.search(label="B-ORG").hits] == ["Cy sang"]
