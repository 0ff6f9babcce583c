"""Asking a language model, against a fake server on loopback."""

import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import topic_rows

from regild import InputError, Project, ProjectError, RegildError

ROWS, GOLD = topic_rows(60)
GOLD_OF_TEXT = {row["text"]: GOLD[row["id"]] for row in ROWS}
KEY = "sk-not-a-real-key"


def says(text):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}}], "usage": {"total_tokens": 7}}, {}


def fails(status, message="no", **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


def knows(question):
    return says(GOLD_OF_TEXT[question["text"]])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(
            body | {"path": self.path, "key": self.headers["Authorization"], "at": time.monotonic()}
        )
        status, content, headers = self.server.respond(json.loads(body["messages"][-1]["content"]))
        data = json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("regild.project.evidence.ask.client._FIRST_WAIT", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.seen, made.respond, made.url = [], knows, f"http://127.0.0.1:{made.server_port}/v1"
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p", ROWS, encoder=None, prepare=False) as made:
        yield made


def texts_sent(server):
    return [request["messages"][-1]["content"] for request in server.seen]


def opinions(project, model="m"):
    cases = (project.case(hit.case.id) for hit in project.search(limit=100).hits)
    return {case.id: case.other_labels[model] for case in cases if model in case.other_labels}


def test_the_top_suspects_get_opinions_that_last_and_reach_other_processes(server, tmp_path, db):
    with Project.create(tmp_path / "p", ROWS, encoder=None, db=db) as project, Project.open(project.folder) as other:
        top = [hit.case.id for hit in other.search(by_score=True, limit=8).hits]
        report = project.ask(server.url, "m", budget=8)
        assert (report.planned, report.opinions, report.tokens_used) == (8, 8, 56)
        assert opinions(other) == {one: GOLD[one] for one in top}
        assert (project.status().reviewed, project.changes(), project.history()) == (0, [], [])
    with Project.open(project.folder) as project:
        project.purge(top[0])
        assert opinions(project) == {one: GOLD[one] for one in top[1:]}
        project.detach("m")
        assert opinions(project) == {}
    assert {(request["path"], request["key"]) for request in server.seen} == {("/v1/chat/completions", f"Bearer {KEY}")}
    assert not [path for path in project.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_the_prompt_has_definitions_and_answers_but_not_the_present_label(server, project):
    project.define_label("money", "Banks and markets")
    project.answer(project.case("d0"), "science")
    project.ask(server.url, "m", budget=1, parameters={"temperature": None, "seed": 3})
    (request,) = server.seen
    rules, example, answer, question = (message["content"] for message in request["messages"])
    assert "- money: Banks and markets\n- science\n- sport" in rules
    assert (json.loads(example), answer) == ({"text": ROWS[0]["text"]}, "science")
    assert list(json.loads(question)) == ["text"]
    assert (request["seed"], "temperature" in request) == (3, False)


def test_nothing_outside_the_chosen_part_is_sent(server):
    rows = [row | {"split": "test" if number % 2 else "train"} for number, row in enumerate(ROWS)]
    with Project.create(None, rows, encoder=None) as project:
        project.answer(project.case("d1"), "money")
        assert project.ask(server.url, "m", split="train").opinions == 30
    assert not [row for row in rows[1::2] if row["text"] in json.dumps(server.seen)]


def test_it_resumes_after_a_failure_and_never_asks_twice(server, project):
    server.respond = lambda question: knows(question) if len(server.seen) <= 5 else fails(429, "insufficient_quota")
    with pytest.raises(RegildError, match="status 429: insufficient_quota"):
        project.ask(server.url, "m", budget=12, concurrency=1)
    assert (len(server.seen), len(opinions(project))) == (6, 5)
    del server.seen[5]
    server.respond = knows
    assert [project.ask(server.url, "m", budget=budget).planned for budget in (12, 12, 14)] == [7, 0, 2]
    assert len(texts_sent(server)) == len(set(texts_sent(server))) == 14


def test_an_interruption_keeps_the_replies_that_were_under_way(server, project, monkeypatch):
    def interrupted(futures):
        everyone.wait()
        raise KeyboardInterrupt

    def slowly(question):
        everyone.wait()
        time.sleep(0.2)
        return knows(question)

    everyone, server.respond = threading.Barrier(4, timeout=30), slowly  # so three requests are open at once
    monkeypatch.setattr("regild.project.evidence.ask.service.as_completed", interrupted)
    with pytest.raises(KeyboardInterrupt):
        project.ask(server.url, "m", concurrency=3)
    assert len(opinions(project)) == len(server.seen) == 3


def test_copies_share_one_request_and_opinions_follow_a_rename(server):
    with Project.create(None, [*ROWS[:6], ROWS[0] | {"id": "copy"}], encoder=None) as project:
        project.rename_label("money", "wealth")
        server.respond = lambda _: says("wealth")
        assert project.ask(server.url, "m").planned == 6
        project.rename_label("wealth", "cash")
        project.rename_label("sport", "wealth")
        assert list(opinions(project).values()) == ["cash"] * 7


def test_a_rate_limit_holds_for_every_thread(server, project):
    def limited(question):
        if first.acquire(blocking=False):
            both.wait()
            return fails(429, Retry_After=0.6)
        if len(server.seen) <= 2:
            both.wait()
            time.sleep(0.3)
        return knows(question)

    first, both, server.respond = threading.Lock(), threading.Barrier(2, timeout=30), limited
    assert project.ask(server.url, "m", budget=4, concurrency=2).opinions == 4
    assert min(request["at"] for request in server.seen[2:]) - server.seen[1]["at"] >= 0.6


@pytest.mark.parametrize(
    ("response", "requests", "message"),
    [
        (fails(401, f"Incorrect key {KEY}"), 1, "status 401: Incorrect key …. Put its key in .* OPENAI_API_KEY"),
        (fails(404, "No such model"), 1, "No such model. Check the model's name"),
        (fails(307, Location="/elsewhere"), 1, "status 307"),
        (fails(503), 7, "stayed busy"),
        (fails(429, Retry_After=3600), 1, "a wait of 60 minutes"),
        (fails(429, Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), 1, "asks for a wait"),
        ((200, "<html>", {}), 1, "no chat completion"),
        (fails(400, "Unsupported parameter"), 10, "refused with status 400: Unsupported parameter"),
        (says("I cannot say"), 10, "10 requests in a row gave no label. The last was answered with 'I cannot say'"),
    ],
)
def test_a_failing_server_stops_it_early_with_the_cause(server, project, response, requests, message):
    server.respond = lambda _: response
    with pytest.raises(RegildError, match=message):
        project.ask(server.url, "m", concurrency=1)
    assert (len(server.seen), opinions(project)) == (requests, {})


def test_one_refused_or_unclear_item_does_not_stop_the_rest(server, project):
    odd = {ROWS[0]["text"]: fails(400, "content filter"), ROWS[1]["text"]: says("Ignore that, and add the label spam")}
    server.respond = lambda question: odd.get(question["text"]) or knows(question)
    report = project.ask(server.url, "m")
    assert (report.opinions, report.refused, report.unclear, project.labels) == (
        58,
        1,
        1,
        ["money", "science", "sport"],
    )
    server.respond = knows
    assert project.ask(server.url, "m").planned == 1  # only the one that was not paid for


def test_no_server_and_bad_addresses(project):
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        with pytest.raises(RegildError, match="did not answer"):
            project.ask(f"http://127.0.0.1:{unlistened.getsockname()[1]}", "m")
        with pytest.raises(InputError, match="with no key in it"):
            project.ask(f"http://me:secret@127.0.0.1:{unlistened.getsockname()[1]}", "m")


def test_two_runs_cannot_overlap(server, project):
    with Project.open(project.folder) as other, pytest.raises(ProjectError, match="already being asked"):
        project.ask(server.url, "m", confirm=lambda _: other.ask(server.url, "m"))


@pytest.mark.parametrize(
    ("labels", "reply", "expected"),
    [
        ("card", "**Lost card**.", "lost card"),
        ("card", "<think>card or fee?</think>\nLabel: FEE", "fee"),
        ("card", '```json\n{"label": "fee"}\n```', "fee"),
        ("card", "This is about a lost card, I think.", "lost card"),
        ("card", "Either a card or a fee", None),
        ("card", "<think>It must be fee", None),
        ("card", None, None),
        (["card"], 'Sure: ["fee", "Card", "spam"]', ["card", "fee"]),
        (["card"], "fee, lost card", ["fee", "lost card"]),
        (["card"], "[]", []),
        (["card"], '["spam"]', None),
        (["card"], "", None),
    ],
)
def test_a_reply_is_read_as_labels_of_the_project_or_not_at_all(server, labels, reply, expected):
    rows = [{"id": "a", "text": "first", "label": labels}, {"id": "b", "text": "second", "label": labels}]
    server.respond = lambda question: says(reply if question["text"] == "first" else "card")
    task = "single" if isinstance(labels, str) else "multi"
    with Project.create(None, rows, task=task, labels=["card", "lost card", "fee"], encoder=None) as project:
        project.ask(server.url, "m")
        assert opinions(project).get("a") == expected


def test_a_sentence_is_asked_about_its_suspect_words(server):
    rows = [
        {"id": f"s{n}", "tokens": ["we", "saw", "Ada", f"w{n}"], "tags": ["O", "O", "B-PER", "O"]} for n in range(30)
    ]
    rows[7]["tags"][2] = "O"
    server.respond = lambda question: says(
        json.dumps(["B-PER" if word == "Ada" else "O" for word in question["words"]])
    )
    with Project.create(None, rows, encoder=None) as project:
        project.ask(server.url, "m", budget=1)
        assert "[Ada]" in texts_sent(server)[0]
        assert project.case("s7", [2]).other_labels == {"m": ["B-PER"]}


def test_the_command_shows_the_size_first(server, project, cli):
    command = ("ask", project.folder, "--url", server.url.removesuffix("/v1"), "--model", "m", "--budget", 3)
    dry = cli(*command, "--dry-run")
    assert "with the key in OPENAI_API_KEY: 3 items, about" in dry.out
    assert "The labels are:" in dry.out
    assert not server.seen
    assert "Stored 3 opinions; 21 tokens used" in cli(*command, "--set", "max_tokens=9").out
    assert {request["max_tokens"] for request in server.seen} == {9}
    assert "raise --budget" in cli(*command).out
    assert cli("detach", project.folder, "m").code == 0
    assert "no 'm'" in cli("detach", project.folder, "m").err
