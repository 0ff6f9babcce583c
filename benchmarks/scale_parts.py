"""The steps of scale.py that are not commands. Each part runs in its own process, and prints a line for each figure."""

import json
import sys
import threading
import time
import traceback
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import quantiles

from common import timed
from scale import FAILED, seconds

ANSWERS, BATCH = 300, 1_000


def record(step, work, times=1):
    """Print the time that `work` takes, or the 95th percentile of several."""
    try:
        waits = [timed(work)[0] for _ in range(times)]
        figure = seconds(waits[0] if times == 1 else quantiles(waits, n=20)[-1])
    except Exception:
        traceback.print_exc()
        figure = FAILED
    print(f"{step}{', 95th percentile' if times > 1 else ''}\t{figure}", flush=True)


def generate(folder, kind, size):
    import synthetic

    rows = {
        "documents": synthetic.documents,
        "tokens": synthetic.sentences,
        "pairs": synthetic.pairs,
        "votes": synthetic.votes,
        "sets": synthetic.label_sets,
        "classes": partial(synthetic.documents, classes=5_000),
    }[kind]
    gold = synthetic.write(rows(int(size)), folder / "corpus.jsonl")
    gold |= synthetic.write(rows(BATCH, seed=2), folder / "labelled.jsonl")  # the next rows to be added
    gold |= synthetic.write(rows(BATCH, seed=3), folder / "appended.jsonl")
    unlabelled = (row | dict.fromkeys(row.keys() & {"tags", "label", "votes"}) for row in rows(BATCH, seed=1))
    gold |= synthetic.write(unlabelled, folder / "batch.jsonl")
    (folder / "gold.json").write_text(json.dumps(list(gold.values())))


def right_labels(folder):
    """A function from a case's row and positions to its right label."""
    gold = json.loads((folder / "gold.json").read_text())
    return lambda row, positions: [gold[row][at] for at in positions] if positions else gold[row]


def open_project(folder):
    from regild import Project

    return Project.open(folder / "project")


def first_case(folder):
    with open_project(folder) as project:
        project.next()


def add(folder):
    corpus = folder / "corpus.jsonl"
    with open_project(folder) as project:
        record("library: `add` of a new file", lambda: project.add(folder / "labelled.jsonl"))
        record("library: first case after that", project.next)
    with corpus.open("ab") as file:
        file.write((folder / "appended.jsonl").read_bytes())
    with open_project(folder) as project:
        record("library: `add` of the first file, grown", lambda: project.add(corpus))
        project.next()


def edit(folder):
    """Someone deletes the source's first row."""
    corpus = folder / "corpus.jsonl"
    corpus.write_bytes(corpus.read_bytes().partition(b"\n")[2])
    with open_project(folder) as project:
        record("library: `add` of the first file, edited", lambda: project.add(corpus))
        record("library: first case after the edit", project.next)


def ask(folder):
    """A server that replies at once, always with the first label."""
    with open_project(folder) as project:
        reply = json.dumps({"choices": [{"message": {"content": project.labels[0]}}]}).encode()

        class Model(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n" + reply)

        with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}/v1"
            record("library: `ask` about 200", lambda: project.ask(url, "instant"))
            record("library: first case after `ask`", project.next)
            server.shutdown()


def holdout(folder):
    right = right_labels(folder)
    with open_project(folder) as project:
        record("library: first 100 holdout cases", lambda: answer_next(project, right, "holdout", 100))
    with open_project(folder) as project:
        record("library: first case after reopening with those", project.next)


def learn(folder):
    """On the batch that was added, whose answers need not be right to be timed."""
    with open_project(folder) as project:

        def label():
            (case,) = project.next(mode="learn")
            project.answer(case, case.suggestion)

        record("library: first `learn` case", label)
        record("library: later `learn` cases", label, 40)


def answer_next(project, right, mode, count=1):
    project.answer_all((case, right(case.row, case.positions)) for case in project.next(count, mode=mode))


