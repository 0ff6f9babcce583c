"""`regild uninformative`"""

from typing import Annotated

import typer

from regild.cli import output
from regild.cli.options import JsonOption, ProjectArgument
from regild.wording import plural


def register(app: typer.Typer) -> None:
    @app.command()
    def uninformative(
        folder: ProjectArgument,
        mark: Annotated[
            list[str] | None, typer.Option(metavar="ID", help="First exclude this item, as an example. Repeatable.")
        ] = None,
        top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the N likeliest.")] = None,
        exclude: Annotated[bool, typer.Option("--exclude", help="Exclude the listed items, as one action.")] = False,
        json: JsonOption = False,
    ) -> None:
        """List likely login, captcha, error and empty pages, or exclude them."""
        from regild.project import Project

        with Project.open(folder) as project:
            if mark:
                project.exclude([project.case(item_id) for item_id in mark])
            cases = project.uninformative(top)
            if exclude and cases:
                project.exclude(cases)
        rows = [(case.id, round(case.score, 2), " ".join(case.text[:400].split())[:100]) for case in cases]
        if json:
            output.show_json([dict(zip(("id", "score", "text"), row, strict=True)) for row in rows])
            return
        if not rows:
            output.say("None found. Give a login, error or empty page as an example, with --mark ID.")
            return
        output.show_table(("Id", "Score", "Text"), rows)
        found = plural(len(rows), "item")
        output.say(f"Excluded {found}." if exclude else f"{found} found. To exclude them, add --exclude.")
