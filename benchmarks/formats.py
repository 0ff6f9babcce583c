"""Seconds to read 100,000 items in each format, and to export them with one label in a hundred corrected.

The corpus is generated: texts of 30 words, or sentences of 12 tokens. Reading is the step of every import that turns
the file into a list of checked items. Export is `Project.export`, to the source's own shape. For class folders, `cat`
and `cp -r` of the same files are timed too. That makes 300,000 files: set TMPDIR to choose their disk.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from common import print_table, timed

from regild import Project
from regild.corpus.item import Item
from regild.formats import OutputRow, ReadOptions, catalogue
from regild.formats.conversion import convert
from regild.project.imports.batch import read_batches

DOCUMENTS = [
    "csv",
    "tsv",
    "jsonl",
    "json",
    "parquet",
    "xlsx",
    "fasttext",
    "label-studio",
    "prodigy",
    "doccano",
    "folders",
]
CASES = {name: (name, "single") for name in DOCUMENTS} | {
    "conllu": ("conllu", "tokens"),
    "conll": ("conll", "tokens"),
    "doccano-spans": ("doccano", "tokens"),
}


def entries(rows, task):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyzé", k=rng.randint(2, 9))) for _ in range(20_000)]
    for row in range(rows):
        if task == "tokens":
            tokens = rng.choices(words, k=12)
            item = Item(f"s{row}", " ".join(tokens), rng.choices(["O", "B-PER", "B-LOC"], [10, 1, 1], k=12), tokens)
        else:
            item = Item(f"d{row}", " ".join(rng.choices(words, k=30)), f"topic{row % 20}")
        yield OutputRow(item, {"split": "train"})


def measure(name, rows):
    format, task = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        source, target = (Path(folder, stem + catalogue.FORMATS[format].suffixes[0]) for stem in ("in", "out"))
        convert(entries(rows, task), source, format, task, [])
        reading_seconds, [batch] = timed(lambda: read_batches(source, ReadOptions()))
        items = batch.items
        del batch
        assert len(items) == rows
        with Project.create(None, source, encoder=None, prepare=False) as project:
            for row in range(0, rows, 100):
                case = project.case(items[row].id or str(row + 1), [0])
                project.answer(case, ["B-NEW"] if task == "tokens" else "new")
            del items
            export_seconds, report = timed(lambda: project.export(target))
        assert (report.items, report.changed) == (rows, len(range(0, rows, 100)))
        yield name, f"{reading_seconds:.1f}", f"{export_seconds:.1f}"
        if format == "folders" and shutil.which("cp"):
            commands = (["find", source, "-type", "f", "-exec", "cat", "{}", "+"], ["cp", "-r", source, f"{target}-cp"])
            floor = [timed(partial(subprocess.run, words, stdout=subprocess.DEVNULL, check=True)) for words in commands]
            yield "cat, cp -r", *(f"{seconds:.1f}" for seconds, _ in floor)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="FORMAT", help=f"default: all of {', '.join(CASES)}")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    results = (row for name in arguments.names or CASES for row in measure(name, arguments.rows))
    print_table(["format", "read", "export"], results)
