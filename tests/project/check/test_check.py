import json
import random

import numpy as np
import pandas as pd
import pytest
from simulation import WORDS, documents, mixtures, project_of, review, sentences, source
from support import topic_rows, write_jsonl

import regild
from regild import InputError, Project
from regild.methods.reannotation import corrections

HOSTILE = "<script>alert(1)</script>\x1b[31m"


def check(rows, **options):
    return regild.check(rows, **{"encoder": None} | options)


def spoiled(rows, chosen):
    """A source in which the `chosen` rows have a wrong label."""
    rng, found = random.Random(0), source(rows, labelled=True)
    for number, row in enumerate(found):
        if chosen(number) and "tags" in row:
            at = rng.randrange(6)
            row["tags"] = [*row["tags"][:at], "B-PER" if at == 5 else "B-LOC", *row["tags"][at + 1 :]]
        elif chosen(number):
            row["label"] = rng.choice([other["gold"] for other in rows[:30] if other["gold"] != row["label"]])
    return found


@pytest.mark.parametrize("noise", [0, 0.05, 0.2, 0.4])
def test_the_count_follows_the_data_and_is_not_called_the_errors(noise):
    rows, gold = topic_rows(600, noise)
    health = check(rows)
    assert health.suspect_count == pytest.approx(600 * noise, rel=0.25, abs=2)
    first = health.findings[0]
    assert "visible errors only" in first.statement
    assert "30 random" in first.next_step
    assert all(one.label != gold[one.id] and one.note == f"reads like {gold[one.id]}" for one in first.examples)
    assert len(regild.find(rows, flagged=True, encoder=None)) == health.suspect_count


@pytest.mark.parametrize("make", [documents, mixtures, sentences])
def test_a_bad_vendor_is_named_in_every_task_and_no_one_else(make):
    rows = spoiled(make(600), lambda number: number % 10 == 0 or number % 53 == 1)
    health = check([row | {"vendor": f"v{number % 5}", "team": f"t{number % 7}"} for number, row in enumerate(rows)])
    assert health.suspect_count == pytest.approx(70, rel=0.3)
    assert [(one.detail["column"], one.detail["value"]) for one in health.of_kind("group")] == [("vendor", "v0")]


def test_a_bad_month_and_a_bad_file_are_named(tmp_path):
    rows = spoiled(documents(600), lambda number: number >= 500 and number % 2)
    dated = [row | {"date": f"2024-{1 + n // 100:02}-{1 + n % 28:02}T10:00:{n % 60:02}"} for n, row in enumerate(rows)]
    assert [one.detail["value"] for one in check(dated).of_kind("group")] == ["2024-06"]
    files = [write_jsonl(tmp_path / "a.jsonl", rows[:500]), write_jsonl(tmp_path / "b.jsonl", rows[500:])]
    assert [one.detail["value"] for one in check(files).of_kind("group")] == ["b.jsonl"]


def test_a_column_that_follows_the_label_or_the_topic_is_no_bad_group():
    rows, gold = topic_rows(600, 0.1)
    assert not check([row | {"desk": gold[row["id"]][:2], "queue": row["label"][:3]} for row in rows]).of_kind("group")


def test_two_names_for_one_topic_overlap_and_a_confusion_does_not():
    rows, rng = source(documents(800, tuple(WORDS)), labelled=True), random.Random(0)
    for row in rows:
        mistaken = {"sport": ("games", 0.5), "money": ("science", 0.15)}.get(row["label"], ("", 0))
        row["label"] = mistaken[0] if rng.random() < mistaken[1] else row["label"]
    health = check(rows)
    assert [sorted(one.detail["labels"]) for one in health.of_kind("overlap")] == [["games", "sport"]]
    assert [(pair["label"], pair["reads_like"]) for pair in health.of_kind("confusion")[0].detail["pairs"]] == [
        ("science", "money")
    ]
    assert not check([row | {"label": rng.choice("abcd")} for row in rows]).of_kind("overlap")


