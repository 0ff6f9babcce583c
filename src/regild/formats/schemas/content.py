"""Which columns hold a table's ids and its text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from regild.formats import names
from regild.formats.cells import BadRecordError, as_text, cell
from regild.formats.names import quoted
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import has_astral, utf16_gain
from regild.formats.schemas.texts import is_chat

_HTML_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html[\s>])", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^\n<>]{1,300}\.(html?|xhtml|txt)(\.gz)?\s*$", re.IGNORECASE)
_PATH = re.compile(r"[^\n<>]{0,300}([/\\]|\.\w{1,5}\s*$)")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
STRUCTURED = re.compile(r"""\s*(\[["'\d]|\{["']|\(\s*[(A-Z]+ )""")  # the text of a list, an object or a parse tree
_NOT_PROSE = re.compile(STRUCTURED.pattern + r"|\w{3},? \w{2,3} \w{2,3} [\d: ]{8}")  # or a date


def find_id(profile: TableProfile, within: str | None = None) -> str | None:
    if profile.options.id_column:
        return profile.one(profile.asked(profile.options.id_column, "--id-column"), "ids", "--id-column")
    found = profile.usual(names.ID[:1], within)[:1] or profile.usual(names.ID[:1])[:1]
    if not found:
        # A name such as `post_id` may just as well say what the row belongs to.
        found = [column for column in profile.usual(names.ID) if _all_differ(profile, column)][:1]
    return profile.one(found, "ids", "--id-column")


def _all_differ(profile: TableProfile, column: str) -> bool:
    ids = list(map(as_text, profile.values(column)))
    return len(set(ids)) == len(ids)


def find_text(profile: TableProfile, within: str | None = None) -> list[str]:
    if profile.options.text_column:
        return profile.asked(profile.options.text_column, "--text-column")
    if fields := usual_fields(profile, within):
        return fields
    for tiers in (names.TEXT[:-2], names.HTML, names.TEXT[:-1], names.PATH, names.TEXT, names.TOKENS, names.WORD):
        for outer in [within] if within else [None, *dict.fromkeys(name.partition(".")[0] for name in profile.nested)]:
            found = profile.usual(tiers, outer)
            if tiers is names.PATH:
                found = [column for column in found if _mostly(_PATH, profile.examples(column))]
            if tiers is names.TOKENS:
                found = [column for column in found if not all(as_text(v).isdigit() for v in profile.examples(column))]
            if column := profile.one(found, "text", "--text-column"):
                return [column]
    if within:
        inner = [name for name in profile.nested if name.startswith(f"{within}.") and name not in profile.taken]
        found = [name for name in inner if any(isinstance(value, str) for value in profile.examples(name))]
    else:
        found = _prose_columns(profile)
    if column := profile.one(found, "text", "--text-column"):
        profile.note(f"The text was taken from column {column!r}. To choose another, use --text-column.")
        return [column]
    raise profile.error(
        f"no column holds the text. Name it with --text-column. There are: {quoted(profile.columns, 30)}."
    )


def usual_fields(profile: TableProfile, within: str | None = None, including: Sequence[str] = ()) -> list[str]:
    """A usual set of columns, such as a premise and a hypothesis, or a conversation."""
    if profile.options.text_column or profile.options.task == "tokens":
        return []
    known = [f"{within}.{name}" if within else name for name in profile.options.known_fields]
    if known and set(known) <= {*profile.columns, *profile.nested}:
        profile.taken.update(known)
        return known
    whole_text = profile.usual(names.TEXT[:1], within)
    for fields in names.FIELD_SETS:
        found = [column for name in fields for column in profile.usual((frozenset([name]),), within)[:1]]
        complete = len(found) == len(fields) and {*including, *whole_text} <= set(found)
        if complete and all(_holds_text(profile, column) for column in found):
            profile.taken.update(found)
            return found
    chats = [column for column in profile.usual(names.CHAT, within) if any(map(is_chat, profile.examples(column)))]
    chats = [] if whole_text or including else chats[:1]
    profile.taken.update(chats)
    return chats


def _holds_text(profile: TableProfile, column: str) -> bool:
    """As opposed to labels, which an `answer` or an `output` may hold."""
    examples = profile.examples(column)
    if not all(isinstance(value, str) or is_chat(value) for value in examples):
        return any(isinstance(value, str) and " " in value for value in examples)
    texts = list(map(as_text, examples))
    if not names.is_named(column.rpartition(".")[2], names.REPLY):  # a query may come once for each passage or rater
        return not texts or not all(map(str.isdigit, texts))
    return not texts or 2 * len(set(texts)) > len(texts) or holds_prose(profile, column)


def holds_prose(profile: TableProfile, column: str) -> bool:
    """Whether a column's values average four words, or the same length in a script without spaces."""
    texts = [as_text(value) for value in profile.examples(column) if isinstance(value, str) or is_chat(value)]
    words = sum(len(text[:1000].split()) + len(_UNSPACED.findall(text[:1000])) / 2 for text in texts)
    return bool(texts) and words >= 4 * len(texts) and not _mostly(_NOT_PROSE, texts)


def _prose_columns(profile: TableProfile) -> list[str]:
    summaries = {
        column: summary
        for column, summary in profile.summaries.items()
        if summary.filled and not summary.structured and column not in profile.taken
        if not _mostly(STRUCTURED, list(summary.values)) or len(profile.columns) < 3
        if not names.is_named(column, names.LABEL, names.TAGS, names.URL, names.PATH, names.ID)
    }
    texts = [column for column in summaries if all(isinstance(value, str) for value in profile.examples(column))]
    if len(profile.columns) == 1 or (profile.columns == ["1", "2"] and texts == ["1"] and profile.nested):
        return list(summaries)
    # Scripts that are written without spaces count as words too.
    wordy = {
        column: summary.mean_length
        for column, summary in summaries.items()
        if 2 * sum(" " in value.strip() or not value.isascii() for value in summary.values) > len(summary.values)
        if not all(re.fullmatch(r"[\d\s:./TZ+-]+", value) for value in summary.values)
    }
    varied = {column: length for column, length in wordy.items() if not summaries[column].repeats} or wordy
    return [column for column, length in varied.items() if 3 * length > max(varied.values())]


def content_of(profile: TableProfile, text_columns: list[str]) -> Any:
    """Whether the text column holds text, HTML, or the names of files."""
    if len(text_columns) != 1:
        return "text"
    examples = profile.examples(text_columns[0])
    if names.is_named(text_columns[0].rpartition(".")[2], names.HTML) or _mostly(_HTML_PAGE, examples):
        return "html"
    named = names.is_named(text_columns[0], names.PATH)
    is_path = named or (profile.options.text_column and _mostly(_FILE_NAME, examples))
    return "path" if is_path and not _mostly(re.compile(r"\w+://"), examples) else "text"


def counts_utf16(profile: TableProfile, schema: Schema) -> bool:
    """Whether more spans start and end with a word if an emoji counts as two characters, as it does in a browser."""
    balance, column = 0, schema.text_columns[0]
    for _, record in profile.table.rows(schema.consulted):
        if isinstance(text := cell(record, column), str) and has_astral(text):
            with suppress(BadRecordError):
                balance += utf16_gain(text, schema.labels.own(record) or [])
    if balance > 0:
        profile.note("The spans count an emoji as two characters (UTF-16), and are read and written so.")
    return balance > 0


def _mostly(pattern: re.Pattern[str], values: list[Any]) -> bool:
    return 2 * sum(isinstance(value, str) and bool(pattern.match(value)) for value in values) > len(values)
