import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from regild.parallel import core_count, map_threads


def blas_threads(_shard=None):
    np.eye(2) @ np.eye(2)
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_results_come_in_order(count):
    assert list(map_threads(lambda number: -number, iter(range(count)))) == [-number for number in range(count)]


def test_blas_has_one_thread_until_the_last_of_overlapping_maps_ends():
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        first, second = map_threads(blas_threads, range(3)), map_threads(blas_threads, range(3))
        seen = [next(first), next(second), *first, blas_threads(), *second]
        assert all(threads <= {1} for threads in seen)
        assert blas_threads() == before


def test_an_interruption_does_not_wait_for_shards_that_have_not_started():
    started = []

    def shards():
        yield from range(2 * core_count())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(map_threads(lambda shard: started.append(shard) or time.sleep(0.5), shards()))
    assert len(started) <= core_count()
