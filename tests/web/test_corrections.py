"""Teaching the model, applying its corrections, and auditing them."""

import pytest
from support import topic_rows
from web.corpora import entities, project_of, topics
from web.driving import expect, labels_of, press, saved, shown_id, visit

DIGITS = {"money": "1", "science": "2", "sport": "3"}


def confused():
    """(rows, gold): many texts on sport are labelled money, and many on science are labelled sport."""
    rows, gold = topic_rows(300, noise=0)
    for row in rows[:120]:
        row["label"] = {"sport": "money", "science": "sport"}.get(row["label"], row["label"])
    return rows, gold


def test_a_new_user_teaches_leaves_a_kind_out_applies_and_undoes(serve, open_page):
    rows, gold = confused()
    project = project_of(rows)
    page = open_page(serve(project))
    page.get_by_role("button", name="Teach the model to correct the rest").click()
    expect(page.locator(".notice")).to_contain_text("No correction is ready")
    expect(page.locator("[data-seen] .badge")).to_have_text("Teach")
    for case in project.next(40, mode="teach", reviewer="al"):
        project.answer(case, gold[case.id])
    press(page, DIGITS[gold[shown_id(page)]])
    expect(page.locator(".notice")).to_contain_text("corrections are ready")
    assert project.status().auto_corrected == 0

    page.get_by_role("link", name="Look them over").click()
    kinds = {(kind.old, kind.new): kind for kind in project.auto_correct(dry_run=True).kinds}
    expect(page.locator(".kind")).to_have_count(len(kinds))
    expect(page.locator(".kinds")).to_contain_text(kinds["money", "sport"].examples[0].text)
    page.get_by_role("checkbox", name="sport to science").uncheck()
    count = sum(kind.count for kind in kinds.values()) - kinds["sport", "science"].count
    page.get_by_role("button", name=f"Apply {count} corrections").click()
    expect(page.locator(".applied")).to_contain_text("No person has checked them")
    expect(page.get_by_role("checkbox", name="sport to science")).not_to_be_checked()
    assert project.status().auto_corrected == count

    for screen, words in (("history", "by the model"), ("overview", f"Corrected by the model{count}")):
        visit(page, f"#/{screen}")
        expect(page.locator("main")).to_contain_text(words)
    visit(page, "#/browse?state=auto-corrected")
    expect(page.locator(".list-summary")).to_contain_text(f"{count} results")
    page.get_by_role("link", name="by the model").first.click()
    expect(page.locator(".choice")).to_contain_text(["Imported", "The model's correction"])
    visit(page, "#/history")
    page.keyboard.press("u")
    expect(page.locator(".action").first).to_contain_text("Undone")
    assert project.status().auto_corrected == 0


def test_an_audit_is_blind_asks_again_where_answers_differ_and_ends(serve, open_page):
    project = project_of(topics())
    page = open_page(serve(project) + "/overview")
    page.get_by_role("button", name="Audit a sample…").click()
    page.get_by_label("Cases").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".tally")).to_contain_text("3 left in the audit")
    first = shown_id(page)
    assert page.locator(".choice, .doubt, .neighbours, .card .pill").count() == 0
    press(page, "Enter", "Space")
    assert (shown_id(page), project.history()) == (first, [])

    expected = {}
    for second_thought in (None, "q", "w"):
        item = shown_id(page)
        given = project.case(item).label
        answer = next(name for name in DIGITS if (name == given) == (second_thought is None))
        press(page, DIGITS[answer])
        if second_thought:
            expect(page.locator(".choice .pill")).to_have_text([answer, given])
            press(page, "Enter", "Space", second_thought)
        expected[item] = given if second_thought == "w" else answer
    expect(page.locator(".card")).to_contain_text("The audit is done")
    assert labels_of(project, *expected) == list(expected.values())
    assert (project.estimate().audited, project.estimate().found) == (3, 1)
    visit(page, "#/overview")
    expect(page.locator(".headline")).to_contain_text("95% confidence")


@pytest.mark.parametrize("second_thought", ["q", "w"])
def test_a_blind_token_case_can_end_with_either_tag(serve, open_page, second_thought):
    project = project_of(entities()[-1:], labels=["B-ORG", "B-LOC", "O"])
    project.plan_audit(1)
    page = open_page(serve(project, mode="audit"))
    at = int(page.get_attribute("[data-seen] [data-asked]", "data-at"))
    assert page.inner_text(".segment:has([data-asked]) .tag") == "·"
    page.keyboard.type("lorg\n")
    page.wait_for_selector(".choice")
    press(page, second_thought)
    saved(page)
    assert project.case("paris").tags[at] == ("B-ORG" if second_thought == "q" else ["B-LOC", "O", "O"][at])
