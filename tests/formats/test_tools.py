"""The exports of Label Studio, Prodigy, doccano and fastText."""

import json
import uuid
import zipfile

import pytest

from regild import InputError


def result(kind, value, name="topic", **more):
    return {"from_name": name, "to_name": "text", "type": kind, "value": value, **more}


def choices(*names):
    return [result("choices", {"choices": list(names)})]


def span(start, end, text, label, **more):
    return result("labels", {"start": start, "end": end, "text": text, "labels": [label]}, "ner", **more)


def task(number, text, *results, **flags):
    annotations = [{"id": 9, "was_cancelled": False, "result": one, **flags} for one in results]
    return {"id": number, "data": {"text": text}, "annotations": annotations, "predictions": [4]}


def test_label_studio_choices(load):
    tasks = [task(7, "one", choices("a")), task(8, "two", [], was_cancelled=True), task(9, "three")]
    file = load("a.json", tasks)
    assert (file.task, file.rows) == ("single", [("7", "one", "a"), ("8", "two", None), ("9", "three", None)])
    assert file.records({0: "b"}) == [task(7, "one", choices("b")), *tasks[1:]]
    assert load("a.json", file.text({1: "b", 2: "c"})).labels == ["a", "b", "c"]


def test_label_studio_keeps_what_annotators_said(load):
    original = task(1, "one", choices("a"), choices("b"), choices("b"))
    file = load("a.json", [original])
    assert (file.items[0].label, file.items[0].votes) == ("b", ["a", "b", "b"])
    [corrected] = file.records({0: "a"})
    assert corrected["annotations"][:3] == original["annotations"]
    assert load("a.json", [corrected]).labels == ["a"]


def test_a_models_label_is_a_label_studio_prediction(load):
    file = load("a.json", [task(1, "one", choices("a")), task(2, "two")])
    written = file.records({1: "a"}, {1: 0.75})[1]
    assert (written["annotations"], written["predictions"][1]["result"]) == ([], choices("a"))


def test_a_taxonomy_child_implies_its_parent(load):
    file = load("a.json", [task(1, "one", [result("taxonomy", {"taxonomy": [["people", "travel"], ["art"]]})])])
    assert (file.task, file.labels) == ("multi", [["people", "people > travel", "art"]])
    [written] = file.records({0: ["people", "people > work"]})
    assert written["annotations"][0]["result"][0]["value"] == {"taxonomy": [["people", "work"]]}


def test_several_controls_are_a_question(load):
    tasks = [task(1, "Ana left", [*choices("a", "b"), span(0, 3, "Ana", "PER")])]
    with pytest.raises(InputError, match=r"'topic', 'ner'.*--label-column"):
        load("a.json", tasks)
    assert load("a.json", tasks, task="tokens").labels == [["B-PER", "O"]]
    file = load("a.json", tasks, label_column="topic")
    assert file.records({0: ["b"]}) == [task(1, "Ana left", [*choices("b"), span(0, 3, "Ana", "PER")])]


def test_spans_keep_their_offsets_after_emoji_and_crlf(load):
    text = "😀\r\nAna Ruiz met antiBob in Oslo"
    spans = [span(3, 12, "Ana Ruiz ", "PER", id="x"), span(20, 23, "Bob", "PER", id="y")]
    file = load("a.json", [task(1, text, [*spans, {"type": "relation", "from_id": "x", "to_id": "y"}])])
    assert file.items[0].tokens == ["😀", "Ana", "Ruiz", "met", "anti", "Bob", "in", "Oslo"]
    assert file.labels == [["O", "B-PER", "I-PER", "O", "O", "B-PER", "O", "O"]]
    first, second = file.records({0: ["O", "B-ORG", "I-ORG", "O", "O", "O", "O", "B-LOC"]})[0]["annotations"][0][
        "result"
    ]
    assert first == span(3, 12, "Ana Ruiz ", "ORG", id="x")
    assert second["value"] == {"start": 27, "end": 31, "text": "Oslo", "labels": ["LOC"]}


def test_offsets_that_count_utf16_units(load):
    file = load("a.json", [task(1, "😀😀 Ana met Bo", [span(5, 8, "Ana", "PER")])])
    assert file.labels == [["O", "O", "B-PER", "O", "O"]]
    results = file.records({0: ["O", "O", "B-PER", "O", "B-PER"]})[0]["annotations"][0]["result"]
    assert [(one["value"]["start"], one["value"]["end"]) for one in results] == [(5, 8), (13, 15)]


def test_label_studio_json_min(load):
    def row(number, annotation, **control):
        return {"id": number, "text": f"t{number}", "annotator": annotation, "annotation_id": annotation, **control}

    rows = [row(1, 1, kind="a, b"), row(2, 2, kind={"choices": ["c", "d"]}), row(3, 3), row(1, 4, kind="c")]
    file = load("a.json", rows)
    assert (file.task, file.labels) == ("multi", [["a, b"], ["c", "d"], []])
    assert file.items[0].votes == [["a, b"], ["c"]]
    assert file.records({1: ["c"]}) == [rows[0], row(2, 2, kind="c"), *rows[2:]]
    assert load("a.json", [row(1, 1, kind="a, b"), row(2, 2, kind="c")]).labels == ["a, b", "c"]
    assert load("a.json", [row(1, 1, kind=[{"taxonomy": [["a", "b"]]}])]).labels == [["a", "a > b"]]


