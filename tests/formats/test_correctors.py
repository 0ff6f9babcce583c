"""A model's correction never passes for a person's label."""

import json

import pytest

from regild.formats import rewrite
from regild.formats.base import MODEL
from regild.formats.conversion import convert
from regild.formats.writer import entries

POINT = {"label": ["PER"], "points": [{"start": 0, "end": 2, "text": "Ana"}]}
TEXT = "Ana left"


def corrected(file, label, corrector):
    rewrite(file.reading.original, file.reading.layout, {0: label}, file.target, correctors={0: corrector})
    return [json.loads(line) for line in file.target.read_text().splitlines()]


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "text": TEXT, "topic": "a", "annotation_id": 5, "annotator": 7},
        {"text": TEXT, "accept": ["a"], "answer": "accept", "_annotator_id": "kim"},
        {"text": TEXT, "label": ["a"], "Comments": []},
        {"content": TEXT, "annotation": [POINT], "metadata": {"last_updated_by": "kim"}},
        {"text": TEXT, "label": "a", "labelled_by": "kim"},
        {"text": TEXT, "label": "a", "label_source": "human"},
    ],
)
def test_a_record_that_vouches_for_its_label_names_the_model(load, record):
    file = load("a.jsonl", [record])
    label = ["B-ORG", "O"] if file.task == "tokens" else "b"
    [by_person], [by_model] = corrected(file, label, "lee"), corrected(file, label, MODEL)
    assert by_person.keys() == record.keys() and by_model == by_person | {"corrected_by": MODEL}
    again = load("a.jsonl", [by_model]).items[0]
    assert (again.label, again.annotator) == (label, None)


def test_a_question_that_the_model_adds_names_it(load):
    asked = [("a", "accept"), ("b", "reject")]
    file = load("a.jsonl", [{"text": TEXT, "label": label, "answer": answer} for label, answer in asked])
    written = [(one["label"], one["answer"], one.get("corrected_by")) for one in corrected(file, "c", MODEL)]
    assert written == [("a", "reject", MODEL), ("b", "reject", MODEL), ("c", "accept", MODEL)]


@pytest.mark.parametrize("tool", ["label-studio", "prodigy", "doccano"])
def test_a_new_file_for_a_tool_names_the_model(load, tool):
    file = load("a.csv", "text,label\nWe won,a\nIt rains,b\nWe lost,a\n")
    rows = entries(file.reading.original, file.reading.layout, file.items, {0: MODEL, 1: "lee"})
    convert(rows, file.target, tool, "single", [file.reading.layout])
    text = file.target.read_text()
    records = [task["data"] for task in json.loads(text)] if text[0] == "[" else map(json.loads, text.splitlines())
    assert [record.get("corrected_by") for record in records] == [MODEL, None, None]
