"""The default ranking, through the library."""

import random

import numpy as np
import pytest
from scipy.special import expit, logit
from support import FILLER, TOPICS, topic_rows

from regild import Project
from regild.features import bundle
from regild.integrations.label_studio.lookup import assess_cases
from regild.methods.reannotation import learner, prior
from regild.methods.reannotation.document_setup import DocumentSetup

WORDS = {"DET": "the a this", "NOUN": "cat dog house tree river plan", "VERB": "sees likes finds takes"}


def label_sets(size=240):
    rng, rows, gold = random.Random(0), [], {}
    for number in range(size):
        topics = sorted(rng.sample(list(TOPICS), rng.randint(0, 2)))
        words = [word for topic in topics for word in rng.sample(TOPICS[topic].split(), 5)]
        label = sorted(set(topics) ^ {rng.choice(list(TOPICS))}) if number % 10 == 0 else topics
        rows.append({"id": f"d{number}", "text": " ".join(words + rng.sample(FILLER.split(), 4)), "label": label})
        gold[f"d{number}"] = topics
    return rows, gold


def sentences(size=150):
    rng, rows, gold = random.Random(0), [], {}
    for number in range(size):
        tags = ["DET", "NOUN", "VERB", "DET", "NOUN"]
        gold[f"s{number}"], tokens = tags.copy(), [rng.choice(WORDS[tag].split()) for tag in tags]
        if number % 6 == 0:
            tags[rng.choice([1, 4])] = rng.choice(["DET", "VERB"])
        rows.append({"id": f"s{number}", "tokens": tokens, "tags": tags})
    return rows, gold


CORPORA = {"single": lambda: topic_rows(240), "multi": label_sets, "tokens": sentences}
every_task = pytest.mark.parametrize("task", CORPORA)


def create(rows, folder=None, **options):
    return Project.create(folder, rows, encoder=None, **options)


def truth(gold, case):
    return [gold[case.id][position] for position in case.positions] if case.positions else gold[case.id]


def review(project, gold, count):
    cases = []
    for _ in range(count):
        cases += project.next()
        project.answer(cases[-1], truth(gold, cases[-1]))
    return cases


def queue(project):
    return [(case.id, case.positions, pytest.approx(case.score, abs=1e-4)) for case in project.next(5)]


@every_task
def test_random_errors_come_first_with_the_right_suggestion(task):
    rows, gold = CORPORA[task]()
    with create(rows) as project:
        cases = review(project, gold, 20)
        assert all(case.suggestion == truth(gold, case) != case.label and case.reasons for case in cases)
        assert np.mean([case.score for case in cases]) > 0.7
        review(project, gold, 20)
        assert project.next()[0].score < 0.15


def test_corrections_uncover_a_rule_that_the_labels_agree_with():
    rows, gold = topic_rows(300, noise=0)
    for row in rows[0:120:3]:
        row.update(text=row["text"] + " sponsorship deal signed", label="money")
    with create(rows) as project:
        assert sum(case.label != gold[case.id] for case in project.next(20)) < 15
        for number in (0, 3, 6):
            project.answer(project.case(f"d{number}"), "sport")
        cases = review(project, gold, 30)
    assert sum(case.label != gold[case.id] for case in cases) >= 28
    assert "corrected from “money” to “sport”" in " ".join(cases[-1].reasons)


def test_one_correction_reaches_a_word_that_is_always_mistagged():
    rows, gold = sentences()
    for row in rows:
        row["tags"] = [
            "VERB" if word == "plan" else tag for word, tag in zip(row["tokens"], gold[row["id"]], strict=True)
        ]
    first = next(row for row in rows if "plan" in row["tokens"])
    with create(rows) as project:
        project.answer(project.case(first["id"], [first["tokens"].index("plan")]), ["NOUN"])
        assert {case.tokens[case.positions[0]] for case in review(project, gold, 25)} == {"plan"}


def test_many_copies_of_a_sentence_outvote_an_odd_one():
    rows = [{"id": str(n), "tokens": ["the", "cat", "sleeps"], "tags": ["DET", "NOUN", "VERB"]} for n in range(29)]
    rows.append({"id": "odd", "tokens": ["the", "cat", "sleeps", "here"], "tags": ["DET", "VERB", "VERB", "ADV"]})
    with create(rows) as project:
        assert ("odd", [1]) in [(case.id, case.positions) for case in project.next(2)]


@every_task
def test_reopening_gives_the_same_order_without_fitting_again(task, tmp_path, monkeypatch):
    monkeypatch.setattr(learner, "GENERATION", 20)
    rows, gold = CORPORA[task]()
    with create(rows, tmp_path / "project") as project:
        review(project, gold, 53)
        expected = queue(project)
    for name in ("fit_document_prior", "fit_token_prior"):
        monkeypatch.delattr(prior, name)
    with Project.open(tmp_path / "project") as project:
        assert [(case.id, case.positions, case.score) for case in project.next(5)] == expected


