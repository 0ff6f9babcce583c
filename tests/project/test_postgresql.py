"""PostgreSQL as it is run in practice: behind a pooler, and with restarts. Each test has servers of its own."""

import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from support import read_jsonl, require, require_module, topic_rows

from regild import Project, ProjectError

# Neither server runs as root.
AS_SERVER = {"user": "postgres", "group": "postgres", "cwd": "/"} if os.name == "posix" and not os.getuid() else {}


def program(name):
    places = [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1])]
    found = shutil.which(name, path=os.pathsep.join(places))
    require(found, f"{name} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def _run(self, name, *arguments):
        command = [program(name), "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **AS_SERVER)


@pytest.fixture(scope="module")
def cluster():
    require_module("psycopg")
    program("initdb")
    with tempfile.TemporaryDirectory() as folder:
        if AS_SERVER:
            shutil.chown(folder, "postgres")
        made = Cluster(Path(folder))
        try:
            made.start()
            yield made
        finally:
            made.stop()


@pytest.fixture
def pooled_url(cluster):
    """PgBouncer with its defaults, but giving each transaction another of its connections."""
    port, config, users = free_port(), cluster.folder / "pgbouncer.ini", cluster.folder / "users.txt"
    users.write_text('"postgres" ""\n')
    config.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={cluster.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {users}\npool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n"
    )
    with subprocess.Popen([program("pgbouncer"), "--quiet", config], **AS_SERVER) as pooler:
        try:
            while pooler.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.02)
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
        finally:
            pooler.terminate()


def test_two_projects_share_a_pooler(tmp_path, pooled_url):
    rows = topic_rows(30)[0]
    first = Project.create(tmp_path / "a", rows[:20], encoder=None, db=pooled_url, prepare=False)
    second = Project.create(tmp_path / "b", rows[:12], encoder=None, db=pooled_url, prepare=False)
    with first, second:
        for row in rows[:12]:  # often enough for the driver to want prepared statements
            first.answer(first.case(row["id"]), "first")
            second.answer(second.case(row["id"]), "second")
        first.add(rows[20:], prepare=False)
        first.purge("d29")
        assert len(first.next(2)) == 2
        first.export(tmp_path / "out.jsonl")
        assert second.status().labels["second"] == 12
    assert read_jsonl(tmp_path / "out.jsonl") == [row | {"label": "first"} for row in rows[:12]] + rows[12:29]


def test_an_open_project_outlives_a_crash_of_the_database(tmp_path, cluster):
    with Project.create(tmp_path / "p", topic_rows(9)[0], encoder=None, db=cluster.url, prepare=False) as project:
        cases = [project.case(f"d{number}") for number in range(3)]
        project.answer(cases[0], "before")
        cluster.stop()
        with pytest.raises(ProjectError, match="try again"):
            project.answer(cases[1], "during")
        cluster.start()
        project.answer(cases[1], "after")
        cluster.stop()
        cluster.start()
        project.answer(cases[2], "unnoticed")
        assert [project.case(case.id).label for case in cases] == ["before", "after", "unnoticed"]


def test_an_id_can_be_as_long_as_an_address(tmp_path, db):
    address = "http://a.test/?" + random.Random(0).randbytes(10_000).hex()
    rows = [{"id": address + end, "text": end, "label": "a"} for end in "xy"]
    with Project.create(tmp_path / "p", rows, encoder=None, db=db, prepare=False) as project:
        assert project.case(address + "y").text == "y"
