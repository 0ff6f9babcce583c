"""The one place where shards of work are spread over cores or over a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Shard = TypeVar("Shard")
Result = TypeVar("Result")


def core_count() -> int:
    """Cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_shards(work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    """Yield `work(shard)` in order, with few shards in memory at once.

    `work` and the shards must be picklable, and a result must depend on its shard alone: they may run elsewhere.
    """
    with ThreadPoolExecutor(core_count()) as executor:
        running: deque[Future[Result]] = deque()
        for shard in shards:
            running.append(executor.submit(work, shard))
            if len(running) > 2 * core_count():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
