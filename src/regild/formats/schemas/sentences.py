"""The shape of a table of tagged tokens."""

from collections.abc import Iterable
from typing import Any

from regild.corpus import iob
from regild.formats import names
from regild.formats.cells import BadRecordError, as_text, cell, decoded
from regild.formats.names import quoted
from regild.formats.schemas.annotators import add_annotators
from regild.formats.schemas.content import find_id
from regild.formats.schemas.fields import Cells
from regild.formats.schemas.label_syntax import Census, Spelling
from regild.formats.schemas.profile import LABEL_FLAG, TableProfile
from regild.formats.schemas.schema import Shape, TokenRows


def token_rows_shape(survey: TableProfile, asked: list[str]) -> Shape | None:
    word, sentence = survey.usual(names.WORD), survey.usual(names.SENTENCE)
    if not word or survey.options.task in ("single", "multi") or survey.options.text_column:
        return None
    if sentence and any(len(as_text(value).split()) > 2 for value in survey.examples(sentence[0])):
        return None
    if not sentence and not any(iob_like(survey.examples(column)) for column in asked or survey.usual(names.TAGS)):
        return None
    survey.taken.update([word[0], *sentence[:1]])
    column = _tag_column(survey, asked)
    spelling = Spelling(value_type=Census.of(survey.values(column)).spelling().value_type) if column else Spelling()
    labels = Cells(column or survey.unused("tag"), survey.table.holds_lists, spelling)
    return TokenRows(labels, "tokens", next(iter(sentence), None), tokens_column=word[0], group_by=sentence[:1])


def iob_like(tags: Iterable[Any]) -> bool:
    """Whether these are entity tags, with at least one entity among them."""
    names = set(map(as_text, tags)) - {iob.OUTSIDE}
    return bool(names) and all(iob.split_tag(name)[1] for name in names)


def _tag_column(survey: TableProfile, asked: list[str]) -> str | None:
    if asked or survey.unlabelled:
        return survey.one(asked, "tags", LABEL_FLAG)
    column = survey.one(survey.usual(names.TAGS), "tags", LABEL_FLAG)
    if column and (others := [other for other in survey.free if names.is_named(other, names.TAGS)]):
        survey.note(f"The tags were taken from {column!r}. For {quoted(others)}, use {LABEL_FLAG}.")
    return column


def sentences_shape(survey: TableProfile, asked: list[str]) -> Shape | None:
    """Lists of tokens with lists of tags, or the same written with spaces."""
    options = survey.options
    if options.task in ("single", "multi"):
        return None
    named = survey.asked(options.text_column, "--text-column")
    listed = [] if named else survey.usual(names.TOKENS)
    tokens = next(iter(named or listed or survey.usual(names.TEXT)), None)
    examples = survey.examples(tokens) if tokens else []
    if tokens is None or any(not isinstance(value, str | list) for value in examples):
        return None
    is_list = 2 * sum(isinstance(decoded(value), list) for value in examples) > len(examples)
    if not listed and any(
        isinstance(value, list) and any(" " in as_text(one) for one in value) for value in examples[:1]
    ):
        return None  # whole texts, in a file that holds one list for each column
    texts = [column for column in survey.usual(names.TEXT) if column != tokens]
    if not is_list and listed and all(as_text(value).strip().isdigit() for value in examples) and (examples or texts):
        return None  # a count of words
    if not (is_list or listed or options.task or asked or survey.usual(names.TAGS)):
        return None
    candidates = [] if survey.unlabelled else asked or [name for name in survey.free if name not in (tokens, *texts)]
    aligned = [column for column in candidates if _tags_each_token(survey, tokens, column, surely=is_list)]
    if not aligned:
        whole = (value for column in asked or survey.usual(names.LABEL) for value in survey.examples(column)[:1])
        if texts or not (is_list or listed) or any(not isinstance(decoded(value), list) for value in whole):
            return None
    survey.taken.add(tokens)
    if asked or not aligned:
        column = _tag_column(survey, asked)
    else:
        survey.taken.update(set(candidates) - set(aligned))
        column = _tag_column(survey, []) or survey.one(aligned, "tags", LABEL_FLAG)
        survey.taken.difference_update(set(candidates) - set(aligned))
    spelling = Census.of(survey.values(column)).spelling() if column else Spelling()
    if spelling.notation == "one":
        spaced = bool(column and survey.examples(column)) or not is_list
        spelling = Spelling("separated", " ") if spaced else Spelling("list")
    labels = Cells(column or survey.unused("tags"), survey.table.holds_lists, spelling)
    add_annotators(survey, labels)
    return Shape(labels, "tokens", find_id(survey), tokens_column=tokens)


def _tags_each_token(survey: TableProfile, tokens: str, column: str, *, surely: bool) -> bool:
    def parts(value: Any) -> list[Any]:
        value = decoded(value)
        if isinstance(value, str):
            return Spelling("separated", " ").parse(value) or []
        return value if isinstance(value, list) else []

    try:
        pairs = [(parts(cell(record, tokens)), parts(cell(record, column))) for record in survey.sample]
    except BadRecordError:
        return False
    pairs = [(words, tags) for words, tags in pairs if tags]
    if not pairs:
        return surely and any(isinstance(value, list) for value in survey.examples(column))
    if any(isinstance(tags[0], list | dict) for _, tags in pairs) or names.is_named(column, names.ID):
        return False
    matched = [words for words, tags in pairs if len(words) == len(tags) and words != tags]
    if surely or survey.options.task:
        return 2 * len(matched) >= len(pairs) and (
            any(len(words) > 1 for words in matched) or len(matched) == len(pairs)
        )
    # A label of several words may match a short text's length by chance, but not for texts of many lengths.
    entities = iob_like(tag for _, tags in pairs for tag in tags) and any(len(words) > 1 for words in matched)
    telling = entities or len({len(words) for words in matched}) > 4
    return names.is_named(column, names.TAGS) and len(matched) >= 0.9 * len(pairs) and telling
