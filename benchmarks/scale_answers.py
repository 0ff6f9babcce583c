"""How the time to reopen a project, and a server's memory, grow with the number of answers. It needs Linux.

Most answers are given in bulk, and the last 20 of each thousand through the page's requests, to a server in this
process. Times are CPU time, the least of three. Memory leaves out the cache files that are mapped.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import print_table
from scale import PARTS, seconds
from scale_parts import answer_next, first_case, open_project, right_labels
from starlette.testclient import TestClient

from regild.web.activity import is_under_way
from regild.web.app import create_app
from regild.web.context import Site

STEP, BY_PAGE = 1_000, 20
REPORTED = (1_000, 5_000, 12_000, 16_000, 20_000)


def run(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def cpu_time(work):
    def used():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once():
        start = used()
        work()
        return used() - start

    return seconds(min(once() for _ in range(3)))


def megabytes():
    return int(re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1000


def settle(client):
    """Lets the refits end, so that the next process finds them."""
    for _ in range(2):
        client.post("/next", json={}).raise_for_status()
        while is_under_way():
            time.sleep(0.05)


def measure(folder):
    right = right_labels(folder)
    with open_project(folder) as project:
        site = Site(project)
        project.workspace.use_background(site.activity.run)
        headers = {"X-Regild-Project": project.workspace.folder.id, "Authorization": f"Bearer {site.token}"}
        client = TestClient(create_app(site), "http://127.0.0.1/api", headers=headers)
        for answers in range(STEP, REPORTED[-1] + 1, STEP):
            answer_next(project, right, "fix", STEP - BY_PAGE)
            settle(client)
            for number in range(BY_PAGE):
                ticket = client.post("/next", json={"mode": "fix"}).json()["cases"][0]["ticket"]
                given = {"ticket": ticket, "key": f"{answers}-{number}", "label": right(ticket["row"], None)}
                client.post("/answer", json=given).raise_for_status()
            settle(client)
            if answers in REPORTED:
                yield [
                    f"{answers:,}",
                    f"{megabytes()} MB",
                    cpu_time(lambda: run(PARTS, "first_case", folder)),
                    cpu_time(lambda: first_case(folder)),
                ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=30_000)
    size = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(PARTS, "generate", folder, "documents", size)
        run("-m", "regild", "init", folder / "project", folder / "corpus.jsonl", "--encoder", "none")
        columns = ["answers", "memory", "reopening in a new process", "with regild already imported"]
        print_table(columns, list(measure(folder)))


if __name__ == "__main__":
    main()
