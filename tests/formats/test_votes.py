"""Corrections leave every annotator's vote as it was, and keep the rest of the record consistent."""

import csv
import io
import json

import pytest

from regild import InputError, Project
from regild.corpus.item import Consensus
from regild.formats import rewrite
from regild.formats.base import BLANK

LONG = "item_id,text,label,worker_id,seconds\n7,one,a,p,3\n8,two,b,p,4\n7,one,b,q,5\n7,one,b,r,6\n"


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def with_consensus(file, edits, consensus):
    rewrite(file.reading.original, file.reading.layout, edits, file.target, consensus=consensus)
    return file.target.read_text()


def test_a_correction_goes_beside_a_long_tables_votes_and_overrules_them(load):
    written = load("a.csv", LONG).text({0: "a", 1: "c"})
    assert table(written) == [row | {"corrected_label": new} for row, new in zip(table(LONG), "acaa", strict=True)]
    again = load("a.csv", written)
    assert [(i.id, i.label, i.votes, i.voted) for i in again.items] == [
        ("7", "a", ["a", "b", "b"], False),
        ("8", "c", ["b"], False),
    ]
    assert again.text({0: "a"}) == written
    assert load("a.csv", again.text({0: BLANK})).labels == ["b", "c"]
    assert load("a.csv", again.text({0: None})).labels == ["c"]


