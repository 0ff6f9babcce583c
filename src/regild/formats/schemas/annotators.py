"""Finding several annotators' labels, in columns or in rows."""

from regild.formats import names
from regild.formats.cells import as_text, cell, decoded
from regild.formats.schemas.label_fields import LabelColumn
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import span_keys
from regild.formats.schemas.votes import CORRECTED


def add_annotators(profile: TableProfile, labels: LabelColumn) -> bool:
    """Attach the columns that hold single annotators' labels."""
    asked = profile.asked(profile.options.annotator_column, "--annotator-column")
    voters = asked or [column for column in profile.free if names.ONE_ANNOTATOR.fullmatch(names.plain(column))]
    labels.voters = voters if len(voters) > 1 else []
    labels.votes_column = next((column for column in profile.usual(names.VOTES) if _lists_votes(profile, column)), None)
    profile.taken.update(labels.consulted)
    return bool(labels.voters or labels.votes_column)


def _lists_votes(profile: TableProfile, column: str) -> bool:
    lists = [value for value in map(decoded, profile.examples(column)) if isinstance(value, list) and value]
    if not lists or span_keys(lists[0][0]):
        return False
    if isinstance(lists[0][0], dict):
        return bool({"label", "labels"} & lists[0][0].keys())
    # Under the vaguer name, a list is an item's several labels unless it repeats one.
    return names.is_named(column, names.VOTES[:1]) or any(len(set(map(as_text, one))) < len(one) for one in lists)


def group_annotators(profile: TableProfile, schema: Schema, key: str | None = None) -> None:
    """Make one item of the rows in which several annotators labelled the same text."""
    asked = profile.asked(profile.options.annotator_column, "--annotator-column")
    if not (key or len(asked) == 1 or names.matching(profile.columns, names.ANNOTATOR)):
        return
    content = [*filter(None, [schema.tokens_column]), *schema.text_columns]

    def distinct(columns: list[str]) -> int:
        rows = profile.table.rows(columns)
        return len({hash(tuple(as_text(cell(record, column)) for column in columns)) for _, record in rows})

    if not (key or schema.id_column or profile.options.id_column):  # such as `item_id`, which comes once for each vote
        # A few rows of one item may spell its text differently.
        usual = (name for name in profile.usual(names.ID) if distinct([name]) >= 0.7 * distinct([name, *content]))
        schema.id_column = next(usual, None)
    keys = [*filter(None, [key or schema.id_column]), *content]
    items, rows = distinct(keys), sum(1 for _ in profile.table.rows(keys))
    if items < rows or CORRECTED in profile.columns:
        schema.group_by = keys
        profile.note(f"{rows:,} rows are several annotators' labels for {items:,} items.")
