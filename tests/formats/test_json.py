import json

import pytest
from support import require_module

from regild import InputError
from regild.formats import read
from regild.formats.containers import jsonfile

RECORDS = [{"id": 1, "text": "é one", "label": "a"}, {"id": 2, "text": "two", "label": "b"}, {"id": 3, "text": "three"}]
LAYOUTS = {
    "lines": lambda records: "".join(json.dumps(record) + "\n" for record in records),
    "compact lines": lambda records: "\r\n".join(json.dumps(record, separators=(",", ":")) for record in records),
    "indented objects": lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
    "array": json.dumps,
    "indented array": lambda records: "\ufeff" + json.dumps(records, indent=4, ensure_ascii=False) + "\n",
    "wrapped": lambda records: json.dumps({"version": [1], "data": records, "after": {"x": 1}}, indent=1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("buffer", [7, 1 << 20])
def test_an_edit_looks_as_if_it_had_always_been_there(load, monkeypatch, layout, buffer):
    dump, (one, two, three) = LAYOUTS[layout], RECORDS
    file = load("a.json", dump(RECORDS))
    monkeypatch.setattr(jsonfile, "_BUFFER", buffer)
    assert file.rows == [("1", "é one", "a"), ("2", "two", "b"), ("3", "three", None)]
    assert file.text({}) == dump(RECORDS)
    assert file.text({0: "ü", 2: "c"}) == dump([one | {"label": "ü"}, two, three | {"label": "c"}])
    for gone in range(3):
        assert file.text({gone: None}) == dump(RECORDS[:gone] + RECORDS[gone + 1 :])


def test_removing_every_record_leaves_valid_json(load):
    assert json.loads(load("a.json", RECORDS).text(dict.fromkeys(range(3)))) == []


def test_other_values_keep_their_spelling(load):
    line = '{"n": 1.10, "big": 123456789012345678901234567890, "text": "a\\/b", "label" :  "x", "f": NaN}\n'
    assert load("a.jsonl", line).text({0: "y"}) == line.replace('"x"', '"y"')


@pytest.mark.parametrize(
    ("values", "names", "answer", "written"),
    [
        ([0, 1], ["0", "1"], "2", 2),
        ([0, 1], ["0", "1"], "new", "new"),
        ([True, False], ["true", "false"], "False", False),
        ([1.0, float("nan")], ["1", None], "0", 0.0),
        (["0", "1"], ["0", "1"], "1", "1"),
        ([[1, 2], []], [["1", "2"], []], ["3", "2"], [2, 3]),
    ],
)
def test_labels_go_back_in_their_own_type(load, values, names, answer, written):
    file = load("a.jsonl", [{"text": "t", "label": value} for value in values])
    assert file.labels == names
    assert repr(file.records({0: answer})[0]["label"]) == repr(written)


def test_nested_columns(load):
    file = load("a.jsonl", [{"text": "t", "meta": {"kind": "a", "n": 1}}], label_column="meta.kind")
    assert file.records({0: "b"}) == [{"text": "t", "meta": {"kind": "b", "n": 1}}]


def test_labels_that_start_late(load):
    assert load("a.jsonl", [{"text": "t"}] * 500 + [{"text": "u", "labels": ["a"]}]).task == "multi"


def test_half_an_emoji(load):
    file = load("a.jsonl", '{"text": "cut \\ud83d", "label": "a"}\n')
    assert file.items[0].text == "cut \ufffd"
    assert file.text({0: "b"}) == '{"text": "cut \\ud83d", "label": "b"}\n'


def test_dicts_with_numpy_values():
    import numpy as np

    [reading] = read({"text": np.str_("t"), "labels": np.array(["a", "b"]), "id": np.int64(n)} for n in range(2))
    assert [(item.id, item.label) for item in reading.items] == [("0", ["a", "b"]), ("1", ["a", "b"])]
    assert reading.place(1) == "record 2"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "a"},\n', "ends before its list does"),
        ('[\n{"text": "a"},\n{"text": "b', "line 3: the file ends before"),
        ('[{"text": "a"}, {"text": "b"}, {"text": "a "c""}, {"text": "d"}]', "record 3: .* not valid JSON"),
        ('[\n{\n"text": "a "b"",\n"parts": [\n{\n"text": "c"}]}\n]', "line 2: .* not valid JSON"),
        ('{"text": ["a b", "c d"], "label": ["x"]}', "Each record must be one item"),
        ('{"text": "a", "label": [["b"]]}', "is not a label"),
        ('{"text": "a"}\n' + "{'text': 1}\n" * 4, "line 2: .* not valid JSON"),
    ],
)
def test_bad_input_is_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load("a.jsonl", content)


