"""The schema of a table that no particular tool wrote, from its column names and values."""

from regild.formats import names
from regild.formats.schemas.annotators import group_annotators
from regild.formats.schemas.content import content_of, find_id, find_text
from regild.formats.schemas.labels import find_labels
from regild.formats.schemas.profile import LABEL_FLAG, TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.sentences import sentences_schema, token_rows_schema
from regild.formats.schemas.spans import SpanList
from regild.formats.schemas.texts import is_chat
from regild.formats.schemas.token_rows import TokenRows


def plain_schema(profile: TableProfile) -> Schema:
    asked = profile.asked(profile.options.label_column, LABEL_FLAG)
    schema = token_rows_schema(profile, asked) or sentences_schema(profile, asked) or _documents(profile, asked)
    if not isinstance(schema, TokenRows):
        group_annotators(profile, schema)
    return schema


def _documents(profile: TableProfile, asked: list[str]) -> Schema:
    id_column, texts = find_id(profile), find_text(profile)
    first = profile.examples(texts[0])[:1]
    structured = any(isinstance(value, list | dict) and not is_chat(value) for value in first)
    if structured and not names.is_named(texts[0], names.TOKENS):
        raise profile.error(
            f"{texts[0]!r} holds lists or objects, not text. Each record must be one item. "
            "To read another column, use --text-column."
        )
    within = texts[0].partition(".")[0] if texts[0] in profile.nested else None
    labels, task = find_labels(profile, asked, within)
    if profile.options.task == "tokens" and task is None:
        labels = SpanList(labels.column if labels.column in profile.columns else profile.unused("spans"))
        labels.holds_lists = profile.table.holds_lists
    content = content_of(profile, texts)
    url_column = next(iter(profile.usual(names.URL)), None) if content != "text" else None
    return Schema(labels, profile.task(task), id_column, texts, content=content, url_column=url_column)
