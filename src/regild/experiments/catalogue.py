"""The experiments by name, and running one."""

import logging
import os
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from regild.errors import InputError, RegildError
from regild.experiments import detection, learning, noisy_learning, reannotation
from regild.experiments.corpus import load_corpus
from regild.experiments.options import Options
from regild.experiments.plots import draw
from regild.experiments.results import Results, collect, write_csv
from regild.experiments.study import Study
from regild.methods.registry import look_up
from regild.models.choice import check_model

logger = logging.getLogger("regild")

EXPERIMENTS = {
    "al-normal": learning.NORMAL,
    "al-slight-shift": learning.SLIGHT_SHIFT,
    "al-extreme-shift": learning.EXTREME_SHIFT,
    "al-practical": learning.PRACTICAL,
    "aed-normal": detection.NORMAL,
    "aed-impact": detection.IMPACT,
    "al-noise": noisy_learning.NOISE,
    "seeding": reannotation.SEEDING,
    "querying": reannotation.QUERYING,
    "vectorisers": reannotation.VECTORISERS,
}


def run_experiment(name: str, source: Any, folder: str | os.PathLike[str], options: Options | None = None) -> Results:
    """Run an experiment, and write NAME.csv, NAME-summary.csv and its plots in `folder`.

    Finished runs are kept there, so the same call resumes, and one with more methods or repeats does only the new runs.
    """
    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    experiment, options, folder = EXPERIMENTS[name], options or Options(), Path(folder).expanduser()
    if str(options.encoder).lower() == "none":
        options = replace(options, encoder=None)
    methods = list(dict.fromkeys(options.methods or experiment.methods))
    for method in methods if experiment.mode else ():
        look_up(str(experiment.mode), method)
    check_model(options.model)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    corpus = load_corpus(source, options)
    repeats = options.repeats or experiment.repeats
    batch, rounds = options.batch or experiment.batch, options.rounds or experiment.rounds
    study = Study(corpus, options, folder / "cache", methods, repeats, batch, rounds)
    if options.vectors:
        study.check_vectors(options.vectors)
    runs = experiment.runs(study)
    settings = [version("regild"), corpus.digest, batch, rounds, options.vectors, options.encoder, options.seed]
    results = collect(f"Running {name}", runs, folder / "runs" / name, repr([*settings, options.model]))
    if not results.rows:
        raise InputError(f"{name} has nothing to measure on this corpus: every item has every label.")
    results.headline = experiment.headline(results.summary)
    results.files = [
        write_csv(folder / f"{name}.csv", results.rows),
        write_csv(folder / f"{name}-summary.csv", results.summary),
    ]
    drawn = (draw(plot, results.summary, name, folder / f"{name}{plot.suffix}.png") for plot in experiment.plots)
    try:
        results.files += [path for path in drawn if path]
    except RegildError as missing:
        logger.warning("No plots were drawn. The results are kept, so the same command can add them. %s", missing)
    return results
