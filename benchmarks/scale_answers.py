"""How the time to reopen a project, and a server's memory, grow with the number of answers. It needs Linux.

Every answer goes through the page's requests, to a real `regild review`. Memory leaves out the cache files that are
mapped. Times are the least of three, while the server is idle.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import print_table, timed
from review_server import requests_to, serving
from scale import PARTS, seconds
from scale_parts import first_case, right_labels

BATCH = 20
REPORTED = (1_000, 5_000, 8_000, 12_000, 16_000, 20_000)


def run(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def best_time(work):
    return seconds(min(timed(work)[0] for _ in range(3)))


def megabytes(pid):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1000


def wait_until_idle(pid):
    def ticks():
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))

    before = -2
    while (now := ticks()) > before + 1:
        before = now
        time.sleep(0.3)


def measure(folder):
    right = right_labels(folder)
    with serving(folder / "project") as (link, pid), requests_to(link) as ask:
        for answers in range(BATCH, REPORTED[-1] + 1, BATCH):
            for case in ask("/next", {"mode": "fix", "count": BATCH}).json()["cases"]:
                ticket = case["ticket"]
                ask("/answer", {"ticket": ticket, "key": str(ticket["row"]), "label": right(ticket["row"], None)})
            if answers in REPORTED:
                for _ in range(2):  # the refit under way, and then the one that is due
                    ask("/next", {"mode": "fix"})
                    wait_until_idle(pid)
                yield [
                    f"{answers:,}",
                    f"{megabytes(pid)} MB",
                    best_time(lambda: run(PARTS, "first_case", folder)),
                    best_time(lambda: first_case(folder)),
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
