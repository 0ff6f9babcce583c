import pytest
from support import topic_rows
from web.corpora import NOUNS, entities, project_of

from regild import InputError
from regild.project.review import search
from regild.project.review.history import authors, latest_corrections
from regild.project.review.remarks import Remark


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


def test_search_finds_notes_and_they_follow_a_new_snapshot(project):
    project.note(project.case("c"), "Ask the Legal team", reviewer="al")
    project.undo(project.note(project.case("a"), "legal"))
    project.skip(project.case("c"), difficult=True, reviewer="bo")
    project.add([{"id": "c", "text": "shut the door now", "label": "news"}], prepare=False)
    (hit,) = project.search("legal ask").hits
    assert hit.remarks == [Remark("al", "Ask the Legal team", False), Remark("bo", None, True)]
    assert hit.case.text == "shut the door now"
    assert found(project, state="noted") == found(project, state="difficult") == ["c"]
    assert [action.kind for action in project.history(row=hit.case.row)] == ["skip", "note"]


def test_an_excluded_item_says_so_and_can_be_restored_or_relabelled(project):
    early = project.case("c")
    project.exclude([project.case(name) for name in "abc"], reviewer="al")
    assert authors(project.workspace) == ["al"]
    assert [hit.case.excluded for hit in project.search().hits] == [True, True, True, False]
    project.restore(project.case("a"))
    relabelling = project.answer(project.case("b"), "food")
    project.answer(early, "food")  # its reviewer did not know
    assert [(hit.case.label, hit.state) for hit in project.search(limit=3).hits] == [
        ("food", "unreviewed"),
        ("food", "corrected"),
        ("food", "excluded"),
    ]
    project.undo(relabelling)
    assert found(project, state="excluded") == ["b", "c"]


def test_a_grown_entity_is_one_change_with_its_words():
    with project_of(entities()) as project:
        project.retag(project.case("cat", [0, 1]), [(0, 3, "PER")])
        (action,) = project.history()
        (change,) = action.changes
        assert (action.size, change.positions, change.parts.marked) == (1, [0, 1, 2], "Ada Lovelace saw")
        assert (change.before, change.after) == ("B-PER I-PER O", "B-PER I-PER I-PER")
        assert change.segments_before == [("Ada Lovelace", "PER"), ("saw", "O")]
        assert change.segments_after == [("Ada Lovelace saw", "PER")]


def test_only_standing_corrections_are_listed_or_counted():
    with project_of(topic_rows(9, noise=0)[0]) as project:
        for name in ("d0", "d1", "d2", "d3", "d4"):
            project.answer(project.case(name), "x")
        project.answer(project.case("d0"), "y", reviewer="other")
        project.exclude(project.case("d1"))
        project.answer(project.case("d2"), "science")
        project.answer(project.case("d3"), "z")
        latest = [(one.id, one.before, one.after) for one in latest_corrections(project.workspace, 5)]
        assert latest == [("d3", "sport", "z"), ("d4", "money", "x")]
        counted = sum(one.count for one in project.overview().corrections)
        assert counted == project.status().corrected == project.search(state="corrected").total == 2