def test_another_format_lists_each_vote_under_its_own_name(load, tmp_path):
    with Project.create(None, load("a.csv", LONG).reading.path, encoder=None) as project:
        project.answer(project.case("7"), "a")
        project.export(tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert "worker_id" not in first and "seconds" not in first
    assert [tuple(vote.values()) for vote in first["votes"]] == [("p", "a", "3"), ("q", "b", "5"), ("r", "b", "6")]
    again = load("out.jsonl", (tmp_path / "out.jsonl").read_text()).items[0]
    assert (again.label, again.voters, again.votes) == ("a", ["p", "q", "r"], ["a", "b", "b"])


@pytest.mark.parametrize(
    ("content", "column"), [(LONG, "corrected_label"), ("text,rater1,rater2,rater3\none,a,b,b\n", "label")]
)
def test_a_label_that_is_only_the_consensus_says_so(load, content, column):
    written = with_consensus(load("a.csv", content), {}, {0: Consensus("a", 0.71234)})
    added = {column: "a", "consensus": "a", "consensus_confidence": "0.7123", "label_source": "consensus"}
    assert table(written)[0] == table(content)[0] | added
    again = load("a.csv", written)
    assert (again.items[0].label, again.items[0].votes, again.items[0].voted) == ("a", ["a", "b", "b"], True)
    assert with_consensus(again, {}, {0: Consensus("a", 0.71234)}) == written
    reviewed = with_consensus(again, {0: "c"}, {0: Consensus("a", 0.71234)})
    assert table(reviewed)[0] == table(written)[0] | {column: "c", "label_source": ""}
    assert not load("a.csv", reviewed).items[0].voted


def test_an_annotators_ground_truth_is_not_edited_among_others(load):
    def annotation(who, name, **more):
        result = {"from_name": "t", "to_name": "text", "type": "choices", "value": {"choices": [name]}}
        return {"completed_by": who, "result": [result], **more}

    file = load(
        "a.json", [{"data": {"text": "x"}, "annotations": [annotation(1, "a", ground_truth=True), annotation(2, "b")]}]
    )
    [item] = load("a.json", load("a.json", file.text({0: "c"})).text({0: "d"})).items
    assert (item.label, item.voters, item.votes) == ("d", ["1", "2"], ["a", "b"])


def test_argillas_responses_stay_and_a_pending_records_may_be_drafts(load):
    said = {"q.responses": ["a", "b"], "q.responses.users": ["u", "v"], "q.responses.status": ["submitted"] * 2}
    [item] = load("a.jsonl", load("a.jsonl", [{"text": "t"} | said]).text({0: "c"})).items
    assert (item.label, item.voters, item.votes) == ("c", ["u", "v"], ["a", "b"])
    records = [
        {"fields": {"text": "t"}, "responses": {"q": [{"value": "a", "user_id": "u"}]}, "status": status}
        for status in ("completed", "pending")
    ]
    file = load("a.json", records)
    assert file.labels == ["a", None] and "1 pending" in file.notes
    assert load("a.json", file.text({1: "b"})).labels == ["a", "b"]


def test_a_mirror_column_follows_its_label(load, tmp_path):
    rows = [
        {"text": f"t {n}", "label": n % 2, "label_text": ["ham", "spam"][n % 2], "source": "xy"[n % 2]}
        for n in range(6)
    ]
    file = load("a.jsonl", rows)
    assert file.items[0].metadata == {"source": "x"}
    assert file.records({0: "1"}) == [rows[0] | {"label": 1, "label_text": "spam"}, *rows[1:]]
    with Project.create(None, file.reading.path, encoder=None) as project:
        project.answer(project.case("1"), "1")
        project.export(tmp_path / "out.csv")
    assert {(row["label"], row["label_text"]) for row in table((tmp_path / "out.csv").read_text())} == {
        ("0", "ham"),
        ("1", "spam"),
    }
    content = "text,intent,intent_id,gold\nt,ham,4,ham\nu,spam,7,spam\n"
    assert load("a.csv", content, label_column="intent").text({0: "spam", 1: "eggs"}).splitlines()[1:] == [
        "t,spam,7,ham",
        "u,eggs,8,spam",
    ]
    tagged = load("a.jsonl", [{"tokens": ["In", "Oslo"], "tags": ["O", "B-LOC"], "tag_ids": [0, 5]}])
    assert tagged.records({0: ["O", "O"]})[0]["tag_ids"] == [0, 0]


@pytest.mark.parametrize(
    ("name", "content", "label"),
    [
        ("a.csv", "text,label\nt,a\nu,\n", "a"),
        ("a.csv", "text,x,z\nt,1,0\nu,,\nv,0,1\nw,1,1\n", ["z"]),
        ("a.txt", "__label__a t\nu\n", "a"),
        ("a.conll", "a O\n\nb _\n", ["B-X"]),
        ("a.csv", "sentence_id,word,tag\n1,a,O\n2,b,\n", ["B-X"]),
        ("a.jsonl", '{"text": "t", "spans": [[0, 1, "X"]]}\n{"text": "u", "spans": null}\n', ["B-X"]),
    ],
)
def test_a_label_can_be_taken_away_again(load, name, content, label):
    labelled = load(name, load(name, content).text({1: label}))
    assert labelled.labels[1] == label
    assert labelled.text({1: BLANK}) == content


PREFERENCES = [
    {"prompt": f"Question {n}?", "chosen": f"Good {n}", "rejected": f"Bad {n}", "score_chosen": 9, "score_rejected": 2}
    for n in range(200)
]


def test_a_preference_is_a_balanced_choice_and_a_correction_swaps_it(load):
    file = load("a.jsonl", PREFERENCES)
    assert all(item.fields[item.label].startswith("Good") for item in file.items)
    assert 80 < file.labels.count("A") < 120 and file.items[0].metadata is None
    other = {"A": "B", "B": "A"}[file.labels[0]]
    swapped = PREFERENCES[0] | {"chosen": "Bad 0", "rejected": "Good 0", "score_chosen": 2, "score_rejected": 9}
    assert file.records({0: other, 1: file.labels[1]}) == [swapped, *PREFERENCES[1:]]
    again = load("a.jsonl", [swapped]).items[0]
    assert (again.fields, again.label) == (file.items[0].fields, other)
    with pytest.raises(InputError, match="choice of A or B"):
        file.records({0: "tie"})


def test_preferences_convert_with_their_own_columns(load, tmp_path):
    file = load("a.jsonl", [row | {"id": n} for n, row in enumerate(PREFERENCES[:9])])
    with Project.create(None, file.reading.path, encoder=None) as project:
        project.answer(project.case("0"), {"A": "B", "B": "A"}[file.labels[0]])
        project.export(tmp_path / "out.csv")
    rows = table((tmp_path / "out.csv").read_text())
    assert ([row["chosen"] for row in rows[:2]], list(rows[0])) == (["Bad 0", "Good 1"], [*PREFERENCES[0], "id"])


def test_what_both_answers_share_is_the_prompt(load):
    def chat(answer):
        return [{"role": "user", "content": "Hi?"}, {"role": "assistant", "content": answer}]

    file = load("a.jsonl", [{"chosen": chat("Yes"), "rejected": chat("No"), "messages": chat("Yes")}])
    [item] = file.items
    assert (item.fields["prompt"], item.fields[item.label]) == ("Hi?", "Yes")
    assert file.records({0: {"A": "B", "B": "A"}[item.label]})[0]["messages"] == chat("No")
    [item] = load("a.jsonl", [{"chosen": "Human: Hi?\n\nBot: Yes", "rejected": "Human: Hi?\n\nBot: No"}]).items
    assert (item.fields["prompt"], item.fields[item.label]) == ("Human: Hi?", "Bot: Yes")


def test_a_lone_vote_stays_too_unless_texts_only_happen_to_repeat(load):
    rows = "".join(f"{n},text {n},a,p\n" for n in range(9)) + "0,text 0,b,q\n"
    assert table(load("a.csv", "id,text,label,rater\n" + rows).text({1: "b"}))[1]["label"] == "a"
    assert table(load("a.csv", "year,text,label,rater\n" + rows).text({1: "b"}))[1]["label"] == "b"
