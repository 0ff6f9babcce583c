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
def serving(*arguments):
    """Yields the page's link as soon as the command prints it, and the process's id."""
    command = [sys.executable, "-m", "regild", "review", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line))), process.pid
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


@contextmanager
def reviewing(*arguments):
    with serving(*arguments) as (link, _):
        yield link


@contextmanager
def requests_to(link):
    """Yields a function that makes one of the page's requests: a POST if it has a body."""
    import httpx2

    address, token = link.split("/#token=")
    with httpx2.Client(base_url=f"{address}/api", headers={"Authorization": f"Bearer {token}"}, timeout=900) as client:

        def ask(path, body=None):
            return client.request("GET" if body is None else "POST", path, json=body).raise_for_status()

        client.headers["X-Regild-Project"] = ask("/session").json()["project"]
        yield ask
