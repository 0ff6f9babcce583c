import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import run_regild, topic_rows

from regild import InputError, Project


@pytest.fixture
def noisy(use_scores):
    """Makes (project, gold, rows) with scores that see some of the errors."""

    def make(size=600, noise=0.1, seed=0, folder=None, **options):
        rows, gold = topic_rows(size, noise, seed)
        wrong = np.array([row["label"] != gold[row["id"]] for row in rows])
        use_scores(np.clip(0.3 * wrong + np.random.default_rng(seed).normal(0.2, 0.2, size), 0, 1) ** 2)
        return Project.create(folder, rows, encoder=None, seed=seed, **options), gold, rows

    return make


def review(project, gold, count, mode="audit", **options):
    cases = project.next(count, mode=mode, **options)
    project.answer_all((case, gold[case.id]) for case in cases)
    return cases


def still_wrong(project, gold, rows):
    return sum(row["label"] != gold[row["id"]] for row in rows) - project.estimate().found


def ids(cases):
    return [case.id for case in cases]


def test_targeted_answers_give_no_interval(noisy):
    project, gold, _ = noisy()
    project.next(30, mode="audit")  # drawn but never answered
    review(project, gold, 300, "fix")
    estimate = project.estimate()
    assert (estimate.remaining, estimate.low, estimate.high, estimate.interval) == (None,) * 4
    assert estimate.found > 40
    assert 'mode="audit"' in estimate.message


def test_audit_cases_are_blind_and_their_answers_are_corrections(noisy):
    project, gold, rows = noisy()
    imported, cases = {row["id"]: row["label"] for row in rows}, review(project, gold, 100)
    assert len(set(ids(cases))) == 100
    assert all(case.label is case.suggestion is None and not case.score and not case.reasons for case in cases)
    estimate = project.estimate()
    assert estimate.found == sum(imported[case.id] != gold[case.id] for case in cases) > 0
    assert (estimate.interval, estimate.audited) == ("watched", 100)
    assert estimate.rate_high == estimate.high / 600
    assert estimate.share_found_low == estimate.found / (estimate.found + estimate.high)
    assert not set(ids(cases)) & set(ids(project.next(600)))


def test_asking_again_gives_the_same_draws_even_after_reopening(noisy, tmp_path, db):
    project, gold, _ = noisy(folder=tmp_path / "p", db=db)
    first = ids(project.next(5, mode="audit"))
    assert ids(project.next(60, mode="audit"))[:5] == first
    review(project, gold, 40)
    waiting, estimate = ids(project.next(30, mode="audit")), project.estimate()
    project.close()
    with Project.open(tmp_path / "p") as reopened:
        assert reopened.estimate() == estimate
        assert ids(reopened.next(30, mode="audit")) == waiting


def test_several_connections_work_through_one_sequence(noisy, tmp_path, db):
    project, gold, _ = noisy(folder=tmp_path / "p", db=db)

    def work(name):
        with Project.open(tmp_path / "p") as own:
            return [case.id for _ in range(4) for case in review(own, gold, 10, reviewer=name)]

    with ThreadPoolExecutor(3) as threads:
        served = [item for part in threads.map(work, "abc") for item in part]
    assert len(set(served)) == len(served) == 120
    estimate = project.estimate()
    assert (estimate.audited, estimate.unresolved) == (120, 0)
    project.close()


def test_a_plan_gives_the_tighter_interval_only_once_it_is_whole(noisy):
    project, gold, _ = noisy()
    review(project, gold, 3)  # leaves draws waiting, which the plan replaces
    assert project.plan_audit(150) == 150
    review(project, gold, 149)
    before = project.estimate()
    review(project, gold, 1)
    after = project.estimate()
    assert (before.interval, before.plan_left, after.interval, after.plan_left) == ("watched", 1, "fixed", 0)
    assert after.high - after.low < 0.75 * (before.high - before.low)
    assert "watched" in before.message
    assert "fixed-size" in after.message
    project.undo()
    assert project.estimate() == before


