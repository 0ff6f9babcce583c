"""`regild audit`"""

from typing import Annotated

import typer

from regild.cli import output
from regild.cli.estimates import show_estimate, show_fault_kinds
from regild.cli.options import JsonOption, ProjectArgument
from regild.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(audit)


def audit(
    folder: ProjectArgument,
    plan: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw an audit of N labels, for a tighter interval.")
    ] = None,
    target_error_rate: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Aim for under this share of labels wrong, such as 0.01.")
    ] = None,
    target_found: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Aim for this share of the errors found, such as 0.9.")
    ] = None,
    no_target: Annotated[bool, typer.Option("--no-target", help="Drop the target.")] = False,
    confidence: Annotated[float, typer.Option(metavar="SHARE", help="Of the intervals, and of a new target.")] = 0.95,
    as_json: JsonOption = False,
) -> None:
    """Say how many wrong labels remain, plan an audit, or set a target.

    With a plan or a target, `regild review` serves the audit's cases among the rest.
    """
    from regild.project import Project

    targeted = target_error_rate is not None or target_found is not None
    if targeted and no_target:
        raise InputError("Give a target or --no-target, not both.")
    with Project.open(folder) as project:
        estimate = project.estimate(confidence)  # refuses a bad confidence before anything is changed
        if targeted or no_target:
            project.set_target(error_rate=target_error_rate, share_found=target_found, confidence=confidence)
        if plan is not None and (drawn := project.plan_audit(plan)) < plan:
            output.note(
                f"Only {drawn:,} can be drawn: the rest are reviewed."
                if drawn
                else "No unreviewed label is left to audit."
            )
        if targeted or no_target or plan is not None:
            estimate = project.estimate(confidence)
        kinds = project.fault_kinds(confidence)
    if as_json:
        output.show_json({"estimate": estimate, "fault_kinds": kinds})
        return
    show_estimate(estimate)
    show_fault_kinds(kinds)
    if estimate.plan_left or (estimate.target and not estimate.target.met):
        output.say(f"\nNext: {output.command('review', folder)}")
