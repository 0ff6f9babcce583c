"""A source is known by its path, and comes back as it is now."""

import shutil

import pytest
from crawls import prose, write_crawl
from shared_files import SharedFile, row

from regild import InputError, Project
from regild.project.imports import service


def add(project, file):
    report = project.add(file.path, prepare=False)
    return report.added, report.updated, report.removed


def without_ids(*numbers):
    return [{"text": row(number)["text"], "label": "old"} for number in numbers]


def test_a_row_that_is_deleted_during_the_import_shifts_no_correction(shared, tmp_path, monkeypatch):
    stage = service.items.stage
    monkeypatch.setattr(service.items, "stage", lambda *arguments: (stage(*arguments), shared.delete(0)))
    project = shared.project(answers={"d2": "ours"})
    monkeypatch.undo()
    for target in (tmp_path / f"out.{shared.suffix}", shared.path):
        project.export(target, overwrite=True)
        assert [one["id"] for one in shared.read(target) if one["label"] == "ours"] == ["d2"]


@pytest.mark.parametrize("together", [True, False])
def test_two_files_that_count_from_zero_stay_two(tmp_path, together):
    train = SharedFile(tmp_path / "train.csv", [row(number, id=str(number)) for number in range(5)])
    test = SharedFile(tmp_path / "test.csv", [row(number + 5, id=str(number)) for number in range(3)])
    project = Project.create(None, [train.path, test.path][: 1 + together], encoder=None, prepare=False)
    project.add(test.path, prepare=False)
    for number in range(2):
        project.answer(project.case(f"test.csv:{number}"), "ours")
        project.export(tmp_path, overwrite=True)
        test.append(row(number + 8, id=str(number + 3)))
        assert project.add([train.path, test.path], prepare=False).added == 1
    assert (project.status().items, project.status().sources) == (10, ["train.csv", "test.csv"])
    assert (train.labels(), test.labels()) == (["old"] * 5, ["ours"] * 2 + ["old"] * 3)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["test.csv", "train.csv"]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    english = SharedFile(tmp_path / "en" / "train.csv", without_ids(0, 1))
    french = SharedFile(tmp_path / "fr" / "train.csv", without_ids(2, 3))
    project = Project.create(None, [english.path, french.path], encoder=None, prepare=False)
    project.answer(project.case("train.csv(2):1"), "ours")
    english.append(*without_ids(4))
    assert (add(project, english), add(project, french), project.status().items) == ((1, 0, 0), (0, 0, 0), 5)
    assert project.export(tmp_path / "out").files == [tmp_path / "out/en/train.csv", tmp_path / "out/fr/train.csv"]
    with pytest.raises(InputError, match="--overwrite"):
        project.export(tmp_path)
    project.export(tmp_path, overwrite=True)
    assert (english.labels(), french.labels()) == (["old"] * 3, ["ours", "old"])


@pytest.mark.parametrize("moved", ["both", "project", "file"])
@pytest.mark.parametrize("added", [False, True])
def test_a_moved_source_is_recognised_and_protected(tmp_path, moved, added):
    file = SharedFile(tmp_path / "here" / "a.csv", without_ids(0, 1, 2))
    folder, there = tmp_path / "here" / "p", tmp_path / "far" / "there"
    file.project(folder, {"1": "ours"}).close()
    there.mkdir(parents=True)
    if moved != "file":
        folder = folder.rename(there / "p")
    if moved != "project":
        file.path = file.path.rename(there / "a.csv")
    file.append(*without_ids(3))
    with Project.open(folder) as project:
        if added:
            assert add(project, file) == (1, 0, 0)
        with pytest.raises(InputError, match="--overwrite"):
            project.export(file.path)
        project.export(file.path, overwrite=True)
        assert (project.status().sources, file.labels()) == (["a.csv"], ["ours", "old", "old", "old"])


def test_a_copied_folder_works_on_its_own_file(tmp_path):
    file = SharedFile(tmp_path / "here" / "a.csv")
    file.project(tmp_path / "here" / "p", {"d0": "ours"}).close()
    copy = shutil.copytree(tmp_path / "here", tmp_path / "there")
    with Project.open(copy / "p") as project:
        project.export(copy, overwrite=True)
    assert (file.labels()[0], file.read(copy / "a.csv")[0]["label"]) == ("old", "ours")