@pytest.mark.parametrize(
    ("cell", "label", "answer", "written"),
    [
        ({"choices": ["a", "b"]}, ["a", "b"], ["b", "c"], {"choices": ["b", "c"]}),
        (
            [{"start": 0, "end": 3, "text": "Ana", "labels": ["PER"]}],
            ["B-PER", "O"],
            ["O", "B-X"],
            [{"start": 4, "end": 8, "text": "left", "labels": ["X"]}],
        ),
    ],
)
@pytest.mark.parametrize("header", ['"annotation_id","annotator","id","text","topic"', "a,b,id,text,topic"])
def test_label_studio_csv(load, header, cell, label, answer, written):
    def content(value):
        quoted = json.dumps(value).replace('"', '""')
        return f'{header}\n3,1,7,"Ana left","{quoted}"\n'

    file = load("a.csv", content(cell))
    assert file.rows == [("7", "Ana left", label)]
    assert file.text({0: answer}) == content(written)


def test_prodigy_choices_and_binary_answers(load):
    options = [{"id": 1, "text": "Ship"}, {"id": 2, "text": "Bill"}]
    rows = [
        {"text": "one", "options": options, "accept": [1], "answer": "accept", "_input_hash": 5, "_session_id": "p"},
        {"text": "two", "options": options, "accept": [2], "answer": "ignore", "_input_hash": 6, "_session_id": "p"},
        {"text": "one", "options": options, "accept": [2], "answer": "accept", "_input_hash": 5, "_session_id": "q"},
    ]
    file = load("a.jsonl", rows)
    assert (file.task, file.labels, file.items[0].votes) == ("single", ["1", None], ["1", "2"])
    assert file.records({1: "1"})[1] == rows[1] | {"corrected_label": "1"}
    assert load("a.jsonl", rows[:2]).records({1: "1"})[1] == rows[1] | {"accept": [1], "answer": "accept"}
    binary = [{"text": "one", "label": "x", "answer": "reject"}, {"text": "two", "label": "y", "answer": "accept"}]
    assert load("a.jsonl", binary).labels == [None, "y"]


def test_prodigy_spans_use_its_tokens(load):
    tokens = [{"text": "O'Neil", "start": 0, "end": 6, "id": 0}, {"text": "left", "start": 7, "end": 11, "id": 1}]
    person = {"start": 0, "end": 6, "token_start": 0, "token_end": 0, "label": "PER"}
    refused = {"start": 7, "end": 11, "token_start": 1, "token_end": 1, "label": "PER", "answer": "reject"}
    file = load("a.jsonl", [{"text": "O'Neil left", "tokens": tokens, "spans": [person, refused], "answer": "accept"}])
    assert (file.items[0].tokens, file.labels) == (["O'Neil", "left"], [["B-PER", "O"]])
    longer = {"start": 0, "end": 11, "token_start": 0, "token_end": 1, "label": "ORG"}
    assert file.records({0: ["B-ORG", "I-ORG"]})[0]["spans"] == [longer, refused]


def test_doccano_classes(load):
    file = load(
        "a.jsonl", [{"id": n, "text": "t", "label": label, "Comments": []} for n, label in enumerate([["a"], []])]
    )
    assert (file.task, file.labels) == ("single", ["a", None])
    assert file.records({1: "b"})[1]["label"] == ["b"]


def test_doccano_spans_that_overlap_are_kept(load):
    file = load("a.jsonl", [{"id": 2, "text": "Bank of Oslo shut", "label": [[0, 12, "ORG"], [8, 12, "LOC"]]}])
    assert file.labels == [["B-ORG", "I-ORG", "I-ORG", "O"]]
    assert "Line 1: some spans" in file.notes
    assert file.records({0: ["B-X", "I-X", "I-X", "B-Y"]})[0]["label"] == [[0, 12, "X"], [8, 12, "LOC"], [13, 17, "Y"]]


def test_doccano_relation_projects(load):
    entity = {"id": 4, "label": "PER", "start_offset": 0, "end_offset": 3}
    relation = {"id": 1, "from_id": 4, "to_id": 5, "type": "knows"}
    other = {"id": 5, "label": "PER", "start_offset": 8, "end_offset": 10}
    file = load("a.jsonl", [{"text": "Ana met Bo", "entities": [entity, other], "relations": [relation]}])
    [written] = file.records({0: ["B-PER", "B-X", "O"]})
    assert written["entities"] == [entity, {"id": 6, "label": "X", "start_offset": 4, "end_offset": 7}]
    assert written["relations"] == []


def test_doccanos_file_for_each_annotator(load):
    def save(path):
        with zipfile.ZipFile(path, "w") as archive:
            for name, label in {"p": ["a"], "q": ["b"], "r": ["b"], "s": []}.items():
                archive.writestr(f"{name}.jsonl", json.dumps({"id": 1, "text": "t", "label": label, "Comments": []}))

    [item] = load("export.zip", save).items
    assert (item.label, item.votes) == ("b", ["a", "b", "b"])


