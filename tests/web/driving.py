"""Using the page as a reviewer does."""

from support import require_module


def expect(locator):
    return require_module("playwright.sync_api").expect(locator)


def press(page, *keys):
    """Each key once there is something on the screen to answer."""
    for key in keys:
        page.wait_for_selector("[data-seen]")
        page.keyboard.press(key)


def shown_id(page):
    page.wait_for_selector("[data-seen]")
    return page.inner_text(".item-id")


def labels_of(project, *ids):
    return [project.case(item).label for item in ids]


def saved(page):
    page.wait_for_selector(".save-state[data-state=saved]")


def visit(page, address):
    """Go to a screen, and wait for all of it."""
    page.evaluate("address => { location.hash = address }", address)
    page.wait_for_selector(f".{address.strip('#/').partition('?')[0]}-screen")
    expect(page.locator("[aria-busy]")).to_have_count(0)
