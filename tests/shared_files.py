"""A corpus file that someone else reads and edits, with other libraries than regild's readers."""

import csv
import gzip
import json

from support import require_module

from regild import Project

WORDS = ["alder", "birch", "cedar", "damson", "elm", "fir", "ginkgo", "hazel", "ivy", "juniper"]


def row(number, label="old", **changes):
    word = WORDS[number]
    return {"id": f"d{number}", "text": f"{word} {word}s {word}ed {word}ing {word}ly", "label": label} | changes


class SharedFile:
    def __init__(self, path, rows=None):
        self.path, self.suffix = path, path.name.partition(".")[2]
        self.write([row(number) for number in range(6)] if rows is None else rows)

    def project(self, folder=None, answers=(), **options):
        project = Project.create(folder, self.path, encoder=None, prepare=False, **options)
        for name, label in dict(answers).items():
            project.answer(project.case(name), label)
        return project

    def labels(self):
        return [one["label"] for one in self.read()]

    def edit(self, place, **cells):
        rows = self.read()
        rows[place] |= cells
        self.write(rows)

    def append(self, *rows):
        self.write([*self.read(), *rows])

    def delete(self, *places):
        self.write([one for place, one in enumerate(self.read()) if place not in places])

    def read(self, path=None):
        path = path or self.path
        if self.suffix == "csv":
            with path.open(newline="") as file:
                return [{key: value or None for key, value in one.items()} for one in csv.DictReader(file)]
        if self.suffix == "xlsx":
            header, *lines = require_module("openpyxl").load_workbook(path).active.values
            return [dict(zip(header, line, strict=True)) for line in lines if any(line)]
        if self.suffix == "parquet":
            return require_module("pyarrow.parquet").read_table(path).to_pylist()
        data = gzip.decompress(path.read_bytes()) if self.suffix.endswith(".gz") else path.read_bytes()
        return json.loads(data) if self.suffix == "json" else [json.loads(line) for line in data.splitlines() if line]

    def write(self, rows):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.suffix == "csv":
            with self.path.open("w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
        elif self.suffix == "xlsx":
            book = require_module("openpyxl").Workbook()
            for line in [rows[0], *(one.values() for one in rows)]:
                book.active.append(list(line))
            book.save(self.path)
        elif self.suffix == "parquet":
            table = require_module("pyarrow").Table.from_pylist(rows)
            require_module("pyarrow.parquet").write_table(table, self.path)
        else:
            text = json.dumps(rows) if self.suffix == "json" else "".join(json.dumps(one) + "\n" for one in rows)
            self.path.write_bytes(gzip.compress(text.encode(), mtime=0) if ".gz" in self.suffix else text.encode())
