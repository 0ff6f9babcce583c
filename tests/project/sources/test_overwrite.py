"""Writing over a file that someone else edits too."""

import json
import os
import zipfile

import pytest
from shared_files import SharedFile, row
from support import topic_rows

from regild import InputError, Project, ProjectError
from regild.formats import read, writer

TREEBANK = """\
# sent_id = s1
1\tDogs\tdog\tVERB\t_\t_\t2\tobj\t_\t_
2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_

# sent_id = s2
1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tnap\tnap\tVERB\t_\t_\t0\troot\t_\t_

"""


def overwrite(project, file, **options):
    return project.export(file.path, overwrite=True, **options)


def test_edits_and_corrections_are_both_in_the_file(shared):
    project = shared.project(answers={"d0": "fixed", "d1": "fixed"})
    mended = row(1)["text"] + " too"
    shared.edit(1, text=mended)
    shared.edit(2, text="wholly new")
    shared.edit(3, label="edited")
    shared.delete(4)
    shared.append(row(6, "new"))
    report = overwrite(project, shared)
    expected = [row(0, "fixed"), row(1, "fixed", text=mended), row(2, text="wholly new"), row(3, "edited"), row(5)]
    assert (shared.read(), report.conflicts, report.changed) == ([*expected, row(6, "new")], [], 2)
    assert (project.status().items, project.status().corrected) == (6, 2)


def test_a_conflict_is_listed_and_left_alone_until_it_is_settled(shared):
    project = shared.project(answers={"d0": "ours", "d1": "ours", "d2": "old", "d3": "ours"})
    for place, cells in enumerate([{"label": "theirs"}, {"text": "all other words"}, {"label": "theirs"}]):
        shared.edit(place, **cells)
    for _ in range(2):
        report = overwrite(project, shared)
        assert shared.labels()[:4] == ["theirs", "old", "theirs", "ours"]
        listed = [(one.id, one.source_label, one.correction) for one in report.conflicts]
        assert listed == [("d0", "theirs", "ours"), ("d1", "old", "ours"), ("d2", "theirs", "old")]
    assert "d0 (the file has 'theirs', the project 'ours')" in " ".join(report.notes)
    project.answer_all((case, "settled") for case in project.next(3, mode="recheck"))
    assert (overwrite(project, shared).conflicts, shared.labels()[:3]) == ([], ["settled"] * 3)


def test_an_answer_to_a_case_from_before_an_edit_is_a_conflict(table):
    project = table.project()
    case = project.case("d0")
    table.edit(0, label="theirs")
    overwrite(project, table)
    project.answer(case, "old")
    assert (len(overwrite(project, table).conflicts), table.labels()[0]) == (1, "theirs")


def test_auto_corrections_stay_the_models_in_the_file(tmp_path, model_says):
    rows, gold = topic_rows(150, noise=0.2)
    model_says(*({unit: gold[one["id"]]} for unit, one in enumerate(rows) if one["label"] != gold[one["id"]]))
    file = SharedFile(tmp_path / "a.jsonl", rows)
    project = file.project(answers=dict(list(gold.items())[:40]))
    run, before = project.auto_correct(), [gold[one["id"]] for one in rows[:40]] + [one["label"] for one in rows[40:]]
    overwrite(project, file)
    changed = [place for place, label in enumerate(file.labels()) if label != before[place]]
    assert len(changed) == run.changed > 1
    file.edit(changed[0], label="edited")
    overwrite(project, file)
    assert [change["change"] for change in project.changes()].count("auto-corrected") == run.changed - 1
    project.undo(run.action)
    overwrite(project, file)
    before[changed[0]] = "edited"
    assert file.labels() == before


def test_a_raters_table_keeps_its_votes(tmp_path):
    votes = [
        row(number, label) | {"annotator": name}
        for number in range(4)
        for name, label in zip("pqr", "aab", strict=True)
    ]
    file = SharedFile(tmp_path / "a.csv", votes)
    project = file.project(answers={"d0": "ours"})
    overwrite(project, file)
    for place in (0, 1, 3, 4):
        file.edit(place, label="b")
    assert overwrite(project, file).conflicts == []
    assert file.labels() == list("bbbbbbaabaab")
    assert ([project.case(f"d{number}").label for number in range(3)], project.status().corrected) == (
        ["ours", "b", "a"],
        1,
    )
    project.undo()
    overwrite(project, file)
    assert Project.create(None, file.path, encoder=None, prepare=False).case("d0").label == "b"