def test_rows_that_leave_are_not_served_counted_or_exported_and_can_return(shared, tmp_path, db):
    out, original = tmp_path / f"out.{shared.suffix}", shared.path.read_bytes()
    with shared.project(tmp_path / "p", {"d0": "ours"}, db=db) as project, Project.open(tmp_path / "p") as other:
        shared.delete(0, 1)
        assert add(project, shared) == (0, 0, 2)
        for view in (project, other):
            assert (view.status().items, view.status().corrected, view.left(), view.changes()) == (4, 0, 4, [])
        assert (project.export(out).gone, shared.read(out)) == (["d0", "d1"], shared.read())
        assert project.history()[0].changes[0].id == "d0"
        shared.path.write_bytes(original)
        assert add(project, shared) == (2, 0, 0)
        assert (other.status().items, other.case("d0").label) == (6, "ours")


def test_an_earlier_version_comes_back_as_it_was(table, tmp_path):
    project, original = table.project(answers={"d0": "ours"}), table.path.read_bytes()
    table.edit(1, label="edited")
    table.append(row(6))
    project.export(table.path, overwrite=True)
    table.path.write_bytes(original)
    assert add(project, table) == (0, 1, 1)
    assert {case.id for case in project.next(9)} == {"d1", "d2", "d3", "d4", "d5"}
    project.export(tmp_path / "out.csv")
    assert table.read(tmp_path / "out.csv") == [row(0, "ours"), *map(row, range(1, 6))]


def test_a_file_that_leaves_its_folder_takes_its_rows_along(tmp_path):
    files = [SharedFile(tmp_path / "in" / f"{number}.csv", [row(number)]) for number in range(3)]
    project = Project.create(None, tmp_path / "in", encoder=None, prepare=False)
    files[0].path.unlink()
    assert project.add(tmp_path / "in", prepare=False).removed == 1
    assert [path.name for path in project.export(tmp_path / "out").files] == ["1.csv", "2.csv"]


def test_class_folders_and_crawls_are_sources_too(tmp_path):
    for name in ("a/1.txt", "a/2.txt", "b/3.txt"):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(name)
    pages = {f"http://a.test/{seed}": prose(seed) for seed in range(3)}
    project = Project.create(None, [tmp_path / "in", write_crawl(tmp_path / "a.warc", pages)], encoder=None)
    (tmp_path / "in/a/1.txt").unlink()
    (tmp_path / "in/a/2.txt").rename(tmp_path / "in/b/2.txt")
    write_crawl(tmp_path / "a.warc", dict(list(pages.items())[1:]))
    report = project.add([tmp_path / "in", tmp_path / "a.warc"], prepare=False)
    assert (report.added, report.updated, report.removed) == (0, 1, 2)
    assert (project.case("2.txt").label, project.status().items) == ("b", 4)


def test_without_ids_a_row_is_known_by_its_text_and_its_neighbours(tmp_path):
    file = SharedFile(tmp_path / "a.csv", without_ids(0, 1, 2, 0, 3, 4))
    project = file.project(answers={"4": "second", "6": "mended"})
    file.edit(5, text=row(4)["text"] + " again")
    file.delete(0)
    project.export(file.path, overwrite=True)
    assert file.labels() == ["old", "old", "second", "old", "mended"]


def test_a_new_row_of_a_template_is_not_the_one_that_it_replaces(tmp_path):
    file = SharedFile(tmp_path / "a.csv", [{"text": f"this is item number {n}", "label": "old"} for n in range(3)])
    project = file.project(answers={"3": "ours"})
    file.edit(2, text="this is item number 7")
    assert (project.export(file.path, overwrite=True).gone, file.labels()) == (["3"], ["old"] * 3)


def test_ids_that_count_the_rows_may_shift(tmp_path):
    file = SharedFile(tmp_path / "a.csv", [row(number, id=str(number)) for number in range(4)])
    project, original = file.project(answers={"2": "ours"}), file.path.read_bytes()
    file.write([row(number + 1, id=str(number)) for number in range(3)])
    project.export(file.path, overwrite=True)
    assert (file.labels(), project.case("1").label) == (["old", "ours", "old"], "ours")
    file.path.write_bytes(original)
    project.export(file.path, overwrite=True)
    assert [project.case(str(number)).text for number in range(4)] == [row(number)["text"] for number in range(4)]


