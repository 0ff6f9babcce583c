"""Long work that is under way, for the page to show."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from regild.errors import RegildError
from regild.memory import release_freed
from regild.progress import Advance, Display

_SECONDS_BEFORE_SHOWN = 0.5
_THREAD_NAME = "regild background"

logger = logging.getLogger("regild")


@dataclass(eq=False)
class RunningStep:
    title: str
    total: int | None
    done: int = 0
    started: float = field(default_factory=time.monotonic)


class Activity:
    def __init__(self, terminal: Display | None = None) -> None:
        self._terminal = terminal
        self._steps: list[RunningStep] = []
        self.problem: str | None = None  # why background work failed, until some that starts later succeeds
        self.stopped = False  # work that is cut short from now on has not failed

    @property
    def steps(self) -> list[RunningStep]:
        return [step for step in list(self._steps) if time.monotonic() - step.started > _SECONDS_BEFORE_SHOWN]

    @contextmanager
    def show(self, title: str, total: int | None) -> Iterator[Advance]:
        """A `regild.progress.Display` for both the page and the terminal."""
        step = RunningStep(title, total)
        with self._terminal(title, total) if self._terminal else nullcontext(None) as advance_terminal:

            def advance(amount: int) -> None:
                step.done += amount
                if advance_terminal:
                    advance_terminal(amount)

            self._steps.append(step)
            try:
                yield advance
            finally:
                self._steps.remove(step)

    def run(self, work: Callable[[], object]) -> None:
        """Start work that no request waits for."""

        def guarded() -> None:
            earlier = self.problem
            try:
                work()
                if self.problem is earlier:  # and not another thread's, of a moment ago
                    self.problem = None
            except Exception as error:
                if self.stopped:
                    return
                if not isinstance(error, RegildError | OSError | MemoryError):
                    raise
                self.problem = str(error) or "Out of memory."
                logger.warning("%s", self.problem)
            release_freed()

        threading.Thread(target=guarded, name=_THREAD_NAME, daemon=True).start()


def is_under_way() -> bool:
    return any(thread.name == _THREAD_NAME for thread in threading.enumerate())
