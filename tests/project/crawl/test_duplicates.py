import json
import random
from itertools import pairwise

import numpy as np
import pytest
from crawls import page, prose, record, write_bundle, write_crawl, write_warc
from support import read_jsonl, topic_rows

from regild import Project
from regild.errors import InputError
from regild.features import minhash
from regild.features.minhash import HASHES, join_groups, near_groups, signatures
from regild.project.crawl.duplicates import counted_groups

LATER = "2026-01-12T10:00:00Z"


def jaccard(first, second):
    one, other = ({*text.split(), *pairwise(text.split())} for text in (first, second))
    return len(one & other) / len(one | other)


def edited(text, count, seed=0):
    words, rng = text.split(), random.Random(seed)
    for at in rng.sample(range(len(words)), count):
        words[at] = f"edit{at}"
    return " ".join(words)


def test_signatures_estimate_the_exact_jaccard_similarity():
    pairs = [(prose(seed), edited(prose(seed), seed % 40, seed)) for seed in range(200)]
    first, second = (signatures(texts) for texts in zip(*pairs, strict=True))
    errors = (first == second).sum(axis=1) / HASHES - [jaccard(*pair) for pair in pairs]
    assert abs(errors.mean()) < 0.01
    assert errors.std() < 0.05


def test_near_groups_join_small_edits_and_nothing_else():
    originals = [prose(seed) for seed in range(300)]
    texts = [*originals, *(edited(text, 1) for text in originals), *(edited(text, 25, 1) for text in originals)]
    original, slight, heavy = near_groups(signatures(texts)).reshape(3, -1)
    assert (original == slight).all()
    assert len({*original, *heavy}) == 600


def test_scripts_without_spaces_and_blank_texts():
    rng = random.Random(0)
    one, other = ("".join(chr(rng.randrange(0x4E00, 0x6000)) for _ in range(120)) for _ in range(2))
    groups = near_groups(signatures([one, one[:60] + "新" + one[60:], other, "", " "]))
    assert groups[0] == groups[1]
    assert len(set(groups)) == 4


def test_join_groups():
    assert join_groups(np.array([5, 5, 7, 8, 9]), np.array([0, 1, 1, 2, 3])).tolist() == [0, 0, 0, 1, 2]


@pytest.fixture
def crawl(tmp_path):
    def shaped(text, depth):
        return f"{'<div>' * depth}<p>{text}".encode()

    files = {f"other{seed}.html": shaped(prose(seed), seed) for seed in range(10, 16)} | {
        "bytes1.html": shaped(prose(1), 1),
        "bytes2.html": shaped(prose(1), 1),
        "text1.html": shaped(prose(2), 2),
        "text2.html": shaped(prose(2), 3),
        "tree1.html": shaped(prose(3), 4),
        "tree2.html": shaped(prose(4), 4),
        "near1.html": shaped(prose(5), 5),
        "near2.html": shaped(edited(prose(5), 1), 6),
    }
    with Project.create(tmp_path / "p", write_bundle(tmp_path / "crawl", files), encoder=None) as project:
        yield project


def test_groups_by_each_key(crawl):
    found = {group.kind: group.ids for group in crawl.duplicates()}
    assert found == {kind: [f"{kind}1.html", f"{kind}2.html"] for kind in ("bytes", "text", "tree", "near")}
    assert [group.kind for group in crawl.duplicates("near")] == ["near"]
    with pytest.raises(InputError, match="bytes, text, tree, near"):
        crawl.duplicates("fuzzy")


def test_conflicts_come_first(crawl, cli):
    for name, label in (("near1.html", "a"), ("tree1.html", "a"), ("tree2.html", "b")):  # a layout says nothing
        crawl.answer(crawl.case(name), label)
    assert crawl.duplicates(conflicts_only=True) == []
    crawl.answer(crawl.case("near2.html"), "b")
    (group,) = crawl.duplicates(limit=1)
    assert (group.kind, group.conflict, group.labels) == ("near", True, ["a", "b"])
    assert "4 groups, 1 with conflicting labels" in cli("duplicates", crawl.folder).out
    assert json.loads(cli("duplicates", crawl.folder, "--conflicts", "--json").out)[0]["ids"] == group.ids


