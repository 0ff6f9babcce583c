"""Suggestions and corrections keep entity tags valid, under every scheme."""

import random

import pytest
from support import read_jsonl

from regild import Project
from regild.corpus.iob import Span, invalid_positions, write_spans

WORDS = {"PER": "Ada Bela Cyd Dov van", "LOC": "Kano Lagos Oslo New of", "": "we met saw the of van in"}
every_scheme = pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOE2", "IOBES", "BILOU"])


def crowded(scheme, size=120):
    """Entities that touch, with missed, cut and mistyped ones. Every seventh sentence has a tag chosen at random."""
    rng, rows, gold = random.Random(0), [], {}
    for number in range(size):
        tokens, right, given = [], [], []
        for kind in rng.choices(list(WORDS), k=4):
            start = len(tokens)
            tokens += rng.sample(WORDS[kind].split(), rng.randint(1, 3))
            if kind:
                right.append(span := Span(start, len(tokens), kind))
                cut = span._replace(stop=start + 1), span._replace(start=len(tokens) - 1), span._replace(kind="LOC")
                given += rng.choice([[span], [span], [span], [], [rng.choice(cut)]])
        gold[f"s{number}"], tags = (write_spans(found, len(tokens), scheme) for found in (right, given))
        if number % 7 == 0:
            tags[rng.randrange(len(tags))] = rng.choice(gold[f"s{number}"])
        rows.append({"id": f"s{number}", "tokens": tokens, "tags": tags})
    return rows, gold


def tags_of(project, folder):
    project.export(folder / "out.jsonl", overwrite=True)
    return {row["id"]: row["tags"] for row in read_jsonl(folder / "out.jsonl")}


def taught(scheme):
    rows, gold = crowded(scheme)
    project = Project.create(None, rows, encoder=None)
    project.answer_all((project.case(row["id"]), gold[row["id"]]) for row in rows[1:41:2])
    assert project.status().scheme == scheme
    return project


@every_scheme
@pytest.mark.parametrize("mode", ["fix", "teach"])
def test_any_share_of_a_batchs_suggestions_keeps_valid_tags_valid(scheme, mode, tmp_path):
    with taught(scheme) as project:
        before, cases = tags_of(project, tmp_path), project.next(200, mode=mode)
    places = [(case.id, position) for case in cases for position in case.positions]
    assert len(places) == len(set(places))
    assert sum(case.suggestion != case.label for case in cases) > 30
    for seed in range(8):
        tags = {name: list(sentence) for name, sentence in before.items()}
        for case in random.Random(seed).sample(cases, len(cases)):
            was_valid = not invalid_positions(tags[case.id], scheme)
            for position, tag in zip(case.positions, case.suggestion, strict=True):
                tags[case.id][position] = tag
            assert not (was_valid and invalid_positions(tags[case.id], scheme)), (before[case.id], case)


@every_scheme
def test_any_share_of_the_corrections_keeps_valid_tags_valid(scheme, tmp_path):
    with taught(scheme) as project:
        valid = [name for name, tags in tags_of(project, tmp_path).items() if not invalid_positions(tags, scheme)]
        for options in ({}, {"min_confidence": 0.7}, {"leave_out": [("O", "PER"), ("LOC", "PER")]}):
            assert project.auto_correct(**options).changed
            tags = tags_of(project, tmp_path)
            assert not [name for name in valid if invalid_positions(tags[name], scheme)]
