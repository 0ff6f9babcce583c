"""Imported raters are weighed, in all three tasks."""

import csv
import random
from collections import Counter

import numpy as np
import pytest
from support import TOPICS, read_jsonl, require_module, topic_rows, write_jsonl

from regild import Project

ROWS, GOLD = topic_rows(150)
SKILLS = {"good": 0.9, "fair": 0.8, "spam": 0, "more spam": 0, "yet more spam": 0}


def rated(rows=ROWS, skills=SKILLS, seed=0):
    """A row for each rater and item."""
    rng = random.Random(seed)
    return [
        row | {"worker_id": name, "label": GOLD[row["id"]] if rng.random() < skill else rng.choice(list(TOPICS))}
        for row in rows
        for name, skill in skills.items()
    ]


def labels(project, rows=ROWS):
    return {row["id"]: project.case(row["id"]).label for row in rows}


def wrong(found, gold=GOLD):
    return sum(label != gold[item_id] for item_id, label in found.items())


def majority(table):
    return {one: Counter(row["label"] for row in table if row["id"] == one).most_common(1)[0][0] for one in GOLD}


def create(table, folder=None, **options):
    return Project.create(folder, table, encoder=None, prepare=False, **options)


def test_two_good_raters_outweigh_three_spammers(tmp_path, db):
    table = rated()
    create(table, tmp_path / "p", db=db).close()
    with Project.open(tmp_path / "p") as project:
        assert wrong(labels(project)) <= 2 < 15 <= wrong(majority(table))
        assert (project.status().corrected, project.status().reviewed) == (0, 0)


def test_the_text_decides_between_two_equal_raters():
    table = rated(skills={"one": 0.75, "other": 0.75})
    with create(table) as project:
        found = labels(project)
    split = {one["id"] for one, other in zip(table[::2], table[1::2], strict=True) if one["label"] != other["label"]}
    assert wrong({one: found[one] for one in split}) <= 2 < 30 <= len(split)
    assert all(found[row["id"]] == row["label"] for row in table if row["id"] not in split)  # even where both are wrong


def test_a_files_own_label_stays():
    rows = [row | {"annotator_1": GOLD[row["id"]], "annotator_2": GOLD[row["id"]]} for row in ROWS]
    with create(rows) as project:
        assert labels(project) == {row["id"]: row["label"] for row in ROWS}
        assert {case.id for case in project.next(15)} == {row["id"] for row in ROWS if row["label"] != GOLD[row["id"]]}


def test_a_small_batch_is_weighed_by_what_is_known_of_its_raters_and_changes_no_earlier_label():
    with create(rated(ROWS[:-1])) as project:
        before = labels(project, ROWS[:-1])
        votes = dict.fromkeys(SKILLS, "money") | {"good": "science", "fair": "science"}
        project.add(
            [{"id": "new", "text": "today", "worker_id": name, "label": vote} for name, vote in votes.items()],
            prepare=False,
        )
        assert (project.case("new").label, labels(project, ROWS[:-1])) == ("science", before)


def test_the_ranking_gets_the_raters_view_without_the_text():
    table = [row | {"worker_id": name} for row in ROWS for name in "ab"]
    table[0] |= {"label": "money"}  # the text and the other rater say sport
    with create(table) as project, project.workspace.synced() as ledger:
        chances = project.workspace.pool.evidence.opinions["raters"][[0]].toarray()[0]
        assert project.case("d0").label == "sport"
        assert min(chances[ledger.space.columns[name]] for name in ("money", "sport")) > 0.2


def test_label_sets():
    rng, gold = (
        random.Random(0),
        {row["id"]: sorted({GOLD[row["id"]], *["long"][: len(row["text"]) > 55]}) for row in ROWS},
    )
    names = [*TOPICS, "long"]
    table = [
        row | {"worker_id": name, "label": gold[row["id"]] if rng.random() < skill else rng.sample(names, 2)}
        for row in ROWS
        for name, skill in SKILLS.items()
    ]
    voted = {
        one: sorted(name for name in names if sum(name in row["label"] for row in table[5 * n : 5 * n + 5]) > 2)
        for n, one in enumerate(gold)
    }
    with create(table) as project:
        assert wrong(labels(project), gold) <= 20 < 60 <= wrong(voted, gold)


def test_one_rater_who_finds_entities_outweighs_two_who_overlook_most():
    rng, table, gold = random.Random(0), [], {}
    for row in ROWS:
        tokens = ["Ada", rng.choice(["King", "Byron"]), *row["text"].split()[:3]]
        start = rng.randrange(3)
        tokens, gold[row["id"]] = (
            part[-start:] + part[:-start] for part in (tokens, ["B-PER", "I-PER", "O", "O", "O"])
        )
        for name, recall in {"keen": 0.97, "lazy": 0.4, "idle": 0.4}.items():
            tags = [tag if rng.random() < recall else "O" for tag in gold[row["id"]]]
            table.append({"id": row["id"], "tokens": tokens, "tags": tags, "worker_id": name})
    with create(table) as project:
        found = labels(project)
    assert wrong(found, gold) <= 10
    assert not [tags for tags in found.values() if "I-PER" in tags and "B-PER" not in tags]


