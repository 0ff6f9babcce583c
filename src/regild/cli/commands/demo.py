"""`regild demo`: the main job on a small bundled corpus."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regild import demo as corpus
from regild.cli import output
from regild.cli.options import EncoderOption
from regild.defaults import DEFAULT_ENCODER

if TYPE_CHECKING:
    from regild import Project

_REVIEWS = 40
_SHOWN = 8


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    folder: Annotated[Path, typer.Option(help="Where the demo's files go.")] = Path("regild-demo"),
    encoder: EncoderOption = DEFAULT_ENCODER,
    page: Annotated[bool, typer.Option(help="End on the review page.")] = True,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The page's port.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Try regild on a small bundled corpus.

    A simulated reviewer fixes it first. Then the page opens on a fresh copy, for you to do the same.
    """
    from regild import Project
    from regild.cli.commands.review import serve
    from regild.project.folder import is_project

    folder.mkdir(parents=True, exist_ok=True)
    source, own = folder / corpus.CORPUS.name, folder / "tickets.regild"
    if not source.exists():
        shutil.copyfile(corpus.CORPUS, source)
    with Project.create(None, corpus.CORPUS, encoder=encoder) as project:
        _simulate_review(project)
        project.export(folder / "tickets.fixed.csv")
    output.say(f"The corrected file is {folder / 'tickets.fixed.csv'}.")
    if not page:
        output.say(f"To review it yourself: {output.command('review', source)}")
        return
    output.say("\nNow it is your turn, on a fresh copy.", "bold")
    if not is_project(own):
        with Project.create(own, source, encoder=encoder) as project:
            for name, definition in corpus.DEFINITIONS.items():
                project.define_label(name, definition)
    with Project.open(own) as project:
        serve(project, port, browser)


def _simulate_review(project: Project) -> None:
    planted, size = corpus.planted_mistakes(), project.status().items
    output.say(f"{size} messages to a bicycle shop, model-labelled, with {len(planted)} planted mistakes.", "bold")
    rows = []
    for _ in range(_REVIEWS):
        (case,) = project.next()
        right = planted.get(case.id) or str(case.label)
        project.answer(case, right)
        rows.append((case.text, case.label, case.suggestion, f"{case.score:.0%}", right))
    output.show_table(["text", "label", "suggestion", "chance wrong", "answer"], rows[:_SHOWN], "The first cases")
    output.say(
        f"\nA simulated reviewer found {project.status().corrected} of the {len(planted)} mistakes in {_REVIEWS} "
        f"reviews. Reading in random order would find about {_REVIEWS * len(planted) / size:.0f}."
    )