def test_leaks_are_found_through_light_edits(tmp_path):
    pairs = {
        "Why was my card declined at the shop?": "Why was my card declined at the shop?",
        "How long does a transfer to Spain take?": "HOW LONG DOES A TRANSFER TO SPAIN TAKE",
        "I would like to close my savings account": "I would like to clsoe my savings account, please",
        "The cash machine swallowed my card last night": "The machine swallowed my card last night",
        "我的银行卡昨天晚上在商店里被拒绝了请帮我看看": "我的银行卡昨天晚上在商店里被拒绝了请帮我看看吧",
        "Where do I find my statement?": "Where do I change my address?",
        "": "",
    }
    files = [
        write_jsonl(
            tmp_path / f"{name}.jsonl", [{"id": f"{name}{n}", "text": t, "label": "a"} for n, t in enumerate(ts)]
        )
        for name, ts in (("test", [*pairs.values(), "one more"]), ("train", pairs))
    ]
    [leak] = check(files).of_kind("leak")
    assert [(pair["id"], pair["original"]) for pair in leak.detail["pairs"]] == [
        (f"test{n}", f"train{n}") for n in range(5)
    ]
    assert (leak.detail["split"], leak.detail["exact"]) == ("test", 1)


def test_conflicts_blanks_boilerplate_and_tiny_classes():
    rows = source(documents(90), labelled=True)
    extra = [(rows[0]["text"], "money"), ("  ", "sport"), ("N/A", "money"), ("👍", "sprot")]
    extra += [("Please enable cookies to continue", "sport")] * 6
    health = check(rows + [{"id": f"x{n}", "text": text, "label": label} for n, (text, label) in enumerate(extra)])
    details = {finding.kind: finding.detail for finding in health.findings}
    assert details["conflict"]["ids"] == ["d0", "x0"]
    assert details["blank"]["ids"] == ["x1", "x2"]
    assert details["boilerplate"]["ids"] == [f"x{n}" for n in range(4, 10)]
    assert details["tiny_class"]["labels"] == {"sprot": 1}


def test_a_task_that_cannot_be_learnt_is_not_called_clearly_wrong():
    rng, premise = random.Random(0), " ".join(WORDS["sport"] + WORDS["money"] + WORDS["science"])
    rows = [{"premise": premise, "hypothesis": f"case {n}", "label": rng.choice("abc")} for n in range(120)]
    health = check(rows, text_column="premise,hypothesis")
    assert health.suspect_rate > 0.5
    assert "cannot learn" in health.findings[0].statement
    assert "clearly" not in health.findings[0].statement
    assert health.of_kind("conflict") == health.of_kind("boilerplate") == []


def test_copies_of_a_sentence_conflict_at_a_token():
    rows = source(sentences(1), labelled=True) * 2
    rows = [rows[0], rows[1] | {"id": "copy", "tags": [*rows[0]["tags"][:5], "O"]}]
    [example] = check(rows).of_kind("conflict")[0].examples
    assert example.position == 5


def test_an_off_topic_text_fits_no_label():
    rows = source(documents(150), labelled=True)
    rows.append({"id": "odd", "text": "Whisk the eggs, then fold in the melted chocolate.", "label": "money"})
    assert regild.check(rows).of_kind("no_fit")[0].detail["ids"] == ["odd"]


def test_a_project_is_checked_as_it_stands(tmp_path):
    rows, gold = topic_rows(300, 0.1)
    with Project.create(
        tmp_path / "p", [*rows, {"id": "blank", "text": "", "label": "sport"}], encoder=None
    ) as project:
        before = regild.check(project)
        action = project.answer_all((case, gold[case.id]) for case in project.next(15) if case.id != "blank")
        project.exclude(project.case("blank"))
        project.rename_label("sport", "games")
        after = regild.check(tmp_path / "p")
        assert before.suspect_count - after.suspect_count == pytest.approx(15, abs=3)
        assert before.of_kind("blank")
        assert not after.of_kind("blank")
        assert "sport" not in repr(after)
        project.undo(action)
        assert regild.check(project).suspect_count == pytest.approx(before.suspect_count, abs=2)


