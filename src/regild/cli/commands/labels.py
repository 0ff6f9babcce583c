"""`regild labels`: list, define, rename and merge labels."""

from typing import Annotated

import typer

from regild.cli import output
from regild.cli.options import JsonOption, ProjectArgument


def register(app: typer.Typer) -> None:
    app.command()(labels)


def labels(
    folder: ProjectArgument,
    rename: Annotated[
        list[tuple[str, str]] | None,
        typer.Option(metavar="OLD NEW", help="Rename a label. If NEW exists, merge the two. Repeatable."),
    ] = None,
    define: Annotated[
        list[tuple[str, str]] | None,
        typer.Option(metavar="LABEL TEXT", help="Say what a label means, or add a new one. Repeatable."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List a project's labels, or define, rename or merge one."""
    from regild import Project

    with Project.open(folder) as project:
        for old, new in rename or ():
            before = len(project.labels)
            project.rename_label(old, new)
            is_merge = len(project.labels) < before
            done = f"Merged {old!r} into {new!r}" if is_merge else f"Renamed {old!r} to {new!r}"
            output.say(f"{done}. History, in the review page, can undo it.", errors=True)
        for name, definition in define or ():
            before = len(project.labels)
            project.define_label(name, definition)
            if len(project.labels) > before:
                output.say(f"Added the new label {name!r}. History, in the review page, can undo it.", errors=True)
        table = project.label_table()
    if as_json:
        output.show_json(table)
    else:
        output.show_table(["label", "count", "definition"], [(one.name, one.count, one.definition) for one in table])
