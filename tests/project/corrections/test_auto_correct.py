import json
from itertools import product

import numpy as np
import pytest
from support import read_jsonl, topic_rows, write_jsonl

from regild import InputError, Project
from regild.corpus import iob
from regild.methods.reannotation import corrections
from regild.methods.reannotation.corrections import Proposal

LABELS = ["a", "a", "b", "b", "c", "c"]


def rows(labels=LABELS):
    return [{"id": str(number), "text": f"text number {number}", "label": label} for number, label in enumerate(labels)]


def exported(project, tmp_path, column="label"):
    project.export(tmp_path / "out.jsonl")
    return [row[column] for row in read_jsonl(tmp_path / "out.jsonl")]


@pytest.fixture
def project(tmp_path, model_says):
    model_says({0: "b"}, {2: "c"}, {4: "a"})
    with Project.create(
        tmp_path / "p", write_jsonl(tmp_path / "in.jsonl", rows()), encoder=None, prepare=False
    ) as made:
        yield made


def test_teaching_the_real_model_removes_more_errors_than_were_reviewed(tmp_path):
    truth, _ = topic_rows(600, noise=0)
    names = sorted({row["label"] for row in truth})
    noisy = [
        {"id": row["id"], "text": row["text"], "label": names[names.index(row["label"]) - (number % 5 == 0)]}
        for number, row in enumerate(truth)
    ]
    gold = {row["id"]: row["label"] for row in truth}
    with Project.create(None, noisy, encoder=None) as project:
        for _ in range(8):
            for case in project.next(5, mode="teach"):
                project.answer(case, gold[case.id])
        result = project.auto_correct()
        wrong = sum(label != right for label, right in zip(exported(project, tmp_path), gold.values(), strict=True))
    assert result.changed > 40
    assert wrong < 30  # of 120


def test_a_run_is_one_action_and_no_review(project, tmp_path):
    result = project.auto_correct()
    assert result.changed == 3
    assert exported(project, tmp_path) == ["b", "a", "c", "b", "a", "c"]
    status = project.status()
    assert (status.auto_corrected, status.reviewed, status.corrected) == (3, 0, 0)
    assert {(change["change"], change["reviewer"]) for change in project.changes()} == {("auto-corrected", None)}
    assert [(action.kind, action.size) for action in project.history()] == [("correct", 3)]
    assert [hit.case.id for hit in project.search(state="auto-corrected").hits] == ["0", "2", "4"]
    case = next(case for case in project.next(6) if case.id == "0")
    assert (case.label, case.auto_label) == ("a", "b")
    assert "The model has corrected this to b" in case.reasons[0]
    with Project.open(project.folder) as reopened:
        assert exported(reopened, tmp_path) == ["b", "a", "c", "b", "a", "c"]
    assert project.undo() == result.action
    assert exported(project, tmp_path) == LABELS


def test_a_second_run_replaces_the_first_until_it_is_undone(project, tmp_path, model_says):
    project.auto_correct()
    model_says({1: "c"})
    second = project.auto_correct()
    assert exported(project, tmp_path) == ["a", "c", "b", "b", "c", "c"]
    project.undo(second.action)
    assert exported(project, tmp_path) == ["b", "a", "c", "b", "a", "c"]
    model_says()
    assert project.auto_correct().changed == 0
    assert exported(project, tmp_path) == LABELS


def test_a_run_that_changes_nothing_records_nothing_and_its_undo_takes_nothing_back(project, tmp_path):
    project.auto_correct()
    project.answer(project.case("1"), "c")
    again = project.auto_correct()
    assert (again.action, again.changed) == (0, 3)
    assert project.undo(again.action) is None
    assert [action.undone for action in project.history()] == [False, False]


def test_a_dry_run_lists_the_corrections_and_a_kind_can_be_left_out(project, tmp_path):
    dry = project.auto_correct(dry_run=True, leave_out=[("b", "c")])
    assert [(one.id, one.old, one.new) for one in dry.corrections()] == [("0", "a", "b"), ("4", "c", "a")]
    assert {(kind.old, kind.new, kind.count) for kind in dry.kinds} == {("a", "b", 1), ("c", "a", 1)}
    assert (dry.left_out, exported(project, tmp_path)) == (1, LABELS)
    with pytest.raises(InputError, match="no label 'bb'"):
        project.auto_correct(leave_out=[("bb", "c")])
    with pytest.raises(InputError, match="from 0 to 1"):
        project.auto_correct(min_confidence=90)


def test_an_answer_overrules_the_model_until_it_is_undone(project, tmp_path):
    project.auto_correct()
    action = project.answer(project.case("0"), "a")
    assert (exported(project, tmp_path)[0], project.status().auto_corrected) == ("a", 2)
    project.undo(action)
    assert exported(project, tmp_path)[0] == "b"


def test_corrections_follow_renames_merges_additions_and_purges(project, tmp_path):
    project.auto_correct()
    project.rename_label("b", "z")
    assert exported(project, tmp_path) == ["z", "a", "c", "z", "a", "c"]
    merge = project.rename_label("z", "a")
    assert project.status().auto_corrected == 2
    project.undo(merge)
    project.add([{"id": "6", "text": "another text", "label": "0"}], prepare=False)
    project.purge("2")
    assert exported(project, tmp_path) == ["z", "a", "z", "a", "c", "0"]


def test_a_correction_to_a_merged_label_lapses_when_the_merge_is_undone(project, tmp_path, model_says):
    merge = project.rename_label("b", "a")
    model_says({0: "c"}, {4: "a"})
    project.auto_correct()
    project.undo(merge)
    assert exported(project, tmp_path) == ["c", "a", "b", "b", "c", "c"]


