import csv
import io
import zipfile
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
from simulation import accuracy, contents, documents, mixtures, project_of, review, sentences, source
from sklearn.dummy import DummyClassifier
from support import read_jsonl, write_jsonl

from regild import Classifier, InputError, Project
from regild.corpus import iob
from regild.project.learn.predictions import predict_unlabelled

SPORT, MONEY = "match goal coach league", "shares bank profit market"


@pytest.fixture(scope="module")
def project():
    return project_of(documents(90), labelled=True)


def test_texts_and_sources_give_the_same_predictions(project, tmp_path):
    records = [{"id": "1", "text": SPORT, "label": "ignored"}, {"id": "2", "text": MONEY, "label": None}]
    path, expected = write_jsonl(tmp_path / "new.jsonl", records), project.predict([SPORT, MONEY])
    assert [(one.id, one.label) for one in expected] == [("1", "sport"), ("2", "money")]
    frame = pd.DataFrame(records)
    for each in (
        path,
        str(path),
        [path],
        records,
        frame,
        frame["text"],
        iter([SPORT, MONEY]),
        np.array([SPORT, MONEY]),
    ):
        assert project.predict(each) == expected
    assert project.predict(SPORT)[0].label == "sport"
    assert project.predict([]) == []


def test_a_text_that_names_a_file_stays_a_text(project, tmp_path):
    path = write_jsonl(tmp_path / "new.jsonl", [{"text": SPORT}, {"text": MONEY}])
    assert len(project.predict([str(path)])) == 1


def test_it_abstains_on_what_it_does_not_know(project):
    known, *unknown = project.predict([SPORT, "", "zebra xylophone"], min_confidence=0.8)
    assert known.label == "sport"
    assert [one.label for one in unknown] == [None, None]


def test_bad_requests_are_explained(project):
    with pytest.raises(InputError, match="no label to learn from"):
        project_of(documents(9)).predict([SPORT])
    with pytest.raises(InputError, match="Entry 1"):
        project.predict([SPORT, None])
    with pytest.raises(InputError, match="share from 0 to 1"):
        project.predict([SPORT], min_confidence=80)


def test_a_stream_is_read_only_a_little_ahead(project):
    numbers = count()
    stream = project.classifier().stream(f"{SPORT} {number}" for number in numbers)
    assert {prediction.label for _, prediction in islice(stream, 300)} == {"sport"}
    assert next(numbers) < 100_000


def test_no_label_is_predicted_only_where_the_examples_allow_it():
    filler = ["the a today after before"]
    assert project_of(mixtures(150, fewest=0), labelled=True).predict(filler)[0].label == []
    assert project_of(mixtures(150), labelled=True).predict(filler)[0].label != []


def test_a_label_that_was_undone_is_never_predicted():
    rows = documents(60)
    project = project_of(rows)
    review(project, rows, 9)
    project.undo(project.answer(project.case("d0"), "sprot"))
    assert "sprot" not in {one.label for one in project.predict([*contents(rows), "", "zebra"])}


def test_predicted_spans_are_valid_and_known_tags_are_kept():
    rows = sentences(40)
    project = project_of(rows[:30], labelled=True)
    assert not iob.invalid_positions(project.predict([["Moss", "visited", "Lind", "Lind"]])[0].label, "IOB2")
    assert project.predict([[]])[0].label == []
    project.add(source(rows[30:]))
    project.answer(project.case("s30", [5]), ["O"])
    found = predict_unlabelled(project.workspace)
    assert found[30].label == [*rows[30]["gold"][:5], "O"]
    assert found[31].label == rows[31]["gold"]
    assert len(found) == 10


def test_the_chosen_model_is_the_one_that_predicts(tmp_path):
    project = project_of(documents(30), labelled=True, model=DummyClassifier(strategy="constant", constant=1))
    assert {one.label for one in project.predict([SPORT, MONEY])} == {"money"}
    with pytest.raises(InputError, match="without pickle"):
        project.classifier().save(tmp_path / "model")


def test_own_embeddings_are_needed_for_new_texts():
    rows = [row | {"text": "same"} for row in documents(30)]
    project = project_of(rows, labelled=True, embeddings=np.tile(np.eye(3), (10, 1)))
    assert [one.label for one in project.predict(["same"] * 2, embeddings=np.eye(3)[1:])] == ["money", "science"]
    with pytest.raises(InputError, match="shape"):
        project.predict(["same"], embeddings=np.eye(3))
    with pytest.raises(InputError, match="own embeddings"):
        project.predict(["same"])


def test_a_declared_label_is_predicted_from_its_name_alone():
    texts = ["The striker scored twice", "Our team won the cup final", "Bake the bread for an hour", "Fry the onions"]
    project = Project.create(None, [{"text": text} for text in texts], labels=["football", "cooking", "astronomy"])
    project.answer(project.case("1"), "football")
    found = project.predict(["A recipe for cooking soup", "Telescopes show distant stars and planets"])
    assert [one.label for one in found] == ["cooking", "astronomy"]


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (documents, {"encoder": "Xenova/all-MiniLM-L6-v2"}),
        (mixtures, {}),
        (sentences, {}),
        (mixtures, {"model": "network"}),
    ],
)
def test_a_saved_classifier_predicts_the_same_and_holds_no_text_or_pickle(make, options, tmp_path):
    project, path, test = project_of(make(60), labelled=True, **options), tmp_path / "saved", make(20, seed=1)
    project.classifier().save(path)
    loaded = Classifier.load(path)
    assert loaded.predict(contents(test)) == project.predict(contents(test))
    assert accuracy(loaded, test) > 0.7
    with np.load(path, allow_pickle=False) as arrays:
        stored = b"".join(array.tobytes() for array in arrays.values())
    assert not any(
        word.encode(coding) in stored for word in ("yesterday", "report") for coding in ("utf-8", "utf-32-le")
    )


