"""Groups, Browse, History, Labels and Overview."""

from web.corpora import entities, parts_of_speech, project_of, topics
from web.driving import expect, press, saved, shown_id, visit


def test_browse_and_history_are_as_they_were_left_on_the_way_back(serve, open_page):
    project = project_of(topics(70))
    for case in project.next(60):
        project.answer(case, case.label)
    page = open_page(serve(project))
    page.wait_for_selector("[data-seen]")
    for screen, more in (("browse", "Show more"), ("history", "Show older")):
        visit(page, f"#/{screen}")
        page.get_by_role("button", name=more).click()
        link = page.locator(".rows a").nth(55)
        link.click()
        press(page, "Escape")
        expect(link).to_be_focused()
        expect(link).to_be_in_viewport()


def test_undo_works_after_a_group_is_finished(serve, open_page):
    project = project_of(parts_of_speech())
    page = open_page(serve(project) + "/groups")
    page.wait_for_selector(".groups-screen")
    page.evaluate("""() => {
        const link = Object.assign(document.createElement("a"), { href: "#/pattern?old=VERB&new=AUX&words=is" });
        document.body.appendChild(link).click();
    }""")
    press(page, "Enter")
    page.wait_for_selector(".groups-screen")
    assert len(project.changes()) == 12
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Undone")
    saved(page)
    assert project.changes() == []


def test_a_merge_keeps_the_other_definition_and_a_drag_does_not_close_its_dialog(serve, open_page):
    project = project_of(topics())
    project.define_label("money", "Markets.")
    project.define_label("science", "Research.")
    page = open_page(serve(project) + "/labels")
    page.get_by_role("button", name="Edit science").click()
    page.get_by_label("Name").fill("Money")
    expect(page.locator("dialog")).to_contain_text("“money” exists already")
    page.get_by_label("Name").fill("money")
    page.get_by_label("Definition").fill("")
    page.get_by_label("Name").hover()
    page.mouse.down()
    page.mouse.move(5, 400)
    page.mouse.up()
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".label-row").first).to_contain_text("Markets.")
    expect(page.locator(".label-row")).to_have_count(2)
    page.keyboard.press("u")
    expect(page.locator(".label-row")).to_contain_text(["Markets.", "Research.", "No definition"])


def test_a_target_is_asked_for_and_refused_in_per_cent(serve, open_page):
    project = project_of(topics())
    page = open_page(serve(project) + "/overview")
    page.get_by_role("button", name="Set a target").click()
    for typed, outcome in (("0", "dialog .problem:has-text('such as 1 for')"), ("2", ".target")):
        page.get_by_label("Per cent").fill(typed)
        page.keyboard.press("Enter")
        page.wait_for_selector(outcome)
    assert project.estimate().target.error_rate == 0.02


def test_of_identical_pages_the_original_stays_and_login_pages_all_go(serve, open_page):
    urls = ["https://example.org/a?print=1", "https://example.org/a", "https://example.org/a?ref=feed"]
    pages = [{"id": f"a{n}", "url": url, "html": "<p>The striker scored in the cup."} for n, url in enumerate(urls)]
    logins = [{"id": f"l{n}", "html": "<h1>404 Not Found</h1>", "label": "sport" if n else "money"} for n in range(2)]
    project = project_of([*pages, *logins])
    page = open_page(serve(project) + "/groups")
    page.get_by_role("link", name="striker").click()
    expect(page.locator(".checklist li:not(:has(:checked)) .item-id")).to_have_text(["a1", urls[1]])
    press(page, "Enter")
    page.locator("section", has_text="Uninformative items").get_by_role("link", name="404").click()
    expect(page.locator(".list-footer")).to_contain_text("Exclude 2")
    press(page, "Enter")
    page.wait_for_selector(".groups-screen")
    assert {hit.case.id for hit in project.search(state="excluded").hits} == {"a0", "a2", "l0", "l1"}