@pytest.mark.parametrize("broken", [0, 1, 2])
@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_a_broken_record_in_an_array_is_named_and_kept(load, monkeypatch, indent, broken):
    def saved(records):
        lines = "[\n" + ",\n".join(map(json.dumps, records)) + "\n]"
        return (json.dumps(records, indent=indent) if indent else lines).replace(f"say {broken}", 'say "hi"')

    monkeypatch.setattr("regild.formats.containers.jsonfile._BUFFER", 40)
    records = [{"text": f"say {n}", "label": "a", "parts": [{"text": "b"}]} for n in range(3)]
    first, last = (record for n, record in enumerate(records) if n != broken)
    file = load("a.json", saved(records))
    assert [item.text for item in file.items] == [first["text"], last["text"]]
    assert f"Line {2 + broken * (9 if indent else 1)}: not read" in file.notes
    assert file.text({}) == saved(records)
    assert file.text({0: None}) == saved([record for record in records if record is not first])
    first["label"] = "z"
    assert file.text({0: "z", 1: None}) == saved([record for record in records if record is not last])


@pytest.mark.parametrize(
    "content",
    [
        '{"text": "a ,}", "label": ["x",],}\n{"text": "b c", "label": ["y"] , }\n',
        '[{"text": "a ,}", "label": ["x"],\n}, {"text": "b c", "label": ["y",]},]',
        '[["a ,}", ["x",]], ["b c", ["y"],],\n]',
    ],
)
def test_a_comma_before_a_closing_bracket(load, content):
    file = load("a.json", content, label_column="label" if "label" in content else "2")
    assert file.rows == [(None, "a ,}", ["x"]), (None, "b c", ["y"])]
    assert file.text({1: ["z"]}) == content.replace('"y"', '"z"')


def test_a_second_list_of_records_is_not_dropped_silently(load):
    with pytest.raises(InputError, match="second list"):
        load("a.json", json.dumps({"news": RECORDS, "blogs": RECORDS}))


@pytest.mark.parametrize("source", ["nowhere.csv", [], [1, 2], {"text": ["a"]}, 7, [{"text": "a"}, "b"]])
def test_what_is_not_a_source(source):
    with pytest.raises(InputError):
        list(read(source))


def test_a_comma_in_a_string_is_part_of_the_label_where_a_list_could_have_been_written(load):
    file = load("a.jsonl", [{"text": "t", "label": label} for label in ("Arts, Culture", "Sport")])
    assert file.labels == ["Arts, Culture", "Sport"]
    assert "--label-separator" in file.notes
    assert load("a.jsonl", [{"text": "t", "label": label} for label in ("a, b", "a", "b")]).task == "multi"


@pytest.mark.parametrize("orient", ["columns", "index", "split", "values", "table", "list"])
@pytest.mark.parametrize("ids", [None, ["a", "b", "c"]])
def test_every_orientation_that_pandas_writes(load, orient, ids):
    frame = require_module("pandas").DataFrame({"text": ["a b", "é d", "e f"], "label": ["x", "y", "x"]}, index=ids)

    def saved(frame):
        return json.dumps(frame.to_dict(orient)) if orient == "list" else frame.to_json(orient=orient)

    file = load("a.json", saved(frame))
    assert [row[1:] for row in file.rows] == list(zip(frame["text"], frame["label"], strict=True))
    assert [item.id for item in file.items] == (ids if ids and orient in ("columns", "index") else [None] * 3)
    assert file.text({}) == saved(frame)
    assert file.text({1: "z"}) == saved(frame.assign(label=["x", "z", "x"]))
    assert json.loads(file.text({0: None})) == json.loads(saved(frame.iloc[1:]))


def test_a_table_in_one_value_gains_a_column_for_its_first_labels(load):
    file = load("a.json", '{"text": {"0": "a b", "1": "c d"}}')
    assert json.loads(file.text({1: "x"}))["label"] == {"0": None, "1": "x"}


def test_pairs_of_a_text_and_its_entities(load):
    file = load("a.json", [["Ana left us", {"entities": [[0, 3, "PER"]]}], ["It rains here", {"entities": []}]])
    assert file.labels == [["B-PER", "O", "O"], ["O", "O", "O"]]
    assert file.records({0: ["B-ORG", "O", "O"]})[0] == ["Ana left us", {"entities": [[0, 3, "ORG"]]}]


def test_one_sentence_is_not_a_table_of_words(load):
    assert load("a.json", '{"tokens": ["Ana", "left"], "tags": ["B-PER", "O"]}').labels == [["B-PER", "O"]]


@pytest.mark.parametrize(
    "template", ["```jsonl\n{}\n{}\n```\n", "// exported {{today}}\n{}\n# next\n{}", "```json\n[{},{}]\n```"]
)
@pytest.mark.parametrize("buffer", [1, 7, 1 << 20])
def test_fences_and_comments_around_records_stay(load, monkeypatch, template, buffer):
    monkeypatch.setattr(jsonfile, "_BUFFER", buffer if "[" not in template else 1 << 20)
    content = template.format('{"text": "a", "label": "x"}', '{"text": "b", "label": "y"}')
    file = load("a.jsonl", content)
    assert file.labels == ["x", "y"]
    assert file.text({1: "z"}) == content.replace('"y"', '"z"')


def test_a_null_text_that_was_left_out_is_blank(load):
    file = load("a.jsonl", [{"id": 1, "text": "a", "label": "x"}, {"id": 2, "label": "y"}])
    assert file.rows[1] == ("2", "", "y")
    assert "Line 2: there is no 'text'" in file.notes