def test_a_classifier_of_cleaned_pages_cleans_what_it_reads(tmp_path):
    pages = [{"html": f"<p>{row['text']}</p>", "label": row["gold"]} for row in documents(30)]
    Project.create(None, pages, encoder=None, clean=True).classifier().save(tmp_path / "saved")
    [(item, prediction)] = Classifier.load(tmp_path / "saved").stream([{"html": "<p>MATCH 2024 Goal</p>"}])
    assert (item.text, prediction.label) == ("match goal", "sport")


def test_a_damaged_or_foreign_file_is_refused(project, tmp_path):
    path = tmp_path / "saved"
    project.classifier().save(path)
    whole, pickled = path.read_bytes(), io.BytesIO()
    with zipfile.ZipFile(pickled, "w") as archive, archive.open("header.npy", "w") as member:
        np.save(member, np.array([{}], object))
    flipped = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
    for content in (b"", b"id,text\n", whole[:-100], flipped, pickled.getvalue()):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a regild classifier"):
            Classifier.load(path)


def test_the_command_labels_files_from_a_project_or_a_saved_classifier(cli, tmp_path):
    folder, saved, new = tmp_path / "p", tmp_path / "topics.classifier", tmp_path / "new.csv"
    project_of(documents(60), folder, labelled=True).close()
    new.write_text(f"id,text\na,{SPORT}\nb,=zebra()\n")
    assert cli("save-classifier", folder, "-o", saved).code == 0
    printed = [cli("predict", model, new, "--min-confidence", 0.8) for model in (folder, saved)]
    assert printed[0].out == printed[1].out
    assert "abstained on 1" in printed[0].err
    assert "--min-confidence" not in printed[0].err
    assert "lower --min-confidence" in cli("predict", saved, new, "--min-confidence", 1).err
    rows = [
        (row["id"], row["label"], row["label_source"], row["text"])
        for row in csv.DictReader(printed[0].out.splitlines())
    ]
    assert rows == [("a", "sport", "model", SPORT), ("b", "", "model", "'=zebra()")]
    for target in (new, folder / "project.json"):
        before = target.read_bytes()
        assert cli("predict", folder, new, "-o", target).code == 1
        assert target.read_bytes() == before


def test_without_files_the_command_labels_the_projects_own_items(cli, tmp_path):
    rows = mixtures(80)
    with project_of(rows, tmp_path / "p") as project:
        answered = {case.id for case in review(project, rows, 50)}
    assert cli("predict", tmp_path / "p", "-o", tmp_path / "out.jsonl", "--no-text").code == 0
    written = read_jsonl(tmp_path / "out.jsonl")
    assert {row["id"]: row["label"] for row in written} == {
        row["id"]: row["gold"] for row in rows if row["id"] not in answered
    }
    assert set(written[0]) == {"id", "label", "label_source", "label_confidence", "p_money", "p_science", "p_sport"}


@pytest.mark.parametrize("model", [None, "logistic"])
def test_every_label_has_a_probability(model):
    [one] = project_of(documents(90), labelled=True, model=model).predict([SPORT])
    assert set(one.probabilities) == {"sport", "money", "science"}
    assert sum(one.probabilities.values()) == pytest.approx(1)
    assert one.probabilities["sport"] == max(one.probabilities.values()) == pytest.approx(one.confidence)
    [both] = project_of(mixtures(90), labelled=True, model=model).predict([f"{SPORT} {MONEY}"])
    assert both.probabilities["science"] < 0.5 < min(both.probabilities["sport"], both.probabilities["money"])
    [sentence] = project_of(sentences(40), labelled=True, model=model).predict(contents(sentences(1)))
    assert [max(table, key=table.get) for table in sentence.probabilities] == sentence.label


@pytest.mark.parametrize("clean", [False, True])
def test_a_classifier_of_pages_takes_the_text_out_of_raw_html(clean, tmp_path):
    def page(text):
        return f"<html><head><script>// {MONEY * 9}</script></head><body><p>{text}</p></body></html>"

    rows = [{"html": page(row["text"]), "label": row["gold"]} for row in documents(60)]
    project = Project.create(None, rows, encoder=None, clean=clean)
    project.classifier().save(tmp_path / "pages.classifier")
    texts = [page(SPORT), f"<div class='{MONEY}'>{SPORT}</div>", SPORT]
    for predictor in (project, Classifier.load(tmp_path / "pages.classifier")):
        found = predictor.predict(texts)
        assert [one.label for one in found] == ["sport"] * 3
        assert [one.confidence for one in found] == pytest.approx([found[2].confidence] * 3)
    assert project_of(documents(60), labelled=True).predict(texts)[0].label == "money"
