"""Time the commands, the library's calls and the page's requests on generated corpora of growing size.

Encoding is left aside (`--encoder none`); encoding.py measures it. A figure in brackets is the peak memory of the
step's process. Each figure goes to standard error as it comes, and one table to standard output at the end, even
after Ctrl-C. A step that fails is marked so, the others still run, and the exit status is 1.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import print_table

# A child's peak memory is never reported below its parent's, so this process loads nothing large.
PARTS = Path(__file__).with_name("scale_parts.py")
KINDS = {
    "documents": "{:,} documents",
    "tokens": "{:,} tokens",
    "pairs": "{:,} pairs with evidence",
    "votes": "{:,} rated documents",
    "sets": "{:,} multi-label documents",
    "classes": "{:,} texts in 5,000 classes",
}
OPTIONS = {"pairs": ["--text-column", "premise,hypothesis", "--opinion-column", "llm"]}
USUAL = [f"{kind}:{10**power}" for kind in ("documents", "tokens") for power in (3, 5, 6)]
PEER_LIMIT = 10_000  # at 100,000 it takes ten minutes
FAILED = "failed"


def seconds(value):
    return f"{1000 * value:.0f} ms" if value < 1 else f"{value:.1f} s"


def process(step, *arguments):
    """Yields (step, figure) for each line that a part prints, and then for the whole process."""
    start, is_part = time.perf_counter(), arguments[0] == PARTS
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as child:
        for line in child.stdout:
            if is_part:
                yield line.rstrip("\n").split("\t")
        _, status, usage = os.wait4(child.pid, 0)
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    if step or status:
        yield step or arguments[1], FAILED if status else f"{seconds(time.perf_counter() - start)} ({gigabytes:.1f} GB)"


def measure(kind, size, folder, brief):
    """Yields (step, figure). The steps share one project, so their order matters."""
    corpus, batch, project = folder / "corpus.jsonl", folder / "batch.jsonl", folder / "project"
    classifier = folder / "saved.classifier"

    def command(*arguments, remark=""):
        return process(f"`regild {arguments[0]}`{remark}", "-m", "regild", *arguments)

    def part(name, step=None, *arguments):
        return process(step, PARTS, name, folder, *arguments)

    yield from part("generate", None, kind, size)
    yield from command("--help")
    options = ["--encoder", "none", *OPTIONS.get(kind, ())]
    yield from command("init", project, corpus, *options)
    yield from part("first_case", "library: start to first case")
    yield from part("library", "library: all of those calls")
    yield from part("first_case", "library: start to first case, after those answers")
    yield from part("page")
    for name in ("status", "audit", "labels"):
        yield from command(name, project)
    yield from command("auto-correct", project, "--dry-run", remark=" with `--dry-run`")
    yield from command("auto-correct", project)
    yield from command("export", project, "-o", folder / "fixed.jsonl")
    yield from command("check", project, remark=" of the project")
    yield from command("check", folder / "labelled.jsonl", "--against", project, remark=" of a batch against it")
    if kind != "classes":  # too many for a prompt
        yield from part("ask")
    yield from command("backup", project, "-o", folder / "backup")
    yield from command("duplicates", project)
    yield from command("report", project, "-o", folder / "report.html")
    if brief:
        return
    yield from command("predict", project, batch, "-o", folder / "first.csv", remark=", which trains")
    yield from command("predict", project, batch, "-o", folder / "again.csv", remark=" again")
    yield from command("save-classifier", project, "-o", classifier)
    yield from command("predict", classifier, batch, "-o", folder / "alone.csv", remark=" with that file")
    yield from part("add")
    if kind == "documents":  # each of these fits the whole corpus again
        yield from command("find", corpus, "-o", folder / "suspects.csv", *options)
        if size <= PEER_LIMIT:
            yield from part("peer", "peer of `find`: tf-idf and cleanlab")
        yield from command("uninformative", project)
        yield from command("add", project, batch)
        yield from command("drift", project)
        yield from part("learn")
        yield from part("holdout")
        yield from command("curve", project)
    yield from command("export", project, "-o", corpus, "--overwrite", remark=" over its source")
    yield from part("edit")
    yield from command("purge", project, "s0-0")


def corpus_argument(text):
    kind, _, size = text.partition(":")
    if kind not in KINDS or not size.isdecimal():
        raise argparse.ArgumentTypeError(f"give KIND:UNITS, such as documents:1000; the kinds are {', '.join(KINDS)}")
    return kind, int(size)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", type=corpus_argument, metavar="KIND:UNITS", help=" ".join(USUAL))
    parser.add_argument("--brief", action="store_true", help="stop after `report`")
    arguments = parser.parse_args()
    corpora, table, start = arguments.corpora or list(map(corpus_argument, USUAL)), {}, time.perf_counter()
    columns = [KINDS[kind].format(size) for kind, size in corpora]
    try:
        for column, (kind, size) in zip(columns, corpora, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                for step, figure in measure(kind, size, Path(folder), arguments.brief):
                    table.setdefault(step, {})[column] = figure
                    minutes = (time.perf_counter() - start) / 60
                    print(f"[{minutes:4.1f} min] {column}, {step}: {figure}", file=sys.stderr, flush=True)
    finally:
        rows = [[step, *(figures.get(column, "") for column in columns)] for step, figures in table.items()]
        print_table(["step", *columns], rows)
    sys.exit(any(FAILED in figures.values() for figures in table.values()))


if __name__ == "__main__":
    main()
