"""`regild loop`, `regild curve` and `regild drift`: setting up the learning loop, and seeing how it goes."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from regild.cli import options, output
from regild.cli.drift import show_drift

if TYPE_CHECKING:
    from regild.project.learn.curve import Interval


def register(app: typer.Typer) -> None:
    for command in (loop, curve, drift):
        app.command()(command)


def loop(
    folder: options.ProjectArgument,
    recipe: options.RecipeOption = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="default, network, logistic or forest.")] = None,
    strategy: Annotated[str | None, typer.Option(metavar="METHOD", help="What picks the items to label.")] = None,
    detector: Annotated[
        str | None, typer.Option(metavar="METHOD", help="What picks the labels to look at again.")
    ] = None,
    batch: Annotated[int | None, typer.Option(metavar="N", help="Labels between second looks.")] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Second looks stop when fewer of them change a label.")
    ] = None,
    holdout_share: Annotated[
        float | None, typer.Option(metavar="SHARE", help="The share of new labels that test the classifier.")
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show or change the learning loop that `review` runs."""
    from regild.project import Project

    with Project.open(folder) as project:
        chosen = project.set_loop(
            recipe=recipe,
            model=model,
            strategy=strategy,
            detector=detector,
            batch=batch,
            threshold=threshold,
            holdout_share=holdout_share,
        )
        step = project.learning_step()
    if as_json:
        output.show_json(asdict(chosen) | {"next": step})
        return
    output.show_table(None, [(name.replace("_", " "), str(value)) for name, value in asdict(chosen).items()])
    output.say(f"\nNext: {step.count:,} in mode {step.mode}. {step.why}" if step.mode else f"\n{step.why}")


def curve(folder: options.ProjectArgument, as_json: options.JsonOption = False) -> None:
    """Show how the classifier does on the holdout, and whether more labels still help."""
    from regild.project import Project

    with Project.open(folder) as project:
        found = project.learning_curve()
    if as_json:
        output.show_json(found)
        return
    output.say(found.statement)
    if found.points:
        points = [(one.labels, *map(_shown, (one.accuracy, one.micro_f1, one.macro_f1))) for one in found.points]
        output.show_table(("labels", "accuracy", "micro-F1", "macro-F1"), points, "Learning curve, with 95% intervals")
        labels = [
            (name, one.support, *map(_shown, (one.precision, one.recall, one.f1)))
            for name, one in found.per_label.items()
        ]
        output.show_table(("label", "held out", "precision", "recall", "F1"), labels, "By label")


def drift(folder: options.ProjectArgument, as_json: options.JsonOption = False) -> None:
    """Show again how the latest added items differ from the earlier ones."""
    from regild.project import Project

    with Project.open(folder) as project:
        found = project.drift()
    if as_json:
        output.show_json(found)
    elif found is None:
        output.say(
            "There is nothing to compare. Drift needs added items, and ten earlier ones with a label among them."
        )
    else:
        show_drift(found)


def _shown(interval: Interval) -> str:
    return f"{interval.value:.1%} ({interval.low:.0%} to {interval.high:.0%})"
