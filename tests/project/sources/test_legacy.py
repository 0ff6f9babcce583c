"""A project that release 0.1 saved, after this history:

corpus.csv had d0 to d5, all "old". d0 was answered "ours", d1 excluded, and "old" renamed "usual". The file was
exported in place, which dropped d1, and was added again with d6. more.csv was added, and its second row purged. Last,
d2 was answered "ours".
"""

import json
import shutil
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command, config
from shared_files import SharedFile, row

import regild.store
from regild import InputError, Project
from regild.store.database import Database, postgresql_url

SAVED = Path(__file__).with_name("release_0_1")
EXPORTED = [row(0, "ours"), row(2, "ours"), *(row(number, "usual") for number in range(3, 7))]


def to_postgresql(folder, url):
    manifest = {"format": 1, "id": uuid.uuid4().hex[:16], "database": url}
    (folder / "project.json").write_text(json.dumps(manifest))
    settings, namespace = config.Config(), f"regild_{manifest['id']}"
    settings.set_main_option("script_location", str(Path(regild.store.__file__).with_name("migrations")))
    old, new = Database.sqlite(folder / "store.sqlite"), Database.postgresql(postgresql_url(url), namespace)
    with closing(old), closing(new), old.read() as reader, new.write() as writer:
        writer.execute(sa.schema.CreateSchema(namespace))
        settings.attributes["connection"] = writer
        command.upgrade(settings, "0001")
        for name in ("settings", "sources", "items", "log"):
            table = sa.Table(name, sa.MetaData(), autoload_with=reader)
            writer.execute(table.insert(), reader.execute(table.select()).mappings().all())
    (folder / "store.sqlite").unlink()


@pytest.fixture
def here(tmp_path, db):
    folder = shutil.copytree(SAVED, tmp_path / "here")
    with closing(sqlite3.connect(folder / "p" / "store.sqlite")) as connection:
        connection.executescript((SAVED / "store.sql").read_text().replace("/corpora", folder.as_posix()))
    if db:
        to_postgresql(folder / "p", db)
    return folder


def opened(path):
    data = path.read_bytes()
    file = SharedFile(path)
    path.write_bytes(data)
    return file


def test_it_opens_whole(here):
    with Project.open(here / "p") as project:
        status = project.status()
        assert (status.items, status.corrected, status.excluded) == (9, 2, 1)
        corpus, more = map(opened, project.export(here / "out").files)
        assert (corpus.read(), more.labels()) == (EXPORTED, ["other"] * 2)


@pytest.mark.parametrize("moved", [False, True])
def test_it_merges(here, moved):
    here = here.rename(here.with_name("there")) if moved else here
    corpus = opened(here / "corpus.csv")
    corpus.edit(2, label="edited")
    with Project.open(here / "p") as project:
        with pytest.raises(InputError, match="--overwrite"):
            project.export(corpus.path)
        assert project.add(here / "more.csv", prepare=False).added == 0
        assert project.export(here, overwrite=True).conflicts == []
        assert (corpus.labels(), project.status().corrected) == (["ours", "ours", "edited"] + ["usual"] * 3, 2)
        assert [one["text"] for one in opened(here / "more.csv").read()] == [row(7)["text"], row(9)["text"]]
        while project.undo():
            pass
        project.export(corpus.path, overwrite=True)
    assert corpus.labels()[:5] == ["old", "old", "edited", "old", "old"]