@every_task
@pytest.mark.parametrize("undone", [1, 12])
def test_undo_restores_the_order(task, undone):
    rows, gold = CORPORA[task]()
    with create(rows) as project:
        review(project, gold, 17)
        expected = queue(project)
        review(project, gold, undone)
        project.next()
        for _ in range(undone):
            project.undo()
        assert [(case.id, case.positions, case.score) for case in project.next(5)] == expected


@every_task
def test_a_reviewers_slip_is_the_first_second_look(task):
    rows, gold = CORPORA[task]()
    with create(rows) as project:
        review(project, gold, 40)
        (slipped,) = project.next()
        right = truth(gold, slipped)
        wrong = {"single": "money" if right == "sport" else "sport", "multi": sorted(set(right) ^ {"sport"})}
        project.answer(slipped, wrong.get(task, ["DET" if right == ["VERB"] else "VERB"]))
        review(project, gold, 10)
        first, second = project.next(2, mode="recheck")
    assert (first.id, first.positions, first.suggestion) == (slipped.id, slipped.positions, right)
    assert first.score > 3 * second.score


@pytest.mark.parametrize("classes", [3, 130])
def test_slips_are_found_among_labels_given_from_scratch(classes):
    rows = [{"id": str(n), "text": f"w{n % classes}a w{n % classes}b filler", "label": None} for n in range(390)]
    with create(rows, task="single") as project:
        for number in range(390):
            project.answer(project.case(str(number)), f"c{(number + (number == 7)) % classes}")
        assert project.next(mode="recheck")[0].id == "7"


@pytest.mark.parametrize(
    "rows",
    [
        [{"text": "a", "label": "x"}],
        [{"text": "", "label": "x"}, {"text": "", "label": "y"}, {"text": "b", "label": None}],
        [{"text": "a b", "label": []}, {"text": "a c", "label": []}],
        [{"text": f"a{number}", "label": f"c{number}"} for number in range(120)],
        [{"text": f"a{number}", "label": [f"c{number}", f"c{number + 1}"]} for number in range(120)],
        [{"tokens": ["a"], "tags": ["O"]}],
        [{"tokens": ["a", "B", "c"], "tags": ["O", "B-X", None]}] * 9,
        [{"tokens": [f"a{number}", "b"], "tags": [f"T{number}", "T0"]} for number in range(120)],
    ],
)
def test_degenerate_corpora_survive_new_labels_and_exclusion(rows):
    with create(rows) as project:
        for number in range(min(14, project.left())):
            (case,) = project.next()
            assert 0 <= case.score <= 1
            if number == 2:
                project.exclude(case)
            else:
                project.answer(case, f"new{number}" if isinstance(case.label, str) else [f"new{number}"])
        assert 0 <= project.next(mode="recheck")[0].score <= 1


def reasons(rows, item_id, **options):
    with create(rows, **options) as project:
        return [reason for case in project.next(project.left()) if case.id == item_id for reason in case.reasons]


def test_reasons_name_copies_neighbours_and_small_classes():
    rows, _ = topic_rows(30, noise=0)
    found = reasons([*rows, rows[0] | {"id": "copy", "label": "rare"}], "copy")
    assert found[0] == "An exact copy of this text is labelled “sport”."
    assert "most similar items are labelled “sport”" in found[1]
    assert found[2] == "“rare” is too small to judge: it came with only 1 item."


def test_a_stray_inside_tag_is_a_reason():
    rows = [{"id": str(n), "tokens": ["in", "Kano"], "tags": ["O", "B-LOC" if n else "I-LOC"]} for n in range(9)]
    assert "IOB2 does not allow this tag here." in reasons(rows, "0")
    assert "IOB2 does not allow this tag here." not in reasons(rows, "1")


def test_the_users_probabilities_add_to_the_evidence():
    rows, _ = topic_rows(30, noise=0)
    chances = np.eye(3)[np.arange(30) % 3]
    chances[4] = [1, 0, 0]
    with create(rows, probabilities=chances, labels=list(TOPICS)) as project:
        first, second = project.next(2)
    assert first.id == "d4" and 0.5 > first.score > 3 * second.score  # its wording still speaks for its label
    assert "Your model's probabilities favour “sport”." in first.reasons