def test_a_correction_passes_to_a_new_snapshot_only_if_text_and_label_are_much_the_same(tmp_path, model_says):
    words = " ".join(f"word{number}" for number in range(60))
    first = [{"id": str(number), "text": f"{words} {number}", "label": label} for number, label in enumerate("aaabc")]
    second = [{**first[0], "text": words + " 0 too"}, {**first[1], "text": "other"}, {**first[2], "label": "c"}]
    model_says({0: "b"}, {1: "b"}, {2: "b"})
    with Project.create(None, first, encoder=None, prepare=False) as project:
        project.auto_correct()
        project.add(second, prepare=False)
        assert [(change["id"], change["new_label"]) for change in project.changes()] == [("0", "b")]


def test_held_out_items_are_left_alone_unless_asked_for(project, model_says):
    held = int(project.next(mode="holdout")[0].id)
    model_says({held: "d"})
    assert project.auto_correct().changed == 0
    assert project.auto_correct(include_test=True).changed == 1


def test_a_test_split_is_left_alone_unless_asked_for(model_says):
    split = [row | {"split": "test" if int(row["id"]) % 2 else "train"} for row in rows()]
    model_says({0: "b"}, {1: "b"})
    with Project.create(None, split, encoder=None, prepare=False) as project:
        result = project.auto_correct()
        assert (result.changed, result.protected) == (1, 3)
        assert project.auto_correct(include_test=True).changed == 2


def test_teaching_pays_while_the_expected_errors_fall_faster_than_the_answers_come(tmp_path, monkeypatch):
    def propose(pool, among, min_confidence):
        none, answers = np.zeros(0, int), int(pool.answered.sum())
        return Proposal(none, none, none, none, 900 - answers / 2, 900 - answers / 2 - 3 * min(answers, 100))

    monkeypatch.setattr(corrections, "propose", propose)
    Project.create(tmp_path / "p", rows("ab" * 150), encoder=None, prepare=False).close()
    verdicts = []
    for start in range(0, 300, 50):
        with Project.open(tmp_path / "p") as project:
            verdicts.append(project.teaching_progress().pays)
            project.answer_all((project.case(str(number)), "a") for number in range(start, start + 50))
    assert verdicts == [None, None, True, True, False, False]


def test_a_set_of_labels_is_corrected_whole(tmp_path, model_says):
    model_says({0: ["b", "c"]}, {1: []})
    with Project.create(None, rows([["a"], ["a", "b"], ["c"]]), encoder=None, prepare=False) as project:
        assert project.auto_correct(dry_run=True, leave_out=[("a", "c + b")]).changed == 1
        project.auto_correct()
        assert exported(project, tmp_path) == [["b", "c"], [], ["c"]]


@pytest.mark.parametrize("imported", [["O", "O", "O"], ["B-ORG", "I-ORG", "I-ORG"]])
def test_an_answer_about_part_of_a_corrected_entity_leaves_valid_spans(imported, tmp_path, model_says):
    sentences = [["O", *imported, "O"], ["B-PER", "I-PER", "B-ORG", "I-ORG", "O"]]
    corpus = [{"id": str(n), "tokens": [*"vwxy", str(n)], "tags": tags} for n, tags in enumerate(sentences)]
    model_says({1: "B-PER", 2: "I-PER", 3: "I-PER"})
    with Project.create(None, corpus, encoder=None, prepare=False) as project:
        (kind,) = project.auto_correct().kinds
        assert (kind.old, kind.new, kind.count) == (iob.split_tag(imported[0])[1] or "O", "PER", 3)
        for position, tag in product((1, 2, 3), ("O", "B-PER", "I-PER", "B-ORG", "I-ORG")):
            if (position, tag[0]) != (1, "I"):  # no reading of the other two could make that valid
                action = project.answer(project.case("0", [position]), [tag])
                tags = exported(project, tmp_path, "tags")[0]
                assert tags[position] == tag
                assert not iob.invalid_positions(tags, "IOB2"), tags
                project.undo(action)
        assert exported(project, tmp_path, "tags")[0] == ["O", "B-PER", "I-PER", "I-PER", "O"]


def test_the_model_s_part_of_an_export_is_said_and_stays_its_own_in_the_source(project, tmp_path, cli):
    action, source = project.auto_correct().action, tmp_path / "in.jsonl"
    project.answer(project.case("1"), "c")
    assert "4 changed, 3 of them by the model" in cli("export", project.folder, "-o", source, "--overwrite").out
    project.add(write_jsonl(source, [*read_jsonl(source), {"id": "6", "text": "new", "label": "a"}]), prepare=False)
    assert project.status().auto_corrected == 3
    project.undo(action)
    assert exported(project, tmp_path) == ["a", "c", "b", "b", "c", "c", "a"]


def test_the_mixed_queue_teaches_once_that_is_chosen(project):
    assert project.next_mixed()[0].mode == "fix"
    project.set_teaching()
    assert project.next_mixed()[0].mode == "teach"
    project.set_teaching(False)
    assert project.next_mixed()[0].mode == "fix"


def test_the_command_lists_applies_and_takes_back(project, cli):
    assert "0\t\ta\tb\t0.90\ttext number 0" in cli("auto-correct", project.folder, "--dry-run").out
    assert project.status().auto_corrected == 0
    assert json.loads(cli("auto-correct", project.folder, "--leave-out", "a", "b", "--json").out)["changed"] == 2
    assert "Corrected by the model" in cli("status", project.folder).out
    cli("auto-correct", project.folder, "--undo")
    assert project.status().auto_corrected == 0