def test_words_in_other_scripts_stay_whole(load):
    file = load("a.jsonl", [{"text": "हिन्दी भाषा। 北京", "spans": [{"start": 13, "end": 15, "label": "LOC"}]}])
    assert file.items[0].tokens == ["हिन्दी", "भाषा", "।", "北", "京"]


def test_fasttext(load):
    content = "__label__a __label__b Late parcel\n\nAll  good __label__c\r\nno label\n"
    file = load("a.txt", content)
    assert file.rows == [(None, "Late parcel", ["a", "b"]), (None, "All  good", ["c"]), (None, "no label", None)]
    edits = {0: ["b"], 1: ["c", "d"], 2: ["e"]}
    assert file.text(edits) == "__label__b Late parcel\n\nAll  good __label__c __label__d\r\n__label__e no label\n"
    assert load("a.train", "__label__a one\n__label__b two\n").task == "single"
    with pytest.raises(InputError, match="white space"):
        file.text({0: ["two words"]})


def test_plain_lines_are_unlabelled_texts(load):
    file = load("a.txt", "Well, it was late\nNot again, surely\n")
    assert (file.task, file.items[1].text) == (None, "Not again, surely")


@pytest.mark.parametrize("words", [[{"text": "Ana"}, {"text": "left"}], [{}, {}]], ids=["prodigy", "spacy"])
def test_spans_beside_token_objects_and_no_answer(load, words):
    tokens = [words[0] | {"start": 0, "end": 3}, words[1] | {"start": 4, "end": 8}]
    record = {"text": "Ana left", "tokens": tokens, "spans": [{"start": 0, "end": 3, "label": "PER"}]}
    file = load("a.jsonl", [record])
    assert file.labels == [["B-PER", "O"]]
    assert file.records({0: ["O", "O"]}) == [record | {"spans": []}]


def test_a_text_is_never_the_tags_of_its_own_tokens(load):
    assert load("a.jsonl", [{"text": "The Cat", "tokens": ["the", "cat"], "label": "x"}]).rows == [
        (None, "The Cat", "x")
    ]


def test_prodigy_asking_about_one_label(load):
    records = [{"text": answer, "label": "SPAM", "answer": answer} for answer in ("accept", "reject", "ignore")]
    file = load("a.jsonl", records)
    assert (file.task, file.labels) == ("multi", [["SPAM"], [], None])
    assert [record["answer"] for record in file.records({0: [], 1: ["SPAM"], 2: []})] == ["reject", "accept", "reject"]
    assert load("a.jsonl", records, known_labels=("HAM", "SPAM")).labels == ["SPAM", None, None]


def test_doccanos_csv_with_a_single_pair_of_labels(load):
    assert load("a.csv", "text,label\nt,a#b\nu,a\nv,b\n").labels == [["a", "b"], ["a"], ["b"]]
    assert load("a.csv", "text,label\nt,C#\nu,C\nv,F#\n").labels == ["C#", "C", "F#"]


def test_a_spans_numbered_label_stays_a_number(load):
    file = load("a.jsonl", [{"text": "Ana left", "annotations": [{"label": 3, "start_offset": 0, "end_offset": 3}]}])
    assert [span["label"] for span in file.records({0: ["B-4", "B-3"]})[0]["annotations"]] == [4, 3]


def test_argillas_json(load):
    said = [{"value": "x", "user_id": "a"}, {"value": "y", "user_id": "b"}]
    responses = [{"topic": said}, {}]
    file = load("a.json", [{"id": n, "fields": {"text": "t"}, "responses": one} for n, one in enumerate(responses)])
    assert (file.labels, file.items[0].votes) == (["x", None], ["x", "y"])
    first, second = (record["responses"]["topic"] for record in file.records({0: "y", 1: "x"}))
    assert (first[0]["value"], first[1:]) == ("y", said)
    assert second[0]["value"] == "x" and uuid.UUID(second[0]["user_id"])


def test_label_studio_tasks_with_predictions_alone_get_annotations(load):
    result = {"from_name": "topic", "to_name": "text", "type": "choices", "value": {"choices": ["x"]}}
    file = load("a.json", [{"data": {"text": "t"}, "predictions": [{"result": [result]}]}])
    assert file.labels == [None] and "predictions but no annotations" in file.notes
    assert file.records({0: "x"})[0]["annotations"][0]["result"] == [result]


@pytest.mark.parametrize("written", [float, str])
@pytest.mark.parametrize("as_object", [True, False])
def test_offsets_that_are_not_written_as_integers(load, written, as_object):
    def span(start, end, label):
        return {"start": start, "end": end, "label": label} if as_object else [start, end, label]

    file = load("a.jsonl", [{"text": "Ana saw Oslo", "spans": [span(written(0), written(3), "PER")]}])
    assert file.labels == [["B-PER", "O", "O"]]
    [record] = file.records({0: ["B-ORG", "O", "B-LOC"]})
    assert record["spans"] == [span(written(0), written(3), "ORG"), span(8, 12, "LOC")]