def test_little_or_nothing_to_judge_claims_nothing(cli, tmp_path):
    for rows in (source(documents(60)), source(documents(1), labelled=True), source(sentences(2), labelled=True)):
        assert check(rows).suspect_rate is None
    assert check([row | {"label": "one"} for row in source(documents(60))]).suspect_rate == 0
    path = write_jsonl(tmp_path / "few.jsonl", source(documents(6), labelled=True))
    assert cli("check", path, "--encoder", "none", "--max-suspect-rate", 0.5).code == 1


@pytest.mark.parametrize("make", [documents, mixtures, sentences])
def test_the_gate_stops_a_bad_batch_and_changes_nothing(make, cli, tmp_path):
    rows, folder = make(400), tmp_path / "p"
    project_of(rows[:300], folder, labelled=True).close()
    stored = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "cache" not in path.parts}
    good = write_jsonl(tmp_path / "good.jsonl", source(rows[300:], labelled=True))
    bad = write_jsonl(tmp_path / "bad.jsonl", spoiled(rows[300:], lambda number: number % 16))
    assert cli("check", good, "--against", folder, "--max-suspect-rate", 0.1).code == 0
    failed = cli("check", bad, "--against", folder, "--max-suspect-rate", 0.1, "--json")
    assert (failed.code, json.loads(failed.out)["passed"]) == (1, False)
    assert json.loads(failed.out)["suspect_count"] == pytest.approx(93, rel=0.2)
    assert {path: path.read_bytes() for path in stored} == stored


def test_the_gate_sees_swapped_labels_that_agree_among_themselves():
    rows = documents(360)
    project, swap = project_of(rows[:300], labelled=True), {"sport": "money", "money": "sport"}
    batch = [row | {"label": swap.get(row["label"], row["label"])} for row in source(rows[300:], labelled=True)]
    assert check(batch).suspect_count == 0
    assert regild.check(batch, against=project).suspect_count == pytest.approx(40, abs=4)


def test_the_gate_follows_answers_renames_and_spellings():
    rows = documents(360)
    project = project_of(rows[:300])
    review(project, rows, 60)
    project.rename_label("sport", "games")
    batch = [row | {"label": row["label"].replace("money", "Money")} for row in source(rows[300:], labelled=True)]
    assert regild.check(batch, against=project).suspect_count == 0
    health = regild.check([row | {"label": "other"} for row in batch], against=project)
    assert (health.suspect_rate, health.of_kind("unknown_label")[0].detail["labels"]) == (1, ["other"])


def test_the_gate_takes_own_embeddings_for_both_or_neither():
    rows, vectors = documents(120), np.tile(np.eye(3), (40, 1))
    project, batch = project_of(rows[:90], labelled=True, embeddings=vectors[:90]), source(rows[90:], labelled=True)
    assert regild.check(batch, against=project, embeddings=vectors[90:]).suspect_count == 0
    with pytest.raises(InputError, match="both the project and the batch"):
        regild.check(batch, against=project)
    with pytest.raises(InputError, match="shape"):
        regild.check(batch, against=project, embeddings=vectors[90:, :2])


def test_slips_on_the_command_line_are_explained(cli, tmp_path):
    path, folder = write_jsonl(tmp_path / "a.jsonl", source(documents(40), labelled=True)), tmp_path / "p"
    project_of(documents(40), folder).close()
    for arguments, words in (
        ((path, folder), "--against"),
        ((folder, "--against", folder), "by itself"),
        ((folder, "--label-column", "x"), "already read"),
        ((path, "--against", folder), "no label to learn from"),
        ((path, "-o", tmp_path / "out.csv"), ".html"),
    ):
        result = cli("check", *arguments)
        assert (result.code, words in result.err) == (1, True), result.err


