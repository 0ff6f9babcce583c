"""Each folder in `saved` is a project as one format version stored it. Never edit one: add the next."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from regild import Project

VERSIONS = sorted(Path(__file__).with_name("saved").iterdir())


@pytest.mark.parametrize("saved", VERSIONS, ids=lambda path: path.name)
def test_a_saved_project_opens_whole(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "p")
    with closing(sqlite3.connect(folder / "store.sqlite")) as connection:
        connection.executescript((saved / "store.sql").read_text(encoding="utf-8"))
    with Project.open(folder) as project:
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
