"""What every registered method owes the project, on every task."""

import json
import math
import random

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.svm import LinearSVC
from support import topic_rows

from regild import InputError, Project
from regild.methods import ranking, registry
from regild.models.network import Network, NetworkTraining

METHODS = registry.registrations()
NAMED = [entry for entry in METHODS if entry.name != "default"]
DETECTORS = [entry.name for entry in NAMED if entry.kind in ("flagger", "scorer")]
QUICK = Network(epochs=3, learning_rate=0.05)
TAGS = {"the": "O", "saw": "O", "near": "O", "Ada": "B-PER", "Byron": "I-PER", "Oslo": "B-LOC", "Lima": "B-LOC"}

PLUG_IN = """
import numpy as np
from regild.methods.base import Method
from regild.methods.registry import register

@register("last-first", mode="fix", kind="baseline", summary="The end of the corpus.")
class LastFirst(Method):
    def pick(self, count, available):
        return np.flatnonzero(available)[::-1][:count]
"""


def corpus(task, size=36):
    if task == "tokens":
        rng = random.Random(0)
        phrases = [["the"], ["saw"], ["near"], ["Ada", "Byron"], ["Oslo"], ["Lima"]]
        sentences = [sum(rng.sample(phrases, 4), []) for _ in range(size // 3)]  # noqa: RUF017
        return [{"id": f"d{n}", "tokens": words, "tags": [TAGS[w] for w in words]} for n, words in enumerate(sentences)]
    rows, _ = topic_rows(size)
    if task == "multi":
        for number, row in enumerate(rows):
            row["label"] = [] if number == 7 else [row["label"], *["late"] * (number % 4 == 0)]
    return rows


def half_labelled(rows):
    column = "tags" if "tags" in rows[0] else "label"
    return [row | {column: None} if number % 6 >= 3 else row for number, row in enumerate(rows)]


def create(rows, task=None, *, method=None, **options):
    model = None if method == "default" else QUICK
    return Project.create(None, rows, **{"task": task, "encoder": None, "model": model} | options)


def units(cases):
    return [(case.id, position) for case in cases for position in case.positions or [0]]


def label_for(case, task, name):
    return [name] * len(case.positions) if task == "tokens" else [name] if task == "multi" else name


def check_cases(cases, task):
    assert len(set(units(cases))) == len(units(cases))
    for case in cases:
        assert math.isfinite(case.score)
        assert case.confidence is None or 0 <= case.confidence <= 1
        assert all(isinstance(reason, str) and reason for reason in case.reasons)
        if case.suggestion is not None:
            assert isinstance(case.suggestion, str if task == "single" else list)
            assert task != "tokens" or len(case.suggestion) == len(case.positions)


def walk(entry, task):
    """Answer, undo, skip, exclude and add a label on the way through a whole queue."""
    with create(half_labelled(corpus(task)), task, method=entry.name) as project:
        if entry.mode == "recheck":
            project.answer_all((case, case.label) for case in project.next(100, method="random"))
        total = project.left(entry.mode)

        def serve(count):
            cases = project.next(count, mode=entry.mode, method=entry.name)
            check_cases(cases, task)
            return cases

        assert serve(0) == []
        first, second, undone, skipped, excluded = serve(5)
        new = "B-ORG" if task == "tokens" else "brand new"
        project.answer(first, label_for(first, task, new))
        project.answer(second, second.label or label_for(second, task, new))
        project.undo(project.answer(undone, label_for(undone, task, new)))
        project.skip(skipped)
        gone = set(units([first, second, skipped]))
        if task != "tokens":  # excluding a sentence would take the other cases in it too
            project.exclude(excluded)
            gone.update(units([excluded]))
        rest = serve(1000)
        assert gone.isdisjoint(units(rest))
        assert len(gone) + len(units(rest)) == total
        project.answer_all((case, case.label or label_for(case, task, new)) for case in rest)
        assert serve(3) == []


@pytest.mark.parametrize("task", ["single", "multi", "tokens"])
@pytest.mark.parametrize("entry", METHODS, ids=lambda entry: f"{entry.mode}-{entry.name}")
def test_every_unit_is_served_once(entry, task):
    walk(entry, task)


@pytest.mark.parametrize("task", ["single", "multi", "tokens"])
def test_a_plug_in_is_found_and_keeps_the_contract(task, tmp_path, monkeypatch, cli):
    module = f"last_first_{task}"
    (tmp_path / f"{module}.py").write_text(PLUG_IN)
    (record := tmp_path / f"{module}-1.0.dist-info").mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[regild.methods]\nlast-first = {module}\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "_registered", dict(registry._registered))
    registry._import_all.cache_clear()
    walk(registry.look_up("fix", "last-first"), task)
    assert "last-first" in cli("methods").out


@pytest.mark.parametrize("task", ["single", "multi", "tokens"])
def test_a_seed_fixes_the_order_and_methods_only_read(task):
    def orders():
        with create(half_labelled(corpus(task)), task, seed=3) as project:
            project.answer_all((case, case.label) for case in project.next(4, method="random"))
            workspace, found = project.workspace, {}
            with workspace.synced():
                pool = workspace.pool
                for array in (pool.given, pool.current, pool.answered, pool.active):
                    array.flags.writeable = False
                for entry in METHODS:
                    wanted = {"fix": (pool.given >= 0) & ~pool.answered, "learn": pool.current < 0}
                    available = wanted.get(entry.mode, pool.answered).copy()
                    available.flags.writeable = False
                    method = entry.create(pool)
                    picks = method.pick(3, available)
                    assert len(set(picks.tolist())) == 3 and available[picks].all(), entry.name
                    everything = np.arange(len(pool))
                    assert {len(column) for column in (*method.assess(everything), method.explain(everything))} == {
                        len(pool)
                    }
                    found[entry.mode, entry.name] = picks.tolist()
            return found

    assert orders() == orders()


def texts(labels, text=lambda number: f"word{number} other{number % 3}"):
    return [{"id": f"d{number}", "text": text(number), "label": label} for number, label in enumerate(labels)]


DEGENERATE = {
    "one item": ("single", texts(["a"])),
    "one of each": ("single", texts(["a", None])),
    "one class": ("single", texts(["a"] * 6 + [None] * 25)),
    "only singletons": ("single", texts([*"abcdef", None, None])),
    "no labels": ("single", texts([None] * 25)),
    "equal texts": ("single", texts(["a", "b"] * 6 + [None] * 25, lambda _: "the same")),
    "blank texts": ("multi", texts([["a"], ["a", "b"], [], None, None], lambda _: " ")),
    "only empty sets": ("multi", texts([[], [], [], None, None])),
    "one label in sets": ("multi", texts([["a"], [], ["a"], None, None])),
    "one token": ("tokens", [{"tokens": ["a"], "tags": ["X"]}, {"tokens": ["b"], "tags": None}]),
    "one sentence": ("tokens", [{"tokens": [*"abcdef"], "tags": [*"XYXY", None, None]}]),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_pools(name):
    task, rows = DEGENERATE[name]
    with create(rows, task) as named, create(rows, task, method="default") as default:
        for project in (named, default):
            if project.left("fix") > 1:
                (case,) = project.next(1, method="random")
                project.answer(case, case.label)
        for entry in METHODS:
            project = default if entry.name == "default" else named
            for count in (1, 100):
                cases = project.next(count, mode=entry.mode, method=entry.name)
                assert len(cases) == min(count, project.left(entry.mode)), entry.name
                check_cases(cases, task)
            if entry.mode == "fix":
                assert 0 <= project.flag_count(entry.name) <= project.left("fix")


@pytest.mark.parametrize("name", [name for name in DETECTORS if name != "knn-entropy"])
def test_detectors_find_planted_errors_and_then_a_reviewers_slip(name):
    rows, gold = topic_rows(90, noise=0.05)
    wrong = {row["id"] for row in rows if row["label"] != gold[row["id"]]}
    topics = sorted(set(gold.values()))
    vectors = np.eye(8)[[topics.index(gold[row["id"]]) for row in rows]] + np.random.default_rng(0).normal(
        0, 0.05, (90, 8)
    )
    with create(rows, embeddings=vectors, model=Network(epochs=8, learning_rate=0.02)) as project:
        cases = project.next(90, method=name)
        assert {case.id for case in cases[: len(wrong)]} == wrong
        assert all(case.reasons and case.suggestion in (None, gold[case.id]) for case in cases[: len(wrong)])
        assert project.flag_count(name) == len(wrong)
        assert project.flag_count(name, error_rate=0.5) == 45
        project.answer_all((case, gold[case.id]) for case in cases[:30])
        project.next(1, mode="recheck", method=name)  # it must not go on judging by this ranking
        slip = cases[50]
        project.answer(slip, next(topic for topic in topics if topic != gold[slip.id]))
        assert project.next(1, mode="recheck", method=name)[0].id == slip.id


@pytest.mark.parametrize(
    ("mode", "name", "most"), [("learn", "badge", 3), ("fix", "datamap", 1), ("fix", "active-aed", 10)]
)
def test_one_case_at_a_time_refits_by_rounds(mode, name, most, monkeypatch):
    fits, start = [], NetworkTraining.__init__
    monkeypatch.setattr(NetworkTraining, "__init__", lambda *arguments: fits.append(start(*arguments)))
    rows, gold = topic_rows(100)
    with create(half_labelled(rows)) as project:
        for _ in range(2 * ranking.ROUND + 1):
            (case,) = project.next(1, mode=mode, method=name)
            project.answer(case, gold[case.id])
    assert len(fits) == most


def test_a_small_batch_is_a_round():
    rows, gold = topic_rows(100)
    with create(half_labelled(rows)) as project:
        before = project.next(100, mode="learn", method="margin")
        project.answer_all((case, gold[case.id]) for case in before[:5])
        assert project.next(1, mode="learn", method="margin")[0].score == before[5].score
        assert project.next(5, mode="learn", method="margin")[0].score != before[5].score


def test_a_server_gets_the_old_ranking_until_the_refit_has_run():
    rows, gold = topic_rows(100)
    with create(half_labelled(rows)) as project:
        waiting = []
        project.workspace.use_background(waiting.append)

        def scores():
            return {case.id: case.score for case in project.next(100, mode="learn", method="margin")}

        before = scores()
        project.answer_all((project.case(name), gold[name]) for name in list(before)[: ranking.ROUND])
        assert scores().items() <= before.items()
        assert scores() and len(waiting) == 1
        waiting.pop()()
        assert not scores().items() <= before.items()


def test_own_probabilities_decide():
    rows = texts(["a", "b", "a", "b", None, None, None])
    first = np.array([0.9, 0.2, 0.1, 0.3, 0.95, 0.55, 0.2])
    with create(rows, probabilities=np.column_stack([first, 1 - first]), labels=["a", "b"]) as project:
        (case,) = project.next(1, method="retag")
        assert (case.id, case.suggestion, case.confidence) == ("d2", "b", pytest.approx(0.9))
        assert [case.id for case in project.next(3, mode="learn", method="margin")] == ["d5", "d6", "d4"]


@pytest.mark.parametrize("task", ["single", "multi"])
@pytest.mark.parametrize("model", ["logistic", LinearSVC(), SGDClassifier(loss="log_loss")], ids=str)
def test_a_scikit_learn_classifier_stands_in(model, task):
    with create(half_labelled(corpus(task)), task, model=model) as project:
        for mode, name in (("fix", "confident-learning"), ("fix", "datamap"), ("learn", "badge")):
            cases = project.next(5, mode=mode, method=name)
            assert len({case.score for case in cases}) > 1
            check_cases(cases, task)


@pytest.mark.parametrize("model", ["svm", object(), LinearSVC])
def test_an_unusable_model_is_refused(model):
    with pytest.raises(InputError, match="network, logistic, forest"), create(corpus("single"), model=model) as project:
        project.next(1, method="retag")


def test_the_command_lists_the_papers_names(cli):
    listed = {(entry["mode"], entry["name"]) for entry in json.loads(cli("methods", "--json").out)}
    fix = (
        "default random retag confident-learning mean-distance knn-entropy dled datamap curriculum leitner active-aed "
        "seed-svm seed-lof seed-isolation-forest seed-covariance seed-lof-blind "
        "double-centroid centroid-distance centroid-cosine hierarchical margin"
    )
    learn = (
        "default random least-confidence mean-entropy max-entropy max-score mean-max-loss "
        "margin egl badge clue dal dalucs"
    )
    assert listed >= {(mode, name) for mode, names in (("fix", fix), ("learn", learn)) for name in names.split()}
