"""Every experiment on every task, on corpora small enough to check by hand."""

import csv
import random
import sys
from statistics import fmean, stdev

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_fscore_support
from support import require_module, topic_rows, write_jsonl

from regild import InputError, Project
from regild.experiments import EXPERIMENTS, Options, catalogue, run_experiment, trial
from regild.experiments.corpus import load_corpus
from regild.experiments.noise import inject_noise
from regild.experiments.results import select
from regild.models.network import Network

QUICK = {"repeats": 1, "batch": 6, "rounds": 2, "encoder": None, "model": Network(epochs=4, learning_rate=0.05)}
ONE_METHOD = {"learn": "mean-max-loss", "fix": "dled", None: "regild"}


def corpus(task="single", size=60):
    rows, gold = topic_rows(size, noise=0.2)
    if task == "single":
        return [{"text": row["text"], "gold": gold[row["id"]], "silver": row["label"]} for row in rows]
    if task == "multi":
        return [
            {"text": row["text"], "gold": [gold[row["id"]], *late], "silver": [row["label"], *late]}
            for row in rows
            for late in [["late"] * ("after" in row["text"])]
        ]
    rng, tags = random.Random(0), {"the": "DET", "cat": "NOUN", "dog": "NOUN", "ran": "VERB", "far": "ADV"}
    sentences = [[*rng.sample(list(tags), 2), str(number)] for number in range(size // 2)]
    golds = [[tags.get(word, "NUM") for word in words] for words in sentences]
    return [
        {"tokens": words, "gold": gold, "silver": [tag if rng.random() > 0.2 else "NOUN" for tag in gold]}
        for words, gold in zip(sentences, golds, strict=True)
    ]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "draw", lambda *_: None)  # drawing takes longer than the experiments
    return lambda name, rows, **options: run_experiment(name, rows, tmp_path, Options(**QUICK | options))


def value(results, measure, **conditions):
    (row,) = select(results.rows, measure=measure, **conditions)
    return row["value"]


@pytest.mark.parametrize("task", ["single", "multi", "tokens"])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_runs_beside_the_default(name, task, run):
    methods = ["default", ONE_METHOD[EXPERIMENTS[name].mode]]
    results = run(name, corpus(task), methods=methods, rounds=1, batch=2 if name == "al-practical" else 6)
    assert {row["method"] for row in results.headline} >= set(methods)
    shares = [row["value"] for row in results.rows if row["measure"] in ("micro_f1", "f1", "edp")]
    assert shares and all(0 <= share <= 1 for share in shares)


def test_detection_scores_are_scikit_learns(run):
    rows = corpus()
    results = run("aed-normal", rows, methods=["mean-distance"])
    with Project.create(None, rows, label_column="silver", encoder=None) as project:
        scores = {int(case.id) - 1: case.score for case in project.next(60, method="mean-distance")}
    scores, wrong = np.array([scores[row] for row in range(60)]), [row["gold"] != row["silver"] for row in rows]
    assert value(results, "average_precision") == pytest.approx(average_precision_score(wrong, scores))
    for percentile, cut in ((None, 80), (50, 50), (90, 90)):
        expected = precision_recall_fscore_support(wrong, scores > np.percentile(scores, cut), average="binary")[:3]
        found = [value(results, measure, percentile=percentile) for measure in ("precision", "recall", "f1")]
        assert found == pytest.approx(expected)


def test_reviewing_everything_finds_every_error(run):
    results = run("querying", corpus(), methods=["random", "double-centroid"], batch=20, rounds=5)
    for method in ("random", "double-centroid"):
        assert value(results, "errors_found", method=method, reviewed=60) == 12
        assert value(results, "gain", method=method, reviewed=60) == pytest.approx(1)
    assert len({row["value"] for row in select(results.rows, measure="edp", reviewed=20)}) == 1  # the same seed set


def test_seeding_draws_one_case_for_each_silver_label(run):
    rows = [{"text": f"word{n} other", "gold": "ab"[n < 3], "silver": "ac"[n < 2]} for n in range(22)]
    results = run("seeding", rows, methods=["random"])
    # Label c is always wrong, and one in twenty of label a.
    assert value(results, "edp", method="random by label") == pytest.approx((1 + 1 / 20) / 2)
    assert value(results, "gain", method="random") == pytest.approx(1)


def test_cleaning_everything_is_the_same_as_no_noise(run):
    results = [run("aed-impact", corpus(), methods=["dled"], noise=[rate]) for rate in (0.1, 0.9)]
    clean = [value(each, "micro_f1", method="all restored") for each in results]
    assert clean[0] == clean[1] > value(results[1], "micro_f1", method="no cleaning")


def test_detection_in_the_loop_lowers_the_labelled_error_rate(run):
    results = run("al-noise", corpus(size=150), methods=["random"], batch=50, noise=[0.2])
    rates = [value(results, "labelled_error_rate", method=name, queried=100) for name in ("random", "random + datamap")]
    assert rates[1] < rates[0] / 2
    assert value(results, "rechecks", method="random", queried=100) == 0


@pytest.mark.parametrize("name", ["al-normal", "al-slight-shift", "al-extreme-shift"])
def test_projects_hold_no_test_item_and_no_withheld_label(name, run, monkeypatch):
    started, tested, create, predict = [], [], Project.create, Project.predict
    monkeypatch.setattr(
        Project, "create", lambda folder, rows, **more: started.append(rows) or create(folder, rows, **more)
    )
    monkeypatch.setattr(
        Project, "predict", lambda own, texts, **more: tested.extend(texts) or predict(own, texts, **more)
    )
    results = run(name, corpus("multi") * 2, methods=["random"], rounds=1)
    assert tested and not set(tested) & {row["text"] for rows in started for row in rows}
    known = [{label for row in rows for label in row["label"] or ()} for rows in started]
    if name == "al-slight-shift":
        withheld = dict.fromkeys(row["withheld"] for row in results.rows if "withheld" in row)
        assert len(withheld) == 4 and all(label not in seen for label, seen in zip(withheld, known, strict=True))
    if name == "al-extreme-shift":
        assert len(known[0]) == 1 and [*map(len, started)] == sorted({*map(len, started)})


@pytest.mark.parametrize("task", ["single", "multi", "tokens"])
def test_injected_noise_changes_exactly_its_share(task):
    loaded = load_corpus(corpus(task), Options())
    noisy = inject_noise(loaded, 0.1, np.random.default_rng(0))
    flips = (loaded.marks(noisy) != loaded.marks(loaded.gold)).sum(axis=1)
    assert sorted(flips[flips > 0]) == [1 if task == "multi" else 2] * (len(noisy) // 10)


def test_silver_labels_are_named_or_simulated(run):
    rows = [{"text": row["text"], "label": row["gold"], "crowd": row["silver"]} for row in corpus()]
    assert {row["noise"] for row in run("aed-normal", rows, methods=["dled"]).rows} == {"5%", "10%", "20%"}
    assert value(run("querying", rows, methods=["random"], silver_column="crowd", batch=60), "errors_found") == 12
    # A model that learns from gold cannot predict the 12 labels that were planted.
    simulated = run("querying", rows, methods=["random"], batch=60, read_options={"label_column": "crowd"})
    assert 12 <= value(simulated, "errors_found", noise="simulated") < 30  # chance would give 40


def test_an_interrupted_experiment_resumes_to_the_same_results(run, tmp_path, monkeypatch):
    options = {"methods": ["random", "margin"], "repeats": 2}
    whole = run_experiment("al-normal", corpus(), tmp_path / "whole", Options(**QUICK | options))
    made, start = [], trial.Trial.__init__

    def interrupted_once(*arguments, **keywords):
        made.append(None)
        if len(made) == 3:
            raise KeyboardInterrupt
        start(*arguments, **keywords)

    monkeypatch.setattr(trial.Trial, "__init__", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        run("al-normal", corpus(), **options)
    assert run("al-normal", corpus(), **options).rows == whole.rows and len(made) == 5
    next((tmp_path / "runs/al-normal").iterdir()).write_text('{"rows": [')
    assert run("al-normal", corpus(), **options).rows == whole.rows and len(made) == 6
    assert run("al-normal", corpus(), **options, seed=1).rows != whole.rows and len(made) == 10


def test_the_command_writes_tidy_files_and_plots(cli, tmp_path):
    require_module("matplotlib")
    rows = [row | {"gold": {"sport": "=1+1", "money": r"$\oops{$"}.get(row["gold"], "科学")} for row in corpus()]
    source, out = write_jsonl(tmp_path / "corpus.jsonl", rows), tmp_path / "out"
    options = ["--methods", "random,badge", "--repeats", 2, "--batch", 5, "--rounds", 2, "--encoder", "none"]
    result = cli("experiment", "al-normal", source, "-o", out, "--model", "logistic", *options)
    assert result.code == 0 and "badge" in result.out and "±" in result.out
    assert [path.read_bytes()[:4] for path in out.glob("*.png")] == [b"\x89PNG"] * 2
    tidy, summary = (
        list(csv.DictReader((out / name).read_text(encoding="utf-8-sig").splitlines()))
        for name in ("al-normal.csv", "al-normal-summary.csv")
    )
    assert "'=1+1" in {row["label"] for row in tidy}
    values = [float(row["value"]) for row in select(tidy, method="badge", queried="10", measure="accuracy")]
    (row,) = select(summary, method="badge", queried="10", measure="accuracy")
    assert [float(row[name]) for name in ("mean", "sd", "n")] == pytest.approx(
        [fmean(values), stdev(values), 2], abs=1e-5
    )


def test_without_matplotlib_the_tables_are_still_written(tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    results = run_experiment("querying", corpus(), tmp_path, Options(**QUICK, methods=["random"]))
    assert [path.suffix for path in results.files] == [".csv", ".csv"] and "[plots]" in caplog.text


@pytest.mark.parametrize(
    ("name", "rows", "options", "message"),
    [
        ("al-nomral", corpus(), {}, "al-normal"),
        ("al-normal", corpus(), {"methods": ["retag"]}, "no method 'retag'"),
        ("al-normal", corpus(), {"methods": "random"}, "as a list"),
        ("al-normal", corpus(), {"sample": 5}, "at least 20"),
        ("al-normal", [{"text": row["text"], "label": "a"} for row in corpus()], {}, "two labels"),
        ("aed-normal", corpus(), {"noise": ["10"]}, "such as 0.1"),
        ("aed-normal", corpus(), {"noise": [0.001]}, "no label is wrong"),
        ("aed-normal", corpus(), {"silver_column": "crowd"}, "crowd"),
        ("querying", corpus("tokens"), {"vectors": "tfidf"}, "pos-window"),
    ],
)
def test_bad_requests_are_explained(name, rows, options, message, run):
    with pytest.raises(InputError, match=message):
        run(name, rows, **options)
