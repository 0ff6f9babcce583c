"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ProjectArgument = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.", show_default=False)]
FilesArgument = Annotated[list[Path], typer.Argument(metavar="FILE", help="The corpus.", show_default=False)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
EncoderOption = Annotated[
    str, typer.Option(metavar="MODEL", help="A hub model, a folder, 'auto' (by language) or 'none' (n-grams alone).")
]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed and answers give the same order.")]
LabelsOption = Annotated[
    list[str] | None,
    typer.Option("--labels", metavar="A,B,...", help="Declare the labels. Repeat the option if a label has a comma."),
]
KeepVariantsOption = Annotated[
    bool, typer.Option("--keep-label-variants", help="Keep labels apart that differ only by case or spaces.")
]
DatabaseOption = Annotated[
    str | None, typer.Option("--db", metavar="URL", help="Keep the store in PostgreSQL: postgresql://USER@HOST/NAME.")
]
OverlapOption = Annotated[
    float | None, typer.Option(min=0, max=1, metavar="SHARE", help="The share of cases that two reviewers answer.")
]
RecipeOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="'paper' runs the learning loop as San Gil et al. do.")
]


def declared_labels(values: list[str] | None) -> list[str] | None:
    """One `--labels` is split at its commas. Several are taken as they are."""
    if values and len(values) == 1:
        return [name.strip() for name in values[0].split(",") if name.strip()]
    return values or None
