"""The schema of a table of tagged tokens."""

from collections.abc import Iterable
from typing import Any

from regild.corpus import iob
from regild.formats import names
from regild.formats.cells import BadRecordError, as_text, cell, decoded
from regild.formats.names import quoted
from regild.formats.schemas.annotators import add_annotators
from regild.formats.schemas.content import find_id
from regild.formats.schemas.label_fields import LabelColumn
from regild.formats.schemas.label_syntax import LabelSyntax, ValueCounts
from regild.formats.schemas.profile import LABEL_FLAG, TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.token_rows import TokenRows


def token_rows_schema(profile: TableProfile, asked: list[str]) -> Schema | None:
    word, sentence = profile.usual(names.WORD), profile.usual(names.SENTENCE)
    if not word or profile.options.task in ("single", "multi") or profile.options.text_column:
        return None
    if sentence and any(len(as_text(value).split()) > 2 for value in profile.examples(sentence[0])):
        return None
    if not sentence and not any(iob_like(profile.examples(column)) for column in asked or profile.usual(names.TAGS)):
        return None
    profile.taken.update([word[0], *sentence[:1]])
    column = _tag_column(profile, asked)
    syntax = (
        LabelSyntax(value_type=ValueCounts.of(profile.values(column)).syntax().value_type) if column else LabelSyntax()
    )
    labels = LabelColumn(column or profile.unused("tag"), profile.table.holds_lists, syntax)
    schema = TokenRows(labels, "tokens", next(iter(sentence), None), tokens_column=word[0], group_by=sentence[:1])
    if not sentence:
        rows = [(place, record.get(word[0])) for place, record in profile.table.rows(word[:1])]
        unbroken = rows[-1][0] - rows[0][0] + 1 == len(rows)
        schema.ends_at_punctuation = unbroken and any(token in names.SENTENCE_ENDS for _, token in rows[:-1])
    if schema.ends_at_punctuation:
        profile.note(names.CUT_AT_PUNCTUATION)
    return schema


def iob_like(tags: Iterable[Any]) -> bool:
    """Whether these are entity tags, with at least one entity among them."""
    names = set(map(as_text, tags)) - {iob.OUTSIDE, "-", "_", ""}
    return bool(names) and all(iob.split_tag(name)[1] for name in names)


def _tag_column(profile: TableProfile, asked: list[str]) -> str | None:
    if asked or profile.unlabelled:
        return profile.one(asked, "tags", LABEL_FLAG)
    column = profile.one(profile.usual(names.TAGS), "tags", LABEL_FLAG)
    if column and (others := [other for other in profile.free if names.is_named(other, names.TAGS)]):
        profile.note(f"The tags were taken from {column!r}. For {quoted(others)}, use {LABEL_FLAG}.")
    return column


def sentences_schema(profile: TableProfile, asked: list[str]) -> Schema | None:
    """Lists of tokens with lists of tags, or the same written with spaces."""
    options = profile.options
    if options.task in ("single", "multi"):
        return None
    named = profile.asked(options.text_column, "--text-column")
    listed = [] if named else profile.usual(names.TOKENS)
    tokens = next(iter(named or listed or profile.usual(names.TEXT)), None)
    examples = profile.examples(tokens) if tokens else []
    if tokens is None or any(not isinstance(value, str | list) for value in examples):
        return None
    is_list = 2 * sum(isinstance(decoded(value), list) for value in examples) > len(examples)
    if not listed and any(
        isinstance(value, list) and any(" " in as_text(one) for one in value) for value in examples[:1]
    ):
        return None  # whole texts, in a file that holds one list for each column
    texts = [column for column in profile.usual(names.TEXT) if column != tokens]
    if not is_list and listed and all(as_text(value).strip().isdigit() for value in examples) and (examples or texts):
        return None  # a count of words
    if not (is_list or listed or options.task or asked or profile.usual(names.TAGS)):
        return None
    others = [
        name
        for name in profile.free
        if name not in (tokens, *texts) and not names.is_named(name, names.METADATA, names.ANNOTATOR)
    ]
    candidates = [] if profile.unlabelled else asked or others
    aligned = [column for column in candidates if _tags_each_token(profile, tokens, column, surely=is_list)]
    if not aligned:
        whole = (value for column in asked or profile.usual(names.LABEL) for value in profile.examples(column)[:1])
        if texts or not (is_list or listed) or any(not isinstance(decoded(value), list) for value in whole):
            return None
    profile.taken.add(tokens)
    if asked or not aligned:
        column = _tag_column(profile, asked)
    else:
        profile.taken.update(set(candidates) - set(aligned))
        column = _tag_column(profile, []) or profile.one(aligned, "tags", LABEL_FLAG)
        profile.taken.difference_update(set(candidates) - set(aligned))
    syntax = ValueCounts.of(profile.values(column)).syntax() if column else LabelSyntax()
    if syntax.notation == "one":
        spaced = bool(column and profile.examples(column)) or not is_list
        syntax = LabelSyntax("separated", " ") if spaced else LabelSyntax("list")
    labels = LabelColumn(column or profile.unused("tags"), profile.table.holds_lists, syntax)
    add_annotators(profile, labels)
    return Schema(labels, "tokens", find_id(profile), tokens_column=tokens)


def _tags_each_token(profile: TableProfile, tokens: str, column: str, *, surely: bool) -> bool:
    def parts(value: Any) -> list[Any]:
        value = decoded(value)
        if isinstance(value, str):
            return LabelSyntax("separated", " ").parse(value) or []
        return value if isinstance(value, list) else []

    try:
        pairs = [(parts(cell(record, tokens)), parts(cell(record, column))) for record in profile.sample]
    except BadRecordError:
        return False
    pairs = [(words, tags) for words, tags in pairs if tags]
    if not pairs:
        return surely and any(isinstance(value, list) for value in profile.examples(column))
    if any(isinstance(tags[0], list | dict) for _, tags in pairs) or names.is_named(column, names.ID):
        return False
    matched = [words for words, tags in pairs if len(words) == len(tags) and words != tags]
    if surely or profile.options.task:
        # Any short value fits a sentence of one word.
        is_meant = names.is_named(column, names.TAGS) or column in profile.taken
        is_meant = is_meant or any(isinstance(decoded(value), list) for value in profile.examples(column))
        telling = any(len(words) > 1 for words in matched) or (is_meant and len(matched) == len(pairs))
        return 2 * len(matched) >= len(pairs) and telling
    # A label of several words may match a short text's length by chance, but not for texts of many lengths.
    entities = iob_like(tag for _, tags in pairs for tag in tags) and any(len(words) > 1 for words in matched)
    telling = entities or len({len(words) for words in matched}) > 4
    return names.is_named(column, names.TAGS) and len(matched) >= 0.9 * len(pairs) and telling
