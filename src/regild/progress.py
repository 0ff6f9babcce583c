"""Progress of long work. Any layer reports it; the command and the page choose how to show it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeAlias

Advance: TypeAlias = Callable[[int], None]
Display: TypeAlias = Callable[[str, int | None], AbstractContextManager[Advance]]

# Process-wide, so that work on background threads reports to the same display.
_displays: list[Display] = []


@contextmanager
def step(title: str, total: int | None = None) -> Iterator[Advance]:
    """Announce a step. Call the yielded function with each amount of `total` that is done."""
    if not _displays:
        yield lambda _amount: None
        return
    with _displays[-1](title, total) as advance:
        yield advance


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Send the steps that start inside this block to `display`."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)
