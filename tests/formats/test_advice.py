"""When a message names an option, following it works."""

import ast
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from support import require_module

import regild.formats
from regild import InputError
from regild.formats import ReadOptions, read


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(**sheets):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def docbin():
    spacy = require_module("spacy")
    return spacy.tokens.DocBin(
        docs=[spacy.tokens.Doc(spacy.vocab.Vocab(), ["Bo"], tags=["N"], ents=["B-PER"])]
    ).to_bytes()


def choice(control, name):
    return {"from_name": control, "to_name": "text", "type": "choices", "value": {"choices": [name]}}


PLAIN = "text,label\nIt broke,a\nIt works,b\n"
SHEET = [["text", "label"], ["It broke", "a"]]
STUDIO = json.dumps([{"data": {"text": "t"}, "annotations": [{"result": [choice("p", "a"), choice("q", "b")]}]}])
SCORES = lines({"text": "t", "label": "a", "p": [0.2, 0.8], "x_a": 0.1, "y_a": 0.3}, {"text": "u", "label": "b"})
FRENCH = "Café très réussi à côté de la forêt"
PAGES = zipped({"a/1.html": "<p>One", "b/2.html": "<p>Two"})
FLAGS = "text,x,z\nt,1,0\nu,0,1\nv,1,1\n"
# The file, the options at first, the options as the message advises, and the first item's label then.
CASES = [
    ("a.csv", f"text,label\n{FRENCH},é\n".encode("cp1252"), {}, {"encoding": "cp1252"}, "é"),
    ("a.csv", f"text,label\n{FRENCH},é\n".encode("cp1252"), {"encoding": "utf-8"}, {"encoding": "cp1252"}, "é"),
    ("a.csv", PLAIN.encode("utf-32-be"), {}, {"encoding": "utf-32-be"}, "a"),
    (
        "a.json",
        '{"text": ["a b"], "label": ["é"]}'.encode("utf-16"),
        {"encoding": "cp1252"},
        {"encoding": "utf-16"},
        "é",
    ),
    ("a.zip", zipped({"a/1.txt": FRENCH.encode("cp1252"), "b/2.txt": "x"}), {}, {"encoding": "cp1252"}, "a"),
    ("a.dat", "It broke\nIt works\n", {}, {"format": "fasttext"}, None),
    ("a.tsv", PLAIN.replace(",", "\t"), {"delimiter": "tabs"}, {"delimiter": "tab"}, "a"),
    ("a.xlsx", workbook(p=SHEET, q=SHEET), {}, {"sheet": "q"}, "a"),
    ("a.xlsx", workbook(p=SHEET), {"sheet": "r"}, {"sheet": "p"}, "a"),
    ("a.xlsx", workbook(p=SHEET, q=[["Notes"]]), {}, {"sheet": "p"}, "a"),
    ("a.csv", "too slow,c\nit broke,a\nit works,b\nit fell,a\n", {}, {"header": "none"}, "c"),
    ("a.csv", "what the customer said to us,kind\nit broke,a\nit fell,b\nit tore,a\n", {}, {"header": "1"}, "a"),
    ("a.csv", PLAIN, {"header": "9"}, {"header": "1"}, "a"),
    ("a.csv", "text,label\nt,NaN\nu,a\n", {}, {"missing_label": "none"}, "NaN"),
    ("a.csv", "text,label\nt,NA\nu,a\nv,b\n", {}, {"missing_label": "NA"}, None),
    (
        "a.jsonl",
        lines(*({"text": "t", "label": [[0, 1, "X"]] * (n > 19)} for n in range(40))),
        {},
        {"missing_label": "none"},
        ["O"],
    ),
    ("a.json", STUDIO, {}, {"label_column": "q"}, "b"),
    ("a.json", STUDIO, {"label_column": "r"}, {"label_column": "p"}, "a"),
    ("a.jsonl", lines({"text": "t", "p.responses": ["a"], "q.responses": ["b"]}), {}, {"label_column": "q"}, "b"),
    ("a.spacy", docbin, {}, {"label_column": "tag"}, ["N"]),
    ("a.spacy", docbin, {"label_column": "ner"}, {"label_column": "ents"}, ["B-PER"]),
    ("a.csv", "said,label\nIt broke,a\n", {}, {"text_column": "said"}, "a"),
    ("a.csv", "id,said,label\n1,broke,a\n", {}, {"text_column": "said"}, "a"),
    ("a.csv", "text,Text,label\nIt broke,It fell,a\n", {}, {"text_column": "Text"}, "a"),
    ("a.csv", PLAIN, {"text_column": "said"}, {"text_column": "text"}, "a"),
    ("a.csv", "title,text,label\nHi,It broke,a\n", {}, {"text_column": "title,text"}, "a"),
    ("a.jsonl", lines({"text": {"en": "It broke"}, "label": "a"}), {}, {"text_column": "text.en"}, "a"),
    ("a.jsonl", SCORES, {"opinion_column": "x_a,y_a"}, {"opinion_column": "x_a"}, "a"),
    ("a.jsonl", SCORES, {"opinion_column": "p"}, {"opinion_column": "p", "label_names": ["b", "a"]}, "a"),
    (
        "a.jsonl",
        SCORES.partition("\n")[0],
        {"opinion_column": "p"},
        {"opinion_column": "p", "label_names": ["b", "a"]},
        "a",
    ),
    ("a.csv", "text,label\nt,2\n", {"label_names": ["a", "b"]}, {"label_names": ["a", "b", "c"]}, "c"),
    ("a.jsonl", lines({"text": "t", "label": [["x"]], "kind": "a"}), {}, {"label_column": "kind"}, "a"),
    ("a.csv", 'text,label\nt,"a, b"\nu,"a, b"\nv,c\n', {}, {"label_separator": ","}, ["a", "b"]),
    ("a.csv", 'text,label\nt,"a, b"\nu,"a, b"\nv,c\n', {}, {"label_separator": "none"}, "a, b"),
    ("a.csv", 'text,label\nt,"a, b"\nu,"a, b"\nv,c\n', {}, {"task": "single"}, "a, b"),
    ("a.csv", "text,label\nt,a|b\nu,a\n", {}, {"task": "single"}, "a|b"),
    ("a.jsonl", lines({"text": "t", "label": "a, b"}), {}, {"label_separator": ","}, ["a", "b"]),
    ("a.jsonl", lines({"tokens": ["a"], "tags": ["O"], "pos": ["N"]}), {}, {"label_column": "pos"}, ["N"]),
    ("a.csv", "sent,word,tag,pos\n1,a,O,N\n", {}, {"label_column": "pos"}, ["N"]),
    ("a.conll", "a N O\nb V B-X\n", {}, {"label_column": "2"}, ["N", "V"]),
    ("a.csv", PLAIN, {"task": "tokens"}, {}, "a"),
    ("a.jsonl", lines({"text": "t", "label": ["a", "b"]}), {"task": "single"}, {"task": "multi"}, ["a", "b"]),
    ("a.csv", "text,x,z,kind\nt,1,0,p\nu,0,1,q\nv,1,1,p\n", {}, {"label_column": "x,z"}, ["x"]),
    ("a.csv", FLAGS, {}, {"label_column": "z"}, "0"),
    ("a.csv", "text,label,x,y\nt,1,1,0\nu,0,0,1\n", {}, {"label_column": "label,x,y"}, ["label", "x"]),
    ("a.csv", "text,label1,label2\nt,a,b\n", {}, {"annotator_column": "label1,label2"}, "a"),
    ("a.csv", "text,team,mood\na b,x,p\nc d,x,q\ne f,y,q\n", {}, {"label_column": "mood"}, "p"),
    ("a.csv", "text,team,mood\na b,x,p\nc d,x,q\ne f,y,q\n", {}, {"label_column": "none"}, None),
    ("a.csv", "text,team\na b,x\nc d,x\ne f,y\n", {}, {"label_column": "none"}, None),
    ("a.zip", PAGES, {}, {"label_column": "none"}, None),
    ("a.zip", zipped({"a/x/1.html": "<p>One", "b/2.html": "<p>Two"}), {}, {"label_column": "folder"}, "a"),
    ("a.html", "<p>This is a page that is written in English.", {"language": "english"}, {"language": "en"}, None),
]


