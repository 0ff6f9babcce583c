import json
import random
from itertools import groupby

import pytest
from simulation import accuracy, contents, documents, mixtures, project_of, review, sentences, source

from regild import InputError, Project


def run_loop(project, rows, steps, slips=()):
    """Follow the loop, answering wrongly at first for the `slips`. Returns each step's mode and cases."""
    gold, done = {row["id"]: row["gold"] for row in rows}, []
    while len(done) < steps and (step := project.learning_step()).mode:
        cases = project.next(step.count, mode=step.mode, method=step.method)
        assert len(cases) == step.count
        for place, case in enumerate(cases):
            wrong = next(name for name in ("sport", "money") if name != gold[case.id])
            project.answer(case, wrong if step.mode == "learn" and place in slips else gold[case.id])
        done.append((step.mode, cases))
    return done


def test_a_batch_is_followed_by_second_looks_and_test_labels():
    rows = documents(300)
    done = run_loop(project_of(rows), rows, 4)
    assert [(mode, len(cases)) for mode, cases in done] == [
        ("learn", 50),
        ("recheck", 5),
        ("holdout", 12),
        ("learn", 50),
    ]


def test_second_looks_go_on_while_they_find_slips():
    rows = documents(300)
    project = project_of(rows)
    done = run_loop(project, rows, 5, slips=range(5, 50, 7))
    gold, rounds = {row["id"]: row["gold"] for row in rows}, [cases for mode, cases in done if mode == "recheck"]
    hits = [sum(case.label != gold[case.id] for case in cases) for cases in rounds]
    assert all(hits[:-1])
    assert hits[-1] == 0
    assert sum(hits) >= 6
    assert all(project.case(case.id).label == gold[case.id] for cases in rounds for case in cases)


def test_the_loop_ends_when_every_item_is_labelled():
    rows = documents(40)
    project = project_of(rows)
    project.set_loop(batch=12)
    project.next(15, mode="holdout")  # set aside, and never answered
    run_loop(project, rows, 100)
    assert project.learning_step().mode is None
    assert project.status().unlabelled == 0


def test_the_papers_recipe_lasts_and_runs_the_same_loop(tmp_path):
    rows = documents(120)
    with project_of(rows, tmp_path / "p", recipe="paper") as project:
        project.set_loop(batch=20, holdout_share=0)
    with Project.open(tmp_path / "p") as project:
        done = run_loop(project, rows, 3)
        methods = [method for method, _ in groupby(case.method for _, cases in done for case in cases)]
        assert methods == ["mean-max-loss", "datamap", "mean-max-loss"]
        assert type(project.classifier().model).__name__ == "FittedNetwork"
        assert accuracy(project, documents(30, seed=1)) > 0.9
        assert project.set_loop(recipe="default").batch == 20
        assert project.next(1, mode="learn")[0].method == "default"


@pytest.mark.parametrize(
    "bad", [{"recipe": "x"}, {"model": "x"}, {"strategy": "x"}, {"detector": "x"}, {"batch": 0}, {"threshold": 0}]
)
def test_a_bad_setting_changes_nothing(bad):
    project = project_of(documents(6))
    with pytest.raises(InputError):
        project.set_loop(holdout_share=0.3, **bad)
    assert project.set_loop().holdout_share == 0.2


def test_test_labels_never_reach_the_model():
    rows, texts = documents(200, stray=2), contents(documents(20, seed=1))
    project = project_of(rows)
    review(project, rows, 30)
    before, cases = project.predict(texts), project.next(20, mode="holdout")
    assert all(case.suggestion is None and not case.reasons for case in cases)
    project.answer_all((case, "sport") for case in cases)
    assert project.predict(texts) == before
    held = {case.id for case in cases}
    assert not held & {case.id for mode in ("learn", "recheck") for case in project.next(200, mode=mode)}


def test_the_sample_is_the_same_whatever_was_labelled_before_it():
    rows = documents(200)
    fresh, worked = project_of(rows), project_of(rows)
    expected = [case.id for case in review(fresh, rows, 40, "holdout")]
    early = set(expected[:-1:2]) | {row["id"] for row in rows if row["id"] not in expected}
    worked.answer_all((worked.case(row["id"]), row["gold"]) for row in rows if row["id"] in early)
    assert [case.id for case in review(worked, rows, 20, "holdout")] == expected[1::2]
    curve = worked.learning_curve()
    assert (curve.holdout, curve.points[-1].labels) == (40, 160)


