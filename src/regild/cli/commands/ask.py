"""`regild ask`: a language model's opinion on the top suspects. `regild detach` removes it again."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regild.cli import output
from regild.cli.evidence_options import SplitOption, WhereOption, parsed_where
from regild.cli.options import JsonOption, ProjectArgument
from regild.defaults import ASK_BUDGET, ASK_CONCURRENCY, ASK_KEY_VARIABLE
from regild.errors import InputError
from regild.wording import plural

if TYPE_CHECKING:
    from regild.project.evidence.ask.service import AskReport


def register(app: typer.Typer) -> None:
    app.command()(ask)
    app.command()(detach)


def ask(
    folder: ProjectArgument,
    url: Annotated[
        str, typer.Option("--url", metavar="URL", help="An OpenAI-compatible server, such as http://localhost:8080/v1.")
    ],
    model: Annotated[str, typer.Option(metavar="NAME", help="The model, as the server names it.")],
    budget: Annotated[
        int, typer.Option(min=0, metavar="N", help="The most items to ask this model about, counting earlier runs.")
    ] = ASK_BUDGET,
    concurrency: Annotated[
        int, typer.Option(metavar="N", help="How many requests are sent at once.")
    ] = ASK_CONCURRENCY,
    key_variable: Annotated[
        str, typer.Option(metavar="NAME", help="The environment variable that holds the key, if one is needed.")
    ] = ASK_KEY_VARIABLE,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A field of each request; null leaves it out."),
    ] = None,
    split: SplitOption = None,
    where: WhereOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the size and the first prompt, and send nothing.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Start without asking first.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Get a language model's opinion on the top suspects.

    Their texts are sent to the server. The opinions feed the ranking, and change no label. If it is interrupted, the
    same command carries on.
    """
    from regild import Project

    def confirm(size: AskReport) -> bool:
        key = f", with the key in {key_variable}" if size.sends_key else ""
        output.say(
            f"To ask {model} at {size.url}{key}: {plural(size.planned, 'item')}, "
            f"about {size.prompt_tokens:,} prompt tokens.",
            errors=as_json,
        )
        return not dry_run and (
            yes or not sys.stdin.isatty() or typer.confirm("Send their texts?", abort=True, err=True)
        )

    with Project.open(folder) as project:
        report = project.ask(
            url,
            model,
            budget=budget,
            concurrency=concurrency,
            key_variable=key_variable,
            parameters=dict(map(_parameter, settings or ())),
            where=parsed_where(split, where),
            confirm=confirm,
        )
    if as_json:
        output.show_json(report)
    elif not report.planned:
        spent = f"{model} has been asked about {plural(report.earlier, 'item')}. To go on, raise --budget."
        output.say(spent if report.earlier >= budget else f"No unreviewed label is left to ask {model} about.")
    elif dry_run:
        for message in report.first_prompt:
            output.say(f"\n{message['role']}:", "bold")
            output.say(message["content"])
    else:
        others = {
            "named no label": report.unclear,
            "refused by the server": report.refused,
            "tokens used": report.tokens_used,
        }
        details = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
        output.say(f"Stored {plural(report.opinions, 'opinion')}{details}. Next: {output.command('review', folder)}")


def detach(
    folder: ProjectArgument,
    name: Annotated[str, typer.Argument(help="'embeddings', 'probabilities', or a model that was asked.")],
) -> None:
    """Remove stored embeddings, probabilities or a language model's opinions."""
    from regild import Project

    with Project.open(folder) as project:
        project.detach(name)
    output.say(f"Removed {name}.")


def _parameter(setting: str) -> tuple[str, Any]:
    name, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"Write --set as NAME=VALUE, such as temperature=1, not {setting!r}.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
