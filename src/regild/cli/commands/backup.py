"""`regild backup`"""

from pathlib import Path
from typing import Annotated

import typer

from regild.cli import output
from regild.cli.options import ProjectArgument


def register(app: typer.Typer) -> None:
    @app.command()
    def backup(
        folder: ProjectArgument,
        target: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder for the copy.")],
    ) -> None:
        """Copy a project with every answer, even while it is being reviewed."""
        from regild.project import Project

        with Project.open(folder) as project:
            project.backup(target)
        output.say(f"Copied {folder} to {target}, which opens as a project of its own.")