@pytest.mark.parametrize("votes", [["a", "a"], ["a", "b"], [[], []], [["a"], []]])
def test_a_corpus_of_one_item(votes):
    task = "single" if isinstance(votes[0], str) else "multi"
    with create(
        [{"id": "x", "text": "one", "worker_id": n, "label": vote} for n, vote in enumerate(votes)], task=task
    ) as project:
        assert project.case("x").label in votes


def test_every_row_is_exported_with_its_consensus_and_confidence(tmp_path):
    table = rated()[:-4]  # the last item has one rater
    with create(write_jsonl(tmp_path / "votes.jsonl", table)) as project:
        found = labels(project)
        project.rename_label("money", "wealth")
        project.export(tmp_path / "out.jsonl")
        project.export(tmp_path / "out.csv")
    renamed = {one: label.replace("money", "wealth") for one, label in found.items()}
    exported = read_jsonl(tmp_path / "out.jsonl")
    assert [(row["worker_id"], row["consensus"]) for row in exported] == [
        (row["worker_id"], renamed[row["id"]]) for row in table
    ]
    assert np.mean([row["consensus_confidence"] for row in exported]) == pytest.approx(1 - wrong(found) / 150, abs=0.03)
    with (tmp_path / "out.csv").open(newline="") as file:
        assert {row["id"]: row["consensus"] for row in csv.DictReader(file)} == renamed


def test_agreement_covers_imported_votes(cli, tmp_path):
    table = rated()
    with create(table, tmp_path / "p") as project:
        agreement = project.agreement()
        codes = np.reshape([list(TOPICS).index(row["label"]) for row in table], (-1, 5)).T
        assert agreement.alpha == pytest.approx(
            require_module("krippendorff").alpha(codes, level_of_measurement="nominal")
        )
        good = next(one for one in agreement.reviewers if one.name == "good")
        assert (agreement.among, agreement.shared, good.answers) == ("raters", 150, 150)
        assert good.agreement == pytest.approx((codes[1:] == codes[0]).mean())
        for reviewer in ("first", "second"):
            project.answer(project.case("d0"), "sport", reviewer=reviewer)
        assert (project.agreement().among, project.agreement().shared) == ("reviewers", 1)
        assert project.agreement("raters") == agreement
    assert "over 150 shared by raters" in cli("status", tmp_path / "p").out


def test_weighing_raters_leaves_the_projects_cached_features_and_keeps_the_vectors(tmp_path):
    with Project.create(tmp_path / "p", rated(ROWS[:9]), prepare=False) as project:
        assert list((project.folder / "cache/vectors").iterdir())
        project.prepare()
        cached = set((project.folder / "cache/features").rglob("*"))
        project.add(rated(ROWS[9:12]), prepare=False)
        assert set((project.folder / "cache/features").rglob("*")) == cached != set()


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_rename_holds_when_the_export_is_read_though_the_votes_keep_the_old_name(tmp_path, name):
    project = create(write_jsonl(tmp_path / "a.jsonl", rated(ROWS[:30])))
    project.rename_label("sport", "games")
    project.export(tmp_path / name)
    again = labels(create(tmp_path / name), ROWS[:30])
    assert {again[one] for one, label in labels(project, ROWS[:30]).items() if label == "games"} == {"games"}


def test_label_studios_spans_by_several_annotators_export_with_their_consensus(tmp_path):
    value = {"start": 0, "end": 3, "text": "Ann", "labels": ["PER"]}
    result = [{"id": "r", "from_name": "ner", "to_name": "text", "type": "labels", "value": value}]
    annotations = [{"id": person, "completed_by": person, "result": result} for person in (1, 2)]
    task = {"id": 1, "data": {"text": "Ann left"}, "annotations": annotations}
    project = create(write_jsonl(tmp_path / "a.jsonl", [task]))
    project.export(tmp_path / "out.parquet")
    assert create(tmp_path / "out.parquet").case("1").label == ["B-PER", "O"]
    project.export(tmp_path / "out.jsonl")
    [written] = read_jsonl(tmp_path / "out.jsonl")
    assert (written["annotations"], written["consensus"]) == (annotations, [{"start": 0, "end": 3, "label": "PER"}])


def test_a_rejected_question_is_not_converted_into_a_vote(tmp_path):
    answers = [("a", "reject"), ("b", "accept")]
    tasks = [{"text": "one text", "label": a, "answer": b, "_session_id": who} for who in "pq" for a, b in answers]
    create(write_jsonl(tmp_path / "a.jsonl", tasks)).export(tmp_path / "out.parquet")
    assert create(tmp_path / "out.parquet").case("1").votes == [("p", "b"), ("q", "b")]
