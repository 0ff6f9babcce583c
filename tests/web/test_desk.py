"""The card saves what the reviewer meant, and nothing else."""

import pytest
from support import write_jsonl
from web.corpora import NOUNS, entities, multi_label, parts_of_speech, project_of, topics
from web.driving import expect, labels_of, press, saved, shown_id, visit

MANY = [f"topic {number}" for number in range(30)]


def digits(page):
    page.wait_for_selector("[data-seen]")
    return page.locator(".chip:not(.other):has(kbd)").all_text_contents()


def remarks(project):
    standing = (action.changes[0] for action in project.history() if action.kind == "note" and not action.undone)
    return [(change.note, change.difficult) for change in standing]


def test_ticks_start_from_the_items_own_labels_and_the_suggestion_has_its_own_key(serve, open_page):
    project = project_of(multi_label())
    page = open_page(serve(project))
    first = shown_id(page)
    expect(page.locator(".choice").last).to_contain_text("sport")
    press(page, "1", "l")
    assert page.locator("[role=option]:has([aria-label=ticked]) .pill").all_inner_texts() == ["news", "money"]
    page.keyboard.press("Escape")
    press(page, "s")
    expect(page.locator("#toast")).to_contain_text("unsaved edits")
    press(page, "Enter")
    second = shown_id(page)
    suggested = page.locator(".choice").last.locator(".pill:not(:has(del))").all_inner_texts()
    press(page, "a", "2", "Enter")
    third = shown_id(page)
    press(page, "z")
    saved(page)
    assert labels_of(project, first, second, third) == [["money", "news"], sorted(set(suggested) - {"news"}), []]


def test_a_note_and_a_mark_are_saved_when_they_are_made(serve, open_page):
    project = project_of(topics())
    page = open_page(serve(project))
    press(page, "d", "d", "n")
    page.keyboard.type("see sources\n")
    press(page, "d", "x")
    saved(page)
    assert remarks(project) == [("see sources", True)]
    press(page, "n")
    page.keyboard.type("half typed")
    page.reload()
    shown_id(page)
    saved(page)
    assert remarks(project) == [("half typed", False), ("see sources", True)]


def test_an_edit_to_another_token_is_saved_at_once_and_can_be_undone(serve, open_page):
    project = project_of(parts_of_speech())
    page = open_page(serve(project))
    item = shown_id(page)
    before = project.case(item).tags
    at = 4 if page.get_attribute("[data-asked]", "data-at") == "0" else 0
    page.click(f".word[data-at='{at}']")
    press(page, "1", "s")
    saved(page)
    assert project.case(item).tags == [*before[:at], "ADV", *before[at + 1 :]]
    press(page, "u", "u")
    saved(page)
    assert (shown_id(page), project.case(item).tags, page.locator("[data-changed]").count()) == (item, before, 0)


def test_labels_are_fresh_and_twins_and_prefixes_make_no_new_one(serve, open_page):
    project = project_of(entities(), labels=["B-top_up_card", "B-PER", "I-PER", "B-LOC", "O"])
    page = open_page(serve(project))
    shown_id(page)
    project.rename_label("PER", "NAME")
    visit(page, "#/item?row=0&at=4")
    assert not any("PER" in chip for chip in digits(page))
    press(page, "l")
    page.keyboard.type("top-up")
    expect(page.locator("[role=option]").first).to_contain_text("top_up_card")
    page.get_by_role("combobox").fill("Names")
    page.keyboard.press("Shift+Enter")
    expect(page.locator("dialog")).to_contain_text("“NAME” exists already")
    page.get_by_role("combobox").fill("B-ANIMAL")
    page.keyboard.press("Shift+Enter")
    page.wait_for_selector(".review-screen")
    assert any("ANIMAL" in chip for chip in digits(page))
    saved(page)
    assert project.case("cat", [4]).label == ["B-ANIMAL"]


def test_a_digit_keeps_its_meaning_through_a_new_label_a_rename_and_a_reload(serve, open_page):
    project = project_of(topics())
    page = open_page(serve(project))
    assert digits(page) == ["1money", "2science", "3sport"]
    project.define_label("art")
    page.reload()
    assert digits(page) == ["1money", "2science", "3sport", "4art"]
    project.rename_label("money", "wealth")
    page.reload()
    assert digits(page) == ["1wealth", "2science", "3sport", "4art"]


def test_a_digit_keeps_its_meaning_within_a_case_among_many_labels(serve, open_page):
    page = open_page(serve(project_of(multi_label(), labels=MANY)))
    before = digits(page)
    page.keyboard.type("ltopic 7\nltopic 9\nltopic 7\n")
    assert digits(page) == [*before, f"{len(before) + 1}topic 7", f"{len(before) + 2}topic 9"]


def test_a_slow_double_click_answers_one_case(serve, open_page):
    project = project_of(topics())
    page = open_page(serve(project))
    shown_id(page)
    page.wait_for_load_state("networkidle")
    # Stamped by hand, since a busy machine would stretch a real pause past a double click.
    page.evaluate("""async () => {
        const clicked = (timeStamp) => {
            const event = new MouseEvent("click", { bubbles: true, detail: 1 });
            Object.defineProperty(event, "timeStamp", { value: timeStamp });
            document.querySelector(".choice").dispatchEvent(event);
        };
        const start = performance.now();
        clicked(start);
        await new Promise((resolve) => setTimeout(resolve, 300));
        clicked(start + 300);
    }""")
    expect(page.locator("#toast")).to_contain_text("Not taken")
    saved(page)
    assert len(project.history()) == 1


