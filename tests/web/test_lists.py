"""Groups, Browse, History and Labels."""

from web.corpora import parts_of_speech, project_of, topics
from web.driving import expect, press, saved, visit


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