def test_a_server_ranks_on_n_grams_until_the_encoder_is_done(monkeypatch):
    rows, gold = topic_rows(240)
    encoded, jobs = [], []

    def embed(*_, **_options):
        encoded.append(True)
        return np.eye(3, 384, dtype="f4")[np.arange(240) % 3]

    monkeypatch.setattr(bundle, "embed", embed)
    with Project.create(None, rows, prepare=False) as project:
        project.workspace.use_background(jobs.append)
        cases = review(project, gold, 12)
        assert not encoded
        while jobs:
            jobs.pop()()
        cases += review(project, gold, 10)
    assert encoded and all(case.label != gold[case.id] for case in cases)


def test_a_corpus_too_large_to_rescore_at_once_is_covered_in_turns(monkeypatch):
    monkeypatch.setattr(DocumentSetup, "scan_size", 60)
    rows, gold = topic_rows(600)
    with create(rows) as project:
        assert sum(case.label != gold[case.id] for case in review(project, gold, 60)) >= 57


def test_a_wrong_label_is_replaced_and_not_just_removed_where_every_item_has_one():
    rows, gold = topic_rows(240)
    with create([row | {"label": [row["label"]]} for row in rows], task="multi") as project:
        cases = project.next(20)
    assert [case.suggestion for case in cases] == [[gold[case.id]] for case in cases]


def vague_rows(size):
    """Texts that only hint at their topic, with the right labels."""
    rng, words = random.Random(0), {topic: text.split() for topic, text in TOPICS.items()}
    topics = rng.choices(list(words), k=size)
    texts = [
        [rng.choice(words[topic if rng.random() < 0.4 else rng.choice(topics)]) for _ in range(5)] for topic in topics
    ]
    return [
        {"id": n, "text": " ".join(text), "label": topic}
        for n, (text, topic) in enumerate(zip(texts, topics, strict=True))
    ]


def test_a_careless_stretch_of_the_file_comes_first():
    rows, rng = vague_rows(1200), random.Random(1)
    spoiled = [row | {"label": rng.choice(list(TOPICS))} if 400 <= row["id"] < 600 else row for row in rows]
    wrong = {str(row["id"]) for row, right in zip(spoiled, rows, strict=True) if row != right}
    with create(spoiled) as in_order, create(rng.sample(spoiled, len(spoiled))) as shuffled:
        first, blind = in_order.next(60), shuffled.next(60)
    assert sum(str(case.id) in wrong for case in first) >= 8 + sum(str(case.id) in wrong for case in blind)
    assert any("rows around" in reason for reason in first[0].reasons)
    assert not any("rows around" in reason for case in blind for reason in case.reasons)


def test_sorting_a_file_by_label_or_text_leaves_the_scores_alone():
    rows, found = vague_rows(600), []
    for column in ("id", "label", "text"):
        with create(sorted(rows, key=lambda row: row[column])) as project:
            found.append({case.id: case.score for case in project.next(600)})
    assert found[1] == pytest.approx(found[0], abs=0.01) and found[2] == pytest.approx(found[0], abs=0.01)


def test_scores_soon_fall_when_the_suspects_keep_turning_out_right():
    rows, _ = sentences(600)
    with create(rows) as project:
        cases = review(project, {row["id"]: row["tags"] for row in rows}, 12)
    assert cases[0].score > 0.6 and max(case.score for case in cases[8:]) < 0.2


def test_a_word_that_occurs_once_has_a_reason():
    rows, _ = sentences()
    rows.append(
        {"id": "odd", "tokens": ["the", "zebra", "sees", "a", "cat"], "tags": ["DET", "DET", "VERB", "DET", "NOUN"]}
    )
    with create(rows) as project:
        (case,) = (case for case in project.next(800) if case.id == "odd" and list(case.positions) == [1])
    assert "Words with this form and context are usually labelled “NOUN”." in case.reasons


def shift_of_next(project):
    """How far, in log odds, the next case's score is from the learner's own."""
    (shown,) = project.next()
    own = project.case(shown.id)
    assess_cases(project.workspace, [own])
    return logit(shown.score) - logit(own.score)


def test_a_large_batch_shifts_the_scores_only_as_far_as_they_were_out(tmp_path):
    rng = random.Random(0)
    with create(vague_rows(1200), tmp_path / "project") as project:
        cases = project.next(300)
        for case in cases:
            project.answer(case, case.suggestion if rng.random() < expit(logit(case.score) + 1) else case.label)
        shift = shift_of_next(project)
        project.answer(project.next()[0], "art")
        assert shift_of_next(project) != pytest.approx(shift, abs=1e-3)
        project.undo()
        assert shift_of_next(project) == pytest.approx(shift, abs=1e-3)
    assert 0.4 < shift < 1.6
    with Project.open(tmp_path / "project") as project:
        assert shift_of_next(project) == pytest.approx(shift, abs=1e-3)
