"""What an item carries beside its text and label: fields, annotators, opinions, metadata and split."""

import pytest
from support import require_module

from regild.errors import InputError
from regild.formats import read


@pytest.mark.parametrize("columns", ["b,a", ["b", "a"], ("b", "a")])
def test_named_columns_are_the_fields_in_the_order_given(load, columns):
    [item] = load("x.csv", "a,b,label\nOne,Two,x\n", text_column=columns).items
    assert (list(item.fields.items()), item.text) == ([("b", "Two"), ("a", "One")], "Two\n\nOne")


@pytest.mark.parametrize(
    "pair", ["sentence1 sentence2", "premise hypothesis", "query passage", "prompt response", "text text_pair"]
)
def test_usual_pairs_are_taken_whole(load, pair):
    fields = dict(zip(pair.split(), ["A cat sleeps.", "It rests."], strict=True))
    source = load("x.jsonl", [fields | {"label": "yes"}])
    assert (source.items[0].fields, source.notes) == (fields, "")


def test_a_response_that_is_a_class_is_not_a_field(load):
    source = load("x.jsonl", [{"prompt": f"Is {n} even?", "response": ["yes", "no"][n % 2]} for n in range(8)])
    assert (source.items[0].text, source.items[0].label) == ("Is 0 even?", "yes")


def test_each_message_of_a_chat_is_a_field(load):
    said = [("user", "Hi"), ("assistant", "Hello"), ("user", "Bye")]
    [item] = load("x.jsonl", [{"messages": [{"role": r, "content": c} for r, c in said], "label": "ok"}]).items
    assert item.fields == {"user": "Hi", "assistant": "Hello", "user 2": "Bye"}


def test_argilla_fields_and_users(load):
    responses = {"q": [{"value": "bad", "user_id": "u1"}, {"value": "good", "user_id": "u2"}]}
    [item] = load("x.json", [{"id": "1", "fields": {"ask": "Why?", "reply": "So."}, "responses": responses}]).items
    assert (item.fields, item.voters) == ({"ask": "Why?", "reply": "So."}, ["u1", "u2"])


def test_prose_that_is_left_out_is_named_and_short_columns_are_metadata(load):
    source = load("x.csv", "text,label,reply,vendor,split\nIt broke,bug,We are sorry about that,acme,dev\n")
    assert "--text-column 'text,reply'" in source.notes
    assert (source.items[0].metadata, source.items[0].split) == ({"vendor": "acme"}, "dev")


@pytest.mark.parametrize(
    ("name", "split"),
    [("train.csv", "train"), ("en-ud-dev.csv", "dev"), ("contest.csv", None), ("train_test.csv", None)],
)
def test_a_file_name_tells_the_split(load, name, split):
    assert load(name, "text,label\nHi,a\n").items[0].split == split


def test_the_keys_of_a_dataset_dict_are_splits():
    datasets = require_module("datasets")
    splits = datasets.DatasetDict(holdout=datasets.Dataset.from_dict({"text": ["Hi"], "label": ["a"]}))
    assert [item.split for reading in read(splits) for item in reading.items] == ["holdout"]


def test_one_annotator_for_each_row_and_several_for_a_repeated_row(load):
    source = load("x.csv", "id,text,label,who\n1,Hi,a,ann\n2,Yo,b,bo\n2,Yo,a,cy\n", annotator_column="who")
    assert [(i.annotator, i.voters, i.votes) for i in source.items] == [
        ("ann", None, None),
        (None, ["bo", "cy"], ["b", "a"]),
    ]


def test_opinions_may_cover_some_rows_and_are_never_taken_for_the_labels(load):
    source = load(
        "x.csv", "text,kind,label,m2\nHi there,a,b,\nYo there,b,,a\nOh there,b,,\n", opinion_column="label,m2"
    )
    assert [(i.label, i.opinions) for i in source.items] == [("a", {"label": "b"}), ("b", {"m2": "a"}), ("b", None)]


@pytest.mark.parametrize(
    "cells",
    [
        {"p": {"a": 0.25, "b": 0.75}},
        {"p": [0.25, 0.75]},
        {"p": "[0.25 0.75]"},
        {"p": [{"label": "b", "score": 0.75}, {"label": "a", "score": 0.25}]},
        {"p_a": 0.25, "p_b": "0.75"},
    ],
)
def test_probabilities_are_bound_to_their_labels(load, cells):
    rows = [{"text": "Hi", "label": "b"} | cells, {"text": "Yo", "label": "a"}]
    source = load("x.jsonl", rows, opinion_column=list(cells))
    assert [item.opinions for item in source.items] == [{"p": {"a": 0.25, "b": 0.75}}, None]


def test_a_probability_of_no_named_label_is_refused(load):
    with pytest.raises(InputError, match="of which label"):
        load("x.csv", "text,label,score\nHi,ham,0.4\n", opinion_column="score")


def test_tag_opinions_and_one_that_does_not_fit(load):
    row = {"tokens": ["In", "Oslo"], "tags": ["O", "O"], "annotator": 7}
    source = load("x.jsonl", [row | {"llm": ["O", "B-LOC"]}, row | {"llm": ["O"], "id": 2}], opinion_column="llm")
    assert [(i.annotator, i.opinions) for i in source.items] == [("7", {"llm": ["O", "B-LOC"]}), ("7", None)]
    assert "Line 2: the opinion in 'llm'" in source.notes
    [item] = load("x.conll", "In O O\nOslo O B-LOC\n", opinion_column="3").items
    assert (item.label, list(item.opinions.values())) == (["O", "O"], [["O", "B-LOC"]])
    [item] = load(
        "x.jsonl", [{"text": "In Oslo", "spans": [[0, 2, "X"]], "m": [[3, 7, "LOC"]]}], opinion_column="m"
    ).items
    assert item.opinions == {"m": ["O", "B-LOC"]}


def test_a_split_is_never_the_tag_of_a_one_word_sentence(load):
    [item] = load("x.jsonl", [{"split": "test", "tokens": ["new"]}]).items
    assert (item.label, item.split) == (None, "test")


@pytest.mark.parametrize("name", ["split", "set", "vendor"])
def test_a_word_for_each_sentence_is_not_its_tags(load, name):
    file = load("a.jsonl", [{"tokens": [word], name: "train"} for word in ("Hello", "Yes", "No")])
    assert file.labels == [None] * 3


def test_a_short_field_that_repeats_is_still_half_of_its_pair(load):
    rows = [{"query": "cheap flights", "passage": f"Fly to city {n} for less", "label": "ab"[n % 2]} for n in range(9)]
    assert list(load("a.jsonl", rows).items[0].fields) == ["query", "passage"]
