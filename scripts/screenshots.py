"""Follow the tutorial in Chromium, and save its pictures in docs/images."""

import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from regild import demo

IMAGES = Path(__file__).parents[1] / "docs/images"
TAUGHT, AUDITED = 50, 60
RIGHT = demo.right_labels()
DIGITS = {label: str(digit) for digit, label in enumerate(sorted(demo.DEFINITIONS), 1)}


def answer(page):
    page.wait_for_selector("[data-seen]")
    item = page.inner_text(".item-id")
    page.keyboard.press(DIGITS[RIGHT[item]])
    page.wait_for_selector(".save-state[data-state=saved]")


def save(page, name):
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.mouse.move(0, 0)
    page.wait_for_timeout(2000)  # the counts and forecasts follow the answers
    page.screenshot(path=IMAGES / name)


def follow_tutorial(page):
    page.get_by_role("button", name="Teach the model to correct the rest").click()
    expect(page.locator("[data-seen] .badge")).to_have_text("Teach")
    for _ in range(TAUGHT):
        answer(page)
    save(page, "review.png")

    page.get_by_role("link", name="Look them over").click()
    page.wait_for_selector(".kind")
    save(page, "auto-correct.png")
    page.get_by_role("button", name="Apply").click()

    page.get_by_role("button", name="Audit a sample…").click()
    page.get_by_label("Cases").fill(str(AUDITED))
    page.keyboard.press("Enter")
    expect(page.locator(".tally")).to_contain_text("left in the audit")
    for _ in range(AUDITED):
        answer(page)
        page.wait_for_selector("[data-seen], .empty")
        if page.locator(".choice").count():  # asked again, with the first answer on Q
            page.keyboard.press("q")
    page.get_by_role("link", name="See the results").click()
    expect(page.locator(".headline")).to_contain_text("95% confidence")
    save(page, "overview.png")


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        source = shutil.copy(demo.CORPUS, folder)
        command = [sys.executable, "-u", "-m", "regild", "review", source, "--no-browser", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1180, "height": 750})
                expect.set_options(timeout=30_000)
                page.goto(link)
                follow_tutorial(page)
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()


if __name__ == "__main__":
    main()