def test_new_evidence_arrives_without_a_second_look(table):
    project = table.project(answers={"d0": "ours"})
    table.write([one | {"annotator": "ann", "llm": "other"} for one in table.read()])
    report = project.add(table.path, annotator_column="annotator", opinion_column="llm", prepare=False)
    item = project.workspace.items([project.case("d0").row]).popitem()[1]
    assert (report.updated, item.annotator, item.opinions) == (6, "ann", {"llm": "other"})
    assert (project.workspace.ledger.stale, project.status().corrected) == (set(), 1)


def test_a_file_is_read_again_as_it_was_first(tmp_path):
    file = SharedFile(tmp_path / "a.csv", [row(number) | {"kind": "k"} for number in range(3)])
    project = file.project(label_column="kind")
    file.append(row(3) | {"kind": "k"})
    assert (add(project, file), project.labels) == ((1, 0, 0), ["k"])


def test_an_extended_index_equals_one_that_is_built_anew(tmp_path):
    file = SharedFile(tmp_path / "a.jsonl", [row(0, ["a"]), row(1, ["b", "a"]), row(2, None)])
    with file.project(tmp_path / "p") as project:
        project.status()
        file.edit(0, label=["c"])
        file.append(row(1, ["c", "b"], id="copy"))
        add(project, file)
        project.status()
        extended = project.workspace.ledger.index
    shutil.rmtree(tmp_path / "p" / "cache")
    with Project.open(tmp_path / "p") as project:
        project.status()
        built = project.workspace.ledger.index
    assert (extended.space.names, extended.space.sets) == (built.space.names, built.space.sets)
    for name in ("imported", "cases", "offsets", "copies", "successor", "live", "shares_review"):
        assert getattr(extended, name).tolist() == getattr(built, name).tolist()


def swap(project):
    project.rename_label("a", "c")
    project.rename_label("b", "a")


@pytest.mark.parametrize("ids", [True, False])
def test_a_name_means_what_it_does_in_the_file_that_regild_wrote(tmp_path, ids):
    rows = [row(number, label) for number, label in enumerate("abac")]
    rows = rows if ids else [{"text": one["text"], "label": one["label"]} for one in rows]
    file = SharedFile(tmp_path / "a.csv", rows[:2])
    project = file.project()
    swap(project)
    project.export(file.path, overwrite=True)
    file.append(*rows[2:])
    assert add(project, file) == (2, 0, 0)
    project.export(file.path, overwrite=True)
    assert (file.labels(), project.status().labels, len(project.changes())) == (list("caac"), {"a": 2, "c": 2}, 2)
    while project.undo():
        pass
    project.export(file.path, overwrite=True)
    assert (file.labels(), project.labels) == (list("abba"), ["a", "b"])


def test_a_file_that_regild_has_not_written_keeps_its_old_names(tmp_path):
    file = SharedFile(tmp_path / "a.csv", [row(0, "a"), row(1, "b")])
    project = file.project()
    swap(project)
    file.append(row(2, "a"))
    project.export(file.path, overwrite=True)
    assert file.labels() == list("cac")


def test_a_new_source_speaks_in_the_present_names(tmp_path):
    project = Project.create(None, [row(0, "a"), row(1, "b")], encoder=None, prepare=False)
    swap(project)
    project.add([row(number, label) for number, label in enumerate("abc", 2)], prepare=False)
    assert [project.case(f"d{number}").label for number in range(5)] == list("caaac")
    file = SharedFile(tmp_path / "out.csv")
    project.export(file.path)
    assert file.labels() == list("caaac")
    assert [change["id"] for change in project.changes()] == ["d0", "d1", "d3"]


def test_a_purged_text_stays_out_with_its_copies(shared, tmp_path):
    shared.append(row(0, id="copy"))
    with shared.project(tmp_path / "p", {"d3": "ours"}) as project:
        assert project.purge("d0").items == 2
        shared.append(row(6))
        assert add(project, shared) == (1, 0, 0)
        assert project.add([row(0, id="elsewhere")], prepare=False).added == 0
        project.export(shared.path, overwrite=True)
        assert shared.read() == [row(number, "ours" if number == 3 else "old") for number in range(1, 7)]