def test_near_copies_of_a_test_item_are_set_aside_with_it():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(5000)}" for _ in range(60)) for _ in range(30)]
    rows = [
        {"id": f"{n}-{end}", "text": f"{text} {end}", "gold": "sport"} for n, text in enumerate(texts) for end in "ab"
    ]
    project = project_of(rows)
    held = {case.id[:-2] for case in project.next(8, mode="holdout")}
    assert {case.id[:-2] for case in project.next(60, mode="learn")} == set(map(str, range(30))) - held


def test_after_an_add_the_curve_says_that_the_holdout_must_catch_up():
    rows, later = documents(150), documents(150, seed=1, prefix="n")
    project = project_of(rows)
    review(project, rows, 20)
    review(project, rows, 20, "holdout")
    project.add(source(later))
    assert "not a fair sample" in project.learning_curve().statement
    assert all(case.id.startswith("n") for case in review(project, later, 8, "holdout"))
    review(project, rows + later, 25, "holdout")
    assert "not a fair sample" not in project.learning_curve().statement


def test_a_test_item_stays_one_when_its_text_is_updated():
    rows = documents(100)
    project = project_of(rows)
    review(project, rows, 20)
    review(project, rows, 10, "holdout")
    project.add(source([row | {"text": row["text"] + " today"} for row in rows]))
    curve = project.learning_curve()
    assert (curve.holdout, curve.points[-1].labels) == (10, 20)
    assert "not a fair sample" not in curve.statement


@pytest.mark.parametrize("make", [documents, mixtures, sentences])
def test_the_curve_levels_on_an_easy_corpus(make):
    rows = make(500)
    project = project_of(rows)
    assert project.learning_curve().points == []
    review(project, rows, 70, "holdout")
    for _ in range(2):
        review(project, rows, 70)
    curve = project.learning_curve()
    assert curve.levelled
    assert "stopped helping" in curve.statement
    assert [point.labels for point in curve.points] == [17, 35, 70, 105, 140]
    assert curve.points[-1].accuracy.low < 0.97 < curve.points[-1].accuracy.value
    assert sum(score.support for score in curve.per_label.values()) >= curve.holdout == 70


def test_the_curve_still_rises_while_classes_are_unseen_and_matches_the_predictions():
    rows = [{"id": str(n), "text": f"kind{n % 60:02}x note{n}", "gold": f"c{n % 60}"} for n in range(900)]
    project = project_of(rows)
    held = {case.id for case in review(project, rows, 100, "holdout")}
    review(project, rows, 50)
    curve = project.learning_curve()
    assert not curve.levelled
    assert "still helping" in curve.statement
    assert curve.points[-1].accuracy.value == pytest.approx(
        accuracy(project, [row for row in rows if row["id"] in held])
    )


def test_the_commands_show_the_loop_and_the_curve(cli, tmp_path):
    rows, folder = documents(90), tmp_path / "p"
    with project_of(rows, folder) as project:
        review(project, rows, 20)
        review(project, rows, 10, "holdout")
    assert json.loads(cli("loop", folder, "--batch", 30, "--json").out)["next"]["count"] == 10
    assert "Next: 10 in mode learn" in cli("loop", folder).out
    assert "10 held-out items" in cli("curve", folder).out
    assert json.loads(cli("curve", folder, "--json").out)["points"][-1]["labels"] == 20


def test_the_curve_does_not_level_on_a_small_or_an_unfair_holdout():
    rows = documents(900)
    project = project_of(rows[:400])
    review(project, rows, 12, "holdout")
    review(project, rows, 100)
    assert "too small to say" in project.learning_curve().statement
    review(project, rows, 70, "holdout")
    assert project.learning_curve().levelled
    project.add(source(rows[400:]))
    curve = project.learning_curve()
    assert not curve.levelled
    assert "stopped helping" not in curve.statement
    assert "not a fair sample" in curve.statement