def test_fixing_after_a_plan_lowers_its_bounds_by_what_is_found(noisy):
    project, gold, _ = noisy(noise=0.3)
    project.plan_audit(100)
    review(project, gold, 100)
    before = project.estimate()
    review(project, gold, 30, "fix")
    after = project.estimate()
    assert before.high - after.high == before.low - after.low == after.found - before.found > 0


def test_the_order_of_answers_does_not_matter(noisy):
    estimates = []
    for step in (1, -1):
        project, gold, _ = noisy()
        project.answer_all((case, gold[case.id]) for case in project.next(80, mode="audit")[::step])
        estimates.append(project.estimate())
    assert estimates[0] == estimates[1]


@pytest.mark.parametrize("planned", [False, True])
@pytest.mark.parametrize("dodge", ["skip", "ignore"])
def test_dodging_the_wrong_labels_cannot_lower_the_upper_bound(noisy, planned, dodge):
    project, gold, rows = noisy(noise=0.2)
    if planned:
        project.plan_audit(250)
    for case in project.next(250, mode="audit"):
        if project.case(case.id).label == gold[case.id]:
            project.answer(case, gold[case.id])
        elif dodge == "skip":
            project.skip(case)
    estimate = project.estimate()
    assert estimate.low == 0
    assert estimate.high >= still_wrong(project, gold, rows) == 120
    assert "as wrong" in estimate.message


@pytest.mark.parametrize("planned", [False, True])
def test_a_clean_sample_does_not_claim_a_clean_corpus(noisy, planned):
    project, gold, _ = noisy(noise=0)
    if planned:
        project.plan_audit(100)
    review(project, gold, 100)
    estimate = project.estimate()
    assert estimate.remaining == estimate.low == 0
    assert 14 <= estimate.high <= 45  # a uniform sample of 100 misses 16 errors in 600 one time in twenty


@pytest.mark.parametrize("planned", [False, True])
def test_added_items_count_as_unknown_until_they_are_audited(noisy, planned):
    project, gold, rows = noisy(noise=0.02)
    if planned:
        project.plan_audit(150)
    project.next(400, mode="audit")  # draws that wait, and must give way to ones that can reach the new items
    review(project, gold, 150)
    before = project.estimate()
    more, more_gold = topic_rows(400, 0.5, seed=5)
    more = [row | {"id": f"new-{row['id']}"} for row in more]
    gold |= {f"new-{item}": label for item, label in more_gold.items()}
    project.add(more)
    added = project.estimate()
    assert (added.high, added.unsampled) == (before.high + 400, 400)
    review(project, gold, 250)
    after = project.estimate()
    assert after.low <= still_wrong(project, gold, rows + more) <= after.high < after.low + 150
    assert after.unsampled == 0


def test_undone_answers_are_unknown_again(noisy):
    project, gold, rows = noisy(noise=0.2)
    cases = project.next(60)
    action = project.answer_all((case, gold[case.id]) for case in cases)
    review(project, gold, 200)
    project.undo(action)
    estimate = project.estimate()
    assert estimate.unsampled == 60
    assert estimate.low <= still_wrong(project, gold, rows) <= estimate.high


def test_a_disputed_label_may_be_wrong_until_it_is_settled(noisy):
    project, gold, _ = noisy(30)
    case = review(project, gold, 30)[0]
    assert (project.estimate().high, project.estimate().interval) == (0, "census")
    project.answer(case, "something else", reviewer="other")
    assert (project.estimate().unresolved, project.estimate().high) == (1, 1)


def test_merging_labels_makes_their_confusions_right(noisy):
    project, gold, _ = noisy(noise=0.3)
    review(project, gold, 200)
    assert project.estimate().low > 0
    project.rename_label("sport", "money")
    project.rename_label("science", "money")
    estimate = project.estimate()
    assert (estimate.found, estimate.low, estimate.audited) == (0, 0, 200)


