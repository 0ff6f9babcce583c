"""The shape of a table that no particular tool wrote, from its column names and values."""

from regild.formats import names
from regild.formats.schemas.annotators import group_annotators
from regild.formats.schemas.chat import is_chat
from regild.formats.schemas.content import content_of, find_id, find_text
from regild.formats.schemas.labels import find_labels
from regild.formats.schemas.profile import LABEL_FLAG, TableProfile
from regild.formats.schemas.schema import Shape, TokenRows
from regild.formats.schemas.sentences import sentences_shape, token_rows_shape
from regild.formats.schemas.spans import SpanList


def plain_shape(survey: TableProfile) -> Shape:
    asked = survey.asked(survey.options.label_column, LABEL_FLAG)
    shape = token_rows_shape(survey, asked) or sentences_shape(survey, asked) or _documents(survey, asked)
    if not isinstance(shape, TokenRows):
        group_annotators(survey, shape)
    return shape


def _documents(survey: TableProfile, asked: list[str]) -> Shape:
    id_column, texts = find_id(survey), find_text(survey)
    first = survey.examples(texts[0])[:1]
    structured = any(isinstance(value, list | dict) and not is_chat(value) for value in first)
    if structured and not names.is_named(texts[0], names.TOKENS):
        raise survey.error(
            f"{texts[0]!r} holds lists or objects, not text. Each record must be one item. "
            "To read another column, use --text-column."
        )
    within = texts[0].partition(".")[0] if texts[0] in survey.nested else None
    labels, task = find_labels(survey, asked, within)
    if survey.options.task == "tokens" and task is None:
        labels = SpanList(labels.column if labels.column in survey.columns else survey.unused("spans"))
        labels.holds_lists = survey.table.holds_lists
    content = content_of(survey, texts)
    url_column = next(iter(survey.usual(names.URL)), None) if content != "text" else None
    return Shape(labels, survey.task(task), id_column, texts, content=content, url_column=url_column)
