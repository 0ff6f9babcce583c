import csv
import io
import sqlite3
import threading
import zipfile
from contextlib import closing
from hashlib import sha256

import pytest
from project.test_saved_projects import SAVED, restored
from support import write_jsonl
from web.corpora import entities, project_of, topics

from regild import Project
from regild.project.review.span_edits import case_at
from regild.web import activity, app
from regild.web.access import Access
from regild.web.app import MAX_REQUEST_BYTES
from regild.web.invitations import create_invitation, revoke_invitation


@pytest.fixture
def project():
    return project_of(topics())


@pytest.fixture
def client(client_of, project):
    return client_of(project)


def tickets(client, reviewer="al", **wanted):
    reply = client.post("/api/next", json=wanted, headers={"X-Regild-Reviewer": reviewer})
    return [case["ticket"] for case in reply.json()["cases"]]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "attacker.example"},
        {"Host": "localhost.attacker.example:8765"},
        {"Host": "[bad"},
        {"Origin": "http://attacker.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_other_pages_and_proxies_can_neither_read_nor_answer(client, project, headers):
    assert client.get("/api/items/0", headers=headers).status_code == 403
    assert client.post("/api/skip", json={"key": "k", "ticket": {"row": 0}}, headers=headers).status_code == 403
    assert project.history() == []


def test_a_change_must_name_this_project(client, project):
    body = {"key": "k", "ticket": {"row": 0}}
    assert client.post("/api/skip", json=body, headers={"X-Regild-Project": "another"}).status_code == 409
    another = {"X-Regild-Project": "another", "Authorization": "Bearer its-token"}
    assert client.get("/api/activity", headers=another).status_code == 409  # its tab waits, and is not signed out
    del client.headers["X-Regild-Project"]
    assert client.post("/api/skip", json=body).status_code == 409
    assert project.history() == []


@pytest.mark.parametrize("path", ["/", "/js/main.js", "/api/session", "/missing"])
def test_every_reply_carries_the_policy(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_large_requests_are_refused_even_without_a_stated_length(client):
    body, headers = b" " * (MAX_REQUEST_BYTES + 1), {"Content-Type": "application/json"}
    assert client.post("/api/next", content=body, headers=headers).status_code == 413
    assert client.post("/api/next", content=iter([body]), headers=headers).status_code == 413


@pytest.mark.parametrize(
    "body",
    [
        {"ticket": {"row": 999}, "label": "sport"},
        {"ticket": {"row": 2**70}, "label": "sport"},
        {"ticket": {"row": 0, "positions": [3]}, "label": "sport"},
        {"ticket": {"row": 0, "mode": "odd"}, "label": "sport"},
        {"ticket": {"row": 0}, "label": ["sport"]},
        {"ticket": {"row": 0}, "label": " "},
        {"ticket": {"row": 0}},
    ],
)
def test_a_bad_answer_is_explained_and_not_recorded(client, project, body):
    reply = client.post("/api/answer", json=body | {"key": "k"})
    assert (reply.status_code, bool(reply.json()["detail"]), project.history()) == (400, True, [])


def test_a_repeated_save_or_undo_counts_once(client, project):
    for key in ("first", "second", "second"):
        client.post("/api/answer", json={"key": key, "ticket": {"row": len(key)}, "label": "sport"})
    for _ in range(2):
        client.post("/api/undo", json={"key": "back"})
    assert [action.undone for action in project.history()] == [True, False]


def test_a_case_on_the_screen_stays_leased_when_the_queue_moves_on(client):
    held = tickets(client, count=5)[-1]
    tickets(client, count=1, holding=[held])
    rows = [ticket["row"] for ticket in tickets(client, "bo", count=20)]
    assert len(rows) == 20
    assert held["row"] not in rows


def test_a_case_that_undo_brings_back_goes_to_no_one_else(client):
    (ticket,), al = tickets(client, count=1), {"X-Regild-Reviewer": "al"}
    client.post("/api/answer", json={"key": "k", "ticket": ticket, "label": "sport"}, headers=al)
    client.post("/api/undo", json={"key": "back", "of": "k", "returning": ticket}, headers=al)
    assert ticket["row"] not in [other["row"] for other in tickets(client, "bo", count=20)]
    assert tickets(client, count=1)[0]["row"] == ticket["row"]


def test_an_answer_follows_a_rename_that_it_did_not_see(client, project):
    ticket = tickets(client)[0]
    project.rename_label("sport", "games")
    client.post("/api/answer", json={"key": "k", "ticket": ticket, "label": "sport"})
    assert case_at(project.workspace, ticket["row"]).label == "games"
    assert "sport" not in project.labels


def test_an_answer_follows_the_undoing_of_a_rename(client, project):
    project.rename_label("sport", "games")
    ticket = tickets(client)[0]
    project.undo()
    client.post("/api/answer", json={"key": "k", "ticket": ticket, "label": "games"})
    assert case_at(project.workspace, ticket["row"]).label == "sport"


def test_entity_kinds_are_listed_defined_and_renamed_without_prefixes(client_of):
    client = client_of(project := project_of(entities()))
    client.post("/api/labels/define", json={"key": "1", "name": "LOC", "definition": "A place."})
    client.post("/api/labels/rename", json={"key": "2", "old": "PER", "new": "NAME"})
    listed = {label["name"]: label["definition"] for label in client.get("/api/labels").json()["labels"]}
    assert listed == {"O": "", "LOC": "A place.", "NAME": ""}
    assert project.labels == ["B-LOC", "B-NAME", "I-NAME", "O"]


def test_downloads_hold_the_corrections(client_of, tmp_path):
    rows = topics()
    files = [write_jsonl(tmp_path / "one.jsonl", rows[:20]), write_jsonl(tmp_path / "two.jsonl", rows[20:])]
    client = client_of(project := project_of(files, tmp_path / "p"))
    project.answer(project.case("d30"), "cookery")
    archive = zipfile.ZipFile(io.BytesIO(client.get("/api/download/corpus").content))
    assert archive.read("one.jsonl") == files[0].read_bytes()
    assert b"cookery" in archive.read("two.jsonl")
    (change,) = csv.DictReader(io.StringIO(client.get("/api/download/changes").content.decode("utf-8-sig")))
    assert (change["id"], change["new_label"]) == ("d30", "cookery")
    assert "<html" in client.get("/api/download/report").text


@pytest.mark.parametrize("access", [Access("0.0.0.0"), Access("::"), Access("review.example"), Access("")])
def test_any_address_but_loopback_needs_sign_in(access):
    assert access.needs_sign_in


def test_sign_in_decides_who_answers_and_can_be_revoked(client_of, tmp_path, db):
    project = project_of(topics(), tmp_path / "p", db=db, prepare=False)
    client = client_of(project, access=Access(public_url="https://Review.example:443/"))
    client.headers.update({"Host": "review.example", "Origin": "https://review.example", "X-Regild-Reviewer": "eve"})
    old, token = create_invitation(project.workspace, "Zoë"), create_invitation(project.workspace, "Zoë")
    assert client.get("/api/items/0", headers={"Authorization": f"Bearer {old}"}).status_code == 401

    client.headers["Authorization"] = f"Bearer {token}"
    assert client.post("/api/skip", json={"key": "k", "ticket": {"row": 0}}).status_code == 200
    assert project.history()[0].reviewer == "Zoë"
    assert client.get("/api/items/0", headers={"Host": "attacker.example"}).status_code == 403
    assert not any(token.encode() in file.read_bytes() for file in project.folder.rglob("*") if file.is_file())
    revoke_invitation(project.workspace, "Zoë")
    assert client.get("/api/items/0").status_code == 401


@pytest.mark.parametrize(("role", "status"), [("reviewer", 403), ("lead", 200)])
def test_only_a_lead_downloads_undoes_others_work_and_steers(client, project, role, status):
    others, own = (project.skip(project.case("d1"), reviewer=name) for name in ("al", "bo"))
    client.headers["Authorization"] = f"Bearer {create_invitation(project.workspace, 'bo', role)}"
    assert client.post("/api/undo", json={"key": "own", "action": own}).status_code == 200
    assert client.get("/api/download/changes").status_code == status
    for path, body in {
        "undo": {"action": others},
        "labels/rename": {"old": "sport", "new": "games"},
        "labels/define": {"name": "money"},
        "target": {"error_rate": 0.1},
        "audit-plan": {"size": 3},
        "approach": {"teaching": True},
        "corrections/apply": {},
    }.items():
        assert client.post(f"/api/{path}", json=body | {"key": path}).status_code == status, path
    assert project.history(reviewer="al")[0].undone == (role == "lead")


@pytest.mark.parametrize("token", [None, "", "from-another-project"])
def test_every_route_needs_a_token_even_on_loopback(client, token):
    del client.headers["Authorization"]
    if token is not None:
        client.headers["Authorization"] = f"Bearer {token}".strip()
    routes = [route for resource in app.RESOURCES for route in resource.router.routes]
    assert len(routes) > 25
    for route in routes:
        path = "/api" + route.path.format(row=0, what="corpus")
        assert client.request(*route.methods, path, json={}).status_code == 401, path


def test_progress_is_reported_while_a_model_holds_the_project(client_of, project, monkeypatch):
    monkeypatch.setattr(activity, "_SECONDS_BEFORE_SHOWN", -1)
    shown = activity.Activity()
    client = client_of(project, activity=shown)
    with project.workspace.synced(), shown.show("Encoding texts", 10) as advance:
        advance(4)
        (step,) = client.get("/api/activity").json()["steps"]
        body = {"key": "k", "ticket": {"row": 0, "mode": "fix"}, "label": "sport"}
        assert client.post("/api/answer", json=body).status_code == 200
    assert (step["title"], step["done"], step["total"]) == ("Encoding texts", 4, 10)
    assert client.get("/api/activity").json()["steps"] == []


def test_a_link_from_the_first_release_can_still_do_everything(client_of, tmp_path):
    folder = restored(SAVED / "1-single", tmp_path / "p")
    with closing(sqlite3.connect(folder / "store.sqlite")) as connection, connection:
        connection.execute("INSERT INTO invitations VALUES (?, 'al', 0, NULL)", [sha256(b"old").hexdigest()])
    session = client_of(Project.open(folder)).get("/api/session", headers={"Authorization": "Bearer old"}).json()
    assert (session["reviewer"], session["role"]) == ("al", "lead")


def test_a_failure_in_the_background_is_shown_until_later_work_succeeds(client_of, project):
    shown = activity.Activity()
    client = client_of(project, activity=shown)

    def problem_after(work):
        earlier = set(threading.enumerate())
        shown.run(work)
        for thread in set(threading.enumerate()) - earlier:
            thread.join()
        return client.get("/api/activity").json()["problem"]

    def fail():
        raise MemoryError

    assert [problem_after(fail), problem_after(lambda: None)] == ["Out of memory.", None]
