"""A corpus is corrected in place, and then read again."""

import pytest
from support import read_jsonl, topic_rows, write_jsonl

from regild import Project


def write_back(project, source):
    project.export(source, overwrite=True)
    return project.add(source)


def test_corrections_stay_corrections(tmp_path):
    rows, gold = topic_rows(200, noise=0.3)
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    with Project.create(tmp_path / "p", source, encoder=None) as project:
        project.plan_audit(40)
        project.answer_all((case, gold[case.id]) for case in project.next(40, mode="audit"))
        before = project.status().corrected, project.estimate(), project.changes()
        assert before[1].remaining > 0
        assert write_back(project, source).updated == 0
    with Project.open(tmp_path / "p") as project:
        assert (project.status().corrected, project.estimate(), project.changes()) == before
        project.export(tmp_path / "again.jsonl")
    assert (tmp_path / "again.jsonl").read_bytes() == source.read_bytes()


@pytest.mark.parametrize(
    "take_back",
    [
        lambda project: project.undo(),
        lambda project: project.answer(project.case("d0"), "sport"),
        lambda project: project.answer(project.case("d0"), "science", reviewer="other"),
    ],
    ids=["undone", "answered again", "disputed"],
)
def test_a_correction_that_is_taken_back_leaves_the_file_again(tmp_path, take_back):
    rows, _ = topic_rows(9, noise=0)
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    project = Project.create(None, source, encoder=None)
    project.answer(project.case("d0"), "money")
    write_back(project, source)
    take_back(project)
    project.export(source, overwrite=True)
    assert read_jsonl(source) == rows


def test_a_sentence_may_come_back_with_only_some_of_its_corrections(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": "s", "tokens": list("abc"), "tags": list("XXX")}])
    project = Project.create(None, source, encoder=None)
    project.answer(project.case("s", [0]), ["Y"])
    project.export(source, overwrite=True)
    project.answer(project.case("s", [2]), ["Z"])
    assert (project.add(source).updated, project.status().corrected) == (0, 2)
    write_back(project, source)
    assert read_jsonl(source)[0]["tags"] == list("YXZ")


def test_a_correction_stays_one_beside_an_edit_by_someone_else(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": "s", "tokens": list("abcd"), "tags": list("XXXX")}])
    project = Project.create(None, source, encoder=None)
    project.answer(project.case("s", [0]), ["Y"])
    write_jsonl(source, [{"id": "s", "tokens": list("abcd"), "tags": list("YXZX")}])
    assert project.add(source).updated == 1
    status = project.status()
    assert (status.corrected, status.confirmed, project.case("s").tags) == (1, 0, list("YXZX"))
    project.undo()
    project.export(source, overwrite=True)
    assert read_jsonl(source)[0]["tags"] == list("XXZX")


def test_a_correction_stays_one_when_a_typo_is_mended_too(tmp_path):
    rows, _ = topic_rows(9, noise=0)
    project = Project.create(None, write_jsonl(tmp_path / "in.jsonl", rows), encoder=None)
    project.answer(project.case("d0"), "money")
    rows[0] |= {"text": rows[0]["text"] + " now", "label": "money"}
    assert project.add(write_jsonl(tmp_path / "in.jsonl", rows)).updated == 1
    assert (project.status().corrected, project.overview().curve[-1]) == (1, (1, 1))


def test_no_label_applies_is_news_about_an_unlabelled_item():
    project = Project.create(None, [{"id": "a", "text": "a", "labels": None}], task="multi", encoder=None)
    project.add([{"id": "a", "text": "a", "labels": []}], prepare=False)
    assert project.case("a").label == []


def test_swapped_names_come_back_as_they_went_and_can_be_undone(tmp_path):
    rows, _ = topic_rows(9, noise=0)
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    project = Project.create(None, source, encoder=None)
    for old, new in [("sport", "spare"), ("money", "sport"), ("spare", "money")]:
        project.rename_label(old, new)
    assert write_back(project, source).updated == 0
    assert (project.case("d0").label, project.case("d1").label) == ("money", "sport")
    while project.undo():
        pass
    project.export(source, overwrite=True)
    assert read_jsonl(source) == rows
