"""Damaged files either load and export, or get an InputError. Set REGILD_FUZZ_ROUNDS for a longer search."""

import io
import json
import os
import random
import zipfile

import pytest
import xlsxwriter

from regild import InputError
from regild.formats import read, rewrite
from regild.formats.base import MODEL
from regild.formats.writer import entries

ROUNDS = int(os.environ.get("REGILD_FUZZ_ROUNDS", 60))
RESULT = {"from_name": "a", "to_name": "text", "type": "labels", "value": {"start": 0, "end": 3, "labels": ["X"]}}
CHOICE = RESULT | {"type": "taxonomy", "value": {"taxonomy": [["a", "b"]]}}
SPAN = {"start": 0, "end": 3, "token_start": 0, "token_end": 0, "label": "X"}
TEXTS = {
    "plain.csv": 'Title\n\nid,text,label\n1,"a, ""b""\nc",x\n2,d e,y\n3,f,x\n',
    "lists.tsv": "text\tlabels\na b\t['x', 'y']\nc\t[]\nd\t\n",
    "separated.csv": "text;tags\na b;x|y\nc;x\nd;y\n",
    "flags.csv": "text,x,z\na b,1,0\nc d,0,1\n",
    "rows.csv": "sentence_id,word,tag\n1,a,O\n1,b,B-X\n2,c,O\n",
    "spaced.csv": "tokens,tags\na b c,O O B-X\nd,O\n",
    "a.conllu": "# sent_id = 1\n1-2\tab"
    + "\t_" * 8
    + "\n1\ta\t_\tX"
    + "\t_" * 6
    + "\n\n1\tb\t_\tY"
    + "\t_" * 6
    + "\n\n",
    "columns.txt": "-DOCSTART- -X- O\n\na N B-X\nb N O\n\nc N O\n",
    "fast.txt": "__label__x __label__y a b\nc __label__x\n",
    "spark.csv": 'text,label\n"a \\"b\\", c",x\nd e,y\n```\n',
    "r.tsv": '"text"\t"label"\n"1"\t"a b"\t"x"\n"2"\t"c d"\t"y"\n',
    "remarks.jsonl": '```jsonl\n// a\n{"text": "a", "label": "x"}\n{"text": "b"}\n```',
    "columns.json": '{"text":{"0":"a b","1":"c"},"label":{"0":"x","1":"y"}}',
    "index.json": '{"a":{"text":"a b","label":"x"},"b":{"text":"c","label":"y"}}',
    "split.json": '{"columns":["text","label"],"index":[0,1],"data":[["a b","x"],["c","y"]]}',
    "values.json": '[["text","label"],["a b","x"],["c d","y"]]',
    "wrapped.json": '{"n": [1], "data": [\n {"text": "a", "label": ["x"]},\n {"text": "b"}\n]}',
}
RECORDS = {
    "plain": {"id": 1, "text": "a b", "label": "x", "votes": ["x", "y"], "meta": {"a": 1}},
    "tokens": {"tokens": ["a", "b"], "tags": ["O", "B-X"]},
    "studio spans": {"data": {"text": "😀na b"}, "annotations": [{"result": [RESULT]}, {"result": []}]},
    "studio taxonomy": {"id": 1, "data": {"text": "a"}, "annotations": [{"result": [CHOICE]}], "predictions": []},
    "studio flat": {"id": 1, "text": "a", "annotator": 1, "annotation_id": 1, "x": {"choices": ["a", "b"]}},
    "prodigy": {
        "text": "Ana b",
        "tokens": [{"start": 0, "end": 3}],
        "spans": [SPAN],
        "answer": "accept",
        "_input_hash": 1,
    },
    "prodigy choices": {"text": "a", "accept": [1], "answer": "accept", "config": {"choice_style": "multiple"}},
    "doccano": {"text": "Ana b", "label": [[0, 3, "X"]], "Comments": []},
    "argilla": {"text": "a", "q.responses": [["x"]], "q.responses.status": ["submitted"], "q.responses.users": ["u"]},
    "argilla nested": {"fields": {"text": "a"}, "responses": {"q": [{"value": "x", "user_id": "u"}]}},
    "prodigy verdict": {"text": "a", "label": "x", "answer": "reject"},
    "studio predictions": {"data": {"text": "a"}, "predictions": [{"result": [CHOICE]}]},
    "pairs": {"text": "Ana b", "notes": {"entities": [[0, 3, 1]]}},
    "dataturks": {"content": "Ana b", "annotation": [{"label": ["X"], "points": [{"start": 0, "end": 2}]}]},
    "chat": {"messages": [{"role": "user", "content": "a"}, {"role": "bot", "content": [{"text": "b"}]}], "label": "x"},
    "raters": {"item_id": 1, "text": "a", "label": 1, "label_text": "x", "worker": "p", "corrected_label": 2},
    "prodigy question": {"text": "Ana b", "spans": [SPAN], "answer": "reject", "_view_id": "ner", "_session_id": "p"},
    "preferences": {"prompt": "a", "chosen": [{"role": "bot", "content": "b"}], "rejected": "c", "chosen_score": 1},
    "flags": {"text": "a", "cats": {"x": 1, "y": 0}},
}
PIECES = [*b"\"',;\t\n\r []{}:#_-.01\\\0\xff\xc3<>/", b"\n\n", b"\xef\xbb\xbf", b"text", b"label", b"null", b"\xc2\xb2"]
VALUES = [None, True, -1, 2, 10**30, 1.5, "", " ", "x", "[", "['a']", [], [[]], [None], ["x"], [1, 2, 3], {}, {"a": {}}]