def test_a_correction_that_someone_takes_back_in_the_file_is_a_conflict(table):
    project = table.project(answers={"d0": "ours", "d1": "ours", "d2": "ours"})
    overwrite(project, table)
    table.edit(0, label="old")
    table.edit(1, label=None)
    assert [one.id for one in overwrite(project, table).conflicts] == ["d0", "d1"]
    assert table.labels()[:3] == ["old", None, "ours"]
    table.edit(0, label="ours")
    assert [one.id for one in overwrite(project, table).conflicts] == ["d1"]


def test_an_editor_that_saves_over_the_export_loses_nothing(table):
    project, in_editor = table.project(answers={"d0": "ours", "d1": "ours"}), table.read()
    project.rename_label("old", "usual")
    overwrite(project, table)
    table.write([*in_editor, row(6)])
    assert (overwrite(project, table).conflicts, table.labels()) == ([], ["ours"] * 2 + ["usual"] * 5)


def test_two_projects_correct_two_columns_of_one_treebank(tmp_path, cli):
    (tmp_path / "bank").mkdir()
    file = tmp_path / "bank" / "a.conllu"
    file.write_text(TREEBANK)
    for column, tag in {"UPOS": "NOUN", "DEPREL": "nsubj"}.items():
        with Project.create(tmp_path / column, file, label_column=column, encoder=None, prepare=False) as project:
            project.answer(project.case("s1", [0]), [tag])
    for column in ("UPOS", "DEPREL", "UPOS"):
        assert cli("export", tmp_path / column, "-o", file.parent, "--overwrite", "--keep-excluded").code == 0
    both = TREEBANK.replace("VERB\t_\t_\t2\tobj", "NOUN\t_\t_\t2\tnsubj")
    assert file.read_text() == both
    file.write_text(both.replace("\tcat\t", "\tCat\t"))
    with Project.open(tmp_path / "DEPREL") as project:
        assert project.add(file).updated == 0
        project.export(tmp_path / "out.conllu")
        assert (project.status().corrected, (tmp_path / "out.conllu").read_text()) == (1, file.read_text())


DOCUMENTS = [row(number, ["a", "b"][: number % 2 + 1]) for number in range(4)]
SENTENCES = [{"id": f"d{number}", "tokens": ["Ana", f"met{number}"], "tags": ["B-PER", "O"]} for number in range(4)]
TOOLS = [("label-studio", "json"), ("prodigy", "jsonl"), ("doccano", "jsonl"), ("json-table", "json"), ("tsv", "tsv")]


@pytest.mark.parametrize(
    ("rows", "answer", "format", "suffix"),
    [(DOCUMENTS, [], *names) for names in [*TOOLS, ("fasttext", "txt"), ("arrow", "arrow")]]
    + [(SENTENCES, ["O", "B-PER"], *names) for names in [*TOOLS, ("conll", "conll"), ("conllu", "conllu")]],
)
def test_every_format_knows_its_corrections_again(tmp_path, rows, answer, format, suffix):
    def labels():
        return [item.label for reading in read(path) for item in reading.items]

    path = tmp_path / f"a.{suffix}"
    Project.create(None, rows, encoder=None, prepare=False).export(path, format=format)
    before, first = labels(), next(iter(next(read(path)).items)).id or "1"
    with Project.create(tmp_path / "p", path, encoder=None, prepare=False) as project:
        project.answer(project.case(first), answer)
        project.export(path, overwrite=True)
        assert labels() != before
        next((tmp_path / "p" / "sources").iterdir()).unlink()  # so that the file must be read
        report = project.add(path, prepare=False)
        assert (report.unchanged, project.changes()[0]["change"]) == (4, "corrected")
        project.undo()
        project.export(path, overwrite=True)
    assert labels() == before


