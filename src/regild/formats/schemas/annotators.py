"""Finding several annotators' labels, in columns or in rows."""

from regild.formats import names
from regild.formats.cells import as_text, cell, decoded
from regild.formats.schemas.fields import Cells
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Shape
from regild.formats.schemas.spans import span_keys


def add_annotators(survey: TableProfile, labels: Cells) -> bool:
    """Attach the columns that hold single annotators' labels."""
    asked = survey.asked(survey.options.annotator_column, "--annotator-column")
    voters = asked or [column for column in survey.free if names.ONE_ANNOTATOR.fullmatch(names.plain(column))]
    labels.voters = voters if len(voters) > 1 else []
    labels.ballots = next((column for column in survey.usual(names.VOTES) if _lists_votes(survey, column)), None)
    survey.taken.update(labels.consulted)
    return bool(labels.voters or labels.ballots)


def _lists_votes(survey: TableProfile, column: str) -> bool:
    lists = [value for value in map(decoded, survey.examples(column)) if isinstance(value, list) and value]
    if not lists or span_keys(lists[0][0]):
        return False
    if isinstance(lists[0][0], dict):
        return bool({"label", "labels"} & lists[0][0].keys())
    # Under the vaguer name, a list is an item's several labels unless it repeats one.
    return names.is_named(column, names.VOTES[:1]) or any(len(set(map(as_text, one))) < len(one) for one in lists)


def group_annotators(survey: TableProfile, shape: Shape, key: str | None = None) -> None:
    """Make one item of the rows in which several annotators labelled the same text."""
    asked = survey.asked(survey.options.annotator_column, "--annotator-column")
    if not (key or len(asked) == 1 or names.matching(survey.columns, names.ANNOTATOR)):
        return
    keys = [*filter(None, [key or shape.id_column, shape.tokens_column]), *shape.text_columns]
    seen = [hash(tuple(as_text(cell(record, column)) for column in keys)) for _, record in survey.table.rows(keys)]
    if len(set(seen)) < len(seen):
        shape.group_by = keys
        survey.note(f"{len(seen):,} rows are several annotators' labels for {len(set(seen)):,} items.")
