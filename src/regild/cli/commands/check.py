"""`regild check`: what is wrong with a corpus, before anyone reviews."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regild.cli import options, output
from regild.cli.commands.report import check_page_name, write_page
from regild.cli.evidence_options import EmbeddingsOption
from regild.cli.read_options import with_read_options

if TYPE_CHECKING:
    from regild.project.check.health import Health

_EXAMPLES, _LINE = 2, 110


def register(app: typer.Typer) -> None:
    app.command()(check)


@with_read_options
def check(
    sources: Annotated[
        list[Path], typer.Argument(metavar="FILE...|PROJECT", help="A corpus, or a project.", show_default=False)
    ],
    against: Annotated[
        Path | None, typer.Option(metavar="PROJECT", help="Judge the files by what this project has learnt.")
    ] = None,
    max_suspect_rate: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="SHARE", help="Exit with 1 if more of the labels than this look wrong."),
    ] = None,
    target: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also write the findings as an .html page.")
    ] = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave the corpus's text, ids and file names out of that page.")
    ] = False,
    encoder: Annotated[str | None, typer.Option(metavar="MODEL", help="As for `regild find`.")] = None,
    embeddings: EmbeddingsOption = None,
    keep_label_variants: options.KeepVariantsOption = False,
    as_json: options.JsonOption = False,
    *,
    read_options: dict[str, Any],
) -> None:
    """Say what is wrong with a corpus, before anyone reviews it."""
    from regild.audit.shares import percent
    from regild.project.check import api
    from regild.project.exports import destination

    if target is not None:  # before the slow part
        check_page_name(target)
        destination.protect([target], [*sources, *filter(None, [against])])
    chosen = {"encoder": encoder, "embeddings": embeddings, "keep_label_variants": keep_label_variants}
    health = api.check(sources, against=against, **{name: on for name, on in chosen.items() if on}, **read_options)
    rate = health.suspect_rate
    passed = None if max_suspect_rate is None else rate is not None and rate <= max_suspect_rate
    if as_json:
        output.show_json(health.to_dict() | {"max_suspect_rate": max_suspect_rate, "passed": passed})
    else:
        _show(health)
    if target is not None:
        from regild.report import render_health

        write_page(target, render_health(health, include_text=not no_text), quiet=as_json)
    if max_suspect_rate is not None:
        verdict = f"{'Passed' if passed else 'Failed'}: "
        if rate is None:
            verdict += "there are too few labels to judge. If a column holds them, name it with --label-column."
        else:
            verdict += f"{percent(rate)} of the labels look wrong, and the limit is {percent(max_suspect_rate)}."
        output.say(f"\n{verdict}", "green" if passed else "red", errors=as_json)
        if not passed:
            raise typer.Exit(1)


def _show(health: Health) -> None:
    output.say(f"{health.caption}.")
    if not health.labels:
        output.note("The corpus has no imported labels. If a column holds them, name it with --label-column.")
    for finding in health.findings:
        output.say(f"\n{finding.title}", "bold")
        output.say(finding.statement)
        for example in finding.examples[:_EXAMPLES]:
            name, label, note, text = example.cells()
            about = ", ".join(filter(None, (label, note)))
            output.say(f"  {name} ({about}): {text[:_LINE]}{'…' * (len(text) > _LINE)}", "dim")
        output.say(f"Next: {finding.next_step}")
