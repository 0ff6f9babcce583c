import pytest
from support import topic_rows
from web.corpora import NOUNS, entities, project_of

from regild import InputError
from regild.project.review import search


@pytest.fixture
def project():
    rows = [
        {"id": "a", "text": "Café crème in the Straße", "label": "food"},
        {"id": "b", "text": "the CAFE\u0301 is shut, 100% sure", "label": "news"},
        {"id": "c", "text": "shut the door", "label": "news"},
        {"id": "d", "text": "no label yet", "label": None},
    ]
    with project_of(rows) as made:
        yield made


def found(project, *text, **filters):
    return [hit.case.id for hit in project.search(*text, **filters).hits]


@pytest.mark.parametrize(
    ("text", "ids"),
    [("café", "ab"), ("STRASSE", "a"), ("the shut", "bc"), ('"shut the"', "c"), ("%", "b"), ("_", ""), (" ", "abcd")],
)
def test_search_ignores_case_and_takes_words_literally(project, text, ids):
    assert found(project, text) == list(ids)


def test_filters_follow_the_answers(project):
    project.answer(project.case("a"), "news", note="odd")
    project.answer(project.case("b"), "news", difficult=True)
    project.exclude(project.case("c"))
    expected = {"corrected": "a", "confirmed": "b", "excluded": "c", "unlabelled": "d", "noted": "a", "difficult": "b"}
    assert {state: "".join(found(project, state=state)) for state in expected} == expected
    assert [hit.state for hit in project.search().hits] == ["corrected", "confirmed", "excluded", "unlabelled"]
    assert found(project, "the", label="news", state="reviewed", offset=1) == ["b"]
    with pytest.raises(InputError, match="Choose from"):
        project.search(state="odd")


def test_scores_order_and_filter_as_the_queue_does():
    with project_of(topic_rows()[0]) as project:
        hits = project.search(by_score=True, limit=200).hits
        scores = [hit.score for hit in hits]
        assert scores == sorted(scores, reverse=True)
        assert scores[0] == pytest.approx(project.next()[0].score, abs=0.01)
        assert project.search(min_score=scores[9]).total == sum(score >= scores[9] for score in scores)


def test_a_large_result_starts_with_the_queues_head_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(search, "_MOST_SCORED", 20)
    monkeypatch.setattr(search, "_QUEUE_HEAD", 5)
    with project_of(topic_rows()[0]) as project:
        ids = found(project, by_score=True, limit=200)
        assert set(ids[:5]) == {case.id for case in project.next(5)}
        assert sorted(ids) == sorted(found(project, limit=200))


def test_tokens_are_found_by_word_phrase_part_or_id_and_entities_come_whole():
    with project_of(entities()) as project:
        assert [hit.case.positions for hit in project.search("york").hits] == [[6, 7]] * len(NOUNS)
        assert found(project, "a FOX in") == ["fox"]
        assert found(project, "York Ada") == []
        assert found(project, "ors") == ["horse"]
        assert found(project, "paris") == ["paris"] * 3
        assert found(project, label="LOC") == ["paris"]


def test_history_lists_every_action_newest_first(project):
    first = project.answer(project.case("a"), "news", reviewer="al", note="odd")
    project.skip(project.case("b"), reviewer="bo")
    project.rename_label("news", "press", reviewer="bo")
    project.undo(first)
    actions = project.history()
    assert [(one.kind, one.reviewer, one.undone) for one in actions] == [
        ("rename", "bo", False),
        ("skip", "bo", False),
        ("answer", "al", True),
    ]
    (change,) = actions[2].changes
    assert (change.id, change.before, change.after, change.note) == ("a", "food", "press", "odd")
    assert project.history(reviewer="al") == project.history(before=actions[1].number) == actions[2:]


def test_overview_counts_errors_among_imported_labels(project):
    for item, label in [("b", "food"), ("d", "food"), ("a", "food"), ("c", "food")]:
        project.answer(project.case(item), label)
    overview = project.overview()
    assert overview.curve == [(0, 0), (1, 1), (2, 1), (3, 2)]
    assert [(one.old, one.new, one.count) for one in overview.corrections] == [("news", "food", 2)]