def test_corrections_do_not_change_which_column_holds_the_labels(tmp_path):
    path, text = tmp_path / "a.conll", "Oslo B-LOC O\nwon O O\n\nUni B-ORG O\nKiel I-ORG B-LOC\n\n"
    path.write_text(text)
    project = Project.create(None, path, encoder=None, prepare=False)
    assert project.case("1").tags == ["B-LOC", "O"]
    project.answer_all([(project.case("1"), ["O", "O"]), (project.case("2"), ["O", "O"])])
    project.export(path, overwrite=True)
    path.write_text(path.read_text() + "Bo O O\n\n")
    assert project.add(path, prepare=False).updated == 0
    project.undo()
    project.export(path, overwrite=True)
    assert path.read_text() == text + "Bo O O\n\n"


def test_a_conflict_in_one_token_holds_back_no_other(tmp_path):
    file = tmp_path / "a.conllu"
    file.write_text(TREEBANK)
    project = Project.create(None, file, encoder=None, prepare=False)
    project.answer(project.case("s1"), ["NOUN", "AUX"])
    file.write_text(TREEBANK.replace("bark\tVERB", "bark\tX"))
    [conflict] = project.export(file, overwrite=True).conflicts
    assert (conflict.id, conflict.position) == ("s1", 1)
    assert file.read_text() == TREEBANK.replace("bark\tVERB", "bark\tX").replace("dog\tVERB", "dog\tNOUN")


def test_two_sheets_of_one_workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for sheet, first in ((book.active, 0), (book.create_sheet("More"), 2)):
        for line in (row(0), row(first).values(), row(first + 1).values()):
            sheet.append(list(line))
    book.save(path)
    project = Project.create(None, path, sheet="Sheet", encoder=None, prepare=False)
    project.add(path, sheet="More", prepare=False)
    for names in (("d0", "d2"), ("d1", "d3")):
        project.answer_all((project.case(name), name) for name in names)
        project.export(path, overwrite=True)
    labels = [line[2] for sheet in openpyxl.load_workbook(path) for line in list(sheet.values)[1:]]
    assert (labels, project.status().corrected) == (["d0", "d1", "d2", "d3"], 4)


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize(
    ("then", "expected"),
    [
        (lambda project: project.rename_label("ours", "old"), ["old", "old"]),
        (lambda project: project.rename_label("old", "ours"), ["ours", "ours"]),
        (lambda project: project.undo(), ["old", "old"]),
        (lambda project: (project.exclude(project.case("d0")), project.rename_label("old", "new")), ["new", "new"]),
    ],
    ids=["merged", "merged into", "undone", "excluded and renamed"],
)
def test_the_log_decides_after_an_export_has_come_back(table, tmp_path, edited, then, expected):
    project = table.project(answers={"d0": "ours"})
    overwrite(project, table)
    if edited:
        table.append(row(6))
    project.add(table.path, prepare=False)
    then(project)
    excluded = project.status().excluded
    overwrite(project, table)
    table.append(row(7))
    project.add(table.path, prepare=False)
    project.export(tmp_path / "out.csv")
    assert [one["label"] for one in table.read(tmp_path / "out.csv")[:2]] == expected
    assert project.status().excluded == excluded


def test_an_exclusion_outlasts_an_edit_of_the_label(table):
    project = table.project(answers={"d0": "ours"})
    project.exclude(project.case("d0"))
    table.edit(0, label="theirs")
    project.add(table.path, prepare=False)
    assert project.status().excluded == 1


def test_undoing_a_first_label_empties_its_cell(shared):
    shared.edit(0, label=None)
    project = shared.project(answers={"d0": "ours"})
    overwrite(project, shared)
    shared.append(row(6))
    project.undo()
    overwrite(project, shared)
    assert shared.labels() == [None] + ["old"] * 6


def test_a_models_labels_do_not_come_back_as_imported(tmp_path):
    file = SharedFile(tmp_path / "a.jsonl", [row(0, "a"), row(1, "b"), row(0, None, id="u")])
    project = file.project()
    assert overwrite(project, file, predict=True).predicted == 1
    file.append(row(2, "a"))
    project.add(file.path, prepare=False)
    assert project.case("u").label is None


