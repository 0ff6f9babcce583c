"""The page in Chromium: its main paths."""

import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

from support import require_module, topic_rows, write_jsonl
from web.corpora import NOUNS, entities, multi_label, parts_of_speech, project_of, topics
from web.driving import expect, labels_of, press, saved, shown_id, visit

from regild import Project
from regild.project.review.pattern_scope import Pattern
from regild.project.review.patterns import weigh_pattern
from regild.project.review.span_edits import case_at

MARKUP = '<img src="/bait" onerror="window.hit=1"><script>window.hit=1</script><link rel=prefetch href=/bait>'


def test_each_answer_is_one_key_and_undo_brings_the_case_back(serve, open_page):
    project = project_of(topics())
    (first,) = project.next()
    page = open_page(serve(project))
    assert shown_id(page) == first.id
    expect(page.locator(".evidence")).to_contain_text(first.reasons[0])
    ids = []
    for key in ("Enter", "Space", "2", "s", "x"):
        ids.append(shown_id(page))
        press(page, key)
    saved(page)
    actions = project.history()[::-1]
    assert [(action.kind, action.changes[0].id) for action in actions] == list(
        zip(["answer", "answer", "answer", "skip", "exclude"], ids, strict=True)
    )
    kept = actions[1].changes[0].before
    assert labels_of(project, *ids[:3]) == [first.suggestion, kept, "science"]

    for item in reversed(ids):
        page.keyboard.press("u")
        assert shown_id(page) == item
    saved(page)
    assert (project.status().reviewed, project.status().excluded, project.changes()) == (0, 0, [])


def test_labels_are_found_among_a_thousand_and_made_only_on_purpose(serve, open_page):
    project = project_of(topics(), labels=[f"topic {number}" for number in range(1000)])
    page = open_page(serve(project))
    first = shown_id(page)
    page.keyboard.type("ltopic 77\n")
    second = shown_id(page)
    page.keyboard.type("lsprot\n")
    expect(page.locator("dialog")).to_contain_text("No label matches")
    page.keyboard.press("Shift+Enter")
    saved(page)
    assert labels_of(project, first, second) == ["topic 77", "sprot"]
    assert len(project.history()) == 2


def test_a_key_never_answers_a_case_that_was_not_painted(serve, open_page):
    project = project_of(topics())
    page = open_page(serve(project))
    first = shown_id(page)
    page.wait_for_load_state("networkidle")
    page.evaluate(
        "for (const key of '     ') document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))"
    )
    expect(page.locator("#toast")).to_contain_text("Not taken")
    second = shown_id(page)
    for _ in range(4):  # held down
        page.keyboard.down("Space")
        shown_id(page)
    page.keyboard.up("Space")
    saved(page)
    assert [action.changes[0].id for action in project.history()] == [second, first]


def test_multi_label_edits_a_note_and_undo_survive_a_reload(serve, open_page):
    project = project_of(multi_label())
    page = open_page(serve(project))
    item = shown_id(page)
    ticked = set(project.case(item).label)
    press(page, "1", "2", "d", "n")
    page.keyboard.type("see sources\n")
    page.reload()
    assert shown_id(page) == item
    press(page, "Enter")
    saved(page)
    (change,) = project.history()[1].changes
    assert (set(project.case(item).label), change.note, change.difficult) == (
        ticked ^ {"money", "news"},
        "see sources",
        True,
    )
    page.reload()
    press(page, "u")
    saved(page)
    assert (shown_id(page), project.status().reviewed) == (item, 0)


