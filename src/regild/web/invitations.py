"""Who may sign in to the review page when it is shared."""

from regild.errors import InputError
from regild.project.review.queue import reviewer_name
from regild.project.state.workspace import Workspace
from regild.store import invitations
from regild.store.invitations import Invitation
from regild.web.access import Role


def create_invitation(workspace: Workspace, reviewer: str, role: Role = "reviewer") -> str:
    """A new sign-in token, which cannot be shown again. The reviewer's earlier token stops working."""
    name = reviewer_name(reviewer)
    with workspace.database.write() as connection:
        invitations.revoke(connection, name)
        return invitations.create(connection, name, role)


def revoke_invitation(workspace: Workspace, reviewer: str) -> None:
    """End a reviewer's access at once. The reviewer's answers stay."""
    with workspace.database.write() as connection:
        if not invitations.revoke(connection, reviewer_name(reviewer)):
            raise InputError(f"{reviewer!r} has no sign-in link to revoke. `regild invitations` lists them.")


def list_invitations(workspace: Workspace) -> list[Invitation]:
    with workspace.database.read() as connection:
        return invitations.load(connection)


def find_invitation(workspace: Workspace, token: str) -> Invitation | None:
    """None if the token is unknown or revoked."""
    with workspace.database.read() as connection:
        return invitations.find(connection, token)
