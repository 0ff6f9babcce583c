"""The shape of a table that no particular tool wrote, from its column names and values."""

import re
from collections.abc import Iterable
from typing import Any

from regild.corpus import iob
from regild.corpus.item import TaskName
from regild.formats import names
from regild.formats.base import NO_COLUMN
from regild.formats.cells import BadRecordError, as_text, cell
from regild.formats.names import quoted
from regild.formats.shapes.content import content_of, find_id, find_text
from regild.formats.shapes.fields import OFF, ON, Cells, Field, Flags
from regild.formats.shapes.shape import Shape, TokenRows
from regild.formats.shapes.spans import SpanList, decoded, span_keys
from regild.formats.shapes.spelling import Census, Spelling, as_written, find_separator
from regild.formats.shapes.survey import Survey

_FLAG = "--label-column"


def plain_shape(survey: Survey) -> Shape:
    asked = survey.asked(survey.options.label_column, _FLAG)
    shape = _token_rows(survey, asked) or _sentences(survey, asked) or _documents(survey, asked)
    if not shape.group_by:
        group_annotators(survey, shape)
    return shape


def _token_rows(survey: Survey, asked: list[str]) -> Shape | None:
    word, sentence = survey.usual(names.WORD), survey.usual(names.SENTENCE)
    if not word or not sentence or survey.options.task in ("single", "multi") or survey.options.text_column:
        return None
    if any(len(as_text(value).split()) > 2 for value in survey.examples(sentence[0])):
        return None
    survey.taken.update([word[0], sentence[0]])
    column = _tag_column(survey, asked)
    spelling = Spelling(value_type=Census.of(survey.values(column)).spelling().value_type) if column else Spelling()
    labels = Cells(column or _unused(survey, "tag"), survey.table.holds_lists, spelling)
    return TokenRows(labels, "tokens", sentence[0], tokens_column=word[0], group_by=sentence[:1])


def _tag_column(survey: Survey, asked: list[str]) -> str | None:
    if asked or survey.unlabelled:
        return survey.one(asked, "tags", _FLAG)
    column = survey.one(survey.usual(names.TAGS), "tags", _FLAG)
    if column and (others := [other for other in survey.free if names.is_named(other, names.TAGS)]):
        survey.note(f"The tags were taken from {column!r}. For {quoted(others)}, use {_FLAG}.")
    return column


def _sentences(survey: Survey, asked: list[str]) -> Shape | None:
    """Lists of tokens with lists of tags, or the same written with spaces."""
    options = survey.options
    if options.task in ("single", "multi"):
        return None
    named = survey.asked(options.text_column, "--text-column")
    listed = [] if named else survey.usual(names.TOKENS)
    tokens = (named or listed or survey.usual(names.TEXT) or [None])[0]
    examples = survey.examples(tokens) if tokens else []
    if tokens is None or any(not isinstance(value, str | list) for value in examples):
        return None
    is_list = 2 * sum(isinstance(decoded(value), list) for value in examples) > len(examples)
    texts = [column for column in survey.usual(names.TEXT) if column != tokens]
    if not is_list and listed and all(value.strip().isdigit() for value in examples) and (examples or texts):
        return None  # a count of words
    if not (is_list or listed or options.task or asked or survey.usual(names.TAGS)):
        return None
    candidates = [] if survey.unlabelled else asked or [name for name in survey.free if name != tokens]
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
        column = _tag_column(survey, []) or survey.one(aligned, "tags", _FLAG)
        survey.taken.difference_update(set(candidates) - set(aligned))
    spelling = Census.of(survey.values(column)).spelling() if column else Spelling()
    if spelling.notation == "one":
        spaced = bool(column and survey.examples(column)) or not is_list
        spelling = Spelling("separated", " ") if spaced else Spelling("list")
    labels = Cells(column or _unused(survey, "tags"), survey.table.holds_lists, spelling)
    _add_annotators(survey, labels)
    return Shape(labels, "tokens", find_id(survey), tokens_column=tokens)


def _tags_each_token(survey: Survey, tokens: str, column: str, *, surely: bool) -> bool:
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
    entities = any("O" in tags and any(iob.split_tag(as_text(tag))[1] for tag in tags) for _, tags in pairs)
    telling = entities or len({len(words) for words in matched}) > 4
    return names.is_named(column, names.TAGS) and len(matched) >= 0.9 * len(pairs) and telling


