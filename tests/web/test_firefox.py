"""The main paths in a stock Firefox, which Playwright cannot drive. Mozilla's Marionette can."""

import shutil

import pytest
from support import require, require_module
from web.corpora import entities, multi_label, parts_of_speech, project_of, topics
from web.driving import labels_of

from regild.web.access import listen

ENTER, SHIFT, LEFT = "\ue006", "\ue008", "\ue012"  # WebDriver's codes


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.wait = require_module("marionette_driver").Wait(driver, timeout=30).until

    def find(self, selector):
        return self.wait(lambda driver: driver.find_elements("css selector", selector), message=selector)

    def open(self, link):
        self.driver.navigate(link)
        return self

    def shown_id(self):
        return self.find("[data-seen] .item-id")[0].text

    def press(self, *chords):
        for chord in chords:
            self.find("[data-seen]")
            keys = self.driver.actions.sequence("key", "keyboard")
            for key in chord:
                keys.key_down(key)
            for key in reversed(chord):
                keys.key_up(key)
            keys.perform()

    def saved(self):
        self.find(".save-state[data-state=saved]")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    command = shutil.which("firefox-esr") or shutil.which("firefox")
    require(command, "Firefox is not installed")
    require_module("marionette_driver")
    from marionette_driver.marionette import Marionette

    with listen("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    driver = Marionette(bin=command, port=port, headless=True, workspace=str(folder), gecko_log=str(folder))
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=900)
        yield Page(driver)
    finally:
        driver.cleanup()


def test_answers_survive_a_reload_and_are_undone(serve, firefox):
    project = project_of(topics())
    (first,) = project.next()
    page, ids = firefox.open(serve(project)), []
    for keys in (ENTER, "2", "lsport" + ENTER):
        ids.append(page.shown_id())
        page.press(*keys)
    page.saved()
    assert labels_of(project, *ids) == [first.suggestion, "science", "sport"]
    page.driver.refresh()
    page.press("u")
    page.saved()
    assert (page.shown_id(), project.status().reviewed) == (ids[-1], 2)


def test_ticks_and_a_note_are_saved(serve, firefox):
    project = project_of(multi_label())
    page = firefox.open(serve(project))
    item = page.shown_id()
    page.press(*"1nodd", ENTER, ENTER)
    page.saved()
    assert (project.case(item).label, project.history()[1].changes[0].note) == (["money", "news"], "odd")


def test_spans_are_selected_by_pointer_and_keys(serve, firefox):
    project = project_of(entities())
    page = firefox.open(serve(project) + "/item?row=0&at=6&at=7")
    page.find("[data-seen] .word")[0].click()
    page.press("1", LEFT, SHIFT + LEFT, "3", "2")
    page.saved()
    assert project.case("cat").tags == ["O", "B-PER", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def test_words_of_both_directions_are_in_reading_order(serve, firefox):
    tokens = ["BBC", "قالت", "إن", "New", "York", "Times", "نشرت"]
    page = firefox.open(serve(project_of([{"tokens": tokens, "tags": ["X"] * len(tokens)}])) + "/item?row=0&at=1")
    from_the_left = sorted(page.find(".word"), key=lambda word: word.rect["x"])
    assert [tokens.index(word.text) for word in from_the_left] == [6, 3, 4, 5, 2, 1, 0]


def test_a_group_is_applied_and_every_screen_draws(serve, firefox):
    project = project_of(parts_of_speech())
    page = firefox.open(serve(project) + "/pattern?old=VERB&new=AUX&words=is")
    page.press("b", ENTER)
    page.find(".review-screen")
    assert len(project.changes()) == 11
    for screen, content in (("history", ".action"), ("browse", ".hits li"), ("labels", ".pill"), ("overview", "svg")):
        page.find(f"nav a[href='#/{screen}']")[0].click()
        page.find(f".{screen}-screen {content}")
        assert not page.driver.find_elements("css selector", ".problem")