def test_a_double_enter_applies_one_screenful_and_undo_keeps_the_unticks(serve, open_page):
    project = project_of(parts_of_speech())
    page = open_page(serve(project) + "/pattern?old=VERB&new=AUX&words=is", viewport={"width": 900, "height": 480})
    page.wait_for_selector("[data-seen]")
    page.evaluate("""() => new MutationObserver((_, watcher) => {
        watcher.disconnect();
        const enter = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
        requestAnimationFrame(() => setTimeout(enter, 100));
    }).observe(document.querySelector(".checklist"), { childList: true })""")
    press(page, "b", "Enter")
    expect(page.locator("#toast")).to_contain_text("Not taken")
    assert len(project.history()) == 1
    press(page, "u")
    expect(page.locator(".checklist input:not(:checked)")).to_have_count(1)
    assert project.changes() == []


def test_words_of_both_directions_are_in_reading_order(serve, open_page):
    tokens = ["BBC", "قالت", "إن", "New", "York", "Times", "نشرت"]
    page = open_page(serve(project_of([{"tokens": tokens, "tags": ["X"] * len(tokens)}])) + "/item?row=0&at=1")
    shown_id(page)
    from_the_left = sorted(page.locator(".word").all(), key=lambda word: word.bounding_box()["x"])
    assert [int(word.get_attribute("data-at")) for word in from_the_left] == [6, 3, 4, 5, 2, 1, 0]


def test_a_click_on_the_lowest_line_of_a_long_sentence_selects_one_token(serve, open_page):
    project = project_of([{"tokens": ["word"] * 200, "tags": ["X"] * 200}])
    page = open_page(serve(project) + "/item?row=0&at=0", viewport={"width": 420, "height": 700})
    shown_id(page)
    bottom = page.locator(".dock").bounding_box()["y"]
    boxes = page.locator(".word").evaluate_all("words => words.map((word) => word.getBoundingClientRect().toJSON())")
    x, y = next((box["x"] + 9, box["y"] + 9) for box in reversed(boxes) if box["y"] + 12 < bottom)
    page.mouse.move(x, y)
    page.mouse.down()
    page.wait_for_timeout(100)
    page.mouse.move(x + 1, y)
    page.mouse.up()
    assert page.locator("[data-selected]").count() == 1


def test_two_taps_select_a_span(serve, open_page):
    project = project_of(entities())
    page = open_page(serve(project) + "/item?row=0&at=4", has_touch=True)
    shown_id(page)
    for at in (3, 5):
        page.tap(f".word[data-at='{at}']")
    page.get_by_role("button", name="LOC").tap()
    saved(page)
    assert project.case("cat", [3, 4, 5]).label == ["B-LOC", "I-LOC", "I-LOC"]


@pytest.mark.parametrize(("width", "height"), [(900, 600), (1024, 650)])
def test_a_small_window_has_room_for_the_text_and_the_tools(serve, open_page, width, height):
    rows = [row | {"text": f"{row['text']} " * 40} for row in topics()]
    project = project_of(rows, labels=[f"a rather long label, number {number}" for number in range(20)])
    page = open_page(serve(project), viewport={"width": width, "height": height})
    shown_id(page)
    text, dock, tools = (page.locator(part).bounding_box() for part in (".card-text", ".dock", ".tools"))
    assert text["height"] > 5 * 27
    assert dock["y"] + dock["height"] <= tools["y"] <= height - tools["height"]


def test_a_failed_save_stays_in_sight_in_a_narrow_window(serve, open_page):
    page = open_page(serve(project_of(topics())), viewport={"width": 500, "height": 500})
    page.route("**/api/answer", lambda route: route.abort())
    press(page, "Space")
    expect(page.locator(".banner")).to_be_visible()
    assert page.evaluate("(scrollTo(0, 9999), scrollY)") > 200
    expect(page.locator(".banner")).to_be_in_viewport(ratio=1)


def test_enter_on_untouched_ticks_takes_the_labels_that_its_button_shows(serve, open_page):
    project = project_of(multi_label())
    page = open_page(serve(project))
    first, button = shown_id(page), page.locator(".choice[aria-keyshortcuts=Enter]")
    expect(button).to_contain_text("Change to")
    suggested = button.locator(".pill:not(:has(del))").all_inner_texts()
    press(page, "Enter")
    second = shown_id(page)
    (present,) = labels_of(project, second)
    press(page, "1", "1")
    expect(button).to_contain_text("Save")
    press(page, "Enter")
    saved(page)
    assert "sport" in suggested
    assert labels_of(project, first, second) == [sorted(suggested), present]


@pytest.mark.parametrize("task", ["single", "multi", "tokens"])
@pytest.mark.parametrize(("key", "wanted"), [("q", "theirs"), ("Space", "ours")])
def test_a_conflict_shows_the_label_that_someone_put_in_the_file(serve, open_page, tmp_path, task, key, wanted):
    def label(name):
        return {"single": name, "multi": [name], "tokens": ["DET", name]}[task]

    def write(name):
        rows = [{"id": noun, "text": f"The {noun}", "label": label("old")} for noun in NOUNS]
        rows[0]["label"] = label(name)
        if task == "tokens":
            rows = [{"id": row["id"], "tokens": row["text"].split(), "tags": row["label"]} for row in rows]
        return write_jsonl(tmp_path / "corpus.jsonl", rows)

    project = project_of(write("old"), tmp_path / "p", task=task)
    project.answer(project.case(NOUNS[0]), label("ours"))
    project.add(write("theirs"))
    page = open_page(serve(project, mode="recheck"))
    expect(page.locator(".choice[aria-keyshortcuts=Space]")).to_contain_text("ours")
    expect(page.locator(".choice:has-text('Now in the file')")).to_contain_text("theirs")
    press(page, key)
    saved(page)
    assert not project.export(tmp_path / "corpus.jsonl", overwrite=True).conflicts
    assert f'"{wanted}"' in (tmp_path / "corpus.jsonl").read_text()
