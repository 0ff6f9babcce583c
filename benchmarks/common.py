"""What the benchmarks share: reading the public corpora, timing, and printing a table."""

import argparse
import gzip
import json
import time
from pathlib import Path


def parser(description):
    """A parser with `--data`: a folder of NAME.jsonl.gz corpora, as docs/benchmarks.md describes."""
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    made.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    return made


def load(folder, name):
    """Rows with `id`, `text` or `tokens`, `gold` and perhaps `silver`."""
    with gzip.open(Path(folder, f"{name}.jsonl.gz"), "rt", encoding="utf-8") as file:
        return [json.loads(line) | {"id": f"r{number}"} for number, line in enumerate(file)]


def as_source(rows, label="silver"):
    """What a user would have: ids, texts, one column of labels, and who or what else labelled."""
    content, column = ("tokens", "tags") if "tokens" in rows[0] else ("text", "label")
    return [
        {"id": row["id"], **(row.get("fields") or {content: row[content]}), column: row.get(label)}
        | {name: row[name] for name in ("annotator", "llm") if name in row}
        for row in rows
    ]


def project_options(rows):
    """What that user would say about the columns."""
    columns = {"annotator_column": "annotator", "opinion_column": "llm"}
    options = {option: name for option, name in columns.items() if name in rows[0]}
    return options | ({"text_column": list(rows[0]["fields"])} if "fields" in rows[0] else {})


def timed(work):
    """(seconds, result)"""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def print_table(columns, rows):
    """Markdown, ready for the docs."""
    for line in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
