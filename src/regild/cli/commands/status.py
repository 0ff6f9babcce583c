"""`regild status`: where a project stands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from regild.cli import output
from regild.cli.options import JsonOption, ProjectArgument
from regild.wording import listing, plural

if TYPE_CHECKING:
    from regild.project.review.teams import Agreement
    from regild.project.status import Status

_LABELS_SHOWN, _RATERS_SHOWN = 15, 10


def register(app: typer.Typer) -> None:
    app.command()(status)


def status(
    folder: ProjectArgument,
    max_error_rate: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Exit with 1 unless the audit's upper bound on wrong labels is below this."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what is reviewed, what was corrected, and how many errors remain."""
    from regild import Project
    from regild.cli.estimates import require_error_rate, show_estimate
    from regild.project.audits.service import checked_share

    if max_error_rate is not None:
        checked_share(max_error_rate, "An error rate", "0.01 for 1%")
    with Project.open(folder) as project:
        counts, agreement, estimate = project.status(), project.agreement("reviewers"), project.estimate()
        raters = project.agreement("raters")
    if as_json:
        output.show_json(vars(counts) | {"agreement": agreement, "rater_agreement": raters, "estimate": estimate})
    else:
        _show_counts(counts)
        _show_agreement(raters)
        _show_agreement(agreement)
        show_estimate(estimate)
    if max_error_rate is not None:
        require_error_rate(estimate, max_error_rate)


def _show_counts(counts: Status) -> None:
    task = f"{counts.task} ({counts.scheme})" if counts.scheme else counts.task
    sources = listing(dict.fromkeys(counts.sources), 4)  # a file that was added again is named once
    output.say(f"{plural(counts.items, 'item')} from {sources}; task: {task}", "bold")
    noun = "Tokens" if counts.task == "tokens" else "Items"
    rows = [
        (f"{noun} in play", counts.units),
        ("Reviewed", counts.reviewed),
        ("  corrected", counts.corrected - counts.partly_reviewed),
        ("  confirmed", counts.confirmed),
    ]
    occasional = [
        ("  newly labelled", counts.newly_labelled),
        ("  disputed", counts.disputed),
        ("Changed, but reviewed only in part", counts.partly_reviewed),
        ("Corrected by the model, unreviewed", counts.auto_corrected),
        ("Unlabelled", counts.unlabelled),
        ("Skipped", counts.skipped),
        ("Items excluded", counts.excluded),
    ]
    output.show_table(None, rows + [row for row in occasional if row[1]])
    if counts.recent_hit_rate is not None:
        output.say(f"{counts.recent_hit_rate:.0%} of the latest suspects were errors.")
    commonest = sorted(counts.labels.items(), key=lambda pair: -pair[1])
    if commonest:
        title = "Labels, with the model's corrections" if counts.auto_corrected else "Labels"
        output.show_table(["label", noun.lower()], commonest[:_LABELS_SHOWN], title)
    if len(commonest) > _LABELS_SHOWN:
        output.say(f"  and {len(commonest) - _LABELS_SHOWN:,} more: `regild labels` lists them all")
    if counts.small_classes:
        output.say(f"Too small to judge: {listing(counts.small_classes)}")


def _show_agreement(agreement: Agreement) -> None:
    people = agreement.reviewers
    if agreement.among == "raters":  # a crowd is too many to list
        people = sorted(people, key=lambda one: one.agreement or 0)[:_RATERS_SHOWN]
    if len(people) > 1:
        rows = [
            (one.name, one.answers, one.shared, "" if one.agreement is None else f"{one.agreement:.0%}")
            for one in people
        ]
        title = "Reviewers" if agreement.among == "reviewers" else "Imported raters, those who agree least first"
        output.show_table([agreement.among.removesuffix("s"), "answers", "shared", "agreement"], rows, title)
    if agreement.alpha is not None:
        output.say(
            f"Krippendorff's alpha: {agreement.alpha:.2f}, over {agreement.shared:,} shared by {agreement.among}."
        )
