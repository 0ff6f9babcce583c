"""`regild duplicates`"""

from typing import Annotated

import typer

from regild.cli import output
from regild.cli.options import JsonOption, ProjectArgument
from regild.wording import listing, plural

_SHOWN = 30


def register(app: typer.Typer) -> None:
    @app.command()
    def duplicates(
        folder: ProjectArgument,
        kind: Annotated[str | None, typer.Option(help="Only one kind: bytes, text, tree or near.")] = None,
        conflicts: Annotated[bool, typer.Option("--conflicts", help="Only groups whose labels differ.")] = False,
        top: Annotated[
            int | None, typer.Option(min=1, metavar="N", help=f"Show N groups. [default: {_SHOWN}; all with --json]")
        ] = None,
        json: JsonOption = False,
    ) -> None:
        """List groups of duplicates, those with conflicting labels first."""
        from regild.project import Project

        with Project.open(folder) as project:
            groups = project.duplicates(kind, conflicts_only=conflicts)
        if json:
            output.show_json(groups[:top])
            return
        rows = [
            (
                group.kind,
                group.size,
                ("CONFLICT: " if group.conflict else "") + listing(dict.fromkeys(group.labels), 3),
                listing(group.ids, 3),
                " ".join(group.excerpt.split())[:80],
            )
            for group in groups[: top or _SHOWN]
        ]
        if rows:
            output.show_table(("Kind", "Items", "Labels", "Ids", "Text"), rows)
        more = f" Only the first {len(rows):,} are shown: use --top or --json." if len(rows) < len(groups) else ""
        output.say(
            f"{plural(len(groups), 'group')}, {sum(g.conflict for g in groups):,} with conflicting labels.{more}"
        )