def _documents(survey: Survey, asked: list[str]) -> Shape:
    id_column, texts = find_id(survey), find_text(survey)
    first = survey.examples(texts[0])[:1]
    if any(isinstance(value, list | dict) for value in first) and not names.is_named(texts[0], names.TOKENS):
        raise survey.error(
            f"{texts[0]!r} holds lists or objects, not text. Each record must be one item (in pandas, save with "
            "orient='records'). To read another column, use --text-column."
        )
    within = texts[0].partition(".")[0] if texts[0] in survey.nested else None
    labels, task = _find_labels(survey, asked, within)
    if survey.options.task == "tokens" and task is None:
        labels = SpanList(labels.column if labels.column in survey.columns else _unused(survey, "spans"))
        labels.holds_lists = survey.table.holds_lists
    content = content_of(survey, texts)
    url_column = next(iter(survey.usual(names.URL)), None) if content != "text" else None
    return Shape(labels, survey.task(task), id_column, texts, content=content, url_column=url_column)


def _find_labels(survey: Survey, asked: list[str], within: str | None) -> tuple[Field, TaskName | None]:
    if survey.unlabelled:
        return Cells(_unused(survey, "label"), survey.table.holds_lists), None
    if len(asked) > 1:
        return _flags(survey, asked, "")
    named = asked or survey.usual(names.LABEL) or (survey.usual(names.LABEL, within) if within else [])
    if survey.options.task not in ("single", "multi") and (not named or asked or survey.options.task == "tokens"):
        listed = (column for column in asked or survey.free if names.is_named(column, names.SPANS) or asked)
        named = [column for column in listed if span_field(survey, column)][:1] or named
    empty = Cells(_unused(survey, "label"), survey.table.holds_lists)
    if not named and _add_annotators(survey, empty):
        return spelled(survey, empty)
    if not named and len(flags := _flag_columns(survey)) > 1:
        survey.note(f"Read {quoted(flags)} as 0/1 columns, one for each label. To choose others, use {_FLAG}.")
        return _flags(survey, flags, _shared_prefix(flags))
    column = survey.one(named, "labels", _FLAG) or _guess_labels(survey)
    if column is None:
        return empty, None
    if spans := span_field(survey, column):
        return spans, "tokens"
    if any(isinstance(value, dict) for value in survey.examples(column)[:1]):
        inner = (f"{column}.{name}" for value in survey.values(column) if isinstance(value, dict) for name in value)
        return _flags(survey, list(dict.fromkeys(inner)), f"{column}.")
    if named and not asked and _are_flags(survey.examples(column)):
        others = [other for other in survey.free if (seen := survey.examples(other)) and _are_flags(seen)]
        if len(others) > 1:
            survey.note(f"Only {column!r} was read as labels. If {quoted(others)} are too, list them all in {_FLAG}.")
    labels = Cells(column, survey.table.holds_lists)
    _add_annotators(survey, labels)
    return spelled(survey, labels)


def span_field(survey: Survey, column: str) -> SpanList | None:
    """The column as a list of spans, if that is what it holds."""
    first = next((value[0] for value in map(decoded, survey.examples(column)) if isinstance(value, list) and value), 0)
    if not span_keys(first):
        return None
    example = [0, 0, ""] if isinstance(first, list | tuple) else {key: type(first[key])() for key in first}
    as_lists = all(isinstance(value, list) for value in survey.examples(column))
    return SpanList(column, survey.table.holds_lists and as_lists, example)


def spelled(survey: Survey, labels: Cells, *, splits: bool = True) -> tuple[Cells, TaskName | None]:
    """Give a column of document labels its spelling, and tell the task that it shows."""
    census = Census.of(survey.values(labels.column, *labels.voters))
    labels.spelling = spelling = census.spelling()
    task, asked = survey.options.task, survey.options.label_separator
    if spelling.notation == "one" and asked != NO_COLUMN:
        if asked:
            spelling.separator = as_written(asked, census.strings)
        elif task != "single" and splits:
            plural = names.plain(labels.column).endswith("s") and names.plain(labels.column) not in ("class", "status")
            multi = task == "multi"
            try:
                spelling.separator = find_separator(census.strings, multi=multi, plural=plural)
            except BadRecordError as problem:
                raise survey.error(f"in column {labels.column!r}, {problem}") from None
            if spelling.separator:
                survey.note(f"Labels were split at {spelling.separator!r}. To keep them whole, use --task single.")
        spelling.notation = "separated" if spelling.separator else "json" if "[]" in census.strings else "one"
    if not census and not labels.ballots:
        return labels, None
    # doccano lists a label even where only one is allowed.
    if "Comments" in survey.columns and spelling.notation == "list" and max(census.lengths) <= 1:
        return labels, "single" if max(census.lengths) else None
    return labels, "single" if spelling.notation == "one" else "multi"


