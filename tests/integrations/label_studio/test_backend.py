import os
import signal
import subprocess
import sys
import time

import pytest
from integrations.label_studio.annotating import annotate, choices, delete, edit, spans
from integrations.label_studio.fake_studio import EMAIL, TOKEN
from starlette.testclient import TestClient
from support import topic_rows

from regild import Project
from regild.errors import InputError
from regild.integrations.label_studio import backend, pull
from regild.integrations.label_studio.backend import Backend, create_app
from regild.integrations.label_studio.config import new_config
from regild.integrations.label_studio.lookup import keyed_actions
from regild.integrations.label_studio.pull_annotations import find_project
from regild.web.access import Access

SECRET = "s3cretS3cretS3cret"
ROWS, GOLD = topic_rows(60)


def client_of(project, access=None, secret=None):
    return TestClient(create_app(Backend(project), access or Access(), secret), "http://127.0.0.1:9090")


def created(project, text, result, number=1, user=1):
    return {
        "action": "ANNOTATION_CREATED",
        "project": {"id": 4, "label_config": new_config(project)},
        "task": {"id": 7, "data": {"text": text}},
        "annotation": {"id": number, "completed_by": user, "result": result},
    }


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_the_whole_loop(project, studio, studio_url):
    command = [sys.executable, "-m", "regild", "label-studio", "serve", project.folder, "--port", "0", "-n", "3"]
    settings = {"LABEL_STUDIO_URL": studio_url, "LABEL_STUDIO_API_KEY": TOKEN, "REGILD_BACKEND_SECRET": SECRET}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*command, "--mode", "fix"], env=os.environ | settings, **pipes) as server:
        try:
            assert server.stdout.readline().startswith(f"Label at {studio_url}/projects/")
            remote = find_project(project, studio, None)["id"]
            wait_for(
                lambda: [m for m in studio.call("GET", "/api/ml/", project=remote) if m.get("state", "CO") == "CO"]
            )
            task = studio.call("GET", f"/api/projects/{remote}/next/")
            item_id, (prediction,) = task["data"]["regild_id"], task["predictions"]
            assert prediction["model_version"] == f"regild-{project.workspace.revision}"
            assert prediction["result"][0]["value"] == {"choices": [GOLD[item_id]]}

            annotation = annotate(studio, task, prediction["result"])
            wait_for(lambda: project.status().corrected == 1)
            assert [change["reviewer"] for change in project.changes()] == [EMAIL]
            revision = project.workspace.revision
            assert (pull(project, studio).unchanged, project.workspace.revision) == (1, revision)
            wait_for(lambda: len(list(studio.tasks(remote))) == 4)

            other = next(name for name in project.labels if name != GOLD[item_id])
            edit(studio, annotation, choices(other))
            wait_for(lambda: project.status().reviewed == 1 and project.case(item_id).label == other)
            delete(studio, annotation)
            wait_for(lambda: project.status().reviewed == 0)
        finally:
            server.send_signal(signal.SIGINT)
            printed = server.communicate(timeout=60)[0]
            print(printed)
    assert not any(word in printed for word in (TOKEN, SECRET, "Traceback", "Note:"))


def test_predictions_for_a_teams_own_tasks(project):
    client, wrong = client_of(project), next(row for row in ROWS if row["label"] != GOLD[row["id"]])
    right = next(row for row in ROWS if row["label"] == GOLD[row["id"]])
    assert client.get("/health").json() == {"status": "UP"}
    version = client.post("/setup", json={"project": "4.17", "schema": new_config(project)}).json()["model_version"]
    tasks = [{"data": {"text": text}} for text in (wrong["text"], "a goal in the cup match", right["text"], "")]
    results = client.post("/predict", json={"project": "4.17", "tasks": tasks}).json()["results"]
    suggested = [[result["value"]["choices"] for result in one["result"]] for one in results]
    assert suggested == [[[GOLD[wrong["id"]]]], [["sport"]], [[right["label"]]], []]
    assert results[0]["score"] < results[2]["score"]
    client.post("/webhook", json=created(project, wrong["text"], choices("money")))
    assert client.post("/setup", json={"schema": new_config(project)}).json()["model_version"] != version


def test_two_annotators_are_two_reviewers_and_a_repeated_webhook_is_one_answer(project):
    client = client_of(project)
    for number, name in ((1, "sport"), (1, "sport"), (2, "money")):
        event = created(project, ROWS[0]["text"], choices(name), number, user=number)
        assert client.post("/webhook", json=event).json() == {"status": "ok"}
    (case,) = project.next(1, mode="settle")
    assert case.opinions == {"Label Studio user 1": "sport", "Label Studio user 2": "money"}
    assert len(keyed_actions(project.workspace, "label-studio/")) == 2


def test_spans_on_a_text_that_is_spaced_otherwise():
    rows = [{"id": "7", "tokens": ["Ana", "left", "Lyon", "."], "tags": ["B-PER", "O", "O", "O"]}]
    with Project.create(None, rows, labels=["B-LOC"], encoder=None) as project:
        text, client = "Ana\r\nleft Lyon.", client_of(project)
        client.post("/webhook", json=created(project, text, spans(text, ("Ana", "PER"), ("Lyon", "LOC"))))
        assert project.case("7").label == ["B-PER", "O", "B-LOC", "O"]
        tasks = [{"id": 7, "data": {"text": text}}, {"id": 8, "data": {"text": "Bo left Lyon!"}}]
        known, new = client.post("/predict", json={"label_config": new_config(project), "tasks": tasks}).json()[
            "results"
        ]
        for prediction, task in zip((known, new), tasks, strict=True):
            values = [result["value"] for result in prediction["result"]]
            assert all(task["data"]["text"][value["start"] : value["end"]] == value["text"] for value in values)


def test_guards(project, monkeypatch):
    client, event = client_of(project), created(project, ROWS[0]["text"], choices("sport"))
    assert client.post("/webhook", json=event, headers={"Host": "rebound.test"}).status_code == 403
    assert client.post("/webhook", json=event, headers={"Origin": "http://other.test"}).status_code == 403
    assert client.post("/webhook", json=event, headers={"Content-Type": "text/plain"}).status_code == 415
    assert client.post("/webhook", json={"action": "PROJECT_UPDATED"}).status_code == 200
    for malformed in ([], {"action": "ANNOTATION_CREATED"}, event | {"project": {"label_config": "<View/>"}}):
        assert client.post("/webhook", json=malformed).status_code == 400
    monkeypatch.setattr(backend, "REQUEST_BYTES", 100)
    assert client.post("/webhook", json=event).status_code == 413
    assert project.status().reviewed == 0


def test_beyond_loopback_a_secret_is_needed(project):
    with pytest.raises(InputError, match="REGILD_BACKEND_SECRET"):
        client_of(project, Access("0.0.0.0"))
    client = client_of(project, Access("0.0.0.0"), SECRET)
    assert [client.get(f"{start}/health").status_code for start in ("", "/guess", f"/{SECRET}")] == [404, 404, 200]
