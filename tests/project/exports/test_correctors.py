"""A correction is never passed off as the work of the annotator whom its record names."""

import pytest
from shared_files import SharedFile, row
from support import read_jsonl, write_jsonl

from regild import Project

MODEL = "regild auto-correct"


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_row_says_who_corrected_it_for_as_long_as_that_holds(tmp_path, model_says, suffix):
    file = SharedFile(tmp_path / f"a.{suffix}", [row(n, "ab"[n % 2], annotator="kim") for n in range(4)])
    project, other_file = file.project(), SharedFile(tmp_path / "other.json")

    def written():
        project.export(file.path, overwrite=True)
        project.export(other_file.path)
        other = [one.get("corrected_by") or None for one in other_file.read()]
        assert other == [one.get("corrected_by") for one in file.read()]
        file.write([*file.read()[::-1]])  # an outside edit, so that the file is read again
        project.add(file.path)
        file.write([*file.read()[::-1]])
        assert {one["annotator"] for one in file.read()} == {project.case("d0").annotator} == {"kim"}
        return [(one["label"], one.get("corrected_by")) for one in file.read()[:3]]

    model_says({1: "a"}, {2: "b"})
    answer, run = project.answer(project.case("d0"), "b", reviewer="lee"), project.auto_correct()
    assert written() == [("b", "lee"), ("a", MODEL), ("b", MODEL)]
    with Project.create(None, file.path, encoder=None) as fresh:
        assert [fresh.case(f"d{n}").annotator for n in range(4)] == [None, None, None, "kim"]
    project.answer(project.case("d1"), "a", reviewer="lee")
    project.undo(answer)
    assert written() == [("a", None), ("a", "lee"), ("b", MODEL)]
    project.undo(run.action)
    assert written() == [("a", None), ("a", "lee"), ("a", None)]


def test_a_file_that_names_no_one_gains_no_column(tmp_path):
    file = SharedFile(tmp_path / "a.csv")
    file.project(answers={"d0": "new"}).export(file.path, overwrite=True)
    assert file.read()[0] == row(0, "new")


def label_studio(number, label):
    result = {"from_name": "topic", "to_name": "text", "type": "choices", "value": {"choices": [label]}}
    annotation = {"id": number, "completed_by": 7, "ground_truth": False, "result": [result]}
    return {"id": f"d{number}", "data": {"text": row(number)["text"]}, "annotations": [annotation]}


def argilla(number, label):
    responses = {"topic": [{"value": label, "user_id": "7"}]}
    return {"id": f"d{number}", "fields": {"text": row(number)["text"]}, "responses": responses, "status": "completed"}


@pytest.mark.parametrize("record", [label_studio, argilla])
def test_a_models_label_goes_beside_a_persons_annotation(tmp_path, model_says, record):
    def annotations(one):
        return one.get("annotations") or one["responses"]["topic"]

    records = [record(number, "ab"[number % 2]) for number in range(4)]
    path = write_jsonl(tmp_path / "a.jsonl", records)
    project = Project.create(None, path, encoder=None)
    model_says({0: "b"})
    run = project.auto_correct()
    project.export(path, overwrite=True)
    first, *others = read_jsonl(path)
    assert (first["corrected_by"], len(annotations(first)), others) == (MODEL, 2, records[1:])
    assert annotations(records[0])[0] in annotations(first)
    assert Project.create(None, path, encoder=None).case("d0").label == "b"

    write_jsonl(path, [first, *others, record(4, "a")])
    assert (project.add(path).updated, project.status().corrected) == (0, 0)
    project.undo(run.action)
    project.export(path, overwrite=True)
    assert read_jsonl(path)[0] == records[0] | {"corrected_by": None}


def test_every_row_of_a_corrected_sentence_says_who_corrected_it(tmp_path):
    words = [(1, "Ann", "B-PER"), (1, "left", "O"), (2, "Bo", "B-PER")]
    rows = [{"sentence_id": number, "word": word, "tag": tag, "annotator": "kim"} for number, word, tag in words]
    file = SharedFile(tmp_path / "a.csv", rows)
    file.project(answers={"1": ["B-ORG", "O"]}).export(file.path, overwrite=True)
    assert [one["corrected_by"] for one in file.read()] == ["reviewer", "reviewer", None]
