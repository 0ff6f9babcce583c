"""`regild demo`: the main job on a small bundled corpus."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regild import demo as corpus
from regild.cli import output
from regild.cli.commands.auto_correct import show_kinds
from regild.cli.options import EncoderOption
from regild.defaults import DEFAULT_ENCODER

if TYPE_CHECKING:
    from regild import Project

_REVIEWS, _AUDITED = 50, 60
_SHOWN = 6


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

    A simulated reviewer teaches the model, which corrects the rest. Then the page opens on a fresh copy, for you.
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
    right, planted = corpus.right_labels(), corpus.planted_mistakes()
    output.say(f"{len(right)} messages to a bicycle shop, model-written, with {len(planted)} planted mistakes.", "bold")
    rows = []
    for _ in range(_REVIEWS):
        (case,) = project.next(mode="teach")
        project.answer(case, right[case.id])
        rows.append((case.text, case.label, case.suggestion, right[case.id]))
    output.show_table(["text", "label", "suggestion", "answer"], rows[:_SHOWN], "1. Teach the model")
    reviewed = project.status().corrected
    output.say(f"A simulated reviewer answered {_REVIEWS} cases, and corrected {reviewed} of them.")

    result = project.auto_correct()
    show_kinds(result.kinds, "2. Let it correct the rest")
    corrections = result.corrections()
    fixed = sum(one.new == right[one.id] for one in corrections)
    broke = sum(one.old == right[one.id] for one in corrections)
    output.say(
        f"The model changed {result.changed} more labels: it fixed {fixed} mistakes and brought in {broke}. "
        f"So {len(planted) - reviewed - fixed + broke} of {len(planted)} are left after {_REVIEWS} reviews."
    )

    output.say("\n3. Audit, since in real work no one knows those counts", "bold")
    project.plan_audit(_AUDITED)
    project.answer_all((case, right[case.id]) for case in project.next(_AUDITED, mode="audit"))
    output.say(project.estimate().message)
    labels = corpus.imported_labels() | {change["id"]: change["new_label"] for change in project.changes()}
    output.say(f"The true count is now {sum(labels[name] != label for name, label in right.items())}.\n")
