"""`regild invite`, `invitations` and `revoke`: sign-in links for a shared review page."""

from datetime import datetime
from typing import Annotated

import typer

from regild.cli import output
from regild.cli.options import JsonOption, ProjectArgument
from regild.web.access import DEFAULT_PORT, Access, Role, checked_origin

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The reviewer.", show_default=False)]


def register(app: typer.Typer) -> None:
    for command in (invite, invitations, revoke):
        app.command()(command)


def invite(
    folder: ProjectArgument,
    name: NameArgument,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The page's address, as `regild review` prints it.")
    ] = None,
    role: Annotated[
        Role, typer.Option(help="A lead can also download, undo others' work, edit the labels and steer the project.")
    ] = "reviewer",
) -> None:
    """Print a reviewer's sign-in link. It replaces the reviewer's earlier one."""
    from regild import Project
    from regild.web.invitations import create_invitation

    address = checked_origin(url or Access("0.0.0.0").address(DEFAULT_PORT))
    with Project.open(folder) as project:
        output.say(f"{address}/#invite={create_invitation(project.workspace, name, role)}")
    output.say(
        f"Anyone with this link can read the corpus and act as {name}, a {role}. It cannot be shown again.", errors=True
    )
    if url is None:
        serving = output.command("review", folder, "--host", "0.0.0.0")
        output.say(f"It works while `{serving}` runs. If the page is at another address, give --url.", errors=True)


def invitations(folder: ProjectArgument, as_json: JsonOption = False) -> None:
    """List the reviewers' sign-in links."""
    from regild import Project
    from regild.web.invitations import list_invitations

    with Project.open(folder) as project:
        found = list_invitations(project.workspace)
    if as_json:
        output.show_json(found)
    elif found:
        rows = [(one.reviewer, one.role, _when(one.created), _when(one.revoked)) for one in found]
        output.show_table(("Reviewer", "Role", "Invited", "Revoked"), rows)
    else:
        output.say(f"No one is invited. Make a link with: {output.command('invite', folder, 'NAME')}")


def revoke(folder: ProjectArgument, name: NameArgument) -> None:
    """Stop a reviewer's sign-in link from working. The reviewer's answers stay."""
    from regild import Project
    from regild.web.invitations import revoke_invitation

    with Project.open(folder) as project:
        revoke_invitation(project.workspace, name)
    output.say(f"Revoked the link of {name}.")


def _when(seconds: float | None) -> str:
    return "" if seconds is None else f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"
