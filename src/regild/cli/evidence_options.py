"""Options for keeping to part of a corpus, and for the user's own matrices."""

from pathlib import Path
from typing import Annotated

import typer

from regild.errors import InputError

SplitOption = Annotated[
    list[str] | None, typer.Option("--split", metavar="NAME", help="Keep to this split. Repeat it for several.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option("--where", metavar="COLUMN=VALUE", help="Keep to an annotator or a metadata value. Repeatable."),
]
EmbeddingsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own vectors, a row for each item: .npy, .csv, .parquet.")
]
ProbabilitiesOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your own out-of-sample probabilities, with a column named for each label."),
]


def parsed_where(splits: list[str] | None, pairs: list[str] | None) -> dict[str, list[str]]:
    """`--split` and `--where` as the library's `where=`. Any of one column's values will do."""
    from regild.corpus.evidence import SPLIT  # slow to import

    where = {SPLIT: list(splits)} if splits else {}
    for pair in pairs or ():
        column, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"Write --where as COLUMN=VALUE, such as vendor=acme, not {pair!r}.")
        where.setdefault(column.strip(), []).append(value.strip())
    return where
