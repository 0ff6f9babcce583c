"""The one place where shards of work are spread over cores or over a cluster."""

import os
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from regild.errors import RegildError, import_extra

Shard = TypeVar("Shard")
Result = TypeVar("Result")

CONNECT_SECONDS = 20
POLL_SECONDS = 5
WORKER_WAIT_SECONDS = 120  # how long a cluster may stay without workers

# Process-wide, so that work on background threads goes to the same cluster.
_clients: list[Any] = []


class _SingleThreadedBlas:
    """For work that BLAS's own threads slow down: small products, shards that fill every core, and SciPy's calls.

    SciPy has a BLAS of its own, whose threads spin after each call and starve NumPy's: a fit took ten times as long.
    The limit is process-wide, so the first to enter sets it and the last to leave lifts it. It does not reach a BLAS
    that is loaded later: import SciPy's before the work starts.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_thread_pools("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


single_threaded_blas = _SingleThreadedBlas()


@cache
def _thread_pools(_with_scipy: bool) -> Any:
    """Finding them takes milliseconds."""
    from threadpoolctl import ThreadpoolController  # most commands never need it

    return ThreadpoolController()


def core_count() -> int:
    """Cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    """Yield `work(shard)` in order, from this machine's cores, with few shards in memory at once."""
    rest = iter(shards)
    first = list(islice(rest, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    with single_threaded_blas:
        executor = ThreadPoolExecutor(core_count())
        try:
            for future in _ahead((executor.submit(work, shard) for shard in chain(first, rest)), 2 * core_count()):
                yield future.result()
        finally:
            executor.shutdown(cancel_futures=True)  # after Ctrl-C, only the shards under way are waited for


def map_shards(work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    """`map_threads`, or the same on a cluster inside `on_cluster`.

    `work` and the shards must be picklable, and a result must depend on its shard alone.
    """
    return _map_cluster(_clients[-1], work, shards) if _clients else map_threads(work, shards)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Extract, encode and predict on the Dask cluster at this address until the block ends. None means here."""
    if scheduler is None:
        yield
        return
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise RegildError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with `dask scheduler`, "
            "and give its address as tcp://HOST:PORT."
        ) from error
    with client:
        _clients.append(client)
        try:
            yield
        finally:
            _clients.remove(client)


def _ahead(futures: Iterator[Result], count: int) -> Iterator[Result]:
    """The futures in order, each once `count` later ones have been submitted."""
    running: deque[Result] = deque()
    for future in futures:
        running.append(future)
        if len(running) > count:
            yield running.popleft()
    while running:
        yield running.popleft()


def _map_cluster(client: Any, work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    from distributed import KilledWorker

    def submit(task: Callable[..., Any], *inputs: Any) -> Any:
        return client.submit(task, *inputs, key=f"regild-{uuid.uuid4().hex}")

    try:
        threads = _wait_for_threads(client)
        # A task, not scattered data: it is sent once, and the scheduler can make it again if its worker dies.
        shared = submit(partial(_same, work))
        for future in _ahead((submit(partial(_apply, shard), shared) for shard in shards), 4 * threads):
            yield _fetch(client, future)
    except (KilledWorker, CancelledError, OSError, ImportError) as error:
        raise RegildError(
            f"The Dask cluster could not finish the work ({type(error).__name__}: {error}). Check that its scheduler "
            "is up and that its workers have this version of regild and enough memory; then run the command again."
        ) from error


def _wait_for_threads(client: Any) -> int:
    client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    return max(1, sum(client.nthreads().values()))


def _fetch(client: Any, future: Any) -> Any:
    """`future.result()`, which would wait for ever if the last worker died, even with a timeout."""
    import asyncio  # slow to import

    async def gather() -> Any:
        return await client.gather(future, asynchronous=True)

    fetching = asyncio.run_coroutine_threadsafe(gather(), client.loop.asyncio_loop)
    try:
        while not wait([fetching], timeout=POLL_SECONDS).done:
            _wait_for_threads(client)
        return fetching.result()
    finally:
        fetching.cancel()


def _same(value: Result) -> Result:
    return value


def _apply(shard: Shard, work: Callable[[Shard], Result]) -> Result:
    return work(shard)
