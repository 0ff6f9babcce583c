"""`regild purge`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from regild.cli import output
from regild.cli.options import ProjectArgument
from regild.errors import InputError
from regild.wording import plural


def register(app: typer.Typer) -> None:
    @app.command()
    def purge(
        folder: ProjectArgument,
        ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="A captured page's id is its URL.")] = None,
        ids_from: Annotated[Path | None, typer.Option(metavar="FILE", help="Read ids, one on each line.")] = None,
        with_copies: Annotated[
            bool, typer.Option("--with-copies/--keep-copies", help="Whether items with the same text go too.")
        ] = True,
        yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first. Scripts are never asked.")] = False,
    ) -> None:
        """Remove items' content from the project for good."""
        from regild.formats.streams import BOM, decode
        from regild.project import Project

        chosen = list(ids or ())
        if ids_from is not None:
            lines = decode(ids_from.name, ids_from.read_bytes(), None, [])[0].removeprefix(BOM).splitlines()
            chosen += filter(None, map(str.strip, lines))
        if not chosen:
            raise InputError("Give the ids of the items to purge, or a file of them with --ids-from.")
        with Project.open(folder) as project:
            if not yes and sys.stdin.isatty():
                typer.confirm(f"Purge {plural(len(set(chosen)), 'item')}? This cannot be undone.", abort=True)
            report = project.purge(chosen, with_copies=with_copies)
        output.say(f"Purged {plural(report.items, 'item')}.")