def test_equal_pages_share_one_review_and_all_export(crawl, tmp_path):
    cases = crawl.next(100, mode="learn", method="random")
    assert sorted(case.id[:-6] for case in cases if "other" not in case.id) == [
        *("bytes", "near", "near", "text", "tree", "tree")
    ]
    crawl.answer_all((case, case.id) for case in cases)
    crawl.export(tmp_path / "out.jsonl")
    labels = {row["id"]: row["label"] for row in read_jsonl(tmp_path / "out.jsonl")}
    assert len(labels) == 14
    assert (labels["bytes2.html"], labels["text2.html"]) == ("bytes1.html", "text1.html")
    assert (labels["tree2.html"], labels["near2.html"]) == ("tree2.html", "near2.html")


def families(project):
    with project.workspace.synced():
        return project.workspace.pool.families


def test_families_hold_every_kind_of_duplicate(crawl):
    found = families(crawl)
    assert len(set(found)) == 10
    for group in crawl.duplicates():
        assert len({found[crawl.case(item_id).row] for item_id in group.ids}) == 1


def test_a_sites_layout_is_no_family(tmp_path):
    source = write_crawl(tmp_path / "a.warc", {f"http://a.test/{seed}": prose(seed) for seed in range(20)})
    with Project.create(None, source, encoder=None) as project:
        assert [(group.kind, group.size) for group in project.duplicates()] == [("tree", 20)]
        assert len(set(families(project))) == 20


def test_near_duplicates_of_test_items_are_not_learned_from():
    rows = [{"id": f"{seed}-{copy}", "text": edited(prose(seed), copy)} for seed in range(30) for copy in (0, 1)]
    with Project.create(None, rows, encoder=None) as project:
        held = project.next(10, mode="holdout")
        project.answer_all((case, "ab"[number % 2]) for number, case in enumerate(held))
        served = {case.id.split("-")[0] for case in project.next(100, mode="learn", method="random")}
    assert served
    assert served.isdisjoint(case.id.split("-")[0] for case in held)


def test_duplicates_with_conflicting_labels_are_suspects_in_any_corpus():
    rows, _ = topic_rows(noise=0)
    rows += [{"id": label, "text": prose(0, 12), "label": label} for label in ("sport", "money")]
    with Project.create(None, rows, encoder=None) as project:
        assert [group.ids for group in project.duplicates(conflicts_only=True)] == [["sport", "money"]]
        assert {case.id for case in project.next(2)} == {"sport", "money"}


def test_sentences_conflict_only_where_the_same_words_have_other_tags():
    rows = [{"tokens": ["a", "b"], "tags": tags} for tags in (["X", "Y"], ["X", "X"])]
    rows += [{"tokens": ["c", "d"], "tags": tags} for tags in (["X", "Y"], ["X", None])]
    with Project.create(None, rows, encoder=None) as project:
        assert [(group.ids, group.conflict) for group in project.duplicates()] == [
            (["1", "2"], True),
            (["3", "4"], False),
        ]


def test_a_page_crawled_again_is_a_snapshot(tmp_path):
    same, touched, changed = (f"http://a.test/{name}" for name in ("same", "touched", "changed"))
    first = {same: prose(1), touched: prose(2), changed: prose(3)}
    second = {same: prose(1), touched: edited(prose(2), 2), changed: "This domain has been seized"}
    with Project.create(None, write_crawl(tmp_path / "1.warc.gz", first), encoder=None) as project:
        project.answer_all((project.case(url), "shop") for url in first)
        report = project.add(write_crawl(tmp_path / "2.warc.gz", second, LATER))
        assert (report.added, report.updated, report.unchanged) == (0, 2, 1)
        project.add(write_crawl(tmp_path / "late.warc", {changed: "an older capture"}, "2026-01-08T10:00:00Z"))
        assert [(project.case(url).text, project.case(url).label) for url in first] == [
            (text, "shop") for text in second.values()
        ]
        assert project.next(1, mode="recheck")[0].id == changed
        project.export(tmp_path / "out.jsonl")
    assert {row["id"]: row["text"] for row in read_jsonl(tmp_path / "out.jsonl")} == second