def messages(load, name, content, options):
    try:
        return load(name, content() if callable(content) else content, **options).notes
    except InputError as error:
        return str(error)


@pytest.mark.parametrize(("name", "content", "first", "advised", "label"), CASES, ids=range(len(CASES)))
def test_following_the_advice_works(load, name, content, first, advised, label):
    changed = {option for option in first | advised if first.get(option) != advised.get(option)}
    flags = {"--" + option.replace("label_names", "labels").replace("_", "-") for option in changed}
    assert flags <= set(re.findall(r"--[a-z-]+", messages(load, name, content, first)))
    assert load(name, content() if callable(content) else content, **advised).labels[0] == label


def advice_in(path):
    """The longest fixed part of each message in a module that names an option."""
    tree = ast.parse(path.read_text())
    texts = [node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr)]
    for node in texts:
        if re.search(r"--[a-z]|(?i:flag)\}", ast.unparse(node)):
            yield max((part.value for part in node.values if isinstance(part, ast.Constant)), key=len)


def test_every_message_that_names_an_option_has_a_case(load):
    said = " ".join(messages(load, name, content, first) for name, content, first, *_ in CASES)
    # These are about exports and matrices, or name spaCy's options, and are followed in their own tests.
    elsewhere = ("End it in .csv", "declare their order", "has a sentence on each line")
    modules = Path(regild.formats.__file__).parent.rglob("*.py")
    untried = [part for module in modules for part in advice_in(module) if part not in said]
    assert [part for part in untried if not any(known in part for known in elsewhere)] == []


def test_messages_about_frames_name_keywords_and_no_file():
    frame = require_module("pandas").DataFrame(
        {"text": ["a b", "c d", "e f"], "team": list("xxy"), "mood": list("pqq")}
    )
    with pytest.raises(InputError, match=r"^The data frame: .* with label_column=, or use label_column='none' if"):
        list(read(frame))
    [reading] = read([{"text": "t", "label": "NaN"}], ReadOptions())
    assert [item.label for item in reading.items] == [None] and "use missing_label='none'." in reading.notes[0]
