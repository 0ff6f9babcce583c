"""Renaming and merging labels, with answers given in between."""

import pytest
from support import topic_rows

from regild import InputError, Project


@pytest.fixture
def project():
    return Project.create(None, topic_rows(9, noise=0)[0], encoder=None, prepare=False)


def entities():
    rows = [{"id": "s", "tokens": ["Ada", "King", "of", "Kent"], "tags": ["B-PER", "I-PER", "O", "B-LOC"]}]
    return Project.create(None, rows, encoder=None, prepare=False)


def test_undoing_a_rename_takes_the_name_out_of_later_answers(project):
    rename = project.rename_label("sport", "games")
    project.answer(project.case("d0"), "games")
    project.answer(project.case("d1"), "games")
    project.define_label("games", "With a ball")
    project.undo(rename)
    assert [project.case(name).label for name in ("d0", "d1")] == ["sport", "sport"]
    assert (project.status().confirmed, project.status().corrected) == (1, 1)
    definitions = {label.name: label.definition for label in project.label_table()}
    assert definitions == {"money": "", "science": "", "sport": "With a ball"}


def test_undoing_a_merge_leaves_confirmations_as_they_were(project):
    merge = project.rename_label("sport", "money")
    project.answer_all((project.case(name), "money") for name in ("d0", "d1", "d2"))
    project.undo(merge)
    assert [project.case(name).label for name in ("d0", "d1", "d2")] == ["sport", "money", "money"]
    project.answer(project.case("d3"), "money")  # now it is a correction
    assert project.status().corrected == 2


def test_an_item_that_had_both_merged_labels_gets_both_back():
    project = Project.create(None, [{"id": "a", "text": "a", "labels": ["x", "y"]}], encoder=None, prepare=False)
    merge = project.rename_label("x", "y")
    project.answer(project.case("a"), ["y", "z"])
    project.undo(merge)
    assert project.case("a").label == ["x", "y", "z"]


def test_the_latest_definition_follows_its_label(project):
    project.define_label("science", "Merged away")
    project.define_label("sport", "First try")
    project.define_label("sport", "With a ball")
    project.rename_label("science", "sport")
    project.rename_label("sport", "games")
    assert {label.name: label.definition for label in project.label_table()} == {"games": "With a ball", "money": ""}


def test_a_number_names_a_label():
    project = Project.create(None, [{"text": "a", "label": 0}, {"text": "b", "label": 1}], encoder=None, prepare=False)
    project.rename_label(0, "bad")
    assert project.labels == ["1", "bad"]


@pytest.mark.parametrize(("old", "new"), [("PER", "O"), ("O", "PER"), ("PER", "B-LOC")])
def test_a_rename_cannot_break_the_scheme(old, new):
    project = entities()
    with pytest.raises(InputError):
        project.rename_label(old, new)
    assert project.history() == []


def test_defining_an_entity_kind_adds_no_bare_tag():
    project = entities()
    project.define_label("PER", "A person")
    project.define_label("ORG")
    project.rename_label("PER", "NAME")
    definitions = {label.name: label.definition for label in project.label_table()}
    assert definitions == {"B-LOC": "", "B-NAME": "A person", "B-ORG": "", "I-NAME": "", "O": ""}


def test_declared_tags_give_the_scheme_of_a_corpus_with_no_entity_yet():
    rows = [{"id": "s", "tokens": ["Ada", "King", "left"], "tags": ["O", "O", "O"]}]
    project = Project.create(None, rows, labels=["O", "B-PER", "I-PER"], encoder=None)
    project.retag(project.case("s", [0]), [(0, 2, "PER")])
    assert (project.case("s").tags, len(project.next())) == (["B-PER", "I-PER", "O"], 1)


def test_the_command_says_when_entity_kinds_merge(tmp_path, cli):
    rows = [{"tokens": ["Ada", "of", "Kent"], "tags": ["B-PER", "O", "B-LOC"]}]
    Project.create(tmp_path / "p", rows, encoder=None, prepare=False).close()
    assert "Merged 'PER' into 'LOC'" in cli("labels", tmp_path / "p", "--rename", "PER", "LOC").err
