import csv
import io
import json

import numpy as np
import pytest
from support import require_module, topic_rows, write_jsonl

import regild

ROWS, GOLD = topic_rows()
WRONG = {row["id"] for row in ROWS if row["label"] != GOLD[row["id"]]}
NAMES = sorted(set(GOLD.values()))
# Sure of labels that the texts do not suggest, so that only these numbers can explain the ranking.
SURE = np.array([[0.9 if name == row["label"] else 0.05 for name in NAMES] for row in ROWS])
SURE[7] = np.roll(SURE[7], 1)


def test_the_command_lists_every_label_most_suspect_first(cli, tmp_path):
    source = write_jsonl(
        tmp_path / "a.jsonl", [*ROWS, {"id": "pool", "text": "goal"}, {"id": "f", "text": "=goal", "label": "sport"}]
    )
    rows = list(csv.DictReader(io.StringIO(cli("find", source, "-o", "-", "--encoder", "none").out)))
    assert list(rows[0]) == ["id", "position", "label", "suggestion", "score", "reason", "text"]
    assert len(rows) == len(ROWS) + 1
    assert {row["id"]: row["suggestion"] for row in rows[: len(WRONG)]} == {name: GOLD[name] for name in WRONG}
    scores = [float(row["score"]) for row in rows]
    assert scores == sorted(scores, reverse=True)
    assert next(row["text"] for row in rows if row["id"] == "f") == "'=goal"


def test_top_json_and_the_table(cli, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", ROWS)
    assert len(json.loads(cli("find", source, "--top", 3, "--json", "--encoder", "none").out)) == 3
    assert "20 of 120 labels" in cli("find", source, "--encoder", "none").out


def test_the_ranking_never_replaces_the_corpus(cli, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", ROWS)
    result = cli("find", source, "-o", source)
    assert result.code == 1 and "left as it is" in result.err


def test_a_token_is_shown_among_its_words():
    nouns, verbs = ["cat", "dog", "bird", "fox", "cow", "hen"], ["sleeps", "runs", "eats", "sings", "waits"]
    rows = [{"tokens": ["the", noun, verb], "tags": ["DET", "NOUN", "VERB"]} for noun in nouns for verb in verbs]
    rows[4] = {"tokens": ["the", "cat", "waits", "here"], "tags": ["DET", "VERB", "VERB", None]}
    suspects = regild.find(rows, encoder=None)
    assert len(suspects) == 90
    assert (suspects[0].row, suspects[0].position, suspects[0].suggestion) == (4, 1, "NOUN")
    assert suspects[0].text == "the [cat] waits here"


def test_a_frame_in_and_a_frame_out():
    frame = require_module("pandas").DataFrame(ROWS).drop(columns="id")
    result = regild.find(frame, encoder=None, top=len(WRONG)).to_pandas()
    assert {f"d{row}" for row in result["row"]} == WRONG
    assert frame.iloc[result["row"]]["text"].tolist() == result["text"].tolist()


def test_a_notebook_shows_text_as_text():
    shown = regild.find(
        [*ROWS, {"text": "<script>goal league striker cup", "label": "money"}], encoder=None
    )._repr_html_()
    assert "&lt;script&gt;" in shown and "<script>" not in shown


@pytest.mark.parametrize("form", ["array", "npy", "named csv", "bare csv", "declared"])
def test_the_users_probabilities_are_matched_to_the_labels(tmp_path, form):
    given, options = SURE, {}
    if form == "npy":
        np.save(given := tmp_path / "p.npy", SURE)
    elif form == "named csv":
        np.savetxt(given := tmp_path / "p.csv", SURE[:, ::-1], delimiter=",", header=",".join(NAMES[::-1]), comments="")
    elif form == "bare csv":
        np.savetxt(given := tmp_path / "p.csv", SURE, delimiter=",")
    elif form == "declared":
        given, options = SURE[:, ::-1], {"labels": NAMES[::-1]}
    first = regild.find(ROWS, encoder=None, probabilities=given, **options)[0]
    assert (first.id, first.suggestion) == ("d7", NAMES[SURE[7].argmax()])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probabilities": SURE[1:]}, "119 rows, and the corpus has 120"),
        ({"probabilities": SURE[:, :2]}, "2 columns, and there are 3 labels"),
        ({"probabilities": SURE * 5}, "between 0 and 1"),
        ({"embeddings": SURE * np.nan}, "missing or infinite value in row 1"),
        ({"embeddings": "nowhere.npy"}, "nowhere.npy"),
        ({"error_rate": 5}, "between 0 and 1"),
        ({"method": "guess"}, "no method 'guess'"),
        ({"label_column": "none"}, "no labels to check"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(regild.InputError, match=message):
        regild.find(ROWS, encoder=None, **options)


def test_a_named_column_that_is_empty():
    with pytest.raises(regild.InputError, match="'gold' is empty"):
        regild.find([row | {"gold": None} for row in ROWS], encoder=None, label_column="gold")


def test_annotators_disagreement_raises_an_items_score():
    def score(votes):
        rows = [row | {"votes": votes if row is ROWS[0] else [row["label"]] * 3} for row in ROWS]
        return next(suspect.score for suspect in regild.find(rows, encoder=None) if suspect.id == "d0")

    assert score(["sport", "money", "money"]) > score(["sport"] * 3)


def test_flagged_cuts_the_ranking_near_the_number_of_errors(cli, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", ROWS)
    ranking = json.loads(cli("find", source, "--json", "--encoder", "none").out)
    flagged = json.loads(cli("find", source, "--flagged", "--json", "--encoder", "none").out)
    assert flagged == ranking[: len(flagged)]
    assert len(WRONG) / 2 <= len(flagged) <= 2 * len(WRONG)


def test_flagged_gives_a_flaggers_own_flags():
    flagged = regild.find(ROWS, encoder=None, probabilities=SURE, method="confident-learning", flagged=True)
    assert [suspect.id for suspect in flagged] == ["d7"]


@pytest.mark.parametrize(("options", "count"), [([0.1], 12), ([0.25, "--top", 5], 5), ([0], 0), ([1], 120)])
def test_an_error_rate_cuts_the_ranking(cli, tmp_path, options, count):
    source, target = write_jsonl(tmp_path / "a.jsonl", ROWS), tmp_path / "out.csv"
    assert (
        f"Wrote {count} of 120" in cli("find", source, "-o", target, "--encoder", "none", "--error-rate", *options).out
    )
    ids = [row["id"] for row in csv.DictReader(target.read_text().splitlines())]
    assert len(ids) == count and set(ids[: len(WRONG)]) <= WRONG


def test_the_table_says_how_many_were_flagged_beyond_those_shown(cli, tmp_path):
    shown = cli("find", write_jsonl(tmp_path / "a.jsonl", ROWS), "--error-rate", 0.5, "--encoder", "none").out
    assert "60 of 120 labels are flagged" in shown
