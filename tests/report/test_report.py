import re
import shutil

import pytest
from support import require, require_module, topic_rows

from regild import Project
from regild.report import render_report

HOSTILE = '<script>alert(1)</script><img src="http://127.0.0.1:9/x" onerror=alert(2)>{{ 7*7 }}\u202e\x1b'
SECTIONS = [
    "What the estimate rests on",
    "Kinds of fault",
    "What a check finds",
    "Errors found as the work went on",
    "Corrections",
    "Error rates by label",
    "Data map",
    "Duplicates",
    "Agreement between reviewers",
    "Learning curve",
    "Drift",
]


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A project with something for every section. Each text, id and file name holds the word "secret"."""
    rows, gold = topic_rows(300, 0.2)
    rename = {"sport": f"sport{HOSTILE}"}
    gold = {f"secret-{item}{HOSTILE}": rename.get(label, label) for item, label in gold.items()}
    rows = [
        {
            "id": item,
            "text": f"secret {HOSTILE} {row['text']}",
            "label": rename.get(row["label"], row["label"]) if number < 200 else None,
        }
        for number, (item, row) in enumerate(zip(gold, rows, strict=True))
    ]
    rows[1]["text"] = rows[0]["text"]
    with Project.create(tmp_path_factory.mktemp("report") / "secret.regild", rows, encoder=None) as project:
        project.plan_audit(60)
        for mode in ("audit", "fix", "holdout"):
            cases = project.next(60, mode=mode)
            project.answer_all(((case, gold[case.id]) for case in cases), note="secret")
        project.answer_all(((case, gold[case.id]) for case in cases[:20]), reviewer=HOSTILE)
        project.add([{"id": f"secret{n}", "text": f"secretword flour butter oven whisk {n}"} for n in range(60)])
        project.set_target(error_rate=0.5)
        yield project


@pytest.fixture
def browser():
    chromium = shutil.which("chromium")
    require(chromium, "Chromium is not installed")
    with require_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def headings(page):
    return re.findall("<h2>(.*?)</h2>", page)


def test_every_section_is_there_with_the_estimates_figures(busy):
    page, estimate = render_report(busy), busy.estimate()
    assert headings(page) == SECTIONS
    assert f"{estimate.low} to {estimate.high}" in page
    assert all(words in page for words in ("A fixed-size interval", "taken to be right", "is met", "secretword"))


def test_the_switch_leaves_out_every_text_and_id(busy, cli, tmp_path):
    assert cli("report", busy.folder, "-o", tmp_path / "report.html", "--no-text").code == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert headings(page) == SECTIONS
    assert not re.search("secret|flour|striker|records", page)


def test_in_a_browser_it_is_styled_runs_nothing_and_fetches_nothing(busy, browser, tmp_path):
    path, events = tmp_path / "report.html", []
    path.write_text(render_report(busy), encoding="utf-8")
    page = browser.new_page(viewport={"width": 400, "height": 800})
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    assert page.locator("script, img, a, iframe, link").count() == 0
    assert "<script>alert(1)</script>" in page.inner_text("main")
    assert "\u202e" not in page.content()
    assert page.evaluate("getComputedStyle(document.querySelector('.tiles')).display") == "grid"
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    page.close()


@pytest.mark.parametrize(
    "rows",
    [
        [{"text": "only one", "label": "a"}],
        [{"text": f"no label {n}"} for n in range(5)],
        [{"text": f"text {n}", "labels": ["a", "b"][: n % 3]} for n in range(30)],
        [{"text": f"text {n}", "labels": []} for n in range(5)],
        [{"tokens": ["Ann", "ran", str(n)], "tags": ["B-PER", "O", "O"]} for n in range(30)],
    ],
)
def test_any_project_has_a_report_at_any_stage(rows):
    project = Project.create(None, rows, encoder=None)
    assert "Wrong labels left" not in render_report(project)
    for count in (3, 1000):
        for case in project.next(count, mode="audit"):
            project.answer(case, {"single": "b", "multi": ["b"], "tokens": ["O"] * len(case.positions)}[project.task])
        page = render_report(project)
        assert not re.search(r"\b(nan|None|inf)\b", page.partition("</style>")[2])
    assert "Every label has been reviewed" in page or "Nothing is labelled" in page


def test_the_report_cannot_replace_a_corpus(busy, cli, tmp_path):
    corpus = tmp_path / "news.jsonl"
    corpus.write_text("mine")
    assert ".html" in cli("report", busy.folder, "-o", corpus).err
    assert corpus.read_text() == "mine"


def test_a_corpus_that_came_without_labels_is_not_called_reviewed():
    project = Project.create(None, [row | {"label": None} for row in topic_rows(12)[0]], encoder=None)
    project.answer(project.case("d0"), "sport")
    page = render_report(project)
    assert re.search(r"<h1>\s*1 of 12 items are labelled", page)
    assert "Corrected" not in page
