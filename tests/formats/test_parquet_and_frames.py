import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import require_module

from regild import InputError, Project
from regild.formats.reports import write_report
from regild.integrations.label_studio.lookup import case_with_text

CLASSES = {"names": ["ham", "spam"], "_type": "ClassLabel"}


def parquet(columns, features=None):
    metadata = features and {"huggingface": json.dumps({"info": {"features": features}})}
    return lambda path: pq.write_table(pa.table(columns, metadata=metadata), path)


def test_class_labels_go_by_name_and_back_by_number(load):
    file = load(
        "a.parquet",
        parquet({"text": ["a", "b", "c"], "label": [1, -1, 0], "x": [b"1", None, b"3"]}, {"label": CLASSES}),
    )
    assert (file.labels, file.reading.labels) == (["spam", None, "ham"], ["ham", "spam"])
    file.edited({0: "ham", 1: "new", 2: None})
    table = pq.read_table(file.target)
    assert table.to_pydict() == {"text": ["a", "b"], "label": [0, 2], "x": [b"1", None]}
    assert json.loads(table.schema.metadata[b"huggingface"])["info"]["features"]["label"]["names"] == [
        "ham",
        "spam",
        "new",
    ]


@pytest.mark.parametrize(
    "feature", [[CLASSES], *({"feature": CLASSES, "_type": kind} for kind in ("List", "Sequence"))]
)
def test_lists_of_class_labels(load, feature):
    file = load("a.parquet", parquet({"tokens": [["a", "b"]], "ner_tags": [[1, 0]]}, {"ner_tags": feature}))
    assert (file.task, file.labels) == ("tokens", [["spam", "ham"]])
    file.edited({0: ["ham", "ham"]})
    assert pq.read_table(file.target)["ner_tags"].to_pylist() == [[0, 0]]


def test_a_column_keeps_its_type_until_a_label_does_not_fit(load):
    file = load("a.parquet", parquet({"text": ["a", "b"], "label": pa.array([0, 1], pa.int8())}))
    file.edited({0: "1"})
    assert pq.read_table(file.target)["label"] == pa.chunked_array([[1, 1]], pa.int8())
    file.edited({0: "other"})
    assert pq.read_table(file.target)["label"].to_pylist() == ["other", "1"]


def test_argilla_counts_only_submitted_responses(load):
    columns = {
        "id": ["x", "y", "z"],
        "text": ["one", "two", "three"],
        "topic.responses": [["a", "b", "b", "c"], ["a"], None],
        "topic.responses.users": [list("pqrs"), ["p"], None],
        "topic.responses.status": [["submitted"] * 3 + ["discarded"], ["draft"], None],
        "topic.suggestion": [0, 1, 0],
    }
    file = load("a.parquet", parquet(columns, {"topic.suggestion": CLASSES}))
    assert (file.labels, file.items[0].votes) == (["b", None, None], ["a", "b", "b"])
    assert load("a.parquet", file.edited({0: "c", 1: "b", 2: "a"})).labels == ["c", "b", "a"]


@pytest.mark.parametrize("content", [b"PAR1 and no more", b"PAR1 and nothing between PAR1"])
def test_a_damaged_file(load, content):
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        load("a.parquet", content)


def corrected(source, item_id, label):
    project = Project.create(None, source, encoder=None)
    project.answer(project.case(item_id), label)
    return project


def test_pandas_comes_back_with_its_index_and_types():
    pd = require_module("pandas")
    labels = pd.Categorical(["low", "high", None], ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame({"text": list("abc"), "label": labels, "n": [[1], [], [2]]}, index=[10, 30, 20])
    expected = frame.copy()
    expected.loc[30, "label"] = "mid"
    pd.testing.assert_frame_equal(corrected(frame, "30", "mid").to_pandas(), expected)


def test_pandas_with_a_column_of_mixed_types():
    frame = require_module("pandas").DataFrame({"text": ["a", 2], "label": [1, None]})
    assert corrected(frame, "2", "0").to_pandas()["label"].tolist() == [1, 0]


def test_polars():
    pl = require_module("polars")
    frame = pl.DataFrame(
        {"text": ["a", "b"], "labels": [["x"], []], "kind": pl.Series(["p", "q"], dtype=pl.Categorical)}
    )
    assert corrected(frame, "2", ["y"]).to_polars().equals(frame.with_columns(labels=pl.Series([["x"], ["y"]])))


def test_hugging_face_datasets():
    datasets = require_module("datasets")
    dataset = datasets.Dataset.from_dict({"text": list("abc"), "label": ["x", "y", "x"]}).class_encode_column("label")
    result = corrected(dataset.select([2, 1]), "1", "y").to_dataset()
    assert (result.features, result.to_dict()) == (dataset.features, {"text": ["c", "b"], "label": [1, 1]})


def test_a_new_file_is_written_in_batches_whose_types_may_differ(tmp_path, monkeypatch):
    monkeypatch.setattr("regild.formats.containers.parquet._WRITTEN_ROWS", 2)
    records = [{"n": n, "labels": None if n < 2 else ["a"], "score": n if n < 4 else 0.5} for n in range(5)]
    for kept in (records, []):
        write_report(["n", "labels", "score"], iter(kept), tmp_path / "a.parquet", "parquet")
        assert pq.read_table(tmp_path / "a.parquet").to_pylist() == kept


def test_splits_and_streams_keep_their_class_names():
    datasets = require_module("datasets")
    features = datasets.Features(
        {"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["ham", "spam"])}
    )
    train, test = (datasets.Dataset.from_dict({"text": [f"{n} a", f"{n} b"], "label": [0, 1]}, features) for n in "xy")
    splits = datasets.DatasetDict(train=train, test=test.to_iterable_dataset())
    with Project.create(None, splits, encoder=None, prepare=False) as project:
        project.answer(case_with_text(project.workspace, "y a"), "spam")
        corrected = project.to_dataset(by_source=True)
    assert isinstance(corrected, datasets.DatasetDict)
    assert {name: split[:]["label"] for name, split in corrected.items()} == {"train": [0, 1], "test": [1, 1]}
    assert corrected["test"].features == features
