"""What commands print. Results go to standard output; progress, notes and errors go to standard error.

Corpus text is hostile, so everything passes through `printable` and nothing is read as Rich markup.
"""

from __future__ import annotations

import io
import logging
import shlex
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn

from regild.progress import Advance
from regild.wording import UNSHOWABLE

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_SECONDS_BEFORE_PLAIN_PROGRESS = 2
_UNFOLDED = 10_000  # columns
_bars_lock = threading.Lock()


def accept_any_text() -> None:
    """Pipes and files get UTF-8 whatever the locale, and a terminal gets escapes for the letters that it lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def printable(value: object) -> str:
    return UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], str(value))


@cache
def console(*, errors: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=errors, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str | None = None, *, errors: bool = False) -> None:
    console(errors=errors).print(printable(text), style=style, soft_wrap=True)


def note(text: str) -> None:
    say(f"Note: {text}", "yellow", errors=True)


def fail(text: str) -> NoReturn:
    say(f"Error: {text}", "red", errors=True)
    sys.exit(1)


def command(*arguments: object) -> str:
    """A regild command as the user would type it."""
    return shlex.join(["regild", *map(str, arguments)])


def show_json(value: Any) -> None:
    """Print dataclasses, dicts, lists and NumPy values as one JSON document."""
    import orjson

    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    text = orjson.dumps(value, default=str, option=options).decode()
    print(UNSHOWABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def show_table(
    columns: Sequence[str] | None, rows: Iterable[Sequence[object]], title: str | None = None, *, errors: bool = False
) -> None:
    """With no `columns`, the table has no header. Whole numbers are grouped and aligned right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        return Text(f"{value:,}", justify="right") if type(value) is int else Text(printable(value))

    table = Table(box=box.SIMPLE_HEAD if columns else None, show_header=bool(columns), show_edge=False)
    for name in columns or ():
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    if title:
        say(f"\n{title}", "bold", errors=errors)
    shown = console(errors=errors)
    if not shown.is_terminal:  # a row stays on one line, for grep
        shown.width = _UNFOLDED
    shown.print(table)


class NoteHandler(logging.Handler):
    """Prints what the library logs for its user."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def show_step(title: str, total: int | None) -> Iterator[Advance]:
    """A bar on a terminal. Elsewhere, one line for a step that turns out to be long."""
    if not sys.stderr.isatty():
        timer = threading.Timer(_SECONDS_BEFORE_PLAIN_PROGRESS, lambda: say(f"{title}...", errors=True))
        timer.daemon = True
        timer.start()
        try:
            yield lambda _amount: None
        finally:
            timer.cancel()
        return
    bars = _bars()
    with _bars_lock:
        task = bars.add_task(printable(title), total=total)
        bars.start()
    try:
        yield lambda amount: bars.advance(task, amount)
    finally:
        with _bars_lock:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()


@cache
def _bars() -> Progress:
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console(errors=True),
        transient=True,
        redirect_stdout=False,
    )
