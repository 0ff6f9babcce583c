"""`regild find`: one ranking, no project."""

from pathlib import Path
from typing import Annotated, Any

import typer

from regild.cli import options, output
from regild.cli.cluster import SchedulerOption
from regild.cli.evidence_options import EmbeddingsOption, ProbabilitiesOption, SplitOption, WhereOption, parsed_where
from regild.cli.read_options import with_read_options
from regild.defaults import DEFAULT_ENCODER

_SHOWN = 20


def register(app: typer.Typer) -> None:
    app.command()(find)


@with_read_options
def find(
    files: options.FilesArgument,
    target: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write the ranking: .csv, .xlsx, .jsonl, ... or - to print."
        ),
    ] = None,
    top: Annotated[int | None, typer.Option(min=0, metavar="N", help="Keep only the N most suspect.")] = None,
    flagged: Annotated[
        bool, typer.Option("--flagged", help="Keep as many as look wrong. There may be many more errors.")
    ] = False,
    error_rate: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="SHARE", help="As --flagged, with the share that you expect.")
    ] = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="Any that `regild methods` lists for fix.")] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="For methods that train one: network, logistic or forest.")
    ] = None,
    encoder: options.EncoderOption = DEFAULT_ENCODER,
    embeddings: EmbeddingsOption = None,
    probabilities: ProbabilitiesOption = None,
    split: SplitOption = None,
    where: WhereOption = None,
    labels: options.LabelsOption = None,
    keep_label_variants: options.KeepVariantsOption = False,
    seed: options.SeedOption = 0,
    scheduler: SchedulerOption = None,
    as_json: options.JsonOption = False,
    *,
    read_options: dict[str, Any],
) -> None:
    """Rank every label in a corpus, most suspect first."""
    from regild.formats.reports import report_format
    from regild.parallel import on_cluster
    from regild.project.exports import destination
    from regild.project.exports import find as finding

    if target is not None:  # before the slow part
        report_format(target.name)
        destination.protect([target], [*files, *filter(None, [embeddings, probabilities])])
    cut, shown = flagged or error_rate is not None, _SHOWN if top is None else top
    with on_cluster(scheduler):
        suspects = finding.find(
            files,
            method=method,
            top=shown if target is None and not as_json and not cut else top,
            flagged=flagged,
            error_rate=error_rate,
            where=parsed_where(split, where),
            embeddings=embeddings,
            probabilities=probabilities,
            model=model,
            encoder=encoder,
            labels=options.declared_labels(labels),
            keep_label_variants=keep_label_variants,
            seed=seed,
            **read_options,
        )
    if flagged and error_rate is None:
        output.note(
            "The flags cover visible errors only. Those on borderline texts, or that follow a rule, can be many more: "
            "go on down the ranking, or get the true rate from 30 random reviews (`regild audit PROJECT --plan 30`)."
        )
    printed = target is None or str(target) == destination.STANDARD_OUTPUT
    if as_json and printed:
        output.show_json(suspects.to_dicts())
    elif target is None:
        output.show_table(*suspects.table(shown))
        count = f"{len(suspects):,} of {suspects.total:,} labels{' are flagged' if cut and top is None else ''}"
        output.say(f"{count}. To save the ranking, add: -o suspects.csv")
    else:
        suspects.save(target)
        if as_json:
            output.show_json({"file": target, "rows": len(suspects), "labels": suspects.total})
        elif not printed:
            output.say(f"Wrote {len(suspects):,} of {suspects.total:,} labels to {target}, most suspect first.")
