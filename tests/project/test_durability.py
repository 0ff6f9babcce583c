"""Kills, full disks, damaged caches and the stored format."""

import errno
import json
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from support import topic_rows, write_jsonl

from regild import Project, ProjectError
from regild.store import items, schema

ANSWER_FOREVER = """
import sys
from regild import Project
project = Project.open(sys.argv[1])
for number in range(2000):
    project.answer(project.case(f"d{number}"), "answered")
    print(number, flush=True)
"""

# Runs the command, and brings a mishap on it as it saves the third chunk of ten.
MISHAP = """
import os, resource, signal, sys
from regild.cli import main
from regild.store import items
items.CHUNK, stage = 10, items.stage
def stage_with_mishap(connection, first_row, new):
    stage(connection, first_row, new)
    if first_row == 20 and sys.argv[1] == "full disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))  # the system now refuses every write to a file
    elif first_row == 20:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
        os.kill(os.getpid(), getattr(signal, sys.argv[1]))
items.stage = stage_with_mishap
main(sys.argv[2:])
"""
EXIT_CODES = {"SIGKILL": -signal.SIGKILL, "SIGINT": 130, "full disk": 1}


@pytest.fixture
def staged(monkeypatch):
    """The first row of each chunk of ten that is written. A chunk listed in `failures` raises instead."""
    first_rows, failures, stage = [], {}, items.stage

    def recording(connection, first_row, new):
        stage(connection, first_row, new)
        if first_row in failures:
            raise failures.pop(first_row)
        first_rows.append(first_row)

    monkeypatch.setattr(items, "CHUNK", 10)
    monkeypatch.setattr(items, "stage", recording)
    return first_rows, failures


def test_acknowledged_answers_survive_sigkill(tmp_path, db):
    Project.create(tmp_path / "p", topic_rows(2000)[0], encoder=None, db=db).close()
    with subprocess.Popen([sys.executable, "-c", ANSWER_FOREVER, tmp_path / "p"], stdout=subprocess.PIPE) as child:
        acknowledged = [int(child.stdout.readline()) for _ in range(25)]
        child.kill()
        acknowledged += map(int, child.stdout.read().split())
    with Project.open(tmp_path / "p") as project:
        assert {project.case(f"d{number}").label for number in acknowledged} == {"answered"}


def run_with_mishap(mishap, *arguments):
    done = subprocess.run([sys.executable, "-c", MISHAP, mishap, *arguments], capture_output=True, check=False)
    assert (done.returncode, b"Traceback" in done.stderr) == (EXIT_CODES[mishap], False), done.stderr


@pytest.mark.parametrize("mishap", EXIT_CODES)
def test_a_stopped_init_leaves_no_project_and_loses_one_chunk(tmp_path, db, staged, cli, mishap):
    source = write_jsonl(tmp_path / "in.jsonl", topic_rows(40)[0])
    command = ["init", tmp_path / "p", source, "--encoder", "none", *(["--db", db] if db else [])]
    run_with_mishap(mishap, *command)
    assert not (tmp_path / "p").exists()
    assert cli(*command).code == 0
    with Project.open(tmp_path / "p") as project:
        # A server has its own disk, so there every chunk is saved, and only the copy of the source fails.
        assert (project.status().items, staged[0]) == (40, [] if db and mishap == "full disk" else [20, 30])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "p"]


@pytest.mark.parametrize("mishap", EXIT_CODES)
def test_a_stopped_add_loses_one_chunk(tmp_path, staged, mishap):
    rows = topic_rows(40)[0]
    source = write_jsonl(tmp_path / "in.jsonl", rows[10:])
    with Project.create(tmp_path / "p", rows[:10], encoder=None) as project:
        run_with_mishap(mishap, "add", tmp_path / "p", source)
        assert project.status().items == 10
        project.add(source)
        assert (project.status().items, staged[0]) == (40, [0, 20, 30])


def test_an_interrupted_init_does_not_leak_into_a_different_one(tmp_path, staged):
    staged[1][10] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        Project.create(tmp_path / "p", topic_rows(40)[0], encoder=None)
    with Project.create(tmp_path / "p", [{"text": "other", "labels": ["a", "b"]}], encoder=None) as project:
        assert (project.task, project.status().items) == ("multi", 1)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_an_interrupted_add_shows_nothing_and_resumes(tmp_path, db, staged, failure):
    rows = topic_rows(40)[0]
    with Project.create(tmp_path / "p", rows[:10], encoder=None, db=db) as project:
        staged[1][20] = failure
        with pytest.raises(type(failure)):
            project.add(rows[10:])
        assert project.status().items == 10
        project.add(rows[10:])
        assert (project.status().items, staged[0]) == (40, [0, 10, 20, 30])


def test_a_full_store_refuses_the_answer_clearly(tmp_path):
    with Project.create(tmp_path / "p", topic_rows(9)[0], encoder=None) as project:
        case = project.case("d0")
        with project.workspace.database.read() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
        with pytest.raises(ProjectError, match="full"):
            project.answer(case, "a", note="long " * 10_000)
        assert project.status().reviewed == 0