def library(folder):
    right = right_labels(folder)
    with open_project(folder) as project:
        review, name = partial(answer_next, project, right), project.labels[0]
        project.next()
        for step, *work in [
            ("`next` and `answer`", lambda: review("fix"), ANSWERS),
            ("`next` and `answer` in `teach`", lambda: review("teach"), ANSWERS),
            ("`undo` and `next`", lambda: (project.undo(), project.next())),
            ("`next(100)` and `answer_all`", lambda: review("fix", 100)),
            ("`case` and `skip`", lambda: project.skip(project.case("s0-1"))),
            ("`next` in one split", lambda: project.next(split="test")),
            ("`teaching_progress`", project.teaching_progress),
            ("`auto_correct`", project.auto_correct),
            ("first audit case", lambda: review("audit")),
            ("later audit cases", lambda: review("audit"), 40),
            ("`estimate`", project.estimate),
            ("first `recheck` case", lambda: review("recheck")),
            ("`patterns`", project.patterns),
            ("`changes`", project.changes),
            ("`rename_label` and `next`", lambda: (project.rename_label(name, "renamed"), project.next())),
        ]:
            if "split" not in step or project.groups():
                record(f"library: {step}", *work)
        project.undo()  # the rename


def page(folder):
    """The server's time for the requests that the page makes. review_pace.py adds the browser's."""
    from review_server import requests_to, reviewing

    right, start, actions, keys = right_labels(folder), time.perf_counter(), [], map(str, range(10**9))
    with reviewing(folder / "project") as link, requests_to(link) as ask:

        def saving():
            return {"ticket": ask("/next", {}).json()["cases"][0]["ticket"], "key": next(keys)}

        def review():
            given = saving()
            positions = given["ticket"]["positions"]
            label = right(given["ticket"]["row"], positions)
            edits = [[at, at + 1, tag] for at, tag in zip(positions, label, strict=False)]
            actions.append(ask("/answer", given | ({"edits": edits} if edits else {"label": label})).json()["action"])

        def panels(*paths):
            return lambda: [ask(path) for path in paths]

        ask("/next", {})
        print(f"page: start to first case\t{seconds(time.perf_counter() - start)}", flush=True)
        for step, *work in [
            ("next and answer", review, ANSWERS // 3),
            ("the tally", panels("/tally"), 20),
            ("first case in `teach`", lambda: (ask("/approach", {"teaching": True}), review())),
            ("next and answer in `teach`", review, ANSWERS // 3),
            ("progress of teaching", panels("/teaching")),
            ("the model's corrections", lambda: ask("/corrections", {})),
            ("apply them", lambda: ask("/corrections/apply", {"key": next(keys)})),
            ("next and tally after that", lambda: (review(), ask("/tally"))),
            ("first pattern offers", lambda: ask(f"/patterns?action={actions.pop()}")),
            ("later pattern offers", lambda: ask(f"/patterns?action={actions.pop()}"), 20),
            ("skip and undo", lambda: (ask("/skip", saving()), ask("/undo", {"key": next(keys)}))),
            ("first search", lambda: ask("/search", {"text": "bako"})),
            ("later search", lambda: ask("/search", {"text": "mila"})),
            ("browse by score", lambda: ask("/search", {"by_score": True})),
            ("filter by score", lambda: ask("/search", {"min_score": 0.9})),
            ("open an item", panels("/items/2")),
            ("history", panels("/history")),
            ("overview", panels("/status", "/overview", "/agreement", "/estimate", "/learning", "/drift")),
            ("findings", panels("/findings")),
            ("labels", panels("/labels")),
            ("download the changes", panels("/download/changes")),
        ]:
            record(f"page: {step}", *work)


def peer(folder):
    """cleanlab on tf-idf with five-fold logistic regression."""
    import numpy as np
    from cleanlab.rank import get_label_quality_scores
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    rows = [json.loads(line) for line in (folder / "corpus.jsonl").read_text().splitlines()]
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    vectors = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), min_df=2).fit_transform(
        row["text"] for row in rows
    )
    chances = cross_val_predict(LogisticRegression(C=10), vectors, labels, cv=5, method="predict_proba")
    np.argsort(get_label_quality_scores(labels, chances))


PARTS = (generate, first_case, add, edit, ask, library, page, holdout, learn, peer)

if __name__ == "__main__":
    parts = {part.__name__: part for part in PARTS}
    parts[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
