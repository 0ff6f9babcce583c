"""Renaming and merging labels, with answers given in between."""

import numpy as np
import pytest
from shared_files import SharedFile, row
from support import topic_rows

import regild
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


def test_the_alias_of_a_reused_name_is_never_shown(tmp_path, cli):
    def rated(number, label):
        return row(number, label, llm=label, votes=[label, label, "a"])

    file = SharedFile(tmp_path / "a.jsonl", [rated(number, "ab"[number % 2]) for number in range(4)])
    project = file.project(tmp_path / "p", opinion_column="llm")
    project.rename_label("b", "c")
    project.rename_label("a", "b")
    project.export(file.path, overwrite=True)
    file.append(rated(4, "b"), rated(5, "b") | {"text": row(4)["text"]})
    shown = [project.add(file.path), project.case("d4"), project.search(), project.duplicates()]
    shown += [vars(case) for case in project.next(9)]
    project.answer(project.case("d4"), "c")
    project.exclude(project.case("d5"))
    shown += [project.history(), project.overview(), project.changes(), project.label_errors(), project.agreement()]
    shown += [project.status(), project.label_table(), regild.check(project).to_dict(), project.predict(["elm"])]
    for name, options in (("out.csv", {}), ("out.jsonl", {}), ("new.jsonl", {"apply_to": file.path})):
        shown += [project.export(tmp_path / name, keep_excluded=True, **options).notes, (tmp_path / name).read_text()]
    shown += [cli("report", tmp_path / "p", "-o", tmp_path / "r.html").err, (tmp_path / "r.html").read_text()]
    with pytest.raises(InputError) as refusal:
        project.attach(probabilities=np.full((6, 5), 0.2))
    assert "b (2)" in project.workspace.ledger.renames.aliases
    assert [text for text in map(repr, [*shown, refusal.value]) if "b (2)" in text] == []
