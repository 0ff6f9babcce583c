"""`regild auto-correct`: the model corrects the labels that no one has reviewed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from regild.cli import output
from regild.cli.options import JsonOption, ProjectArgument
from regild.errors import InputError
from regild.wording import plural

if TYPE_CHECKING:
    from regild import Project
    from regild.project.corrections.kinds import CorrectionKind, ModelCorrection

_KINDS_SHOWN = 15


def register(app: typer.Typer) -> None:
    app.command("auto-correct")(auto_correct)


def auto_correct(
    folder: ProjectArgument,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the corrections, and change nothing.")] = False,
    min_confidence: Annotated[
        float, typer.Option(metavar="SHARE", help="Correct only where the model is at least this sure, such as 0.9.")
    ] = 0.0,
    leave_out: Annotated[
        list[tuple[str, str]] | None,
        typer.Option(metavar="OLD NEW", help="Leave out the corrections from one label to another. Repeatable."),
    ] = None,
    include_test: Annotated[
        bool, typer.Option("--include-test", help="Correct test splits and held-out items too.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest run.")] = False,
    teach: Annotated[
        bool | None,
        typer.Option(help="Only choose whether `regild review` serves the cases that teach the model most."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Let the model correct the labels that no one has reviewed.

    It replaces its earlier corrections. They go into the next export, and a reviewer's answer overrules them.
    """
    from regild import Project

    if dry_run + undo + (teach is not None) > 1:
        raise InputError("Use only one of --dry-run, --undo and --teach.")
    with Project.open(folder) as project:
        if teach is not None:
            project.set_teaching(teach)
            job = "teach the model most" if teach else "are likeliest to be wrong"
            output.say(f"{output.command('review', folder)} now serves the cases that {job}.")
            return
        if undo:
            _undo(project)
            return
        result = project.auto_correct(
            min_confidence=min_confidence, leave_out=leave_out or (), include_test=include_test, dry_run=dry_run
        )
        listed = result.corrections() if dry_run else None
    if as_json:
        output.show_json(vars(result) | {"corrections": listed})
        return
    if listed:
        _show_corrections(listed)
    # With the list in a file or a pipe, the summary still reaches the terminal.
    show_kinds(result.kinds, errors=dry_run)
    output.say(result.message, errors=dry_run)
    if result.action and result.changed:
        output.say(f"Next: {output.command('audit', folder, '--plan', 200)}")
        output.say(f"To take them back: {output.command('auto-correct', folder, '--undo')}")


def show_kinds(kinds: list[CorrectionKind], title: str = "Kinds of correction", *, errors: bool = False) -> None:
    rows = [(kind.old, kind.new, kind.count, f"{kind.confidence:.0%}") for kind in kinds[:_KINDS_SHOWN]]
    if rows:
        output.show_table(["from", "to", "count", "confidence"], rows, title, errors=errors)
    if len(kinds) > _KINDS_SHOWN:
        output.say(f"  and {plural(len(kinds) - _KINDS_SHOWN, 'rarer kind')}", errors=errors)


def _show_corrections(listed: list[ModelCorrection]) -> None:
    """One plain line for each, since laying out a table of many thousands would take minutes."""
    print("id\tposition\tfrom\tto\tconfidence\ttext")
    for one in listed:
        cells = (
            one.id,
            "" if one.position is None else one.position,
            one.old,
            one.new,
            f"{one.confidence:.2f}",
            one.text,
        )
        print("\t".join(" ".join(output.printable(cell).split()) for cell in cells))


def _undo(project: Project) -> None:
    with project.workspace.synced() as ledger:
        run = ledger.run
    if run is None:
        output.say("The model has made no corrections, so there is nothing to take back.")
        return
    project.undo(run.action)
    earlier = project.status().auto_corrected
    output.say("The latest run is taken back." + (f" The earlier {earlier:,} stand again." if earlier else ""))
