"""The files and objects of Hugging Face, Arrow and spaCy, checked with those libraries."""

import subprocess
import sys

import pytest
from support import require_module

from regild import InputError, Project
from regild.formats import ReadOptions, read, rewrite


def dataset(*labels):
    datasets = require_module("datasets")
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["ham", "spam"]))
    return datasets.Dataset.from_dict({"text": [f"text {n}" for n in range(len(labels))], "label": labels}, features)


def test_a_saved_dataset_dict_comes_back_as_one(tmp_path):
    datasets = require_module("datasets")
    saved = datasets.DatasetDict(train=dataset(0, 1, 1), holdout=dataset(1, -1))
    saved.save_to_disk(tmp_path / "in", num_shards={"train": 2, "holdout": 1})
    [reading] = read(tmp_path / "in")
    assert [(item.split, item.label) for item in reading.items][2:] == [
        ("train", "spam"),
        ("holdout", "spam"),
        ("holdout", None),
    ]
    (tmp_path / "out").mkdir()
    rewrite(reading.original, reading.layout, {0: "eggs", 1: None, 4: "ham"}, tmp_path / "out", {4: 0.5})
    found = datasets.load_from_disk(tmp_path / "out")
    assert {name: list(split["label"]) for name, split in found.items()} == {"train": [2, 1], "holdout": [1, 0]}
    assert found["holdout"].features["label"].names == ["ham", "spam", "eggs"]
    assert found["train"].column_names == ["text", "label", "label_source", "label_confidence"]
    assert found["train"]._fingerprint != datasets.load_from_disk(tmp_path / "in")["train"]._fingerprint


@pytest.mark.parametrize("kind", ["stream", "file"])
def test_an_arrow_file_keeps_its_kind(load, kind):
    arrow, table = require_module("pyarrow"), dataset(0, 1).data.table

    def save(path):
        with getattr(arrow.ipc, f"new_{kind}")(path, table.schema) as writer:
            writer.write_table(table)

    file = load("a.arrow", save)
    assert file.labels == ["ham", "spam"]
    assert getattr(arrow.ipc, f"open_{kind}")(file.edited({0: "spam"})).read_all()["label"].to_pylist() == [1, 1]
    with pytest.raises(InputError, match="cannot be read as Arrow"):
        load("a.arrow", file.reading.original[:40])


@pytest.fixture(scope="module")
def spacy():
    return require_module("spacy")


def docs_in(spacy, data):
    return list(spacy.tokens.DocBin().from_bytes(data).get_docs(spacy.vocab.Vocab()))


def test_spacys_entities_are_corrected_and_the_rest_is_kept(load, spacy):
    doc = spacy.tokens.Doc(
        spacy.vocab.Vocab(), ["Bo", "met", "Ed", "here"], tags=["N", "V", "N", "A"], user_data={"id": "d1"}
    )
    doc.set_ents([spacy.tokens.Span(doc, 0, 1, "PER", kb_id="Q1")], missing=[doc[3:]])
    doc.spans["sc"] = [spacy.tokens.Span(doc, 0, 3, "EVENT")]
    content = spacy.tokens.DocBin(docs=[doc], store_user_data=True).to_bytes()
    file = load("a.spacy", content)
    assert file.rows == [("d1", "Bo met Ed here", ["B-PER", "O", "O", None])]
    [after] = docs_in(spacy, file.edited({0: ["B-PER", "O", "B-PER", None]}))
    assert [(one.text, one.kb_id_) for one in after.ents] == [("Bo", "Q1"), ("Ed", "")]
    assert (after[3].ent_iob_, after[1].tag_, after.spans["sc"][0].label_, after.text) == ("", "V", "EVENT", doc.text)
    [after] = docs_in(spacy, load("a.spacy", content, label_column="tag").edited({0: ["N", "X", "N", "A"]}))
    assert after[1].tag_ == "X"


def test_doc_objects_with_categories(spacy, tmp_path):
    docs = [spacy.tokens.Doc(spacy.vocab.Vocab(), [word]) for word in ("one", "two")]
    docs[0].cats, docs[1].cats = {"a": 1.0, "b": 0.0}, {"a": 0.0, "b": 1.0}
    [reading] = read(docs)
    assert (reading.task, [item.label for item in reading.items]) == ("single", ["a", "b"])
    rewrite(reading.original, reading.layout, {0: "c"}, tmp_path / "a.spacy")
    assert [doc.cats for doc in docs_in(spacy, (tmp_path / "a.spacy").read_bytes())] == [
        {"a": 0, "b": 0, "c": 1},
        {"a": 0, "b": 1, "c": 0},
    ]


def test_spans_are_exported_as_spacys_entities_on_the_exact_text(spacy, tmp_path):
    rows = [{"id": "a", "text": " In  New\nYork, now ", "spans": [[5, 13, "LOC"]]}]
    with Project.create(None, rows, encoder=None) as project:
        project.export(tmp_path / "a.spacy")
    [doc] = docs_in(spacy, (tmp_path / "a.spacy").read_bytes())
    assert (doc.text, [(one.start_char, one.end_char, one.label_) for one in doc.ents]) == (
        rows[0]["text"],
        [(5, 13, "LOC")],
    )


def test_the_advice_for_spacys_piped_lines_works(spacy, tmp_path):
    (tmp_path / "a.iob").write_text("In|IN|O Ulm|NNP|B-LOC\nGo|VB|O")
    with pytest.raises(InputError, match="word\\|tag") as refusal:
        list(read(tmp_path / "a.iob"))
    subprocess.run([sys.executable, *str(refusal.value).partition("with: python")[2].split()], cwd=tmp_path, check=True)
    [reading] = read(tmp_path / "a.spacy", ReadOptions())
    assert [item.label for item in reading.items] == [["O", "B-LOC"], ["O"]]


def test_a_project_exports_a_saved_dataset_as_one(tmp_path):
    dataset(0, 1, 1).save_to_disk(tmp_path / "in")
    with Project.create(None, tmp_path / "in", encoder=None) as project:
        project.answer(project.case("1"), "spam")
        project.export(tmp_path / "out")
    assert list(require_module("datasets").load_from_disk(tmp_path / "out")["label"]) == [1, 1, 1]
