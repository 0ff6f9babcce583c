"""Which of a CoNLL file's columns are its words and its tags."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from regild.corpus import iob
from regild.formats import names
from regild.formats.base import Record
from regild.formats.containers.conll import MISSING, SENTENCE_ID, Conll, is_piped, looks_like_conll, write_sentences
from regild.formats.protocol import Format, Head
from regild.formats.schemas.label_fields import LabelField
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.sentences import iob_like
from regild.formats.schemas.stored import stored_as


@stored_as("TagColumn")
@dataclass
class TagColumn(LabelField):
    def own(self, record: Record) -> list[Any] | None:
        # In these columns an underscore says "none", not "unknown".
        missing = "" if self.column in ("FEATS", "MISC") else MISSING
        return [None if tag == missing else tag or None for tag in map(str.strip, record.get(self.column, ()))]

    def write(self, record: Record, label: Any) -> Record:
        return {self.column: [tag or MISSING for tag in label]}

    def clear(self, record: Record) -> Record:
        return {self.column: [MISSING] * len(record[self.column])} if self.column in record else {}


def _outermost(profile: TableProfile, columns: list[str]) -> list[str]:
    """Columns of entity tags, without the last ones where those hold the entities nested in an earlier one's."""
    kinds = [Counter(iob.split_tag(tag)[1] for tags in profile.examples(name) for tag in tags) for name in columns]
    while len(kinds) > 1 and kinds[-1].keys() & kinds[-2].keys() - {""} and kinds[-1][""] > kinds[-2][""]:
        kinds.pop()
    return columns[: len(kinds)]


def _find_schema(profile: TableProfile) -> Schema | None:
    if not isinstance(profile.table, Conll):
        return None
    asked = profile.asked(profile.options.text_column, "--text-column")
    words = (asked or profile.usual(names.WORD + names.TOKENS) or profile.columns)[0]
    others = [column for column in profile.columns if column not in (words, "ID", *profile.taken)]
    entities = [name for name in others if iob_like(tag for tags in profile.examples(name) for tag in tags)]
    chunks_only = all(any(tag[1:] == "-NP" for tags in profile.examples(name) for tag in tags) for name in entities)
    outside_only = others and all(set(tags) == {"O"} for tags in profile.examples(others[-1]))
    outer = [] if outside_only and chunks_only else _outermost(profile, entities)
    default = "UPOS" if "UPOS" in others else ["tags", *others, *outer][-1]
    tags = (
        profile.one(profile.asked(profile.options.label_column, "--label-column"), "tags", "--label-column") or default
    )
    if not profile.options.label_column and len(others) > 1 and profile.table.format == "conll":
        number = profile.columns.index(tags) + 1
        profile.note(f"The tags were taken from column {number}. To choose another, give --label-column its number.")
    return Schema(
        TagColumn("tags" if profile.unlabelled else tags), profile.task("tokens"), SENTENCE_ID, tokens_column=words
    )


def _recognise(head: Head) -> str | None:
    return "conll" if head.named != "csv" and (looks_like_conll(head.lines) or is_piped(head.lines)) else None


FORMAT = Format(Conll, _recognise, _find_schema, write_items=write_sentences)