def test_long_lists_of_groups_and_copies_say_so_and_go_on(serve, open_page):
    pairs = [{"text": f"text {number}", "label": "a"} for number in range(55)] * 2
    project = project_of([*pairs, *[{"text": "the very same words", "label": "b"}] * 130])
    page = open_page(serve(project) + "/groups")
    expect(page.locator("main")).to_contain_text("56 groups")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".hits li")).to_have_count(56)
    page.get_by_role("link", name="very same").click()
    expect(page.locator(".screen-head")).to_contain_text("1 to 6 of 130")


def test_an_excluded_item_says_so_and_is_restored_by_its_button_or_an_answer(serve, open_page):
    project = project_of(topics())
    project.exclude([project.case("d0"), project.case("d1")], reviewer="al")
    page = open_page(serve(project) + "/overview")
    expect(page.locator("main")).to_contain_text("leaves out 2 excluded items")
    visit(page, "#/item?row=0")
    page.get_by_role("button", name="Restore").click()
    visit(page, "#/item?row=1")
    expect(page.locator(".notice")).to_contain_text("Excluded")
    press(page, "3")
    saved(page)
    assert (project.status().excluded, project.case("d1").label) == (0, "sport")
    visit(page, "#/history")
    assert page.locator("select option").all_inner_texts() == ["Everyone", "reviewer", "al"]


def test_history_and_browse_tell_merges_grown_entities_and_notes(serve, open_page):
    project = project_of(entities())
    project.retag(project.case("cat", [0, 1]), [(0, 3, "PER")])
    project.note(project.case("dog", [4]), "ask the vet")
    project.rename_label("LOC", "PER")
    page = open_page(serve(project) + "/history")
    lines = ["MergedB-LOC→B-PER", "ask the vet", "Ada LovelacePERsawO→Ada Lovelace sawPER"]
    expect(page.locator(".action")).to_contain_text(lines)
    visit(page, "#/browse?text=vet")
    expect(page.locator(".hits li")).to_contain_text(["ask the vet"])


def test_fields_and_metadata_are_shown_and_kept_to(serve, open_page):
    rows = [
        {"id": row["id"], "premise": row["text"], "hypothesis": f"Claim {number}.", "label": row["label"]}
        | {"split": "test" if number < 9 else "train", "vendor": ["acme", "globex"][number % 2]}
        for number, row in enumerate(topics())
    ]
    project = project_of(rows)
    page = open_page(serve(project))
    press(page, "m")
    for part in ("test (9)", "globex (22)"):
        page.get_by_label("Keep to").select_option(label=part)
    page.get_by_role("button", name="Use this queue").click()
    served = set()
    for _ in range(4):
        served.add(item := shown_id(page))
        expect(page.locator(".text-field")).to_contain_text(["premise", f"hypothesisClaim {item[1:]}."])
        expect(page.locator(".facts")).to_have_text("splittestvendorglobex")
        press(page, "Space")
    expect(page.locator(".card")).to_contain_text("Nothing is waiting")
    assert served == {"d1", "d3", "d5", "d7"}
    visit(page, "#/item?row=0")
    page.get_by_role("link", name="acme").click()
    expect(page.locator(".list-summary")).to_contain_text("23 results")
    page.get_by_label("Keep to").select_option(label="test (9)")
    expect(page.locator(".hits li")).to_have_count(5)


def test_the_overview_shows_findings_with_examples_and_a_next_step(serve, open_page):
    twins = [{"id": name, "text": "the very same text", "label": name} for name in ("money", "sport")]
    page = open_page(serve(project_of([*topics(90), *twins])) + "/overview")
    expect(page.locator(".findings li").first).to_contain_text("Labels that look wrong")
    conflict = page.locator(".findings > li", has_text="conflicting labels")
    conflict.get_by_text("Examples").click()
    expect(conflict.get_by_role("link", name="the very same text")).to_be_visible()
    conflict.get_by_role("link", name="Groups").click()
    expect(page.locator(".groups-screen")).to_contain_text("labels differ")
