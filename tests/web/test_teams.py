"""Several people on one project, each in a browser."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from support import require, write_jsonl
from web.corpora import project_of, topics
from web.driving import expect, labels_of, press, saved, shown_id, visit

from regild.web.access import Access, listen
from regild.web.invitations import create_invitation, revoke_invitation

DOCS = Path(__file__).parents[2] / "docs"


def invitation(link, project, name, role="reviewer"):
    return f"{link.partition('#')[0]}#invite={create_invitation(project.workspace, name, role)}"


def test_two_reviewers_get_different_cases_and_settle_a_disagreement(serve, open_page):
    project = project_of(topics())
    link = serve(project)
    al = open_page(link.partition("#")[0])
    expect(al.locator("main")).to_contain_text("Sign in to review")
    al.goto(invitation(link, project, "al"))
    item = shown_id(al)
    bo = open_page(invitation(link, project, "bo"))
    assert shown_id(bo) != item
    assert "invite" not in bo.url

    visit(bo, f"#/item?row={project.case(item).row}")
    press(bo, "1")
    saved(bo)
    press(al, "2")
    expect(al.locator("#toast")).to_contain_text("Both answers are kept")
    press(al, "m")
    al.get_by_role("radio", name="Disagreements").check()
    al.keyboard.press("Enter")
    assert shown_id(al) == item
    al.get_by_role("button", name=re.compile("^bo")).click()
    expect(al.locator("main")).to_contain_text("Nothing is waiting in Disagreements")
    assert (project.case(item).label, project.status().disputed) == ("money", 0)


def test_a_lead_settles_and_overrules_while_two_reviewers_work(serve, open_page):
    project = project_of(topics())
    project.configure_team(overlap=1)
    link = serve(project, reviewer="lee")
    al, bo = (open_page(invitation(link, project, name)) for name in ("al", "bo"))
    for _ in range(20):
        if project.status().disputed < 3:
            for page, key in ((al, "1"), (bo, "2")):
                press(page, key)
                saved(page)
    disputed = {hit.case.id for hit in project.search(state="disputed").hits}
    assert len(disputed) >= 3
    assert disputed.isdisjoint({shown_id(al), shown_id(bo)})

    lead = open_page(link + "/overview")
    lead.get_by_role("button", name=f"Settle {len(disputed)} in dispute").click()
    for _ in disputed:
        assert shown_id(lead) in disputed
        press(lead, "3")
        press(al, "s")
    expect(lead.locator(".card")).to_contain_text("Nothing is waiting in Disagreements")
    assert (project.status().disputed, set(labels_of(project, *disputed))) == (0, {"sport"})

    press(al, "1")
    saved(al)
    item, alpha = project.history()[0].changes[0], project.agreement().alpha
    visit(lead, f"#/item?row={item.row}")
    press(lead, "3")
    saved(lead)
    assert (project.case(item.id).label, project.status().disputed) == ("sport", 0)
    assert project.agreement().alpha == alpha


def test_a_reviewers_link_has_its_own_tab_and_role_and_stops_when_revoked(serve, open_page):
    project = project_of(topics())
    link = serve(project, reviewer="lee")
    lead = open_page(link)
    press(lead, "Space")
    al = lead.context.new_page()
    al.goto(invitation(link, project, "al"))
    press(al, "Space")
    visit(al, "#/history")
    assert (al.locator(".action").count(), al.get_by_role("button", name="Undo").count()) == (2, 1)
    visit(al, "#/overview")
    assert "download" not in al.inner_text("main").lower()

    lead.reload()
    another = lead.context.new_page()
    another.goto(link.partition("#")[0])
    assert [tab.inner_text(".who") for tab in (lead, another, al)] == ["lee", "lee", "al"]

    visit(al, "#/review")
    shown_id(al)
    revoke_invitation(project.workspace, "al")
    expect(al.locator("main")).to_contain_text("Your link no longer works")
    al.keyboard.press("Space")
    al.reload()
    expect(al.locator("main")).to_contain_text("Sign in to review")
    assert len(project.history()) == 2


@contextmanager
def nginx(folder, port, upstream):
    """The documented server block, on loopback, with a certificate of its own."""
    command = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    require(command, "nginx is not installed")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout review.key -out review.crt"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    (block,) = re.findall(r"```nginx\n(.*?)```", (DOCS / "teams.md").read_text(encoding="utf-8"), re.DOTALL)
    ours = {"443": f"127.0.0.1:{port}", "/etc/ssl": str(folder), "http://127.0.0.1:8765": upstream}
    block = re.sub("|".join(ours), lambda found: ours[found[0]], block)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {scratch} {block} }}"
    )
    with subprocess.Popen([command, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def test_the_documented_proxy_serves_the_page_over_tls(serve, open_page, tmp_path):
    with listen("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    public = f"https://localhost:{port}"
    project = project_of(write_jsonl(tmp_path / "news.jsonl", topics()), tmp_path / "p")
    upstream = serve(project, access=Access(public_url=public)).partition("/#")[0]
    link = invitation(f"{public}/", project, "lee", "lead")
    with nginx(tmp_path, port, upstream):
        page = open_page(link, ignore_https_errors=True)
        item = shown_id(page)
        page.keyboard.type("lcookery")
        page.keyboard.press("Shift+Enter")
        visit(page, "#/overview")
        with page.expect_download() as download:
            page.get_by_role("button", name="Corrected corpus").click()
        assert "cookery" in download.value.path().read_text()
    assert (project.history()[0].reviewer, project.case(item).label) == ("lee", "cookery")
    log = (tmp_path / "access.log").read_text()
    assert "/api/answer" in log
    assert link.partition("=")[2] not in log
