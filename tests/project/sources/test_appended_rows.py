"""A large file that has grown is read from where it ended, with the same result as reading it whole."""

import json
import random

import pytest
from shared_files import SharedFile, row

from regild import Project, ProjectError
from regild.project.imports import reread, service

LABELS = ["ant", "bee", "cat"]


@pytest.fixture
def tails(monkeypatch):
    """The number of records in each batch that was read without its file's earlier ones."""
    sizes, appended = [], reread._appended

    def noted(*arguments):
        if batch := appended(*arguments):
            sizes.append(len(batch.items))
        return batch

    monkeypatch.setattr(reread, "_LARGE", 0)
    monkeypatch.setattr(reread, "_appended", noted)
    return sizes


def line(suffix, name, text, label):
    if suffix == "jsonl":
        return json.dumps({"text": text, "label": label} | ({"id": name} if name else {})) + "\n"
    if suffix == "txt":
        return (f"__label__{label} " if label else "") + text + "\n"
    return (",", "\t")[suffix == "tsv"].join([name] * bool(name) + [text, label or ""]) + "\n"


def stored(project):
    with project.workspace.synced():
        return list(project.workspace.content.items())


def history(folder, suffix, has_ids, seed):
    """All that a user sees of some appends, between answers, renames, exports, purges and other edits."""
    rng, path, seen, number = random.Random(seed), folder / f"corpus.{suffix}", [], 0

    def lines(count):
        nonlocal number
        for _ in range(count):
            number += 1
            name, text = (rng.randint(1, number) if rng.random() < 0.05 else number for _ in range(2))
            label = rng.choices([*LABELS, None, "NA", "Ant", "dog"], [9, 9, 9, 3, 1, 1, 1])[0]
            yield line(suffix, has_ids and f"d{name}", f"text number {text} of the file", label)

    folder.mkdir()
    header = line(suffix, has_ids and "id", "text", "label") if suffix in ("csv", "tsv") else ""
    first = [line(suffix, has_ids and f"a{at}", f"one of the first {at}", LABELS[at % 3]) for at in range(9)]
    path.write_text(header + "".join(first))
    with Project.create(folder / "p", path, encoder=None, prepare=False) as project:
        for _ in range(8):
            names = [item.id for item in stored(project) if item.text]
            step = rng.choice(["answer"] * 4 + ["rename", "overwrite", "purge", "delete"])
            if step == "answer":
                project.answer(project.case(rng.choice(names)), rng.choice(project.labels))
            elif step == "rename":
                project.rename_label(rng.choice(project.labels), rng.choice(["eel", "fox"]) + str(number))
            elif step == "overwrite":
                project.export(path, overwrite=True)
            elif step == "purge":
                project.purge([rng.choice(names)])
            else:
                path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
            with path.open("a") as file:
                file.writelines(lines(rng.randint(1, 3)))
            report = project.add(path, prepare=False)
            project.export(folder / f"out.{suffix}", overwrite=True)
            seen.append((report.added, report.updated, report.unchanged, report.removed, report.rows))
            seen += [stored(project), (folder / f"out.{suffix}").read_text()]
    return seen


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("suffix", "has_ids"), [("jsonl", True), ("jsonl", False), ("csv", True), ("tsv", False), ("txt", False)]
)
def test_reading_the_end_is_reading_the_whole(tmp_path, tails, monkeypatch, suffix, has_ids, seed):
    quick = [history(tmp_path / f"quick{run}", suffix, has_ids, f"{suffix}{seed}{run}") for run in range(2)]
    assert tails
    monkeypatch.setattr(reread, "_LARGE", 10**9)
    assert quick == [history(tmp_path / f"whole{run}", suffix, has_ids, f"{suffix}{seed}{run}") for run in range(2)]


@pytest.mark.parametrize(
    ("suffix", "ending", "more", "is_quick"),
    [
        ("csv", "", "d6,plain words,old\n", True),
        ("csv", "", "d6,not yet labelled,\n", True),
        ("csv", "", 'd6,"two\nlines, quoted",old\n', True),
        ("csv", "", "d6,a new label,new\n", False),
        ("csv", "", "d2,a known id,old\n", False),
        ("csv", "", "d6,one cell,too many,old\n", False),
        ("csv", "", "id,text,label\nd6,a second header,old\n", False),
        ("csv", "d6,no line end,old", "er\n", False),
        ("csv", 'd6,"an open quote,old\n', 'd7,is closed",old\nd8,words,old\n', False),
        ("jsonl", "", '{"id": "d6", "text": "a new column", "label": "old", "annotator": "A"}\n', False),
        ("jsonl", "", '{"id": "d6", "text": "cut sh\n', False),
    ],
)
def test_rows_that_could_change_the_reading_have_the_file_read_whole(tmp_path, tails, suffix, ending, more, is_quick):
    file = SharedFile(tmp_path / f"corpus.{suffix}")
    file.path.write_bytes(file.path.read_bytes() + ending.encode())
    project = file.project(answers={"d1": "ours"})
    file.path.write_bytes(file.path.read_bytes() + more.encode())
    project.add(file.path, prepare=False)
    assert bool(tails) == is_quick
    for one, name in ((project, "grown"), (file.project(answers={"d1": "ours"}), "fresh")):
        one.export(tmp_path / f"{name}.{suffix}")
    assert (tmp_path / f"grown.{suffix}").read_bytes() == (tmp_path / f"fresh.{suffix}").read_bytes()


def test_a_conflict_among_the_new_rows_names_its_lines_in_the_whole_file(table, tails):
    project = table.project()
    table.append(row(6), row(7, id="d6"))
    assert "(line 8 and line 9, now 'd6#2')" in " ".join(project.add(table.path, prepare=False).notes)
    assert tails == [2]


def test_a_purge_between_reading_and_saving_brings_no_text_back(table, tails, monkeypatch, tmp_path):
    project, save = table.project(tmp_path / "p"), service.import_batches
    table.append(row(6))
    with monkeypatch.context() as patch, pytest.raises(ProjectError, match="Try again"):
        patch.setattr(service, "import_batches", lambda *arguments: (project.purge(["d0"]), save(*arguments)))
        project.add(table.path, prepare=False)
    assert project.add(table.path, prepare=False).added == 1
    assert not any(b"alder" in copy.read_bytes() for copy in (tmp_path / "p" / "sources").iterdir())
