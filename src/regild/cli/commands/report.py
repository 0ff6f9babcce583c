"""`regild report`"""

from pathlib import Path
from typing import Annotated

import typer

from regild.cli import output
from regild.cli.options import ProjectArgument
from regild.errors import InputError
from regild.files import atomic_path


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    folder: ProjectArgument,
    target: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave out all of the corpus's text, ids, URLs and file names.")
    ] = False,
) -> None:
    """Write one self-contained page about the corpus's errors, to hand to a colleague."""
    from regild.project import Project
    from regild.project.exports.service import check_target
    from regild.report import render_report

    check_page_name(target)
    with Project.open(folder) as project:
        check_target(project.workspace, target)
        page = render_report(project, include_text=not no_text)
    write_page(target, page)


def check_page_name(target: Path) -> None:
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise InputError(f"The report is a web page, so give a file name that ends in .html, not {target}.")


def write_page(target: Path, page: str, *, quiet: bool = False) -> None:
    """`quiet` keeps standard output free for JSON."""
    with atomic_path(target) as draft:
        draft.write_text(page, encoding="utf-8")
    output.say(f"Wrote {target}.", errors=quiet)