def test_excluded_rows_stay_unless_they_are_dropped(table, tmp_path, cli):
    with table.project(tmp_path / "p") as project:
        project.exclude(project.case("d0"))
        command = ["export", tmp_path / "p", "-o", table.path, "--overwrite"]
        assert ("--drop-excluded" in cli(*command).err, len(table.read())) == (True, 6)
        assert (json.loads(cli(*command, "--drop-excluded", "--json").out)["excluded"], len(table.read())) == (1, 5)
        overwrite(project, table)
        assert len(table.read()) == 5
        project.undo()
        overwrite(project, table)
        assert len(table.read()) == 6


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("excluded", ["1", "2", "4"])
def test_dropping_one_of_equal_texts_keeps_the_others(tmp_path, edited, excluded):
    rows = [{"text": text, "label": "a"} for text in ("same", "same", "other", "same")]
    file = SharedFile(tmp_path / "a.csv", rows)
    project = file.project()
    project.exclude(project.case(excluded))
    overwrite(project, file, keep_excluded=False)
    if edited:
        file.append({"text": "more", "label": "a"})
    project.add(file.path, prepare=False)
    project.export(tmp_path / "out.csv")
    assert file.read(tmp_path / "out.csv") == file.read()
    assert [one["text"] for one in file.read()].count("same") == 2


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_permissions_and_links_are_kept(table, tmp_path, mode):
    project = table.project(answers={"d0": "ours"})
    table.path.chmod(mode)
    (tmp_path / "link.csv").symlink_to(table.path)
    project.export(tmp_path / "link.csv", overwrite=True)
    assert (table.path.stat().st_mode & 0o777, table.labels()[0]) == (mode, "ours")
    assert (tmp_path / "link.csv").is_symlink()


@pytest.mark.parametrize("edited", [False, True])
def test_a_damaged_copy_is_repaired_or_refused(table, tmp_path, edited):
    with table.project(tmp_path / "p", {"d0": "ours"}) as project:
        [copy] = (tmp_path / "p" / "sources").iterdir()
        half = copy.read_bytes()[:150]
        copy.write_bytes(half)
        if edited:
            table.append(row(6))
            with pytest.raises(ProjectError, match=r"damaged\. Add .*corpus\.csv again"):
                project.export(tmp_path / "out.csv")
        else:
            assert project.export(tmp_path / "out.csv").items == len(table.read(tmp_path / "out.csv")) == 6
            copy.write_bytes(half)
        assert overwrite(project, table).items == 6 + edited
    assert table.labels() == ["ours"] + ["old"] * (5 + edited)


def test_an_edit_during_the_export_is_not_lost(table, monkeypatch):
    project, rewrite = table.project(answers={"d0": "ours"}), writer.rewrite
    monkeypatch.setattr(writer, "rewrite", lambda *arguments: (rewrite(*arguments), table.append(row(6))))
    with pytest.raises(InputError, match="changed during the export"):
        overwrite(project, table)
    monkeypatch.undo()
    overwrite(project, table)
    assert table.labels() == ["ours"] + ["old"] * 6


def test_an_export_that_is_moved_over_the_source_is_recognised(table, tmp_path):
    project = table.project(answers={"d0": "ours"})
    project.export(tmp_path / "fixed.csv")
    project.undo()
    (tmp_path / "fixed.csv").replace(table.path)
    overwrite(project, table)
    assert table.labels() == ["old"] * 6


def test_nothing_but_its_own_corrections_replaces_a_source(table, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("more.csv", "id,text,label\nz,zipped,old\n")
        archive.writestr("README", "About")
    project, before = table.project(), (table.path.read_bytes(), (tmp_path / "a.zip").read_bytes())
    project.add(tmp_path / "a.zip", prepare=False)
    for target, options in [(table.path, {"changes": True}), (table.path, {"format": "jsonl"}), ("a.zip", {})]:
        with pytest.raises(InputError, match="left as it is"):
            project.export(tmp_path / target, overwrite=True, **options)
    assert "Not written: more.csv" in " ".join(overwrite(project, table).notes)
    assert (table.path.read_bytes(), (tmp_path / "a.zip").read_bytes()) == before


def test_a_file_that_cannot_be_read_is_left_alone(tmp_path):
    file = SharedFile(tmp_path / "a.jsonl")
    project = file.project(answers={"d0": "ours"})
    file.path.write_text("")
    with pytest.raises(InputError, match="empty"):
        overwrite(project, file)
    assert file.path.read_text() == ""
