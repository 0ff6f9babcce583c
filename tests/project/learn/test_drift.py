import pytest
from simulation import WORDS, documents, mixtures, project_of, review, sentences, source
from support import write_jsonl

USUAL = ("sport", "money", "science")


@pytest.fixture
def project():
    rows = documents(300)
    project = project_of(rows)
    review(project, rows, 60)
    return project


def test_a_new_topic_raises_the_alarm_and_is_named(project):
    batch = documents(100, (*USUAL, "cooking"), seed=1, prefix="n")
    drift = project.add(source(batch)).drift
    assert drift.alarm
    assert 0.22 <= drift.unfamiliar <= 0.35
    assert set(drift.clusters[0].ids) <= {row["id"] for row in batch if row["gold"] == "cooking"}
    assert set(drift.clusters[0].words) <= set(WORDS["cooking"])
    assert drift.clusters[0].words[0] in drift.statement
    assert project.drift() == drift


@pytest.mark.parametrize("make", [documents, mixtures, sentences])
@pytest.mark.parametrize("size", [1, 100])
def test_more_of_the_same_raises_no_alarm(make, size):
    rows = make(200 + size)
    drift = project_of(rows[:200], labelled=True).add(source(rows[200:])).drift
    assert not drift.alarm
    assert not any(share.moved for share in drift.label_mix)
    assert not drift.disagreements


def test_a_change_in_the_label_mix_is_measured(project):
    drift = project.add(source(documents(100, ("sport", "sport", "sport", "money"), seed=1, prefix="n"))).drift
    shares = {share.label: share for share in drift.label_mix}
    assert (shares["sport"].before, shares["sport"].after) == pytest.approx((1 / 3, 0.75), abs=0.02)
    assert not drift.alarm  # the topics are all known
    assert {name for name, share in shares.items() if share.moved} == {"sport", "science"}


def test_a_label_whose_meaning_moved_is_reported():
    later = documents(45, seed=1, prefix="n")
    project = project_of(documents(150), labelled=True)
    project.add(source(later))
    review(project, [row | {"gold": row["gold"].replace("money", "science")} for row in later], 45)
    [found] = project.drift().disagreements
    assert (found.older, found.recent) == ("money", "science")
    assert found.count == found.among == len(found.ids) >= 5


def test_there_is_no_drift_without_labels_or_without_new_items():
    rows = documents(40)
    assert project_of(rows[:30]).add(source(rows[30:])).drift is None
    assert project_of(rows, labelled=True).drift() is None


def test_the_commands_print_the_clusters_as_text(cli, tmp_path):
    project_of(documents(150), tmp_path / "p", labelled=True).close()
    batch = [row | {"text": "[red]\x1b[2J " + row["text"]} for row in documents(30, ("cooking",), prefix="n")]
    added = cli("add", tmp_path / "p", write_jsonl(tmp_path / "new.jsonl", source(batch)))
    for result in (added, cli("drift", tmp_path / "p")):
        assert "more than chance explains" in result.out
        assert "[red]\\x1b[2J" in result.out


@pytest.mark.parametrize("make", [documents, mixtures, sentences])
def test_a_batch_of_wrong_labels_raises_the_alarm(make):
    rows = make(400)
    project = project_of(rows[:200], labelled=True)
    assert not project.add(source(rows[200:300], labelled=True)).drift.alarm
    others = [row["gold"][::-1] if "tokens" in row else row["gold"] for row in rows[299:]]
    drift = project.add(source([row | {"gold": g} for row, g in zip(rows[300:], others, strict=False)], True)).drift
    assert (drift.alarm, drift.new_topics) == (True, False)
    assert drift.labels.earlier_rate < 0.05
    assert f"{drift.labels.suspect_rate:.0%} of the batch's labels look wrong" in drift.statement
    assert drift.labels.suspect_rate > 0.6


def test_a_new_topic_with_a_new_label_is_not_taken_for_wrong_labels():
    batch = documents(100, (*USUAL, "cooking"), seed=1, prefix="n")
    drift = project_of(documents(200), labelled=True).add(source(batch, labelled=True)).drift
    assert (drift.new_topics, drift.labels.alarm) == (True, False)
