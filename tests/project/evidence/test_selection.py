"""Keeping to a split or a metadata value, and the parts of an item on its case."""

import json

import pytest
from support import topic_rows, write_jsonl

from regild import InputError, Project
from regild.project.evidence.selection import in_test_split

SPLITS = ("train", "train", "validation", "test", "contest")
ROWS = [
    row | {"split": SPLITS[number % 5], "vendor": "AB"[number % 2], "annotator": f"ann{number % 3}"}
    for number, row in enumerate(topic_rows(60)[0])
]


def ids(**wanted):
    return {row["id"] for row in ROWS if all(row[name] in values for name, values in wanted.items())}


@pytest.fixture
def project():
    with Project.create(None, ROWS, encoder=None) as made:
        yield made


def test_every_queue_and_the_search_keep_to_the_part_asked_for(project):
    part, wanted = {"split": ["test", "validation"], "where": {"vendor": "a"}}, ids(split=SPLITS[2:4], vendor="A")
    assert {case.id for case in project.next(60, **part)} == wanted
    assert {hit.case.id for hit in project.search(**part).hits} == wanted
    assert project.left(**part) == len(wanted)
    project.plan_audit(20)
    assert {case.id for case in project.next_mixed(60, **part)} == wanted
    assert project.search(where={"annotator": "ann1"}).total == 20


def test_a_second_opinion_is_owed_only_within_the_part(project):
    project.configure_team(overlap=1)
    project.answer_all([(case, case.label) for case in project.next(60, reviewer="ann")])
    assert {case.id for case in project.next(60, reviewer="bo", split="test")} == ids(split=["test"])


def test_groups_count_what_is_left(project):
    project.purge("d3")
    assert project.groups()["split"] == {"train": 24, "validation": 12, "contest": 12, "test": 11}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "dev"}, "No item has the split 'dev'. Choose from: 'train', 'validation'"),
        ({"where": {"seller": "A"}}, "no 'seller'. Choose from: vendor"),
        ({"where": "vendor=A"}, "maps columns to values"),
        ({"split": "test", "mode": "audit"}, "random sample of the whole corpus"),
    ],
)
def test_a_part_that_cannot_be_served_is_an_error(project, options, message):
    with pytest.raises(InputError, match=message):
        project.next(**options)


def test_validation_and_test_are_test_splits(project):
    with project.workspace.synced():
        assert in_test_split(project.workspace).tolist() == [False, False, True, True, False] * 12
    with Project.create(None, topic_rows(9)[0], encoder=None) as plain, plain.workspace.synced():
        assert not in_test_split(plain.workspace).any()


def test_a_case_has_its_items_parts_but_an_audit_hides_others_views():
    rows = [
        {"premise": row["text"], "hypothesis": "so", "label": row["label"], "llm": "Sport"}
        | {"annotator_1": "money", "annotator_2": row["label"], "split": row["split"], "vendor": row["vendor"]}
        for row in ROWS
    ]
    with Project.create(None, rows, encoder=None, text_column="premise,hypothesis", opinion_column="llm") as project:
        case = project.case("4")
        assert case.fields == {"premise": ROWS[3]["text"], "hypothesis": "so"}
        assert (case.split, case.metadata, case.other_labels) == ("test", {"vendor": "B"}, {"llm": "sport"})
        assert case.votes == [("annotator_1", "money"), ("annotator_2", ROWS[3]["label"])]
        assert project.next()[0].votes
        (blind,) = project.next(mode="audit")
        assert (blind.votes, blind.other_labels, len(blind.fields)) == ([], {}, 2)


def test_find_ranks_one_part(cli, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", ROWS)
    found = cli("find", path, "--encoder", "none", "--json", "--split", "test", "--where", "vendor=B")
    assert {row["id"] for row in json.loads(found.out)} == ids(split=["test"], vendor="B")
    assert "COLUMN=VALUE" in cli("find", path, "--encoder", "none", "--where", "vendor").err