@pytest.mark.parametrize("damage", ["delete", "truncate", "flip"])
def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    rows = topic_rows(60)[0]

    def results(project):
        found = project.search(rows[0]["text"].split()[0]).total
        return [case.id for case in project.next(5)], found, project.duplicates(), project.predict([rows[0]["text"]])

    with Project.create(tmp_path / "p", [*rows, rows[0] | {"id": "copy"}], encoder=None) as project:
        expected = results(project)
    cached = [path for path in (tmp_path / "p" / "cache").rglob("*") if path.is_file()]
    assert cached
    for path in cached:
        data = path.read_bytes()
        half = len(data) // 2
        path.write_bytes(data[:half] + (b"" if damage == "truncate" else bytes(byte ^ 255 for byte in data[half:])))
    if damage == "delete":
        shutil.rmtree(tmp_path / "p" / "cache")
    with Project.open(tmp_path / "p") as project:
        assert results(project) == expected


def test_the_documented_files_of_an_open_project_hold_every_answer(tmp_path):
    with Project.create(tmp_path / "p", topic_rows(12)[0], encoder=None, prepare=False) as project:
        for number in range(10):
            project.answer(project.case(f"d{number}"), "answered")
        # By another process: closing the store's file in this one would drop SQLite's locks on it.
        copy = "import shutil, sys; shutil.copytree(*sys.argv[1:], ignore=shutil.ignore_patterns('*-*', 'cache'))"
        subprocess.run([sys.executable, "-c", copy, tmp_path / "p", tmp_path / "copy"], check=True)
    with Project.open(tmp_path / "copy") as copied:
        assert copied.status().labels["answered"] == 10


def test_a_backup_during_a_review_is_a_project_of_its_own(tmp_path, db, cli):
    source = write_jsonl(tmp_path / "in.jsonl", topic_rows(2000)[0])
    Project.create(tmp_path / "p", source, encoder=None, db=db, prepare=False).close()
    with subprocess.Popen([sys.executable, "-c", ANSWER_FOREVER, tmp_path / "p"], stdout=subprocess.PIPE) as child:
        acknowledged = [int(child.stdout.readline()) for _ in range(25)]
        code = cli("backup", tmp_path / "p", "-o", tmp_path / "safe" / "copy").code
        child.kill()
    assert (code, cli("backup", tmp_path / "p", "-o", tmp_path / "safe" / "copy").code) == (0, 1)
    source.unlink()
    shutil.rmtree(tmp_path / "p")
    with Project.open(tmp_path / "safe" / "copy") as project:
        assert {project.case(f"d{number}").label for number in acknowledged} == {"answered"}
        assert (project.workspace.folder.database, project.export(tmp_path / "out.jsonl").items) == (None, 2000)
    assert [path.name for path in (tmp_path / "safe").iterdir()] == ["copy"]


def test_the_migrations_build_the_schema(tmp_path, db):
    with Project.create(tmp_path / "p", topic_rows(3)[0], encoder=None, db=db) as project:
        database = project.workspace.database
        with database.write() as connection:
            assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        assert database.revision() == schema.REVISION


def test_a_project_from_a_newer_regild_is_refused(tmp_path):
    Project.create(tmp_path / "p", topic_rows(3)[0], encoder=None).close()
    with sqlite3.connect(tmp_path / "p" / "store.sqlite") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ProjectError, match="newer regild"):
        Project.open(tmp_path / "p")


def test_creating_never_overwrites(tmp_path):
    Project.create(tmp_path / "p", topic_rows(3)[0], encoder=None).close()
    with pytest.raises(ProjectError, match="already a project"):
        Project.create(tmp_path / "p", topic_rows(3)[0], encoder=None)
    with pytest.raises(ProjectError, match="not an empty folder"):
        Project.create(tmp_path, topic_rows(3)[0], encoder=None)


def test_slips_in_naming_a_project_are_explained(tmp_path):
    source = write_jsonl(tmp_path / "news.jsonl", topic_rows(3)[0])
    with pytest.raises(ProjectError, match="new folder first"):
        Project.create(source, tmp_path / "news.regild", encoder=None)
    Project.create(tmp_path / "news.regild", source, encoder=None).close()
    for slip in (source, tmp_path / "news"):
        with pytest.raises(ProjectError, match=r"Its project is .*news\.regild"):
            Project.open(slip)


def test_an_empty_folder_can_become_a_project(tmp_path):
    with Project.create(tmp_path, topic_rows(3)[0], encoder=None) as project:
        assert project.status().items == 3


def test_a_database_password_stays_out_of_the_folder(tmp_path, postgres_url, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    url = sa.make_url(postgres_url)
    url = url.set(password=url.password or "unguessable")
    Project.create(tmp_path / "p", topic_rows(3)[0], encoder=None, db=url.render_as_string(False)).close()
    assert sa.make_url(json.loads((tmp_path / "p" / "project.json").read_text())["database"]).password is None
    (kept,) = (tmp_path / "home").glob(".config/regild/passwords/*")
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == (url.password, 0o600)
    with Project.open(tmp_path / "p") as project:
        assert project.status().items == 3
