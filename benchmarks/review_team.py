"""Many reviewers at once, over HTTP, on SQLite or PostgreSQL: lost answers, cases served twice, and waits.

Each simulated reviewer sends what the page sends: it saves an answer, asks for the next cases, asks for a pattern
after a correction, and refreshes its counts. The page itself does not wait for these, since it holds cases ahead.
"""

import http.client
import json
import random
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from common import as_source, load, parser, print_table
from review_server import reviewing, write_corpus

from regild import Project

AHEAD, AHEAD_WHEN_SLOW, SLOW_REPLY = 2, 7, 0.06  # as in the page's queue.js


class Reviewer:
    def __init__(self, link, name):
        address, token = link.split("/#token=")
        self.name, self.connection = name, http.client.HTTPConnection(address.removeprefix("http://"))
        self.headers = {"Content-Type": "application/json", "X-Regild-Reviewer": name}
        self.headers["Authorization"] = f"Bearer {token}"
        self.headers["X-Regild-Project"] = self.call("session")["project"]
        self.answered, self.waits, self.rechecks, self.is_slow = [], [], 0, False

    def call(self, path, body=None):
        method, payload = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self.connection.request(method, f"/api/{path}", payload, self.headers)
        response = self.connection.getresponse()
        reply = json.loads(response.read())
        assert response.status == 200, reply
        return reply

    def fetch(self, held):
        """The cases after the first of `held`, which is on the screen."""
        start, count = time.perf_counter(), 1 + (AHEAD_WHEN_SLOW if self.is_slow else AHEAD)
        cases = self.call("next", {"count": count, "holding": [case["ticket"] for case in held]})["cases"]
        self.is_slow = bool(held) and time.perf_counter() - start > SLOW_REPLY
        return [case for case in cases if not held or case["id"] != held[0]["id"]]

    def work(self, gold, count, pause):
        rng = random.Random(self.name)
        time.sleep(rng.uniform(0, pause))
        held = self.fetch([])
        for number in range(count):
            time.sleep(rng.uniform(0, 2 * pause))
            case, *held = held
            start = time.perf_counter()
            saved = self.call("answer", {"key": uuid.uuid4().hex, "ticket": case["ticket"], "label": gold[case["id"]]})
            if not self.is_slow or len(held) <= 1 + AHEAD:
                held = held[:1] + self.fetch(held)
            self.waits.append(time.perf_counter() - start)
            self.answered.append(case["id"])
            if case["ticket"]["mode"] == "recheck":  # a second look on purpose
                self.rechecks += 1
            if gold[case["id"]] != case["label"]:
                self.call(f"patterns?action={saved['action']}")
            if number % 5 == 0:
                self.call("tally")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--db", help="postgresql://...; SQLite if absent")
    arguments.add_argument("--reviewers", type=int, default=20)
    arguments.add_argument("--answers", type=int, default=5000)
    arguments.add_argument("--pause", type=float, default=1.0, help="a reviewer's mean seconds between answers")
    options = arguments.parse_args()
    rows = load(options.data, "noisyag-med")
    gold = {row["id"]: row["gold"] for row in rows}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "team.regild")
        corpus = write_corpus(Path(scratch, "corpus.jsonl"), as_source(rows))
        Project.create(folder, corpus, db=options.db).close()
        with reviewing(folder) as link, ThreadPoolExecutor(options.reviewers) as threads:
            team = [Reviewer(link, f"reviewer {number}") for number in range(options.reviewers)]
            team[0].fetch([])
            start = time.perf_counter()
            list(threads.map(lambda one: one.work(gold, options.answers // len(team), options.pause), team))
            seconds = time.perf_counter() - start
        with Project.open(folder) as project:
            actions = project.history(limit=2 * options.answers)
    given = Counter((one.name, item) for one in team for item in one.answered)
    lost = given - Counter((action.reviewer, action.changes[0].id) for action in actions)
    twice = given.total() - len({item for _, item in given}) - sum(one.rechecks for one in team)
    waits = np.percentile([wait for one in team for wait in one.waits], [50, 95])
    print_table(
        ["store", "answers", "a second", "lost", "served twice", "answer and next: median", "95th percentile"],
        [
            [
                "PostgreSQL" if options.db else "SQLite",
                given.total(),
                f"{given.total() / seconds:.0f}",
                lost.total(),
                twice,
                *(f"{1000 * wait:.0f} ms" for wait in waits),
            ]
        ],
    )


if __name__ == "__main__":
    main()
