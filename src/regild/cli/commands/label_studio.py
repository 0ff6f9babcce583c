"""`regild label-studio push`, `pull` and `serve`."""

from __future__ import annotations

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from regild.cli import output
from regild.cli.evidence_options import SplitOption, WhereOption, parsed_where
from regild.cli.options import JsonOption, ProjectArgument
from regild.wording import plural

if TYPE_CHECKING:
    from regild.integrations.label_studio import LabelStudio, PullReport

_URL = typer.Option("--url", envvar="LABEL_STUDIO_URL", metavar="URL", help="Label Studio's address.")
RemoteOption = Annotated[
    int | None, typer.Option("--project", metavar="ID", help="A Label Studio project, in place of regild's own.")
]
CountOption = Annotated[int, typer.Option("--count", "-n", min=0, help="How many cases to keep waiting there.")]
ModeOption = Annotated[
    str | None, typer.Option(help="fix, teach, learn, recheck, settle, audit or holdout. The default mixes them.")
]
MethodOption = Annotated[str | None, typer.Option(metavar="NAME", help="One that `regild methods` lists.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    for command in (push, pull, serve):
        group.command()(command)
    app.add_typer(
        group, name="label-studio", help="Review in Label Studio. Its token is read from LABEL_STUDIO_API_KEY."
    )


def push(
    folder: ProjectArgument,
    url: Annotated[str, _URL],
    remote: RemoteOption = None,
    count: CountOption = 50,
    mode: ModeOption = None,
    method: MethodOption = None,
    split: SplitOption = None,
    where: WhereOption = None,
    as_json: JsonOption = False,
) -> None:
    """Pull, then send the head of the queue, with scores and suggestions."""
    from regild import Project
    from regild.integrations import label_studio

    with _studio(url) as studio, Project.open(folder) as project:
        report = label_studio.push(
            project, studio, remote, count=count, mode=mode, method=method, where=parsed_where(split, where)
        )
    if as_json:
        output.show_json(report)
        return
    output.say(_summary(report.pulled))
    output.say(f"Pushed {plural(report.pushed, 'case')}; {report.waiting:,} waiting at {report.url}")


def pull(
    folder: ProjectArgument, url: Annotated[str, _URL], remote: RemoteOption = None, as_json: JsonOption = False
) -> None:
    """Record new, edited and deleted annotations as answers."""
    from regild import Project
    from regild.integrations import label_studio

    with _studio(url) as studio, Project.open(folder) as project:
        report = label_studio.pull(project, studio, remote)
    if as_json:
        output.show_json(report)
    else:
        output.say(_summary(report))


def serve(
    folder: ProjectArgument,
    url: Annotated[str | None, _URL] = None,
    remote: RemoteOption = None,
    count: CountOption = 10,
    mode: ModeOption = None,
    method: MethodOption = None,
    split: SplitOption = None,
    where: WhereOption = None,
    host: Annotated[str, typer.Option(help="Any other address needs REGILD_BACKEND_SECRET.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 9090,
    public_url: Annotated[str | None, typer.Option(metavar="URL", help="Where Label Studio finds this server.")] = None,
) -> None:
    """Be Label Studio's ML backend. With --url, also connect to it and keep its queue filled."""
    from regild import Project
    from regild.integrations.label_studio import server
    from regild.integrations.label_studio.backend import SECRET_VARIABLE, Backend, create_app
    from regild.web.access import Access, listen

    access, secret = Access(host, public_url), os.environ.get(SECRET_VARIABLE) or None
    with ExitStack() as stack:
        backend = Backend(stack.enter_context(Project.open(folder)))
        app = create_app(backend, access, secret)
        listener = stack.enter_context(listen(host, port))
        address = access.address(listener.getsockname()[1])
        supplier = None
        backend.project.prepare()
        if url:
            studio, own = stack.enter_context(_studio(url)), f"{address}/{secret}" if secret else address
            supplier = server.Supplier(backend, studio, own, remote, count, mode, method, parsed_where(split, where))
            output.say(f"Label at {supplier.top_up().url}")
        output.say(f"Serving the ML backend at {address}{f'/${SECRET_VARIABLE}' if secret else ''}. Ctrl-C stops it.")
        server.run(backend.project, app, listener, supplier)


def _studio(url: str) -> LabelStudio:
    from regild.integrations.label_studio.client import TOKEN_VARIABLE, LabelStudio

    return LabelStudio(url, os.environ.get(TOKEN_VARIABLE, ""))


def _summary(report: PullReport) -> str:
    return (
        f"Recorded {plural(report.answered, 'answer')} and {plural(report.skipped, 'skip')}; "
        f"{report.updated:,} edited, {report.withdrawn:,} withdrawn, {report.unchanged:,} known already."
    )
