"""`regild init` and `regild add`: putting items into a project."""

from typing import Any

import typer

from regild.cli import output
from regild.cli.cluster import SchedulerOption
from regild.cli.evidence_options import EmbeddingsOption, ProbabilitiesOption
from regild.cli.options import (
    DatabaseOption,
    EncoderOption,
    FilesArgument,
    JsonOption,
    KeepVariantsOption,
    LabelsOption,
    OverlapOption,
    ProjectArgument,
    RecipeOption,
    SeedOption,
    declared_labels,
)
from regild.cli.read_options import with_read_options
from regild.defaults import DEFAULT_ENCODER
from regild.wording import plural


def register(app: typer.Typer) -> None:
    app.command()(with_read_options(init))
    app.command()(with_read_options(add))


def init(
    folder: ProjectArgument,
    files: FilesArgument,
    labels: LabelsOption = None,
    encoder: EncoderOption = DEFAULT_ENCODER,
    seed: SeedOption = 0,
    db: DatabaseOption = None,
    overlap: OverlapOption = None,
    keep_label_variants: KeepVariantsOption = False,
    recipe: RecipeOption = None,
    embeddings: EmbeddingsOption = None,
    probabilities: ProbabilitiesOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    *,
    read_options: dict[str, Any],
) -> None:
    """Create a project from one or more files.

    If it is interrupted, the same command carries on.
    """
    from regild import Project, on_cluster

    with (
        on_cluster(scheduler),
        Project.create(
            folder,
            files,
            labels=declared_labels(labels),
            encoder=encoder,
            seed=seed,
            db=db,
            recipe=recipe,
            overlap=overlap or 0,
            keep_label_variants=keep_label_variants,
            embeddings=embeddings,
            probabilities=probabilities,
            **read_options,
        ) as project,
    ):
        status = project.status()
        if as_json:
            output.show_json(vars(status) | {"notes": project.last_import.notes if project.last_import else []})
            return
    output.say(
        f"Created {folder}: {plural(status.items, 'item')}, {plural(len(status.labels), 'label')}, "
        f"task {status.task!r}."
    )
    output.say(f"Next: {output.command('review', folder)}")


def add(
    folder: ProjectArgument,
    files: FilesArgument,
    embeddings: EmbeddingsOption = None,
    probabilities: ProbabilitiesOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    *,
    read_options: dict[str, Any],
) -> None:
    """Add files to a project, and report how they differ from what is labelled."""
    from regild import Project, on_cluster
    from regild.cli.drift import show_drift
    from regild.features.growth import LARGE

    with on_cluster(scheduler), Project.open(folder) as project:
        report = project.add(files, embeddings=embeddings, probabilities=probabilities, **read_options)
        status = project.status()
        # Training on that many labels takes longer than the rest, and no one may ever ask for the classifier.
        project.workspace.prepare(classifier=status.units - status.unlabelled < LARGE)
    if as_json:
        output.show_json({name: value for name, value in vars(report).items() if name != "rows"})
        return
    removed = f", {report.removed:,} gone from the file" if report.removed else ""
    known = f"{report.updated:,} updated, {report.unchanged:,} already there{removed}"
    output.say(f"Added {plural(report.added, 'item')}; {known}.")
    if report.drift is not None:
        show_drift(report.drift)
