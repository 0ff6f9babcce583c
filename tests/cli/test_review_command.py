import json
import queue
import re
import webbrowser
from pathlib import Path
from urllib.request import url2pathname

import numpy as np
import pytest
from support import write_jsonl
from web.corpora import parts_of_speech, topics

from regild import Project
from regild.project.review.span_edits import case_at
from regild.web import access, server
from regild.web.invitations import find_invitation


@pytest.fixture
def review(cli, monkeypatch):
    """Run `regild review`, with `session(site)` in place of the reviewer's time at the page."""

    def run(*arguments, session=lambda site: None):
        monkeypatch.setattr(server, "run", lambda site, _listener: session(site))
        return cli("review", "--no-browser", "--port", 0, *arguments)

    return run


@pytest.fixture
def corpus(tmp_path):
    return write_jsonl(tmp_path / "news.jsonl", [{"text": row["text"], "label": row["label"]} for row in topics()])


def correct_first(site):
    site.project.answer(case_at(site.project.workspace, 0), "cookery")


def status(folder):
    with Project.open(folder) as project:
        return project.status()


def test_the_same_command_resumes_and_leaves_the_file_alone(review, corpus):
    before = corpus.read_bytes()
    assert "Created" in review(corpus, "--encoder", "none", session=correct_first).out
    for again in ([corpus, "--encoder", "none"], [corpus], [corpus.with_suffix(".regild")]):
        result = review(*again)
        assert (result.code, result.err) == (0, "")
    counts = status(corpus.with_suffix(".regild"))
    assert (counts.items, counts.corrected, corpus.read_bytes()) == (45, 1, before)


def test_a_changed_file_keeps_its_answers_and_exports_once(review, corpus, tmp_path):
    review(corpus, "--encoder", "none", session=correct_first)
    corpus.write_text(json.dumps({"text": "a new first row", "label": "sport"}) + "\n" + corpus.read_text())
    assert "1 new item" in review(corpus).out
    with Project.open(corpus.with_suffix(".regild")) as project:
        assert (project.status().items, project.status().corrected) == (46, 1)
        (exported,) = project.export(f"{tmp_path}/out/").files
    labels = [json.loads(line)["label"] for line in exported.read_text().splitlines()]
    assert (len(labels), labels[1]) == (46, "cookery")


def test_editing_one_tag_in_the_file_keeps_the_sentences_other_answers(review, tmp_path):
    rows = parts_of_speech()
    corpus = write_jsonl(tmp_path / "tags.jsonl", rows)
    review(corpus, session=lambda site: site.project.answer(site.project.case("cat", [2]), ["AUX"]))
    rows[0]["tags"][3] = "ADJ"
    assert "1 updated" in review(write_jsonl(corpus, rows)).out
    with Project.open(tmp_path / "tags.regild") as project:
        assert project.case("cat").tags == ["DET", "NOUN", "AUX", "ADJ", "PUNCT"]


def test_an_edit_is_noticed_in_either_of_two_files_with_one_name(review, tmp_path):
    files = []
    for language in ("en", "fr"):
        (tmp_path / language).mkdir()
        rows = [{"id": f"{language}{number}", "text": f"{language} {number}", "label": "a"} for number in range(3)]
        files.append(write_jsonl(tmp_path / language / "train.jsonl", rows))
    review(*files, "--encoder", "none")
    for file in files:
        file.write_text(file.read_text().replace('"a"', '"b"', 1))
        assert "1 updated" in review(*files).out


def test_another_file_with_the_same_stem_gets_its_own_project(review, corpus, tmp_path):
    (tmp_path / "news.csv").write_text("text,label\nhello,a\nbye,b\n")
    for file in (corpus, tmp_path / "news.csv", corpus, tmp_path / "news.csv"):
        assert review(file, "--encoder", "none").code == 0
    assert (status(tmp_path / "news.regild").items, status(tmp_path / "news.csv.regild").items) == (45, 2)


