"""Each folder in `saved` is a project as one format version stored it. Never edit one: add the next."""

import json
import shutil
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from support import require_module

from regild import Project
from regild.project.folder import FORMAT
from regild.report import render_report

SAVED = Path(__file__).with_name("saved")


def restored(saved, folder, db=None):
    shutil.copytree(saved, folder)
    if db is None:
        with closing(sqlite3.connect(folder / "store.sqlite")) as connection:
            connection.executescript((saved / "store.sql").read_text(encoding="utf-8"))
        return folder
    # The id names the schema, and a new one lets the test run again in the same database.
    manifest, new_id = json.loads((saved / "project.json").read_bytes()), uuid.uuid4().hex[:16]
    with require_module("psycopg").connect(db) as connection:
        connection.execute((saved / "postgresql.sql").read_text(encoding="utf-8").replace(manifest["id"], new_id))
    (folder / "project.json").write_text(json.dumps(manifest | {"id": new_id, "database": db}))
    return folder


@pytest.mark.parametrize("name", ["1-single", "1-multi", "1-tokens"])
def test_each_task_opens_as_it_was_saved_and_goes_on(name, db, tmp_path):
    """Each had a rename, a dispute, an undo, an exclusion and a purge. The single labels are three raters' majority."""
    expected, (exported,) = json.loads((SAVED / name / "expected.json").read_bytes()), (SAVED / name).glob("exported.*")
    with Project.open(restored(SAVED / name, tmp_path / "p", db)) as project:
        assert vars(project.status()).items() >= expected["status"].items()
        assert {item_id: project.case(item_id).label for item_id in expected["labels"]} == expected["labels"]
        assert [action.kind for action in project.history()] == expected["history"]
        assert project.agreement().alpha == pytest.approx(expected["alpha"])
        project.export(tmp_path / exported.name)
        assert (tmp_path / exported.name).read_bytes() == exported.read_bytes()

        (case,) = project.next()
        project.answer(case, case.label)
        content = {"tokens": ["new"], "tags": ["O"]} if name == "1-tokens" else {"text": "a new text"}
        project.add([{"id": "new", "split": "test", **content}], prepare=False)
    with Project.open(project.folder) as project:
        assert project.status().confirmed == expected["status"]["confirmed"] + 1
        assert [hit.case.id for hit in project.search(split="test").hits] == ["new"]
    assert json.loads((project.folder / "project.json").read_bytes())["format"] == FORMAT


def test_a_project_keeps_its_audit_and_definitions(tmp_path):
    saved = SAVED / "1"
    with Project.open(restored(saved, tmp_path / "p")) as project:
        status = project.status()
        assert (status.items, status.corrected, status.confirmed) == (24, 1, 5)
        assert (status.excluded, status.skipped, status.disputed) == (1, 1, 1)
        assert status.labels == {"art": 1, "finance": 7, "science": 10, "sport": 5}
        assert project.label_table()[0].definition == "Pictures"
        estimate = project.estimate()
        assert (estimate.interval, estimate.audited, estimate.target.error_rate) == ("fixed", 5, 0.05)
        project.export(tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes() == (saved / "exported.csv").read_bytes()
        assert len(project.next(3)) == 3


def test_the_model_leaves_an_old_projects_test_file_alone(tmp_path):
    folder = restored(SAVED / "1", tmp_path / "p")
    with closing(sqlite3.connect(folder / "store.sqlite")) as connection, connection:
        connection.execute("UPDATE sources SET name = 'test.csv'")
    with Project.open(folder) as project:
        assert project.auto_correct().protected == 16  # of 24, six are reviewed, one disputed and one excluded
        assert "test.csv" in render_report(project)