def test_the_latest_capture_in_one_file_counts_wherever_it_stands(tmp_path):
    dates = ("2026-01-05T10:00:00Z", "2026-01-05T10:00:00.5Z", "2026-01-05T11:00:00+02:00")
    records = [record("http://a.test/", page(number), date=date) for number, date in enumerate(dates)]
    with Project.create(None, write_warc(tmp_path / "a.warc", records), encoder=None) as project:
        assert (project.status().items, project.case("http://a.test/").text) == (1, "1")


def test_folders_that_only_number_their_files_alike_hold_different_pages(tmp_path):
    weeks = [
        write_bundle(tmp_path / f"week{week}", {f"{n}.html": page(prose(10 * week + n)) for n in range(4)})
        for week in (1, 2)
    ]
    with Project.create(None, weeks[0], encoder=None) as project:
        assert project.add(weeks[1]).added == 4
        (weeks[0] / "0.html").write_bytes(page("This domain has been seized"))
        assert project.add(weeks[0]).updated == 1


@pytest.mark.parametrize("kept", [0, 1, 2])
def test_excluding_copies_leaves_the_kept_one_to_be_labelled(tmp_path, kept):
    urls = ["http://a.test/x?print=1", "http://a.test/x", "http://a.test/x?from=mail"]
    crawl = write_crawl(tmp_path / "c.warc", dict.fromkeys(urls, prose(0)))
    with Project.create(tmp_path / "p", crawl, encoder=None, labels=["a", "b"]) as project:
        (group,) = project.duplicates()
        assert (group.urls[0], group.rows[0], group.uninformative) == (urls[1], 1, False)
        copies = [project.case(name) for name in group.ids if name != group.ids[kept]]
        action = project.exclude(copies, uninformative=False)
        (case,) = project.next(5, mode="learn")
        assert case.id == group.ids[kept]
        project.answer(case, "a")
    with Project.open(tmp_path / "p") as project:
        project.export(tmp_path / "out.jsonl")
        assert [(row["url"], row["label"]) for row in read_jsonl(tmp_path / "out.jsonl")] == [(group.urls[kept], "a")]
        project.undo(action)
        assert (project.status().excluded, project.status().units) == (0, 1)
        project.exclude(case)  # a verdict on the text holds for every copy
        project.restore(project.case(group.ids[2]))
        assert (project.status().excluded, project.status().units) == (2, 1)


def test_repeated_login_and_error_pages_are_not_for_labelling(tmp_path):
    texts = ["Please sign in to continue", "Error 404: page not found", f"How to sign in. {prose(1)}", "Opening hours"]
    pages = {f"http://a.test/{number}/{copy}": text for number, text in enumerate(texts) for copy in "ab"}
    with Project.create(None, write_crawl(tmp_path / "c.warc", pages), encoder=None) as project:
        assert [group.uninformative for group in project.duplicates("bytes")] == [True, True, False, False]
        with project.workspace.synced():
            total, groups = counted_groups(project.workspace, "bytes", limit=1)
        assert (total, len(groups)) == (4, 1)


def test_a_conflict_is_in_the_labels_as_they_would_be_exported(model_says):
    rows = [{"text": text, "label": label} for text, label in zip("ppqq", "abaa", strict=True)]
    project = Project.create(None, rows, encoder=None)
    model_says({0: "b"}, {2: "b"})
    project.auto_correct()
    assert [group.labels for group in project.duplicates(conflicts_only=True)] == [["b (the model's)", "a"]]


def test_after_an_add_only_the_new_texts_are_signed(tmp_path, monkeypatch):
    rows = [{"id": f"d{seed}", "text": prose(seed), "label": "ab"[seed % 2]} for seed in range(20)]
    with Project.create(tmp_path / "p", rows, encoder=None, prepare=False) as project:
        assert project.duplicates() == []
        signed, sign = [], minhash._sign
        monkeypatch.setattr(minhash, "_sign", lambda texts: signed.extend(texts) or sign(texts))
        project.add([{"id": "new", "text": edited(prose(3), 1), "label": "a"}], prepare=False)
        assert [group.ids for group in project.duplicates()] == [["d3", "new"]]
        assert signed == [edited(prose(3), 1)]
        project.purge("d3")
        assert project.duplicates() == []
