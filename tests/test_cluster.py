import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from crawls import load, prose, write_crawl
from support import read_jsonl, require_module, topic_rows, write_jsonl

from regild import parallel, progress
from regild.defaults import DEFAULT_ENCODER
from regild.errors import InputError, RegildError
from regild.features.vectors import embed
from regild.formats.pages import shards
from regild.formats.pages.filters import language_codes
from regild.parallel import map_shards, map_threads, on_cluster


@contextmanager
def running(*arguments):
    with subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """(client, worker processes) of a real scheduler on loopback."""
    require_module("distributed")
    from distributed import Client

    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    shared = ("--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        stack.enter_context(running("distributed.cli.dask_scheduler", "--port", 0, *shared))
        worker = ("distributed.cli.dask_worker", "--no-nanny", "--nthreads", 1, "--local-directory", file.parent)
        workers = [stack.enter_context(running(*worker, *shared)) for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(file), timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers
    gc.collect()  # Dask's dropped tasks log a traceback when collected, which breaks Python 3.11 in mid-import


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_threads_keep_order_and_read_only_a_little_ahead():
    taken = []
    results = map_threads(lambda n: time.sleep(n % 3 / 1000) or n * n, (taken.append(n) or n for n in range(500)))
    assert next(results) == 0
    assert len(taken) <= 2 * parallel.core_count() + 1
    assert list(results) == [n * n for n in range(1, 500)]


def test_only_map_shards_leaves_this_process(cluster):
    client, workers = cluster
    lock = threading.Lock()  # it cannot be pickled
    with on_cluster(client.scheduler.address):
        assert set(map_shards(lambda _: os.getpid(), range(8))) <= {worker.pid for worker in workers}
        assert set(map_threads(lambda _: lock and os.getpid(), range(8))) == {os.getpid()}
        with pytest.raises(InputError, match="no language code"):
            list(map_shards(language_codes, ["nonsense"]))
    assert set(map_shards(lambda _: os.getpid(), range(8))) == {os.getpid()}


def test_the_commands_give_what_they_give_here(cluster, tmp_path, cli):
    client, _ = cluster
    labelled = write_jsonl(tmp_path / "labelled.jsonl", topic_rows(30)[0])
    crawl = write_crawl(tmp_path / "a.warc", {f"http://a.test/{r['id']}": r["text"] for r in topic_rows(40, seed=1)[0]})
    for name, option in (("here", []), ("there", ["--scheduler", client.scheduler.address])):
        for command in (
            ["init", tmp_path / name, labelled],
            ["predict", tmp_path / name, crawl, "-o", tmp_path / f"{name}.jsonl"],
        ):
            before = tasks_done(client)
            assert cli(*command, *option).code == 0
            assert (tasks_done(client) > before) == bool(option)
    assert read_jsonl(tmp_path / "there.jsonl") == read_jsonl(tmp_path / "here.jsonl")


def test_a_worker_that_is_killed_midway_changes_nothing(cluster, tmp_path, monkeypatch):
    client, workers = cluster
    monkeypatch.setattr(shards, "SHARD_PAGES", 20)
    crawl = write_crawl(tmp_path / "a.warc.gz", {f"http://a.test/{n}": prose(n, 2 + n % 3) for n in range(1500)})
    items = load(crawl)[0]
    vectors = embed(DEFAULT_ENCODER, lambda: (item.text for item in items))

    @contextmanager
    def kill_on_first_progress(_title, _total):
        yield lambda _amount: workers[0].send_signal(signal.SIGKILL)

    with on_cluster(client.scheduler.address):
        assert load(crawl)[0] == items
        with progress.shown_by(kill_on_first_progress):
            assert np.array_equal(embed(DEFAULT_ENCODER, lambda: (item.text for item in items)), vectors)
    assert workers[0].wait(10) == -signal.SIGKILL


def test_a_cluster_without_workers_is_reported(cluster, monkeypatch):
    client, workers = cluster
    monkeypatch.setattr(parallel, "WORKER_WAIT_SECONDS", 0.5)
    monkeypatch.setattr(parallel, "POLL_SECONDS", 0.5)
    with on_cluster(client.scheduler.address), pytest.raises(RegildError, match="could not finish"):
        for _ in map_shards(time.sleep, [0] * 8):
            time.sleep(0.3)  # later results are now ready, and are lost with the workers
            for worker in workers:
                worker.kill()


def test_no_scheduler(monkeypatch):
    require_module("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RegildError, match="No Dask scheduler"), on_cluster(f"127.0.0.1:{closed.getsockname()[1]}"):
            pass