@pytest.mark.parametrize("option", [["--task", "multi"], ["--encoder", "other"], ["--db", "postgresql://db.invalid/x"]])
def test_an_option_that_resuming_cannot_obey_is_refused(review, corpus, option):
    review(corpus, "--encoder", "none")
    result = review(corpus, *option)
    assert result.code == 1
    assert option[0] in result.err
    assert "--project" in result.err


@pytest.mark.parametrize("option", [["--mode", "odd"], ["--method", "odd"], ["--public-url", "review.example"]])
def test_a_bad_option_is_refused_before_a_project_is_made(review, corpus, option):
    result = review(corpus, *option)
    assert (result.code, repr(option[1]) in result.err) == (1, True)
    assert list(corpus.parent.iterdir()) == [corpus]


def test_a_busy_port_is_named_or_passed_over(review, corpus, monkeypatch):
    with access.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in review(corpus, "--port", port).err
        monkeypatch.setattr(access, "DEFAULT_PORT", port)
        with access.listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] > port


def test_the_link_carries_a_lasting_token_that_other_accounts_cannot_read(cli, corpus, monkeypatch):
    opened, sites = queue.SimpleQueue(), []
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setattr(server, "run", lambda site, _listener: sites.append(site))
    for _ in range(2):
        (link,) = re.findall(r"http://\S+", cli("review", corpus, "--encoder", "none", "--port", 0).out)
        address = opened.get(timeout=30)
    assert link.endswith(f"/#token={sites[0].token}")
    assert sites[0].token == sites[1].token
    assert sites[0].token not in address
    assert link in Path(url2pathname(address.removeprefix("file://"))).read_text()
    files = [file for file in corpus.with_suffix(".regild").rglob("*") if file.is_file()]
    assert {file.stat().st_mode & 0o077 for file in files if sites[0].token.encode() in file.read_bytes()} == {0}


def test_links_are_made_listed_and_revoked(review, cli, corpus):
    folder = corpus.with_suffix(".regild")
    assert "regild invite" in review(corpus, "--encoder", "none", "--sign-in").out
    link = cli("invite", folder, "Zoë", "--url", "https://review.example").out.strip()
    address, token = link.split("/#invite=")
    with Project.open(folder) as project:
        invited = find_invitation(project.workspace, token)
        assert (address, invited.reviewer, invited.role) == ("https://review.example", "Zoë", "reviewer")
        cli("invite", folder, "Lee", "--role", "lead")
        assert re.search(r"Zoë\W+reviewer.*Lee\W+lead", cli("invitations", folder).out, re.DOTALL)
        assert cli("revoke", folder, "Zoë").code == 0
        assert find_invitation(project.workspace, token) is None
    assert "no sign-in link" in cli("revoke", folder, "Zoë").err


def test_the_queue_keeps_to_a_split_that_exists(review, tmp_path):
    rows = [row | {"split": ["train", "test"][number % 2]} for number, row in enumerate(topics())]
    corpus, sites = write_jsonl(tmp_path / "news.jsonl", rows), []
    review(corpus, "--encoder", "none", "--split", "test", session=sites.append)
    assert sites[0].where == {"split": ["test"]}
    assert "Choose from: 'train', 'test'" in review(corpus, "--split", "dev").err


def test_own_matrices_are_stored_and_serve_the_next_review_too(review, corpus, tmp_path):
    labels = [row["label"] for row in topics()]
    marks = np.array([[name == label for name in sorted(set(labels))] for label in labels], float)
    np.save(tmp_path / "vectors.npy", marks)
    np.save(tmp_path / "chances.npy", (marks + 0.1) / (marks + 0.1).sum(axis=1, keepdims=True))
    own = ["--embeddings", tmp_path / "vectors.npy", "--probabilities", tmp_path / "chances.npy"]
    assert review(corpus, "--encoder", "none", *own).code == 0
    seen = []
    review(
        corpus, session=lambda site: seen.extend([site.project.case("1"), site.project.workspace.pool.features.dense])
    )
    assert (seen[0].other_labels, seen[1].tolist()) == ({"probabilities": labels[0]}, marks.tolist())
