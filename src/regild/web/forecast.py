"""The progress of teaching, computed once for a whole team."""

import threading
import time

from regild.project import Project
from regild.project.corrections.teaching import TeachingProgress

_REST = 5  # times as long as the last one took


class Forecast:
    """It scores every unreviewed label, and each reviewer's page asks for it every few answers."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: TeachingProgress | None = None
        self._due = 0.0

    def of(self, project: Project, *, fresh: bool = False) -> TeachingProgress:
        with self._lock:
            if fresh or self._latest is None or time.monotonic() >= self._due:
                start = time.thread_time()
                self._latest = project.teaching_progress()
                self._due = time.monotonic() + _REST * (time.thread_time() - start)
            return self._latest