@pytest.mark.parametrize("how", ["exclude", "purge"])
def test_removed_items_are_not_counted(noisy, how):
    project, gold, rows = noisy(noise=0.3)
    review(project, gold, 200)
    gone, kept = rows[:300], rows[300:]
    if how == "purge":
        project.purge([row["id"] for row in gone])
    else:
        project.exclude([project.case(row["id"]) for row in gone])
    for _ in range(2):
        estimate = project.estimate()
        assert estimate.labelled == 300
        assert estimate.low <= still_wrong(project, gold, kept) <= estimate.high
        assert {*ids(review(project, gold, 60))} <= {row["id"] for row in kept}


def test_the_interval_holds_through_any_mix_of_work(noisy):
    misses, biases = 0, []
    for seed in range(40):
        project, gold, rows = noisy(400, 0.15, seed)
        rng, missed = np.random.default_rng(seed), False
        for turn in range(6):
            review(project, gold, 15, "fix")
            if turn == 4:
                project.undo()
            cases = project.next(30, mode="audit")
            project.skip(cases.pop(int(rng.integers(30))))
            project.answer_all((case, gold[case.id]) for case in cases[:-3])
            estimate, truth = project.estimate(), still_wrong(project, gold, rows)
            missed |= not estimate.low <= truth <= estimate.high
            biases.append(estimate.remaining - truth)
        misses += missed
        assert estimate.high < 60
    assert misses <= 2
    assert abs(np.mean(biases)) < 3


def test_tokens_are_audited_by_whole_spans(use_scores):
    use_scores([0.1])
    tokens, tags = ["New", "York", "is", "big"], ["B-LOC", "I-LOC", "O", "O"]
    rows = [{"id": str(n), "tokens": [*tokens, str(n)], "tags": [*tags, "O" if n % 2 else "B-LOC"]} for n in range(200)]
    project = Project.create(None, rows, encoder=None)
    project.plan_audit(300)
    while project.estimate().plan_left:
        cases = project.next(50, mode="audit")
        assert all(case.positions in ([0, 1], [2], [3], [4]) for case in cases)
        project.answer_all((case, [[*tags, "O"][at] for at in case.positions]) for case in cases)
    estimate = project.estimate()
    assert (estimate.interval, estimate.labelled) == ("fixed", 1000)
    assert estimate.low <= 100 - estimate.found <= estimate.high


def test_an_unlabelled_corpus_has_nothing_to_audit():
    project = Project.create(None, [{"text": "one"}, {"text": "two"}], encoder=None)
    assert (project.plan_audit(5), project.next(5, mode="audit"), project.fault_kinds()) == (0, [], [])
    assert project.estimate().high is None


@pytest.mark.parametrize("target", [{"error_rate": 0.03}, {"share_found": 0.8}])
def test_the_mixed_queue_reaches_a_target_and_then_stops_auditing(noisy, target):
    project, gold, rows = noisy(1500)
    project.set_target(**target)
    modes, forecasts = [], {}
    while not (progress := project.estimate().target).met:
        forecasts[len(modes)] = progress.reviews_left
        for case in project.next_mixed(10):
            project.answer(case, gold[case.id])
            modes.append(case.mode)
    left = still_wrong(project, gold, rows)
    assert left < 0.03 * 1500 if "error_rate" in target else left <= 0.2 * 150
    assert 30 < modes.count("audit") < len(modes) < 1000
    assert forecasts[0] is None
    assert 1 / 4 < forecasts[200] / (len(modes) - 200) < 4
    assert "is met" in progress.message
    assert "audit" not in {case.mode for case in project.next_mixed(20)}
    project.set_target()
    assert project.estimate().target is None


def test_planning_again_does_not_buy_a_lucky_pass(noisy):
    project, gold, _ = noisy(5000, 0)
    project.plan_audit(100)
    review(project, gold, 100)
    project.set_target(error_rate=project.estimate().rate_high * 1.02)
    assert project.estimate().target.met
    project.set_target(error_rate=project.estimate().rate_high * 0.97)
    for _ in range(6):  # only the first of these is at the full risk, and it adds too little
        project.plan_audit(2)
        review(project, gold, 2)
    assert not project.estimate().target.met
    assert "wider margin" in project.estimate().target.message


