"""An item's evidence is stored with it, and reaches the methods in terms of today's labels."""

from dataclasses import replace

import pytest

from regild import Project
from regild.corpus.item import FIELD_SEPARATOR, Item
from regild.formats.base import Reading


@pytest.fixture
def create(monkeypatch, tmp_path):
    """A project of exactly these items, whatever the readers make of a file."""

    def read(items, _options):
        yield Reading(name="items", format="records", items=iter([replace(item) for item in items]))

    monkeypatch.setattr("regild.formats.read", read)
    return lambda items, **options: Project.create(tmp_path / "p", items, encoder=None, prepare=False, **options)


def pair(item_id, first, second, label, **evidence):
    text = FIELD_SEPARATOR.join(filter(None, [first, second]))
    return Item(item_id, text, label, fields={"q": first, "a": second}, **evidence)


def evidence_of(project):
    with project.workspace.synced() as ledger:
        return project.workspace.pool.evidence, ledger.space.names


def opinions_of(project, name):
    evidence, labels = evidence_of(project)
    rows = evidence.opinions[name].tolil()
    return [
        {labels[c]: round(float(v), 3) for c, v in zip(*row, strict=True)}
        for row in zip(rows.rows, rows.data, strict=True)
    ]


ITEMS = [
    pair("1", "why \U0001f600\n\nnot", "", "yes", annotator="secret-ann", opinions={"llm": "NO "}, split="secret-set"),
    pair("2", "", "so", "no", votes=["no", "yes"], voters=["bo", None], opinions={"llm": {"yes": 0.25, "maybe": 0.5}}),
    Item("3", "plain", "maybe", opinions={"llm": "unheard of"}, metadata={"vendor": "acme"}, split="test"),
]


def test_every_part_survives_reopening_and_adding(create, db):
    with create(ITEMS[:2], db=db) as project:
        project.add(ITEMS[2:], prepare=False)
    with Project.open(project.folder) as project:
        evidence, _ = evidence_of(project)
        content = project.workspace.content
        assert [replace(item, consensus=None) for item in content.items()] == ITEMS
        assert content.field_names == ("q", "a")
        assert list(content.fields()) == [["why \U0001f600\n\nnot", ""], ["", "so"], ["plain", ""]]
        groupings = {name: (codes.tolist(), values) for name, (codes, values) in evidence.groupings.items()}
        assert groupings == {
            "annotator": ([0, -1, -1], ["secret-ann"]),
            "split": ([0, -1, 1], ["secret-set", "test"]),
            "vendor": ([-1, -1, 0], ["acme"]),
        }


def test_opinions_follow_variants_renames_and_merges_and_add_no_label(create):
    with create(ITEMS) as project:
        assert opinions_of(project, "llm") == [{"no": 1}, {"yes": 0.25, "maybe": 0.5}, {}]
        project.rename_label("no", "never")
        project.rename_label("maybe", "yes")
        assert opinions_of(project, "llm") == [{"never": 1}, {"yes": 0.75}, {}]
        assert project.labels == ["never", "yes"]


def test_the_opinion_that_no_label_applies_is_a_stored_zero(create):
    opinions = [{"llm": []}, None, {"llm": ["b", "a"]}, {"llm": "b"}]
    with create(
        [Item(None, f"text {n}", ["a", "b"], opinions=one) for n, one in enumerate(opinions)], task="multi"
    ) as project:
        assert opinions_of(project, "llm") == [{"a": 0}, {}, {"a": 1, "b": 1}, {"b": 1}]


def test_each_token_has_its_own_opinion(create):
    items = [
        Item(None, "a b", ["X", "Y"], ["a", "b"], opinions={"tagger": ["Y", None]}),
        Item(None, "c", ["X"], ["c"], opinions={"tagger": ["X"]}),
    ]
    with create(items, task="tokens") as project:
        assert opinions_of(project, "tagger") == [{"Y": 1}, {}, {"X": 1}]


def test_purge_takes_the_evidence_too(create, db):
    with create(ITEMS, db=db) as project:
        evidence_of(project)
        project.purge(["1"])
        assert opinions_of(project, "llm")[0] == {}
        assert next(project.workspace.content.items()) == Item("purged:0", "")
    assert not [path for path in project.folder.rglob("*") if path.is_file() and b"secret" in path.read_bytes()]
