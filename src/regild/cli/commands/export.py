"""`regild export`: the corrected corpus."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from regild.cli import options, output


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    folder: options.ProjectArgument,
    target: Annotated[
        str,
        typer.Option("--output", "-o", metavar="PATH", help="A file, a folder for one file a source, or - to print."),
    ],
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="If the name does not tell: csv, jsonl, label-studio, prodigy, folders, ..."),
    ] = None,
    changes: Annotated[bool, typer.Option("--changes", help="List only what changed.")] = False,
    keep_excluded: Annotated[
        bool | None,
        typer.Option("--keep-excluded/--drop-excluded", help="By default, excluded items stay only in a source."),
    ] = None,
    predict: Annotated[
        bool, typer.Option("--predict", help="Give unlabelled items the model's label, marked as such.")
    ] = False,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="With --predict: leave less certain items unlabelled.")
    ] = 0.0,
    apply_to: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Correct this newer version of the source. Repeatable.")
    ] = None,
    respell: Annotated[
        bool, typer.Option("--respell", help="Give labels that differ by case or spaces one spelling in every row.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Write the corrections into a source file, keeping others' edits.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Write the corpus with its corrections, in its own shape or another format."""
    from regild.project import Project
    from regild.wording import listing, plural

    with Project.open(folder) as project:
        report = project.export(
            target,
            format=format,
            changes=changes,
            keep_excluded=keep_excluded,
            predict=predict,
            min_confidence=min_confidence,
            apply_to=apply_to or None,
            respell=respell,
            overwrite=overwrite,
        )
    if as_json and target != "-":
        output.show_json(asdict(report))
        return
    counts = {"changed": report.changed, "of them by the model": report.auto_corrected}
    counts |= {"model-labelled": report.predicted, "excluded and left out": report.excluded}
    counts["in conflict and left alone"] = len(report.conflicts)
    details = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count or what == "changed")
    written = f"Wrote {plural(report.items, 'change' if changes else 'item')} to {listing(map(str, report.files), 5)}"
    output.say(f"{written}." if changes else f"{written}: {details}.", errors=target == "-")
