import csv
import gzip
import json
import os
import zipfile

import pytest
from support import read_jsonl, require, require_module, topic_rows, write_jsonl

from regild import InputError, Project
from regild.formats import read

TABLE = 'note,Text,id,Label\r\n=1+1,"Late, again",007,Travel\r\n,We won,8,travel \r\n@x,-5 degrees,9,weather\r\n'
SENTENCES = "Ana\tB-PER\nRuiz\tI-PER\nleft\tO\n\nOslo\tB-LOC\nis\tO\ncold\tO\n"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def create(source, answers=(), folder=None, **options):
    project = Project.create(folder, source, encoder=None, **options)
    for item_id, label in dict(answers).items():
        project.answer(project.case(item_id), label)
    return project


def rows_of(path):
    return [(item.id, item.text, item.label) for reading in read(path) for item in reading.items]


@pytest.fixture
def table(tmp_path):
    return save(tmp_path / "in.csv", TABLE)


def test_an_export_needs_no_source_and_changes_only_the_answers(table, tmp_path, cli):
    create(table, {"9": "cold"}, tmp_path / "p").close()
    table.unlink()
    result = cli("export", tmp_path / "p", "-o", tmp_path / "out.csv", "--json")
    assert (tmp_path / "out.csv").read_bytes().decode() == TABLE.replace("weather", "cold")
    assert [json.loads(result.out)[key] for key in ("items", "changed", "excluded")] == [3, 1, 0]
    assert cli("export", tmp_path / "p", "-o", "-").out == TABLE.replace("weather", "cold")


def test_a_source_is_replaced_only_on_request(table, tmp_path):
    project = create(table, {"9": "cold"})
    (tmp_path / "link.csv").symlink_to(table)
    for target in (table, tmp_path / "link.csv", tmp_path):
        with pytest.raises(InputError, match="--overwrite"):
            project.export(target)
    assert table.read_bytes().decode() == TABLE
    project.export(table, overwrite=True)
    assert "cold" in table.read_text()


def test_the_projects_own_files_are_safe(table, tmp_path):
    with create(table, folder=tmp_path / "p") as project, pytest.raises(InputError, match="part of the project"):
        project.export(tmp_path / "p" / "store.sqlite")


def test_a_failed_export_leaves_the_last_one(tmp_path):
    project = create([save(tmp_path / name, f"__label__a {name}\n") for name in ("x.txt", "y.txt")])
    project.export(tmp_path / "out")
    project.answer(project.case("x.txt:1"), "b")
    project.answer(project.case("y.txt:1"), "two words")
    with pytest.raises(InputError):
        project.export(tmp_path / "out")
    assert {path.name: path.read_text()[:10] for path in (tmp_path / "out").iterdir()} == dict.fromkeys(
        ["x.txt", "y.txt"], "__label__a"
    )


def test_excluded_items_are_left_out_and_counted(table, tmp_path):
    project = create(table)
    project.exclude(project.case("8"))
    report = project.export(tmp_path / "out.csv")
    assert (report.items, report.excluded, len(rows_of(tmp_path / "out.csv"))) == (2, 1, 2)
    assert project.export(tmp_path / "out.csv", keep_excluded=True).items == 3


@pytest.mark.parametrize("name", ["out.jsonl", "out.json", "out.tsv", "out.xlsx", "out.parquet", "out.jsonl.gz"])
def test_another_format_keeps_the_other_columns_in_their_order(table, tmp_path, name):
    create(table, {"8": "sport"}).export(tmp_path / name)
    assert rows_of(tmp_path / name) == [
        ("007", "Late, again", "Travel"),
        ("8", "We won", "sport"),
        ("9", "-5 degrees", "weather"),
    ]
    create(tmp_path / name).export(tmp_path / "back.csv")
    assert (tmp_path / "back.csv").read_bytes().decode() == TABLE.replace("travel ", "sport")


def test_integer_labels_stay_integers_in_another_format():
    require_module("polars")
    assert create([{"text": "a", "y": 1}, {"text": "b", "y": 0}], {"1": "0"}).to_polars()["y"].to_list() == [0, 0]


def test_spacy_documents(tmp_path):
    require_module("spacy")
    docs = create(save(tmp_path / "a.conll", SENTENCES), {"2": ["B-ORG", "O", "O"]}).to_docs()
    assert [(span.text, span.label_) for doc in docs for span in doc.ents] == [("Ana Ruiz", "PER"), ("Oslo", "ORG")]


