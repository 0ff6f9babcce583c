"""Where Python's and the C library's handling of memory costs a large project too much."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8  # from malloc.h


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Items and log entries hold no cycles, and looking for some among a million of them is slow."""
    if not gc.isenabled():  # whoever turned it off turns it on again, perhaps on another thread
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def share_one_heap() -> None:
    """Call it before threads start. glibc gives each its own heap, of which `release_freed` misses up to 64 MB."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_freed() -> None:
    """glibc keeps what a refit freed, so a server would grow by hundreds of megabytes."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):  # musl may have none
        function(*arguments)
