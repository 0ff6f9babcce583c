"""Time every command, library call and page action on generated corpora of growing size.

Encoding is left aside (`--encoder none`); encoding.py measures it. Commands and the library each run in a process of
their own, and the figure in brackets is that process's peak memory.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

import synthetic
from common import print_table, timed

ANSWERS = 300
BATCH = 1_000
PEER_LIMIT = 100_000
CORPORA = {
    "documents": synthetic.documents,
    "tokens": synthetic.sentences,
    "classes": lambda size, seed=0: synthetic.documents(size, classes=5_000, seed=seed),
}


def process(*arguments):
    """(its time and peak memory, its output)"""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return f"{seconds(time.perf_counter() - start)} ({usage.ru_maxrss / 1e6:.1f} GB)", printed


def seconds(value):
    return f"{1000 * value:.0f} ms" if value < 1 else f"{value:.1f} s"


def p95(waits):
    return seconds(quantiles(waits, n=20)[-1])


def right_label(gold, item_id, positions):
    return [gold[item_id][position] for position in positions] if positions else gold[item_id]


def first_case(folder):
    from regild import Project

    with Project.open(folder / "project") as project:
        project.next()


def library(folder):
    from regild import Project

    gold, table = json.loads((folder / "gold.json").read_text()), {}
    with Project.open(folder / "project") as project:

        def review(mode):
            (case,) = project.next(mode=mode)
            project.answer(case, right_label(gold, case.id, case.positions))

        project.next()
        table["`next` and `answer`, 95th percentile"] = p95([timed(lambda: review("fix"))[0] for _ in range(ANSWERS)])
        table["`undo` and `next`"] = seconds(timed(lambda: (project.undo(), project.next()))[0])
        table["first audit case"] = seconds(timed(lambda: review("audit"))[0])
        table["later audit cases, 95th percentile"] = p95([timed(lambda: review("audit"))[0] for _ in range(40)])
        table["`estimate`"] = seconds(timed(project.estimate)[0])
        table["first `recheck` case"] = seconds(timed(lambda: review("recheck"))[0])
    print(json.dumps(table))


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


def page(folder, gold):
    """The server's time for each request that the page makes. review_pace.py adds the browser's."""
    import httpx2
    from review_server import reviewing

    ids, start, table = list(gold), time.perf_counter(), {}
    with reviewing(folder / "project") as address, httpx2.Client(base_url=f"{address}/api", timeout=600) as client:

        def ask(path, body=None):
            return client.request("GET" if body is None else "POST", path, json=body).raise_for_status().json()

        def review():
            ticket = ask("/next", {})["cases"][0]["ticket"]
            label = right_label(gold, ids[ticket["row"]], ticket["positions"])
            edits = [[at, at + 1, tag] for at, tag in zip(ticket["positions"], label, strict=False)]
            saving = {"ticket": ticket, "key": str(time.time_ns())}
            return ask("/answer", saving | ({"edits": edits} if edits else {"label": label}))["action"]

        client.headers["X-Regild-Project"] = ask("/session")["project"]
        ask("/next", {})
        table["start to first case"] = seconds(time.perf_counter() - start)
        table["next and answer, 95th percentile"] = p95([timed(review)[0] for _ in range(ANSWERS // 3)])
        for name, path, body in [
            ("pattern offers", f"/patterns?action={review()}", None),
            ("search", "/search", {"text": "bako"}),
            ("browse by score", "/search", {"by_score": True}),
            ("history", "/history", None),
            ("overview", "/overview", None),
            ("labels", "/labels", None),
        ]:
            table[name] = seconds(timed(lambda path=path, body=body: ask(path, body))[0])
    return table


def measure(kind, size, folder, brief):
    """Yields (step, figure)."""
    corpus, batch, project = folder / "corpus.jsonl", folder / "batch.jsonl", folder / "project"
    gold = synthetic.write(CORPORA[kind](size), corpus)
    synthetic.write(CORPORA[kind](BATCH, seed=1), batch)
    (folder / "gold.json").write_text(json.dumps(gold))

    def command(*arguments):
        return f"`regild {arguments[0]}`", process("-m", "regild", *arguments)[0]

    yield command("--help")
    yield command("init", project, corpus, "--encoder", "none")
    yield "library: start to first case", process(__file__, "--part", "first_case", folder)[0]
    total, printed = process(__file__, "--part", "library", folder)
    yield from ((f"library: {step}", figure) for step, figure in json.loads(printed).items())
    yield "library: all of those calls", total
    yield from ((f"page: {step}", figure) for step, figure in page(folder, gold).items())
    yield command("status", project)
    yield command("export", project, "-o", folder / "fixed.jsonl")
    if brief:
        return
    yield command("find", corpus, "-o", folder / "suspects.csv", "--encoder", "none")
    if kind == "documents" and size <= PEER_LIMIT:
        yield "peer of `find`: tf-idf and cleanlab", process(__file__, "--part", "peer", folder)[0]
    yield command("predict", project, batch, "-o", folder / "predicted.csv")
    yield command("duplicates", project)
    yield command("report", project, "-o", folder / "report.html")
    yield command("add", project, batch)
    yield command("purge", project, next(iter(gold)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    usual = [f"documents:{size}" for size in (1_000, 100_000, 1_000_000)]
    usual += ["tokens:200000", "tokens:2000000", "classes:200000"]
    parser.add_argument("corpora", nargs="*", default=usual, metavar="KIND:UNITS", help=f"kinds: {', '.join(CORPORA)}")
    parser.add_argument("--brief", action="store_true", help="stop after `export`")
    parser.add_argument("--part", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.part:
        {"first_case": first_case, "library": library, "peer": peer}[arguments.part[0]](Path(arguments.part[1]))
        return
    table = {}
    for name in arguments.corpora:
        kind, size = name.split(":")
        with tempfile.TemporaryDirectory() as folder:
            for step, figure in measure(kind, int(size), Path(folder), arguments.brief):
                table.setdefault(step, {})[name] = figure
                print(f"{name}  {step}: {figure}", file=sys.stderr, flush=True)
    rows = [[step, *(figures.get(name, "") for name in arguments.corpora)] for step, figures in table.items()]
    print_table(["step", *arguments.corpora], rows)


if __name__ == "__main__":
    main()
