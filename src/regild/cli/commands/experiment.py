"""`regild experiment`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from regild.cli import output
from regild.cli.options import EncoderOption, FilesArgument
from regild.cli.read_options import with_read_options
from regild.defaults import DEFAULT_ENCODER
from regild.models.choice import MODEL_NAMES


def _count(help: str) -> Any:
    return typer.Option(min=1, metavar="N", help=help, show_default=False)


def register(app: typer.Typer) -> None:
    @app.command()
    @with_read_options
    def experiment(
        name: Annotated[str, typer.Argument(metavar="NAME", help="One of the experiments above.", show_default=False)],
        files: FilesArgument,
        folder: Annotated[Path, typer.Option("-o", "--output", metavar="FOLDER", help="For the CSV files and plots.")],
        read_options: dict[str, Any],
        methods: Annotated[str | None, typer.Option(metavar="A,B,...", help="The methods to compare.")] = None,
        repeats: Annotated[int | None, _count("Repeats, each with its own seed.")] = None,
        sample: Annotated[int | None, _count("Use a random sample of this many items.")] = None,
        top_labels: Annotated[int | None, _count("Keep only the commonest labels, and their items.")] = None,
        batch: Annotated[int | None, _count("Cases in a round.")] = None,
        rounds: Annotated[int | None, _count("Rounds of querying.")] = None,
        noise: Annotated[
            str | None, typer.Option(metavar="A,B,...", help="Shares of labels to corrupt, 'silver' or 'simulated'.")
        ] = None,
        silver_column: Annotated[
            str | None, typer.Option(metavar="NAME", help="The column of real noisy labels, if not 'silver'.")
        ] = None,
        vectors: Annotated[
            str | None, typer.Option(metavar="NAME", help="regild, tfidf, word2vec, fasttext or pos-window.")
        ] = None,
        model: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of: {', '.join(MODEL_NAMES)}.")] = None,
        encoder: EncoderOption = DEFAULT_ENCODER,
        seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same results.")] = 0,
    ) -> None:
        """Run one of the papers' protocols on any corpus, with its gold labels as the reviewer.

        \b
        al-normal         learning curves of the query strategies, and the label balance
        al-slight-shift   the same, with one label missing at the start
        al-extreme-shift  the same, with labels arriving one by one
        al-practical      selection time, and batch size
        al-noise          how noisy queried items are, and learning with and without detection
        aed-normal        precision and recall of the detectors, and the threshold sweep
        aed-impact        the classifier after each detector's flags are corrected
        seeding           errors among the outliers of each label
        querying          errors found as answers come in
        vectorisers       a classifier on tf-idf, word2vec and fastText

        Settings default to the papers'. Run the same command again to resume it.
        """
        from regild.experiments import Options, run_experiment

        options = Options(
            methods=_listed(methods),
            repeats=repeats,
            batch=batch,
            rounds=rounds,
            noise=_listed(noise),
            vectors=vectors,
            model=model,
            sample=sample,
            top_labels=top_labels,
            silver_column=silver_column,
            encoder=encoder,
            seed=seed,
            read_options=read_options,
        )
        results = run_experiment(name, files, folder, options)
        _show(results.headline)
        output.say("\nWrote " + ", ".join(map(str, results.files)))


def _listed(text: str | None) -> list[str] | None:
    return [part.strip() for part in text.split(",") if part.strip()] if text else None


def _show(summary: list[dict[str, Any]]) -> None:
    """A line for each set of conditions, and a column for each measure."""
    conditions = [
        name for name in {name: 0 for row in summary for name in row} if name not in ("measure", "mean", "sd", "n")
    ]
    measures = list(dict.fromkeys(row["measure"] for row in summary))
    lines: dict[tuple[Any, ...], dict[str, str]] = {}
    for row in summary:
        cells = lines.setdefault(tuple(row.get(name, "") for name in conditions), dict.fromkeys(measures, ""))
        cells[row["measure"]] = f"{row['mean']:.3f}" + ("" if row["sd"] is None else f" ± {row['sd']:.3f}")
    output.show_table([*conditions, *measures], [(*key, *cells.values()) for key, cells in lines.items()])