def test_every_view_shows_hostile_text_as_text(cli, tmp_path):
    rows = spoiled(documents(300), lambda number: number % 10 == 0)
    rows = [
        {"id": f"secret{n}", "text": f"{HOSTILE} secret {row['text']}", "label": HOSTILE + row["label"]}
        | {"vendor": f"secret{n % 5}{HOSTILE}"}
        for n, row in enumerate(rows)
    ]
    health, path, page = check(pd.DataFrame(rows)), write_jsonl(tmp_path / "a.jsonl", rows), tmp_path / "check.html"
    printed = cli("check", path, "--encoder", "none", "-o", page).out
    assert health.of_kind("group")[0].title in printed
    assert all("\x1b" not in shown for shown in (printed, repr(health), health._repr_html_(), page.read_text()))
    assert all("<script" not in shown and "secret" in shown for shown in (health._repr_html_(), page.read_text()))
    cli("check", path, "--encoder", "none", "-o", page, "--no-text")
    assert "secret" not in page.read_text()
    assert json.loads(cli("check", path, "--encoder", "none", "--json").out)["findings"] == health.to_dict()["findings"]


def test_a_model_that_learns_nothing_calls_no_label_clearly_wrong():
    rows = [row | {"label": "abaaaaacaa"[number % 10]} for number, row in enumerate(topic_rows(300)[0])]
    health = regild.check(rows, encoder=None)
    [suspects] = health.of_kind("suspects")
    assert (suspects.detail["doubtful"], "clearly" in suspects.statement) == (True, False)
    assert health.of_kind("confusion") == []


@pytest.mark.parametrize(("skills", "named"), [((0.85, 0.85, 0.85, 0), ["r3"]), ((0.8, 0.8, 0.8, 0.8), [])])
def test_a_rater_who_guesses_is_named_though_the_consensus_outvotes_them(skills, named):
    (rows, gold), rng = topic_rows(200), random.Random(0)
    names = sorted(set(gold.values()))
    votes = [
        row | {"rater": f"r{rater}", "label": gold[row["id"]] if rng.random() < skill else rng.choice(names)}
        for row in rows
        for rater, skill in enumerate(skills)
    ]
    assert [one.detail["value"] for one in check(votes).of_kind("group")] == named


def test_a_batch_of_chats_is_judged_against_a_project_of_chats():
    def chat(row):
        turns = [{"role": "user", "content": row["text"]}, {"role": "assistant", "content": "I see"}]
        return {"messages": turns, "label": row["label"]}

    rows = list(map(chat, topic_rows(90, noise=0)[0]))
    assert regild.check(rows[60:], against=Project.create(None, rows[:60], encoder=None)).suspect_count == 0


def test_the_gate_stops_the_errors_that_the_model_corrected_until_that_is_undone(monkeypatch):
    rows = documents(360)
    right = source(rows, labelled=True)
    wrong = [row | {"label": "money"} if row["label"] == "sport" else row for row in right]
    project = Project.create(None, [*right[:6], *wrong[6:300]], encoder=None)
    units = np.array([unit for unit in range(6, 300) if right[unit] != wrong[unit]])

    def propose(pool, among, min_confidence):
        codes = np.full(len(units), pool.space.encode("sport"))
        return corrections.Proposal(units, codes, np.full(len(units), 0.99), units, 0.0, 0.0)

    def counts():
        return [regild.check(batch[300:], against=project).suspect_count for batch in (right, wrong)]

    monkeypatch.setattr(corrections, "propose", propose)
    before, action = counts(), project.auto_correct().action
    assert counts() == pytest.approx([0, 20], abs=2)
    project.undo(action)
    assert counts() == before
    assert before[0] > 10 > before[1]


def test_small_classes_are_one_finding_in_a_corpus_and_no_news_in_a_batch(cli, tmp_path):
    rows, folder = source(documents(60), labelled=True), tmp_path / "p"
    Project.create(folder, rows, encoder=None).close()
    path = write_jsonl(tmp_path / "few.jsonl", rows[:3])
    assert cli("check", path, "--against", folder).err == ""
    alone = cli("check", path, "--encoder", "none")
    assert (alone.err, "Tiny classes" in alone.out) == ("", True)
    assert "Classes too small" in cli("init", tmp_path / "q", path, "--encoder", "none").err
