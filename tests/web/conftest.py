import shutil
import threading

import httpx2
import pytest
from support import require, require_module

from regild.web.access import listen
from regild.web.context import Site
from regild.web.server import make_server


@pytest.fixture
def serve():
    """Serve a project on a free loopback port, and return its owner's link. A screen's address may be added to that."""
    running = []

    def start(project, **choices):
        site = Site(project, **choices)
        listener, server = listen("127.0.0.1", 0), make_server(site)
        thread = threading.Thread(target=server.run, args=[[listener]])
        running.append((server, thread, project))
        link = f"http://127.0.0.1:{listener.getsockname()[1]}/#token={site.token}"
        thread.start()
        return link

    yield start
    for server, thread, project in running:
        server.should_exit = True
        thread.join()
        project.close()


@pytest.fixture
def client_of(serve):
    """A client that sends what the page sends."""
    clients = []

    def connect(project, **site):
        address, token = serve(project, **site).split("/#token=")
        headers = {"X-Regild-Project": project.workspace.folder.id, "Authorization": f"Bearer {token}"}
        clients.append(httpx2.Client(base_url=address, headers=headers, trust_env=False, timeout=60))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


# Playwright keeps an event loop running, which must not outlive these tests' module.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    require(chromium, "Chromium is not installed")
    with require_module("playwright.sync_api").sync_playwright() as playwright:
        require_module("playwright.sync_api").expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, serve):
    """Open an address in a browser of its own. A script error or a policy violation fails the test."""
    contexts, faults = [], []

    def open_(address, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(address)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not faults