def test_any_span_of_the_sentence_can_be_fixed(serve, open_page):
    project = project_of(entities())
    page = open_page(serve(project) + "/item?row=0&at=6&at=7")
    page.click(".word[data-at='0']")
    press(page, "1")  # O: "Lovelace" is now the whole name
    press(page, "ArrowLeft", "Shift+ArrowLeft", "3")  # PER for "cat in"
    press(page, "2")  # LOC for the case itself, which answers it
    saved(page)
    assert project.case("cat").tags == ["O", "B-PER", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def test_a_pattern_is_offered_unticked_applied_and_undone(serve, open_page):
    project = project_of(parts_of_speech(), labels=["AUX"])
    project.answer(project.case("cat", [2]), ["AUX"])
    page = open_page(serve(project))
    while page.wait_for_selector("[data-seen] [data-asked]").inner_text() != "is":
        press(page, "s")
    page.keyboard.type("laux\n")
    expect(page.locator(".offer")).to_contain_text("10 more")
    press(page, "p")
    expect(page.locator(".checklist li")).to_have_count(6)  # few, while two answers are all the evidence
    spared = page.locator(".checklist .before").nth(1).inner_text().split()[-1]
    press(page, "b", "Enter")
    expect(page.locator("main")).to_contain_text("5 changed so far")
    while page.wait_for_selector("[data-seen]").query_selector(".checklist"):
        press(page, "Enter")
    assert {change["id"] for change in project.changes()} == set(NOUNS) - {spared}
    last = project.history()[0]
    press(page, "u")
    saved(page)
    assert (last.mode, len(project.changes())) == ("pattern", len(NOUNS) - 1 - last.size)


def test_rows_below_the_window_are_not_applied_unseen(serve, open_page):
    project = project_of(parts_of_speech())
    page = open_page(serve(project) + "/pattern?old=VERB&new=AUX&words=is", viewport={"width": 900, "height": 290})
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("had not been on the screen")
    assert project.changes() == []
    for _ in range(3):
        if not project.changes():
            page.wait_for_timeout(100)
            press(page, "Enter")
            saved(page)
    assert weigh_pattern(project.workspace, Pattern("VERB", "AUX", ("is",))).size == len(NOUNS) - 5


def test_a_text_cannot_turn_itself_backwards(serve, open_page):
    page = open_page(serve(project_of([{"id": "a\u202elmth.exe", "text": "log in \u202ehere", "label": "x"}])))
    visit(page, "#/item?row=0")
    assert (shown_id(page), page.inner_text(".prose")) == ("almth.exe", "log in here")


@contextmanager
def running(*arguments):
    command = [sys.executable, "-m", "regild", "review", "--no-browser", "--encoder", "none", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            process.kill()


def test_answers_given_while_the_server_is_down_outlive_it_and_the_tab(open_page, tmp_path):
    corpus = write_jsonl(tmp_path / "news.jsonl", topics())
    with running(corpus, "--port", 0) as address:
        page = open_page(address)
        shown_id(page)
    ids = []
    for _ in range(2):
        ids.append(shown_id(page))
        press(page, "1")
    expect(page.locator("#trouble")).to_contain_text("2 changes not saved yet")
    context = page.context
    page.close()
    with running(corpus, "--port", urlsplit(address).port):
        page = context.new_page()
        page.goto(address.partition("#")[0])
        assert shown_id(page) not in ids
    with Project.open(tmp_path / "news.regild") as project:
        assert labels_of(project, *ids) == ["money", "money"]
        assert len(project.history()) == 2


def test_a_save_whose_reply_is_lost_is_retried_and_a_refused_one_is_shown(serve, open_page):
    project = project_of(topics())
    page = open_page(serve(project))
    page.route("**/api/answer", lambda route: (route.fetch(), route.abort()), times=2)
    press(page, "Space")
    expect(page.locator("#trouble")).to_contain_text("being retried")
    saved(page)
    assert len(project.history()) == 1

    project.purge(shown_id(page))
    press(page, "Space")
    expect(page.locator("#trouble")).to_contain_text("purged")
    page.get_by_role("button", name="Discard").click()
    saved(page)


def test_markup_is_only_ever_text(serve, open_page):
    rows = [
        {"id": f"{MARKUP}{n}", "text": f"{MARKUP} {row['text']}", "label": MARKUP + row["label"]}
        for n, row in enumerate(topics(12) * 2)
    ]
    project = project_of(rows)
    project.define_label(rows[0]["label"], MARKUP, reviewer=MARKUP)
    project.answer(case_at(project.workspace, 0), rows[1]["label"], reviewer=MARKUP, note=MARKUP)
    page = open_page(serve(project, reviewer=MARKUP))
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    for screen in (
        "review",
        "browse?text=<img",
        "item?row=0",
        "history",
        "groups",
        "overview",
        "labels",
        "pattern?new=x&words=<img",
    ):
        visit(page, f"#/{screen}")
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, main script, main link").count() == 0
    assert page.evaluate("window.hit") is None
    assert not [url for url in fetched if "/api/" not in url and url.endswith("bait")]


def test_search_history_labels_and_download(serve, open_page, tmp_path):
    rows = topics()
    project = project_of(write_jsonl(tmp_path / "news.jsonl", rows), tmp_path / "p")
    page = open_page(serve(project))
    shown_id(page)
    page.keyboard.type("/d7")
    expect(page.locator(".hits li")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    press(page, "3")
    saved(page)
    assert project.case("d7").label == "sport"

    page.wait_for_selector(".browse-screen")
    visit(page, "#/labels")
    page.get_by_role("button", name="Edit science").click()
    page.get_by_label("Name").fill("money")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".label-row")).to_have_count(2)
    visit(page, "#/history")
    page.get_by_role("button", name="Undo").first.click()
    expect(page.locator(".action").first).to_contain_text("Undone")

    visit(page, "#/overview")
    with page.expect_download() as download:
        page.get_by_role("button", name="Corrected corpus").click()
    rows[7]["label"] = "sport"
    assert download.value.suggested_filename == "corrected-news.jsonl"
    assert download.value.path().read_text() == write_jsonl(tmp_path / "expected", rows).read_text()


def test_labelling_starts_from_no_labels_at_all(serve, open_page):
    project = project_of([{"id": row["id"], "text": row["text"]} for row in topics()], task="single")
    page = open_page(serve(project))
    first = shown_id(page)
    page.keyboard.type("lsport\n")
    expect(page.locator(".chip").first).to_contain_text("sport")
    second = shown_id(page)
    press(page, "1")
    saved(page)
    assert labels_of(project, first, second) == ["sport", "sport"]
    visit(page, "#/overview")
    expect(page.locator("main")).to_contain_text("Learning curve")
    assert "errors" not in page.inner_text("main").lower()
    assert page.locator(".problem").count() == 0


def test_a_new_label_outlasts_an_older_list_of_labels(serve, open_page):
    project = project_of([{"id": row["id"], "text": row["text"]} for row in topics()], task="single")
    page, held = open_page(serve(project)), []
    shown_id(page)
    page.route("**/api/labels", lambda route: held.append((route, route.fetch())))
    with page.expect_request("**/api/labels"):
        page.keyboard.press("l")
    while not held:
        page.wait_for_timeout(10)
    page.keyboard.type("sport\n")
    second, (route, older) = shown_id(page), held[0]
    route.fulfill(response=older)
    page.wait_for_timeout(100)
    press(page, "1")
    saved(page)
    assert labels_of(project, second) == ["sport"]


def test_duplicates_and_blank_pages_are_settled_as_groups(serve, open_page):
    copies = [{"id": f"c{n}", "text": "the very same text", "label": "money" if n else "sport"} for n in range(3)]
    blanks = [{"id": f"b{n}", "text": " ", "label": "sport"} for n in range(2)]
    project = project_of([*topics(), *copies, *blanks])
    page = open_page(serve(project) + "/groups")
    for row in ("labels differ", "nothing to label"):
        page.get_by_role("link", name=row).click()
        press(page, "Enter")
        page.wait_for_selector(".groups-screen")
    assert (labels_of(project, "c0", "c1"), project.status().excluded) == (["money", "money"], 2)


def test_pages_that_share_only_a_layout_start_unticked(serve, open_page):
    project = project_of([{"id": row["id"], "html": f"<p>{row['text']}", "label": row["label"]} for row in topics(4)])
    page = open_page(serve(project) + "/groups")
    page.get_by_role("link", name="one layout").click()
    press(page, "Enter")
    page.wait_for_selector(".groups-screen")
    assert project.history() == []


def test_no_screen_has_a_serious_accessibility_finding_or_scrolls_sideways(serve, open_page):
    axe = require_module("axe_playwright_python.sync_playwright").Axe()
    documents, tokens = project_of(multi_label()), project_of(entities())
    documents.answer(case_at(documents.workspace, 0), ["money"], reviewer="al", note="odd", difficult=True)
    documents.undo(documents.answer(case_at(documents.workspace, 1), ["money"]))
    documents.answer(case_at(documents.workspace, 2), ["money"], reviewer="bo")

    def check(page, where):
        violations = axe.run(page).response["violations"]
        serious = [
            (one["id"], one["nodes"][0]["html"]) for one in violations if one["impact"] in ("serious", "critical")
        ]
        assert not serious, where
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), where

    addresses = serve(documents), serve(tokens)
    for scheme, width in (("light", 1280), ("dark", 360)):
        page = open_page(addresses[0], color_scheme=scheme, viewport={"width": width, "height": 800})
        for key in ("l", "m", "?"):
            press(page, key)
            check(page, key)
            page.keyboard.press("Escape")
        for screen in (
            "review",
            "browse",
            "history",
            "groups",
            "overview",
            "corrections",
            "labels",
            "pattern?new=sport&words=goal",
        ):
            visit(page, f"#/{screen}")
            check(page, screen)
        page.goto(addresses[1])
        press(page, "ArrowRight")
        check(page, "tokens")


def test_the_queue_shows_progress_and_ends_with_the_skipped_items_and_the_download(serve, open_page, tmp_path):
    rows, gold = topic_rows(60, noise=0)
    project = project_of(write_jsonl(tmp_path / "news.jsonl", rows), tmp_path / "p")
    for case in project.next(57, reviewer="al"):
        project.answer(case, gold[case.id])
    page = open_page(serve(project))
    expect(page.locator(".tally")).to_contain_text("57 of 60 reviewed")
    expect(page.locator(".notice")).to_contain_text("The last 50 reviews found 0 errors")
    skipped = shown_id(page)
    press(page, "s", "Space", "Space")
    page.get_by_role("button", name="Go through the 1 skipped").click()
    assert shown_id(page) == skipped
    press(page, "Space")
    expect(page.locator(".card")).to_contain_text("Every item has been reviewed")
    with page.expect_download():
        page.get_by_role("button", name="Corrected corpus").click()
    assert len(project.history(limit=100)) == 61
