import pytest
from hypothesis import given
from hypothesis import strategies as st

from regild.corpus.iob import Span, detect_scheme, invalid_positions, spans, write_spans

SCHEMES = ["IOB1", "IOB2", "IOE2", "IOBES", "BILOU", "BMES", "BMEWO"]


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("IOB1", "I-PER I-PER B-PER O I-LOC"),
        ("IOB2", "B-PER I-PER B-PER O B-LOC"),
        ("IOBES", "B-PER E-PER S-PER O S-LOC"),
        ("BILOU", "B-PER L-PER U-PER O U-LOC"),
        ("IOE2", "I-PER E-PER E-PER O E-LOC"),
    ],
)
def test_each_scheme_spells_the_same_entities(scheme, tags):
    tags, entities = tags.split(), [Span(0, 2, "PER"), Span(2, 3, "PER"), Span(4, 5, "LOC")]
    assert spans(tags) == entities
    assert write_spans(entities, 5, scheme) == tags
    assert detect_scheme([tags]) == scheme
    assert invalid_positions(tags, scheme) == []


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["", "PER", "LOC"]))), st.sampled_from(SCHEMES))
def test_written_spans_read_back(runs, scheme):
    entities, length = [], 0
    for size, kind in runs:
        entities += [Span(length, length + size, kind)] if kind else []
        length += size
    assert spans(write_spans(entities, length, scheme)) == entities


def test_a_few_stray_starts_do_not_make_iob2_into_iob1():
    sentences = [["B-PER", "O", "B-LOC"], ["O", "I-PER", "I-PER"]]
    assert detect_scheme(sentences) == "IOB2"
    assert invalid_positions(sentences[1], "IOB2") == [1]


@pytest.mark.parametrize(("scheme", "only"), [("BMES", "S"), ("BMEWO", "W")])
def test_schemes_with_a_middle_tag(scheme, only):
    tags = ["B-ORG", "M-ORG", "E-ORG", "O", f"{only}-LOC"]
    assert (detect_scheme([tags]), invalid_positions(tags, scheme)) == (scheme, [])
    assert spans(tags) == [Span(0, 3, "ORG"), Span(4, 5, "LOC")]


def test_parts_of_speech_have_no_scheme():
    assert detect_scheme([["NOUN", "VERB"]]) is None


def test_one_misspelt_tag_does_not_hide_the_scheme():
    sentences = [["B-PER", "I-PER", "O"]] * 30 + [["0", "B-LOC", "o"], ["E-PER", "O", "O"]]
    assert detect_scheme(sentences) == "IOB2"


def test_untagged_tokens_are_not_judged():
    assert invalid_positions([None, "I-PER", "O"], "IOB2") == []
