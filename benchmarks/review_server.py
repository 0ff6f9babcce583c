"""Running the real `regild review` for the benchmarks of the page."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager


def write_corpus(path, source):
    path.write_text("".join(json.dumps(row) + "\n" for row in source), encoding="utf-8")
    return path


@contextmanager
def reviewing(*arguments):
    """Yields the page's link as soon as the command prints it."""
    command = [sys.executable, "-m", "regild", "review", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