def workbook_parts():
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["text", "label"], ["a b", "x"], ["c", 1]]):
            sheet.write_row(number, 0, row)
    with zipfile.ZipFile(packed) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def damaged(data, rng):
    for _ in range(rng.randint(1, 4)):
        at, piece = rng.randrange(len(data) + 1), rng.choice([*PIECES, b"", data[rng.randrange(len(data) + 1) :][:9]])
        data = data[:at] + (bytes([piece]) if isinstance(piece, int) else piece) + data[at + rng.choice([0, 0, 1, 5]) :]
    return data


def altered(value, rng):
    if rng.random() < 0.07:
        return rng.choice(VALUES)
    if isinstance(value, dict):
        return {key: altered(inner, rng) for key, inner in value.items() if rng.random() > 0.03}
    return [altered(inner, rng) for inner in value] if isinstance(value, list) else value


def exercise(path, data, rng):
    path.write_bytes(data)
    try:
        [reading] = read(path)
        items = list(reading.items)
        answers = {"tokens": lambda item: ["B-Z"] * len(item.tokens), "multi": lambda _: ["x", "z"]}
        edits = {number: answers.get(reading.task, lambda _: "z")(item) for number, item in enumerate(items)}
        edits = dict.fromkeys(edits, "A") if reading.labels == ["A", "B"] else edits
        edits[rng.randrange(len(items))] = None
        target = path.with_name("new-" + path.name)
        rewrite(path, reading.layout, {}, target)
        assert reading.format == "xlsx" or target.read_bytes() == data
        rewrite(path, reading.layout, edits, target)
        assert len(list(entries(path, reading.layout, items, {0: MODEL}))) == len(items)
        # What was written is read as the same items, with the new labels.
        kept = [item for number, item in enumerate(items) if edits[number] is not None]
        assert len(list(entries(target, reading.layout, kept, {}))) == len(kept)
    except InputError:
        return 0
    except BaseException as error:
        error.add_note(f"The file held: {data[:1500]!r}")
        raise
    return 1


@pytest.mark.parametrize("name", TEXTS)
def test_damaged_text(tmp_path, name):
    rng = random.Random(name)
    assert sum(exercise(tmp_path / name, damaged(TEXTS[name].encode(), rng), rng) for _ in range(ROUNDS))


@pytest.mark.parametrize("name", RECORDS)
def test_records_with_the_wrong_parts(tmp_path, name):
    rng = random.Random(name)
    files = ("\n".join(json.dumps(altered(RECORDS[name], rng)) for _ in range(2)) for _ in range(ROUNDS))
    assert sum(exercise(tmp_path / "a.jsonl", text.encode(), rng) for text in files)


def test_damaged_workbooks(tmp_path):
    rng, parts, loaded = random.Random(0), workbook_parts(), 0
    for _ in range(ROUNDS):
        victim = rng.choice([name for name in parts if "sheet" in name or "workbook" in name or "shared" in name])
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, damaged(data, rng) if name == victim else data)
        loaded += exercise(tmp_path / "a.xlsx", packed.getvalue(), rng)
    assert loaded


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", b'{"text": "", "tokens": [{"start": 0, "end": 3}], "spans": [], "answer": "accept"}\n' * 2),
        ("a.jsonl", b'{"text": "a", "q.responses": -1, "q.responses.status": null}'),
        ("a.jsonl", b'{"text": "a", "q.responses": ["x"], "q.responses.status": [2], "q.responses.users": 2}\n'),
    ],
)
def test_what_longer_searches_found(tmp_path, name, data):
    assert exercise(tmp_path / name, data, random.Random(0)) == (data.count(b"{") > 1)


@pytest.mark.parametrize(
    ("name", "data", "loads"),
    [
        ("a.csv", b'text,l/"a \\"b\\", c",x\nd e,y\n```\n', True),
        ("a.json", b'[["t>ext","label"],["a b","x"],["c d"]]', True),
        ("a.json", b'[["text","label","x"],["c d","y"]]', True),
        ("a.json", b'{"a":{"text":"a b","label":"x"},"b":{"tex\xc3t":"c","label":"y"}}', False),
        ("a.jsonl", b'{"tokens": ["a", "b"], "tags": ["O", "B-X"]}\n{"tokens": "x", "tags": [true, "B-X"]}', True),
    ],
)
def test_what_they_found_in_fences_grids_and_tokens(tmp_path, name, data, loads):
    assert exercise(tmp_path / name, data, random.Random(0)) == loads
