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
        tuple[str, str] | None, typer.Option(metavar="OLD NEW", help="Rename a label. If NEW exists, merge the two.")
    ] = None,
    define: Annotated[
        tuple[str, str] | None, typer.Option(metavar="LABEL TEXT", help="Say what a label means, or add a new one.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List a project's labels, or define, rename or merge one."""
    from regild import Project

    with Project.open(folder) as project:
        if rename:
            project.rename_label(*rename)
        if define:
            project.define_label(*define)
        table = project.label_table()
    if as_json:
        output.show_json(table)
    else:
        output.show_table(["label", "count", "definition"], [(one.name, one.count, one.definition) for one in table])
