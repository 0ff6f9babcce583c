"""Read, write, read changes nothing; and an edit changes that label alone."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regild.corpus import iob
from regild.corpus.item import Item
from regild.formats import OutputRow, ReadOptions, catalogue, read, rewrite
from regild.formats.conversion import convert

TRICKY = st.sampled_from([*",;\t\"'\\\n\r =+-@[]{}#_<>&|\0\x1b\u2028\ufeffé😀", "\r\n", "NA", "007", "_x000D_"])
TEXTS = st.lists(TRICKY | st.text(st.characters(codec="utf-8"), max_size=3), max_size=8).map("".join)
WORDS = st.sampled_from(["Ana", "é", "#", "007", '"', "'", ",", "[", "北", "=", "text", "1"])
NAMES = st.sampled_from(["a", "b c", "007", "NA", "=x", "é", 'q"', "1.0", "x,y"])
SAFE_NAMES = st.sampled_from(["a", "007", "NA", "=x", "é"])
TABLES = ["csv", "tsv", "jsonl", "json", "xlsx", "parquet"]
TOOLS = ["label-studio", "prodigy", "doccano"]


@st.composite
def entity_tags(draw, length):
    tags = draw(st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y"]), min_size=length, max_size=length))
    return iob.write_spans(iob.spans(tags), length, "IOB2")


def labels(task, format, tokens):
    names = SAFE_NAMES if format in ("fasttext", "folders") else NAMES
    if task == "tokens":
        return entity_tags(len(tokens))
    return names if task == "single" else st.lists(names, min_size=format == "fasttext", max_size=3, unique=True)


@st.composite
def corpora(draw, task, format):
    items, edits = [], {}
    for number in range(draw(st.integers(1, 5))):
        tokens = draw(st.lists(WORDS, min_size=1, max_size=4)) if task == "tokens" else None
        text = " ".join(tokens or draw(st.lists(WORDS, min_size=1))) if tokens or format == "fasttext" else draw(TEXTS)
        if format == "folders":
            text = "a" + text.replace("\0", "")
        items.append(Item(f"i{number}", text, draw(labels(task, format, tokens)), tokens))
        if number and draw(st.booleans()):
            edits[number] = draw(st.none() | labels(task, format, tokens))
    return items, edits


def contents(path, task, format):
    [reading] = read(path, ReadOptions(task=task, format=format))
    return reading, [(item.text, _comparable(task, item.label)) for item in reading.items]


def _comparable(task, label):
    return sorted(label) if task == "multi" and label else label


CASES = [
    *((task, format) for task in ("single", "multi", "tokens") for format in [*TABLES, *TOOLS]),
    *[("single", "fasttext"), ("multi", "fasttext"), ("tokens", "conll"), ("tokens", "conllu"), ("single", "folders")],
]


@pytest.mark.parametrize(("task", "format"), CASES)
@settings(max_examples=25)
@given(data=st.data())
def test_round_trip(task, format, data):
    items, edits = data.draw(corpora(task, format))
    with tempfile.TemporaryDirectory() as folder:
        first, second = (Path(folder, name + catalogue.FORMATS[format].suffixes[0]) for name in "ab")
        convert([OutputRow(item, {}) for item in items], first, format, task, [])
        reading, found = contents(first, task, format)
        expected = [(item.text, _comparable(task, item.label)) for item in items]
        if format == "folders":
            assert sorted(found) == sorted(expected)
            return
        assert found == expected
        layout = json.loads(json.dumps(reading.layout))
        rewrite(reading.original, layout, {}, second)
        assert format in ("xlsx", "parquet") or second.read_bytes() == first.read_bytes()
        assert contents(second, task, format)[1] == expected
        rewrite(reading.original, layout, edits, second)
        edited = [(item.text, _comparable(task, edits.get(number, item.label))) for number, item in enumerate(items)]
        assert contents(second, task, format)[1] == [row for row in edited if row[1] is not None]
