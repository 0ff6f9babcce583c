"""`regild predict` and `regild save-classifier`: using the classifier."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from regild.cli import options, output
from regild.cli.cluster import SchedulerOption
from regild.cli.read_options import with_read_options
from regild.errors import InputError
from regild.wording import plural

_COLUMNS = ("id", "label", "label_source", "label_confidence")


def register(app: typer.Typer) -> None:
    app.command()(with_read_options(predict))
    app.command("save-classifier")(save_classifier)


def predict(
    source: Annotated[Path, typer.Argument(metavar="PROJECT", help="A project's folder, or a saved classifier.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="What to label. Without any: the project's unlabelled items."),
    ] = None,
    target: Annotated[
        str,
        typer.Option("--output", "-o", metavar="PATH", help="A .csv, .jsonl, .xlsx or .parquet file, or - to print."),
    ] = "-",
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="Abstain below this confidence: the label is empty.")
    ] = 0.0,
    with_text: Annotated[bool, typer.Option("--text/--no-text", help="Write each item's text too.")] = True,
    with_probabilities: Annotated[
        bool, typer.Option("--probabilities/--no-probabilities", help="Write each label's probability, as p_LABEL.")
    ] = True,
    scheduler: SchedulerOption = None,
    *,
    read_options: dict[str, Any],
) -> None:
    """Label texts with the classifier. Every label is marked as a model's."""
    from regild.formats import reports
    from regild.formats.base import model_marks
    from regild.parallel import on_cluster
    from regild.project import Project
    from regild.project.exports import destination
    from regild.project.exports.service import check_target
    from regild.project.learn.classifier import Classifier
    from regild.project.learn.predictions import unlabelled_with_predictions

    format, counts = reports.report_format(Path(target).name), Counter[bool]()
    destination.protect([Path(target)], [source, *(files or ())])
    with on_cluster(scheduler):
        if source.is_file():
            if not files:
                raise InputError(f"Say what to label: {output.command('predict', source)} FILE")
            classifier = Classifier.load(source)
            task, labels = classifier.task, classifier.labels
            found = classifier.stream(files, min_confidence=min_confidence, **read_options)
        else:
            with Project.open(source) as project:
                check_target(project.workspace, target)
                task, labels = project.task, project.labels
                if files:
                    found = project.classifier().stream(files, min_confidence=min_confidence, **read_options)
                else:
                    found = iter(unlabelled_with_predictions(project.workspace, min_confidence=min_confidence))
        content = "tokens" if task == "tokens" else "text"
        chances = {label: f"p_{label}" for label in sorted(labels) if with_probabilities}

        def records() -> Iterator[dict[str, Any]]:
            for item, prediction in found:
                counts[prediction.label is None] += 1
                record = {"id": prediction.id, "label": prediction.label} | model_marks(prediction.confidence)
                text = item.text if task != "tokens" else item.tokens or item.text.split()
                record |= {content: text} if with_text else {}
                yield record | {column: _chance(prediction.probabilities, label) for label, column in chances.items()}

        with destination.drafted(Path(target)) as draft:
            reports.write_report([*_COLUMNS, *[content] * with_text, *chances.values()], records(), draft, format)
    abstained = f", and abstained on {counts[True]:,}" if counts[True] else ""
    place = "" if target == "-" else f" They are in {target}."
    output.say(f"The model labelled {plural(counts[False], 'item')}{abstained}.{place}", errors=target == "-")
    if counts[True] > counts[False]:
        output.note("It abstained on most. Label more items, or choose a lower --min-confidence by label_confidence.")


def _chance(probabilities: Any, label: str) -> Any:
    if isinstance(probabilities, list):
        return [_chance(token, label) for token in probabilities]
    return round(probabilities.get(label, 0.0), 6)


def save_classifier(
    folder: options.ProjectArgument,
    target: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Such as topics.classifier")],
) -> None:
    """Save the classifier as one file, without the corpus's texts."""
    from regild.project import Project
    from regild.project.exports.service import check_target

    with Project.open(folder) as project:
        check_target(project.workspace, target)
        project.classifier().save(target)
    output.say(f"Saved the classifier. To use it: {output.command('predict', target)} FILE -o labels.csv")