def test_kinds_of_fault(noisy):
    project, gold, _ = noisy(2000, 0.2)
    kinds = {item: {0: "uninformative", 1: "difficult"}.get(int(item[1:]) % 10) for item in gold}
    project.plan_audit(400)
    for case in project.next(400, mode="audit") + project.next(50, reviewer="other"):
        if kinds[case.id] == "uninformative":
            project.exclude(case)
        else:
            project.answer(case, gold[case.id], difficult=kinds[case.id] == "difficult")
    corpus, flagged = project.fault_kinds()
    assert [(row.group, row.seen) for row in (corpus, flagged)] == [("corpus", 400), ("flagged", 50)]
    for kind, truth in {"correct": 0.64, "uninformative": 0.1, "wrong": 0.16, "difficult": 0.1}.items():
        assert corpus.shares[kind].low <= truth <= corpus.shares[kind].high < corpus.shares[kind].low + 0.13
    assert flagged.shares["wrong"].low > corpus.shares["wrong"].high


def test_errors_by_label(use_scores):
    use_scores([0.1])
    rows = [{"id": str(n), "text": f"text {n}", "labels": ["a", "b"] if n % 2 else ["a"]} for n in range(400)]
    project = Project.create(None, rows, encoder=None)
    cases = project.next(100, mode="audit")
    project.answer_all((case, ["a", "c"] if int(case.id) % 2 else ["a"]) for case in cases)
    changed = sum(int(case.id) % 2 for case in cases)
    b, c, a = project.label_errors()
    assert (b.name, b.imported, b.reviewed, b.removed, b.added, b.rate_high) == ("b", 200, changed, changed, 0, 1)
    assert (c.name, c.imported, c.added, c.rate) == ("c", 0, changed, None)
    assert (a.name, a.reviewed, a.removed, a.rate) == ("a", 100, 0, 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda project: project.plan_audit(0),
        lambda project: project.plan_audit(2.5),
        lambda project: project.set_target(error_rate=1),
        lambda project: project.set_target(error_rate=float("nan")),
        lambda project: project.set_target(share_found="90%"),
        lambda project: project.set_target(error_rate=0.1, share_found=0.9),
        lambda project: project.estimate(95),
        lambda project: project.next(1, mode="audit", method="retag"),
        lambda project: project.next_mixed(-1),
        lambda project: project.next_mixed(1, method="no-such"),
    ],
)
def test_bad_arguments_are_refused(noisy, call):
    with pytest.raises(InputError):
        call(noisy(30)[0])


def test_the_commands_plan_an_audit_and_gate_a_pipeline(noisy, cli, tmp_path):
    folder = tmp_path / "p"
    project, gold, _ = noisy(folder=folder)
    assert cli("status", folder, "--max-error-rate", 0.9).code == 1
    assert "150 cases left" in cli("audit", folder, "--plan", 150, "--target-error-rate", 0.3).out
    review(project, gold, 150)
    high = project.estimate().rate_high
    project.close()
    shown = cli("audit", folder).out
    assert all(words in shown for words in ("fixed-size", "is met", "Kinds of fault"))
    assert json.loads(cli("audit", folder, "--no-target", "--json").out)["estimate"]["target"] is None
    assert cli("status", folder, "--max-error-rate", high).code == 1
    assert cli("status", folder, "--max-error-rate", high + 0.001).code == 0
    assert "0.01 for 1%" in cli("audit", folder, "--target-error-rate", 5).err


def test_the_estimate_loads_no_model(noisy, tmp_path, monkeypatch):
    project, gold, _ = noisy(folder=tmp_path / "p")
    review(project, gold, 50)
    project.close()
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = run_regild("audit", tmp_path / "p")
    assert "watched" in result.stdout
    assert "scipy" not in result.stderr