def _guess_labels(survey: Survey) -> str | None:
    """The one column, under an unusual name, that looks like labels."""
    short = {
        column: profile
        for column, profile in survey.profiles.items()
        if profile.filled and not profile.structured and profile.mean_length < 60 and column not in survey.taken
        if not names.is_named(column, names.METADATA, names.ID, names.TEXT, names.ANNOTATOR, names.TOKENS)
        if not re.search(r"(^|[\s_-])ids?$|^_|^unnamed", column, re.IGNORECASE)
        if not all(
            re.fullmatch(r"\d+[-/.:]\d+([-/.:\sT]\d+)+\w*|-?\d+[.,]\d*[1-9]\d*", value) for value in profile.values
        )
    }
    found = [column for column, profile in short.items() if profile.repeats and len(profile.values) > 1]
    if not found and len(short) == 1:
        found = [
            column
            for column, profile in short.items()
            if profile.filled < 20 and not all(map(str.isdigit, profile.values))
        ]
    if known := {label.strip().casefold() for label in survey.options.known_labels}:
        parts = {column: re.split(r"""[,;|\[\]'"]""", "|".join(profile.values)) for column, profile in short.items()}
        found = [column for column in short if known & {part.strip().casefold() for part in parts[column]}]
    hinted = [column for column in found if re.search("label|class|categor|topic|intent|sentiment", column.lower())]
    if len(hinted or found) > 1:
        raise survey.error(
            f"the labels could be in {quoted(hinted or found)}. Choose one with {_FLAG}, "
            f"or use {_FLAG} {NO_COLUMN} if there are no labels."
        )
    if column := survey.one(hinted or found, "labels", _FLAG):
        survey.note(f"The labels were taken from column {column!r}. To choose another, or {NO_COLUMN}, use {_FLAG}.")
    return column


def _flag_columns(survey: Survey) -> list[str]:
    """Columns of nothing but 0 and 1."""
    return [
        column
        for column, profile in survey.profiles.items()
        if profile.filled and column not in survey.taken and not names.is_named(column, names.METADATA, names.ID)
        if _are_flags(profile.values)
    ]


def _are_flags(values: Iterable[Any]) -> bool:
    return all((text := as_text(value).strip().lower()) in ON or text in OFF for value in values)


def _shared_prefix(flags: list[str]) -> str:
    shared = re.match(r"(labels?|tags?|class|topic|category|is)[_:. -]+", flags[0], re.IGNORECASE)
    return shared[0] if shared and all(flag.startswith(shared[0]) for flag in flags) else ""


def _flags(survey: Survey, columns: list[str], prefix: str) -> tuple[Field, TaskName]:
    survey.taken.update(columns)
    seen = [value for column in columns for value in survey.examples(column)[:50]]
    on = next((value for value in seen if as_text(value).strip().lower() in ON), 1)
    off = next((value for value in seen if as_text(value).strip().lower() in OFF), "" if isinstance(on, str) else None)
    return Flags(prefix, survey.table.holds_lists, columns, on, off), "multi"


def _add_annotators(survey: Survey, labels: Cells) -> bool:
    """Attach the columns that hold single annotators' labels."""
    asked = survey.asked(survey.options.annotator_column, "--annotator-column")
    voters = asked or [column for column in survey.free if names.ONE_ANNOTATOR.fullmatch(names.plain(column))]
    labels.voters = voters if len(voters) > 1 else []
    listed = (column for column in survey.usual(names.VOTES) if survey.examples(column))
    labels.ballots = next((column for column in listed if isinstance(decoded(survey.examples(column)[0]), list)), None)
    survey.taken.update(labels.consulted)
    return bool(labels.voters or labels.ballots)


def group_annotators(survey: Survey, shape: Shape, key: str | None = None) -> None:
    """Make one item of the rows in which several annotators labelled the same text."""
    asked = survey.asked(survey.options.annotator_column, "--annotator-column")
    if not (key or len(asked) == 1 or names.matching(survey.columns, names.ANNOTATOR)):
        return
    keys = [*filter(None, [key or shape.id_column, shape.tokens_column]), *shape.text_columns]
    seen = [hash(tuple(as_text(cell(record, column)) for column in keys)) for _, record in survey.table.rows(keys)]
    if len(set(seen)) < len(seen):
        shape.group_by = keys
        survey.note(f"{len(seen):,} rows are several annotators' labels for {len(set(seen)):,} items.")


def _unused(survey: Survey, name: str) -> str:
    """A name for a column that the table lacks."""
    taken = {column.casefold() for column in survey.columns}
    while name in taken:
        name = f"new_{name}"
    return name
