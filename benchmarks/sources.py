"""Time `add` and an export in place, without the features and models.

python benchmarks/sources.py [ROWS]
"""

import logging
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from regild import Project

NEW_ROWS = 1000


def write_rows(path: Path, numbers: range, mode: str = "wb") -> Path:
    rng, words = random.Random(numbers.start), [f"word{number}" for number in range(5000)]
    with path.open(mode) as file:
        for number in numbers:
            row = {"id": f"d{number}", "text": " ".join(rng.choices(words, k=20)), "label": f"class{number % 20}"}
            file.write(orjson.dumps(row) + b"\n")
    return path


@contextmanager
def timed(name: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    print(f"{name:40} {time.perf_counter() - wall:7.2f} s, of which {time.process_time() - processor:6.2f} s CPU")


def main(size: int) -> None:
    logging.getLogger("regild").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        corpus, folder = write_rows(Path(scratch, "corpus.jsonl"), range(size)), Path(scratch, "p")
        batch = write_rows(Path(scratch, "batch.jsonl"), range(size, size + NEW_ROWS))
        with timed("create"), Project.create(folder, corpus, encoder=None, prepare=False) as project:
            project.status()
        for name, source in {"add a new file of 1,000 rows": batch, "add the unchanged file": corpus}.items():
            with timed(name), Project.open(folder) as project:
                project.add(source, prepare=False)
                project.status()
        with Project.open(folder) as project:
            project.answer_all((project.case(f"d{number}"), "class0") for number in range(NEW_ROWS))
            with timed("export in place"):
                project.export(corpus, overwrite=True)
            write_rows(corpus, range(size + NEW_ROWS, size + 2 * NEW_ROWS), "ab")
            with timed("add the file, grown by 1,000 rows"):
                project.add(corpus, prepare=False)
                project.status()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
