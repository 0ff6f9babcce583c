"""`regild review`: the review page."""

from __future__ import annotations

import os
import socket
import sys
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regild.cli import output
from regild.cli.cluster import SchedulerOption
from regild.cli.evidence_options import EmbeddingsOption, ProbabilitiesOption, SplitOption, WhereOption, parsed_where
from regild.cli.options import (
    DatabaseOption,
    KeepVariantsOption,
    LabelsOption,
    OverlapOption,
    RecipeOption,
    declared_labels,
)
from regild.cli.project_lookup import open_or_create
from regild.cli.read_options import with_read_options
from regild.defaults import DEFAULT_ENCODER
from regild.errors import InputError
from regild.memory import share_one_heap
from regild.web.access import DEFAULT_PORT, Access, listen

if TYPE_CHECKING:
    from regild import Project


def register(app: typer.Typer) -> None:
    app.command()(with_read_options(review))


def review(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE|PROJECT", help="The corpus, or its project.")],
    folder: Annotated[
        Path | None, typer.Option("--project", metavar="FOLDER", help="Keep the project here, not beside the file.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"By default {DEFAULT_PORT}, or the next free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's link.")] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here, to share the page through `regild invite`.")
    ] = Access.host,
    public_url: Annotated[str | None, typer.Option(metavar="URL", help="Where a proxy serves the page.")] = None,
    sign_in: Annotated[
        bool, typer.Option("--sign-in", help="Share the page on loopback, through `regild invite`.")
    ] = False,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="The name that answers are kept under.")] = None,
    mode: Annotated[
        str,
        typer.Option(metavar="NAME", help="The first queue: auto, fix, teach, learn, audit, recheck, settle..."),
    ] = "auto",
    method: Annotated[str | None, typer.Option(metavar="NAME", help="One from `regild methods`.")] = None,
    split: SplitOption = None,
    where: WhereOption = None,
    recipe: RecipeOption = None,
    overlap: OverlapOption = None,
    db: DatabaseOption = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help=f"A hub model, a local folder, or 'none'. By default {DEFAULT_ENCODER}."),
    ] = None,
    embeddings: EmbeddingsOption = None,
    probabilities: ProbabilitiesOption = None,
    labels: LabelsOption = None,
    keep_label_variants: KeepVariantsOption = False,
    scheduler: SchedulerOption = None,
    *,
    read_options: dict[str, Any],
) -> None:
    """Review a corpus in the browser.

    The first run makes a project beside the file, and the same command resumes it. The file is never changed.
    """
    from regild import on_cluster
    from regild.project.review.queue import reviewer_name

    access = Access(host, public_url, sign_in)
    _check_queue(mode, method)
    choices = {"reviewer": reviewer and reviewer_name(reviewer), "mode": mode, "method": method}
    kept_to = parsed_where(split, where)
    given = {
        "db": db,
        "encoder": encoder,
        "labels": declared_labels(labels),
        "keep_label_variants": keep_label_variants,
    }
    options = {name: value for name, value in given.items() if value}
    share_one_heap()
    with (
        listen(host, port) as listener,
        on_cluster(scheduler),
        open_or_create(paths, folder, options, read_options) as project,
    ):
        if kept_to:
            project.left("fix" if mode == "auto" else mode, where=kept_to)  # refuses what no item has
        project.attach(embeddings=embeddings, probabilities=probabilities)
        project.configure_team(overlap=overlap)
        if recipe is not None:
            project.set_loop(recipe=recipe)
        _serve(project, listener, access, not no_browser, where=kept_to, **choices)
    _abandon_background_work()


def serve(project: Project, port: int | None = None, open_browser: bool = True) -> None:
    """Serve a project's page on loopback until interrupted."""
    with listen(Access.host, port) as listener:
        _serve(project, listener, Access(), open_browser)


def _abandon_background_work() -> None:
    """Python would wait for the encoder's threads. Answers are already saved, and an unfinished cache is rebuilt."""
    from regild.web.activity import is_under_way

    if is_under_way():
        output.console(errors=True).show_cursor()  # a progress bar hides it
        sys.stdout.flush()
        os._exit(0)


def _check_queue(mode: str, method: str | None) -> None:
    from regild.methods import registry
    from regild.project.modes import MODES

    if mode != "auto" and mode not in MODES:
        raise InputError(f"There is no mode {mode!r}. Choose from: auto, {', '.join(MODES)}.")
    if method is not None:
        modes = {"auto": ("fix", "learn"), "recheck": ("recheck", "fix")}.get(mode, (mode,))
        names = dict.fromkeys(entry.name for entry in registry.registrations() if entry.mode in modes)
        if method not in names:
            remedy = f"Choose from: {', '.join(names)}." if names else "That mode takes none, so leave out --method."
            raise InputError(f"There is no method {method!r} for mode {mode!r}. {remedy}")


def _serve(project: Project, listener: socket.socket, access: Access, open_browser: bool, **choices: Any) -> None:
    from regild.web import owner_link, server
    from regild.web.activity import Activity
    from regild.web.context import Site

    address = access.address(listener.getsockname()[1])
    private = nullcontext(project.folder / "cache") if project.folder else tempfile.TemporaryDirectory()
    with private as folder, suppress(KeyboardInterrupt):
        token = owner_link.lasting_token(Path(folder))
        link = f"{address}/#token={token}"
        output.say(f"The review page is at {link}", "bold")
        if access.needs_sign_in:
            invite = output.command("invite", project.folder, "NAME", "--url", address)
            output.say(f"That link is yours, as the lead. Make one for each reviewer with: {invite}")
            if access.is_exposed:
                output.note("This connection is not encrypted. Outside a trusted network, serve it behind TLS.")
        elif open_browser:
            owner_link.open_in_browser(link, Path(folder))
        output.say("Each answer is saved as it is given. Press Ctrl-C to stop.")
        server.run(Site(project, access, Activity(output.show_step), token=token, **choices), listener)
    if project.folder is not None:
        output.say(
            f"\nStopped. To write the corrected corpus: {output.command('export', project.folder, '-o', 'FILE')}"
        )
