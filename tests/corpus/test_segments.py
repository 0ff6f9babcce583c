import pytest
from hypothesis import given
from hypothesis import strategies as st
from web.corpora import entities, project_of

from regild import InputError
from regild.corpus.iob import Span, invalid_positions, spans, write_spans
from regild.corpus.segments import Segment, retagged
from regild.project.review.history import disputed_by

LENGTH = 7
edits = st.builds(
    lambda start, size, label: Segment(start, min(start + size, LENGTH), label),
    st.integers(0, LENGTH - 1),
    st.integers(1, 3),
    st.sampled_from(["O", "PER", "LOC"]),
)


def edited(tags, *changes, scheme="IOB2", confirmed=()):
    new = retagged(tags, changes, scheme, confirmed)
    return [new.get(position, tag) for position, tag in enumerate(tags)]


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOBES", "BILOU"])
@given(st.lists(edits, max_size=6))
def test_any_edits_leave_a_valid_sentence_with_the_edited_span(scheme, changes):
    tags = write_spans([Span(1, 4, "PER"), Span(4, 6, "PER")], LENGTH, scheme)
    for change in changes:
        tags = edited(tags, change, scheme=scheme)
        assert invalid_positions(tags, scheme) == []
        assert tuple(change) in spans(tags) or set(tags[change.start : change.stop]) == {"O"} == {change.label}


def test_cutting_an_entity_starts_a_new_one_after_the_cut():
    assert edited(["B-PER", "I-PER", "I-PER"], Segment(1, 2, "O")) == ["B-PER", "O", "B-PER"]


def test_only_the_stray_tag_that_was_looked_at_is_mended():
    assert edited(["I-PER", "O", "I-LOC"], confirmed=[0]) == ["B-PER", "O", "I-LOC"]


def test_untagged_and_foreign_tags_stay():
    assert edited([None, "PER", "O", None], Segment(2, 3, "LOC"), confirmed=[1]) == [None, "PER", "B-LOC", None]


@pytest.mark.parametrize("edit", [(1, 1, "PER"), (0, 9, "PER"), (-1, 1, "PER"), (0, 1, " ")])
def test_an_edit_that_does_not_fit_is_refused(edit):
    with pytest.raises(InputError, match="cannot be labelled"):
        retagged(["O", "O"], [Segment(*edit)], "IOB2")


def test_retag_is_one_action_over_the_case_and_its_neighbours():
    with project_of(entities()) as project:
        before = project.case("cat").tags
        project.retag(project.case("cat", [6, 7]), [(6, 8, "LOC"), (0, 1, "O")])
        assert project.case("cat").tags == ["O", "B-PER", "O", "O", "O", "O", "B-LOC", "I-LOC"]
        assert project.status().reviewed == 4
        project.undo()
        assert project.case("cat").tags == before


def test_keeping_confirms_what_was_shown_and_not_what_another_reviewer_said_since():
    with project_of(entities()) as project:
        shown = project.case("cat", [6, 7], reviewer="bo")
        project.retag(project.case("cat", [6, 7], reviewer="al"), [(6, 8, "LOC")])
        assert disputed_by(project.workspace, project.retag(shown)) == 2


def test_declared_labels_give_the_scheme_before_any_tag_exists():
    rows = [{"id": "s", "tokens": ["New", "York"], "tags": None}]
    with project_of(rows, task="tokens", labels=["O", "B-LOC", "I-LOC"]) as project:
        project.retag(project.case("s", [0]), [(0, 2, "LOC")])
        assert project.case("s").tags == ["B-LOC", "I-LOC"]