def test_spans_keep_their_text_and_offsets_in_another_format(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", [{"text": "Ana  left\nOslo.", "label": [[0, 4, "PER"]]}])
    create(source, {"1": ["B-PER", "O", "B-LOC", "O"]}).export(tmp_path / "out.json", format="label-studio")
    [task] = json.loads((tmp_path / "out.json").read_text())
    assert task["data"]["text"] == "Ana  left\nOslo."
    assert [(one["value"]["start"], one["value"]["end"]) for one in task["annotations"][0]["result"]] == [
        (0, 4),
        (10, 14),
    ]


def test_several_sources_go_to_a_folder_or_into_one_file(tmp_path):
    first = save(tmp_path / "a" / "part.conll", SENTENCES)
    second = save(tmp_path / "b" / "part.conll.gz", gzip.compress(b"Bo\tB-LOC\n"))
    project = create([first, second], {"part.conll.gz:1": ["B-PER"]})
    assert [path.name for path in project.export(tmp_path / "out").files] == ["part.conll", "part.conll.gz"]
    assert gzip.decompress((tmp_path / "out" / "part.conll.gz").read_bytes()) == b"Bo\tB-PER\n"
    project.export(tmp_path / "all.conll")
    assert (tmp_path / "all.conll").read_text() == SENTENCES + "\nBo\tB-PER\n\n"


def test_a_merged_file_has_each_item_once_in_its_newest_form(tmp_path):
    project = create(save(tmp_path / "a.csv", "id,text,label\nx,one thing,a\ny,two things,b\n"), {"x": "c"})
    project.add([{"id": "x", "text": "one thing"}, {"id": "y", "body": "", "text": "two new things", "label": "d"}])
    project.export(tmp_path / "all.jsonl")
    assert rows_of(tmp_path / "all.jsonl") == [("x", "one thing", "c"), ("y", "two new things", "d")]


def test_a_file_that_is_added_again_is_written_once(tmp_path):
    source = save(tmp_path / "a.csv", "id,text,label\nx,one,a\ny,two,b\nz,three,b\n")
    project = create(source, {"x": "c"})
    project.add(save(source, "id,text,label\nw,new,a\nx,one,a\ny,two,b\n"))
    assert project.export(tmp_path / "out.csv").gone == ["z"]
    assert (tmp_path / "out.csv").read_text() == source.read_text().replace("one,a", "one,c")
    project.add(save(source, "id,text,label\np,next week,a\n"))
    assert [path.name for path in project.export(f"{tmp_path}/out/").files] == ["a.csv"]
    assert rows_of(tmp_path / "out" / "a.csv") == [("p", "next week", "a")]


def test_an_unknown_ending_is_an_error(table, tmp_path):
    for source in (table, [{"text": "a", "label": "b"}]):
        with pytest.raises(InputError, match=r"out\.docx.*\.jsonl"):
            create(source).export(tmp_path / "out.docx")
    assert list(tmp_path.iterdir()) == [table]


def test_an_exclusion_is_credited_to_whoever_made_it(table):
    project = create(table)
    case = project.case("8")
    project.exclude(case, reviewer="first")
    project.answer(case, "sport", reviewer="second")
    project.skip(case, reviewer="third")
    assert [(change["change"], change["reviewer"]) for change in project.changes()] == [("excluded", "first")]


def test_an_acronym_and_a_word_are_two_labels_in_the_project_and_the_export(tmp_path):
    source = save(tmp_path / "in.csv", "text,label\nfirst,US\nsecond,US\nthird,us\n")
    project = create(source)
    for name in ("out.csv", "out.jsonl"):
        project.export(tmp_path / name)
        assert sorted({label for *_, label in rows_of(tmp_path / name)}) == project.labels == ["US", "us"]
    project.rename_label("us", "US")
    project.export(source, overwrite=True)
    assert {label for *_, label in rows_of(source)} == {"US"}


def test_other_spellings_are_named_and_can_be_made_one(table, tmp_path):
    project = create(table)
    assert "'travel ' for 'Travel'" in project.export(tmp_path / "out.csv").notes[0]
    assert project.export(table, respell=True, overwrite=True).notes == []
    assert table.read_bytes().decode() == TABLE.replace("travel ", "Travel")


def test_the_list_of_changes_is_safe_in_a_spreadsheet(table, tmp_path):
    project = create(table, {"9": "=cold", "007": "Travel"})
    project.export(tmp_path / "changes.csv", changes=True)
    [row] = csv.DictReader((tmp_path / "changes.csv").open())
    assert (row["id"], row["old_label"], row["new_label"], row["text"]) == ("9", "weather", "'=cold", "'-5 degrees")
    project.export(tmp_path / "changes.xlsx", changes=True)
    cell = require_module("openpyxl").load_workbook(tmp_path / "changes.xlsx").active["D2"]
    assert (cell.value, cell.data_type) == ("=cold", "s")


def test_disputes_and_invalid_sequences_are_reported(tmp_path):
    project = create(save(tmp_path / "a.conll", SENTENCES))
    project.answer(project.case("1", [0]), ["O"])
    for reviewer, tag in {"p": "B-ORG", "q": "B-PER"}.items():
        project.answer(project.case("2", [0], reviewer=reviewer), [tag], reviewer=reviewer)
    report = project.export(tmp_path / "out.conll")
    assert (report.invalid, report.disputed) == ([("1", 1)], [("2", 0)])
    assert (tmp_path / "out.conll").read_text() == SENTENCES.replace("B-PER", "O")


def test_corrections_move_to_a_newer_version(tmp_path):
    old = [{"id": name, "text": f"text {name}", "kind": "a"} for name in "pqrstu"]
    project = create(write_jsonl(tmp_path / "v1.jsonl", old), dict.fromkeys("pqrs", "b"), label_column="kind")
    project.exclude(project.case("t"))
    newer = "id;kind;text;label\nv;a;new;1\nt;a;text t;1\nr;c;text r;1\nq;a;rewritten;1\np;a;text p;1\nu;z;text u;1\n"
    report = project.export(tmp_path / "out.csv", apply_to=save(tmp_path / "v2.csv", newer))
    assert (tmp_path / "out.csv").read_text() == newer.replace("t;a;text t;1\n", "").replace("p;a", "p;b")
    assert {misfit.id: misfit.reason for misfit in report.misfits} == {
        "q": "its text has changed",
        "r": "its label has meanwhile changed from 'a' to 'c'",
        "s": "it is no longer in the file",
    }
    with pytest.raises(InputError, match="--overwrite"):
        project.export(tmp_path / "v2.csv", apply_to=tmp_path / "v2.csv")


def test_without_ids_a_newer_version_is_matched_by_text_and_merged_by_token(tmp_path):
    project = create(save(tmp_path / "v1.conll", SENTENCES), {"2": ["B-ORG", "O", "O"]})
    newer = "New\tO\n\n" + SENTENCES.replace("cold\tO", "cold\tB-X")
    assert not project.export(tmp_path / "out.conll", apply_to=save(tmp_path / "v2.conll", newer)).misfits
    assert (tmp_path / "out.conll").read_text() == newer.replace("B-LOC", "B-ORG")


@pytest.mark.parametrize("name", ["out.jsonl", "out.json"])
def test_a_models_labels_are_marked(tmp_path, name):
    rows, gold = topic_rows(60, noise=0)
    rows[0]["label"] = None
    assert create(rows).export(tmp_path / name, predict=True).predicted == 1
    written = read_jsonl(tmp_path / name) if name.endswith("l") else json.loads((tmp_path / name).read_text())
    assert (written[0]["label"], written[0]["label_source"]) == (gold["d0"], "model")
    assert written[1:] == rows[1:]


def test_class_folders_move_a_file_and_keep_its_bytes(tmp_path):
    files = {"train/pos/1.txt": "fine café\r\n".encode("utf-16"), "train/neg/1.txt": b"bad", "test/neg/2.txt": b"worse"}
    for name, content in (files | {"README": b"about", ".DS_Store": b"\0"}).items():
        save(tmp_path / "corpus" / name, content)
    project = create(tmp_path / "corpus", {"train/pos/1.txt": "neg"})
    project.export(tmp_path / "out")
    written = {path.relative_to(tmp_path / "out").as_posix(): path.read_bytes() for path in tmp_path.glob("out/*/*/*")}
    assert written == {"train/neg/1-2.txt": files.pop("train/pos/1.txt")} | files
    with pytest.raises(InputError, match="new or empty folder"):
        project.export(tmp_path / "corpus")
    project.answer(project.case("test/neg/2.txt"), "../up")
    with pytest.raises(InputError, match="cannot be a folder's name"):
        project.export(tmp_path / "again")


def test_archives_and_folders_of_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("corpus/pos/x.txt", "fine")
        archive.writestr("corpus/neg/y.txt", "bad")
    assert rows_of(tmp_path / "a.zip") == [("y.txt", "bad", "neg"), ("x.txt", "fine", "pos")]
    for name in ("train.csv", "test.csv"):
        save(tmp_path / "parts" / name, TABLE)
    assert [reading.name for reading in read(tmp_path / "parts")] == ["test.csv", "train.csv"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(table, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        create(table).export(tmp_path / "pipe")
        assert reader.read().decode() == TABLE


TAXONOMY = {"from_name": "tree", "to_name": "text", "type": "taxonomy", "value": {"taxonomy": [["issue", "late"]]}}
TOOLS = {
    "label-studio": {"id": 1, "data": {"text": "t", "by": "x"}, "annotations": [{"id": 5, "result": [TAXONOMY]}]},
    "prodigy": {"id": 1, "text": "t", "accept": ["late"], "answer": "accept", "_input_hash": 7},
    "doccano": {"id": 1, "text": "t", "label": ["late"], "Comments": []},
}


@pytest.mark.parametrize("tool", TOOLS)
def test_naming_the_sources_own_tool_keeps_its_shape(tmp_path, tool):
    source = write_jsonl(tmp_path / "in.jsonl", [TOOLS[tool]])
    create(source).export(tmp_path / "out.jsonl", format=tool)
    assert (tmp_path / "out.jsonl").read_bytes() == source.read_bytes()


def test_another_format_spells_out_a_taxonomys_parents(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [TOOLS["label-studio"]])
    create(source, {"1": ["issue > cost"]}).export(tmp_path / "out.csv")
    assert rows_of(tmp_path / "out.csv") == [("1", "t", ["issue", "issue > cost"])]


def test_new_prodigy_tasks_list_their_options(table, tmp_path):
    create(table).export(tmp_path / "out.jsonl", format="prodigy")
    assert [option["id"] for option in read_jsonl(tmp_path / "out.jsonl")[0]["options"]] == ["Travel", "weather"]


@pytest.mark.parametrize("name", ["out.zip", "out.tar.gz"])
def test_an_archive_comes_back_as_an_archive(tmp_path, table, name):
    with zipfile.ZipFile(tmp_path / "classes.zip", "w") as archive:
        for path in ("a/1.txt", "a/2.txt", "b/3.txt"):
            archive.writestr(path, path)
    create(tmp_path / "classes.zip", {"2.txt": "b"}).export(tmp_path / name)
    assert (tmp_path / name).is_file()
    assert [label for *_, label in rows_of(tmp_path / name)] == ["a", "b", "b"]
    create(table).export(tmp_path / name)
    assert rows_of(tmp_path / name) == rows_of(table)
    assert not list(tmp_path.glob(".draft*"))


def test_a_copy_of_class_folders_shares_no_file_with_its_source(tmp_path):
    sources = [save(tmp_path / "in" / path, path) for path in ("a/1.txt", "b/2.txt")]
    create(tmp_path / "in").export(tmp_path / "out")
    for copy in (tmp_path / "out").rglob("*.txt"):
        copy.write_text("edited")
    assert [source.read_text() for source in sources] == ["a/1.txt", "b/2.txt"]


def test_a_format_without_ids_and_a_prediction_of_nothing_are_remarked_on(table, tmp_path):
    assert "fastText format, which has no ids" in create(table).export(tmp_path / "out.txt").notes[0]
    assert "Nothing was predicted" in create([{"text": "a"}]).export(tmp_path / "out.csv", predict=True).notes[0]


def test_a_terminal_gets_no_escape_codes():
    require(hasattr(os, "openpty"), "there are no pseudo-terminals here")
    screen, terminal = os.openpty()
    create([{"text": "\x1b[2Jgone", "label": "x"}]).export(os.ttyname(terminal), format="csv")
    shown = b""
    while b"gone" not in shown:
        shown += os.read(screen, 1000)
    os.close(screen), os.close(terminal)
    assert "\ufffd[2Jgone" in shown.decode()


def test_a_text_that_its_files_encoding_cannot_hold_is_named(tmp_path):
    rows = [{"text": "雨 all day", "label": "weather", "file_encoding": "cp1252"}]
    with Project.create(None, rows, encoder=None) as project, pytest.raises(InputError, match=r"'雨'.*cp1252.*\.jsonl"):
        project.export(tmp_path / "classes", format="folders")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["all.csv", "all.parquet"])
def test_merged_sources_keep_their_splits(tmp_path, name):
    rows = topic_rows(9)[0]
    files = [write_jsonl(tmp_path / "train.jsonl", rows[:6]), write_jsonl(tmp_path / "test.jsonl", rows[6:])]
    Project.create(None, files, encoder=None).export(tmp_path / name)
    assert Project.create(None, tmp_path / name, encoder=None).groups() == {"split": {"train": 6, "test": 3}}
