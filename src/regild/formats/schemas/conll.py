"""Which of a CoNLL file's columns are its words and its tags."""

from dataclasses import dataclass
from typing import Any

from regild.formats import names
from regild.formats.base import Record
from regild.formats.containers.conll import MISSING, SENTENCE_ID, Conll
from regild.formats.schemas.fields import Field
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Shape
from regild.formats.schemas.sentences import iob_like


@dataclass
class TagColumn(Field):
    def own(self, record: Record) -> list[Any] | None:
        # In these columns an underscore says "none", not "unknown".
        missing = "" if self.column in ("FEATS", "MISC") else MISSING
        return [None if tag == missing else tag or None for tag in map(str.strip, record.get(self.column, ()))]

    def write(self, record: Record, label: Any) -> Record:
        before = record.get(self.column) or [MISSING] * len(label)
        return {self.column: [old.strip() if tag is None else tag for tag, old in zip(label, before, strict=True)]}


def conll_shape(survey: TableProfile) -> Shape | None:
    if not isinstance(survey.table, Conll):
        return None
    asked = survey.asked(survey.options.text_column, "--text-column")
    words = (asked or survey.usual(names.WORD + names.TOKENS) or survey.columns)[0]
    others = [column for column in survey.columns if column not in (words, "ID", *survey.taken)]
    entities = [name for name in others if iob_like(tag for tags in survey.examples(name) for tag in tags)]
    outside_only = others and all(set(tags) == {"O"} for tags in survey.examples(others[-1]))
    default = "UPOS" if "UPOS" in others else ["tags", *others, *([] if outside_only else entities)][-1]
    tags = survey.one(survey.asked(survey.options.label_column, "--label-column"), "tags", "--label-column") or default
    if not survey.options.label_column and len(others) > 1 and survey.table.format == "conll":
        number = survey.columns.index(tags) + 1
        survey.note(f"The tags were taken from column {number}. To choose another, give --label-column its number.")
    return Shape(
        TagColumn("tags" if survey.unlabelled else tags), survey.task("tokens"), SENTENCE_ID, tokens_column=words
    )
