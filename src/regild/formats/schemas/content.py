"""Which columns hold a table's ids and its text."""

import re
from typing import Any

from regild.formats import names
from regild.formats.cells import as_text
from regild.formats.names import quoted
from regild.formats.schemas.profile import TableProfile

_HTML_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html[\s>])", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^\n<>]{1,300}\.(html?|xhtml|txt)(\.gz)?\s*$", re.IGNORECASE)
_PATH = re.compile(r"[^\n<>]{0,300}([/\\]|\.\w{1,5}\s*$)")


def find_id(survey: TableProfile, within: str | None = None) -> str | None:
    if survey.options.id_column:
        return survey.one(survey.asked(survey.options.id_column, "--id-column"), "ids", "--id-column")
    found = survey.usual(names.ID[:1], within)[:1] or survey.usual(names.ID[:1])[:1]
    if not found:
        # A name such as `post_id` may just as well say what the row belongs to.
        found = [column for column in survey.usual(names.ID) if _all_differ(survey, column)][:1]
    return survey.one(found, "ids", "--id-column")


def _all_differ(survey: TableProfile, column: str) -> bool:
    ids = list(map(as_text, survey.values(column)))
    return len(set(ids)) == len(ids)


def find_text(survey: TableProfile, within: str | None = None) -> list[str]:
    if survey.options.text_column:
        return survey.asked(survey.options.text_column, "--text-column")
    for tiers in (names.TEXT[:-2], names.HTML, names.TEXT[:-1], names.PATH, names.TEXT, names.TOKENS, names.WORD):
        for outer in [within] if within else [None, *dict.fromkeys(name.partition(".")[0] for name in survey.nested)]:
            found = survey.usual(tiers, outer)
            if tiers is names.PATH:
                found = [column for column in found if _mostly(_PATH, survey.examples(column))]
            if tiers is names.TOKENS:
                found = [column for column in found if not all(as_text(v).isdigit() for v in survey.examples(column))]
            if column := survey.one(found, "text", "--text-column"):
                if names.plain(column) != "text" and (titles := survey.usual(names.TEXT[-1:])):
                    both = f"{titles[0]},{column}"
                    survey.note(f"The text was taken from {column!r} alone. To add the title: --text-column {both!r}.")
                return [column]
    if within:
        inner = [name for name in survey.nested if name.startswith(f"{within}.") and name not in survey.taken]
        found = [name for name in inner if any(isinstance(value, str) for value in survey.examples(name))]
    else:
        found = _prose_columns(survey)
    if column := survey.one(found, "text", "--text-column"):
        survey.note(f"The text was taken from column {column!r}. To choose another, use --text-column.")
        return [column]
    raise survey.error(
        f"no column holds the text. Name it with --text-column. There are: {quoted(survey.columns, 30)}."
    )


def _prose_columns(survey: TableProfile) -> list[str]:
    profiles = {
        column: profile
        for column, profile in survey.profiles.items()
        if profile.filled and not profile.structured and column not in survey.taken
        if not names.is_named(column, names.LABEL, names.TAGS, names.URL, names.PATH, names.ID)
    }
    if len(survey.columns) == 1:
        return list(profiles)
    # Scripts that are written without spaces count as words too.
    wordy = {
        column: profile.mean_length
        for column, profile in profiles.items()
        if 2 * sum(" " in value.strip() or not value.isascii() for value in profile.values) > len(profile.values)
        if not all(re.fullmatch(r"[\d\s:./TZ+-]+", value) for value in profile.values)
    }
    varied = {column: length for column, length in wordy.items() if not profiles[column].repeats} or wordy
    return [column for column, length in varied.items() if 3 * length > max(varied.values())]


def content_of(survey: TableProfile, text_columns: list[str]) -> Any:
    """Whether the text column holds text, HTML, or the names of files."""
    if len(text_columns) != 1:
        return "text"
    examples = survey.examples(text_columns[0])
    if names.is_named(text_columns[0].rpartition(".")[2], names.HTML) or _mostly(_HTML_PAGE, examples):
        return "html"
    named = names.is_named(text_columns[0], names.PATH)
    is_path = named or (survey.options.text_column and _mostly(_FILE_NAME, examples))
    return "path" if is_path and not _mostly(re.compile(r"\w+://"), examples) else "text"


def _mostly(pattern: re.Pattern[str], values: list[Any]) -> bool:
    return 2 * sum(isinstance(value, str) and bool(pattern.match(value)) for value in values) > len(values)
