import itertools
import json
import socket

import pytest
from integrations.label_studio.annotating import annotate, choices, delete, edit, spans, tasks_of
from integrations.label_studio.fake_studio import EMAIL, TOKEN, FakeStudio
from support import topic_rows

from regild import Project
from regild.errors import InputError, RegildError
from regild.integrations.label_studio import LabelStudio, client, pull, push
from regild.integrations.label_studio.config import Config, new_config
from regild.integrations.label_studio.tasks import Translator
from regild.project.case import Case


def predicted(task):
    return [result["value"] for result in task["predictions"][0]["result"]]


def label(project, task):
    return project.case(task["data"]["regild_id"]).label


def answers(project):
    with project.workspace.synced() as ledger:
        return ledger.standing("answer")


def test_push_sends_the_queue_once(project, studio, monkeypatch):
    monkeypatch.setattr(client, "_PAGE_SIZE", 4)
    queue = project.next(6, reviewer="Label Studio")
    report = push(project, studio, count=6, mode="fix")
    tasks = tasks_of(studio, report)
    assert [(task["data"]["regild_id"], task["data"]["text"]) for task in tasks] == [(c.id, c.text) for c in queue]
    assert [task["data"]["regild_suggestion"] for task in tasks] == [case.suggestion for case in queue]
    assert predicted(tasks[0]) == [{"choices": [queue[0].suggestion]}]
    assert [task["predictions"][0]["score"] for task in tasks] == pytest.approx([1 - case.score for case in queue])
    assert f"Now: {queue[0].label}." in tasks[0]["data"]["regild_note"]
    again = push(project, studio, count=6, mode="fix")
    assert (again.project_id, again.pushed, again.waiting) == (report.project_id, 0, 6)
    assert tasks_of(studio, report) == tasks
    first = studio.call("GET", f"/api/projects/{report.project_id}/next/")
    assert (first["id"], predicted(first)) == (tasks[0]["id"], predicted(tasks[0]))


def test_an_unlikely_suggestion_is_named_but_not_filled_in(project):
    translator = Translator(project, Config.parse(new_config(project), project))
    doubted, condemned = (
        translator.task(Case("a", "text", "sport", "money", score, confidence=0.9 * score)) for score in (0.2, 0.8)
    )
    assert (predicted(doubted), predicted(condemned)) == ([{"choices": ["sport"]}], [{"choices": ["money"]}])
    assert doubted["data"]["regild_suggestion"] == "money"


def test_pull_records_once_and_push_tops_up(project, studio):
    first, second, third, _ = tasks_of(studio, push(project, studio, count=4, mode="fix"))
    before = label(project, second)
    annotate(studio, first, choices("science"))
    annotate(studio, second, [], was_cancelled=True)
    annotate(studio, third, [])
    report = pull(project, studio)
    assert (report.answered, report.skipped, list(report.left_out.values())) == (1, 1, [[third["id"]]])
    assert (label(project, first), label(project, second)) == ("science", before)
    entry = answers(project)[0]
    assert (entry.reviewer, entry.mode, entry.score) == (EMAIL, "fix", first["data"]["regild_score"])
    revision = project.workspace.revision
    assert (pull(project, studio).unchanged, project.workspace.revision) == (2, revision)
    ids = [task["data"]["regild_id"] for task in tasks_of(studio, push(project, studio, count=4, mode="fix"))]
    assert len(ids) == len(set(ids)) == 7


def test_a_second_look_does_not_overrule_an_answer_given_since_the_push(project, studio):
    project.answer(project.case("d0"), "money", reviewer="first")
    (task,) = tasks_of(studio, push(project, studio, count=1, mode="recheck"))
    project.answer(project.case("d0"), "art", reviewer="first")
    annotate(studio, task, choices("science"))
    pull(project, studio)
    assert project.status().disputed == 1


def test_edits_and_deletions_follow(project, studio):
    task, other = tasks_of(studio, push(project, studio, count=2))
    imported = label(project, task)
    annotation = annotate(studio, task, choices("sport"))
    for name in ("sport", "money", "sport"):
        edit(studio, annotation, choices(name))
        pull(project, studio)
        assert (label(project, task), project.status().reviewed) == (name, 1)
    edit(studio, annotation, [], was_cancelled=True)
    assert (pull(project, studio).updated, project.status().reviewed) == (1, 0)
    edit(studio, annotation, choices("money"), was_cancelled=False)
    annotate(studio, other, choices("money"))
    assert (pull(project, studio).updated, project.status().reviewed) == (1, 2)
    delete(studio, annotation)
    studio.call("DELETE", f"/api/tasks/{other['id']}/")  # tidying up finished tasks takes no answer back
    assert [pull(project, studio).withdrawn for _ in range(2)] == [1, 0]
    assert (label(project, task), label(project, other), project.status().reviewed) == (imported, "money", 1)


def test_an_answer_undone_in_regild_stays_undone(project, studio):
    annotate(studio, tasks_of(studio, push(project, studio, count=1))[0], choices("sport"))
    pull(project, studio)
    project.undo()
    pull(project, studio)
    assert project.status().reviewed == 0


def test_an_annotation_of_an_earlier_text_is_not_applied(project, studio):
    (task,) = tasks_of(studio, push(project, studio, count=1))
    project.add([{"id": task["data"]["regild_id"], "text": "a wholly new text"}])
    annotate(studio, task, choices("sport"))
    assert "no item with the text" in pull(project, studio).notes[0]
    assert project.status().reviewed == 0


def test_new_and_renamed_labels(project, studio):
    first, second = tasks_of(studio, push(project, studio, count=2))
    project.rename_label("sport", 'games & <"sport">')
    annotate(studio, first, choices("sport"))
    report = push(project, studio, count=2)
    annotate(studio, second, choices('games & <"sport">'))
    pull(project, studio)
    assert label(project, first) == label(project, second) == 'games & <"sport">'
    assert "games &amp; &lt;" in studio.call("GET", f"/api/projects/{report.project_id}/")["label_config"]


def test_multi_label_from_no_labels(studio):
    rows = [{"id": row["id"], "text": row["text"]} for row in topic_rows(12)[0]]
    with Project.create(None, rows, task="multi", labels=["a", "b"], encoder=None) as project:
        both, none = tasks_of(studio, push(project, studio, count=2, mode="learn"))
        annotate(studio, both, choices("b", "a"))
        annotate(studio, none, [])
        pull(project, studio)
        assert (label(project, both), label(project, none)) == (["a", "b"], [])


def test_an_audit_shows_no_label(project, studio):
    (task,) = tasks_of(studio, push(project, studio, count=1, mode="audit"))
    assert predicted(task) == []
    assert label(project, task) not in task["data"]["regild_note"]
    annotate(studio, task, choices("sport"))
    pull(project, studio)
    assert [entry.mode for entry in answers(project)] == ["audit"]


def test_entities(studio):
    tokens = ["😀", "Ana", "Ruiz", "left", "New", "York"]
    rows = [{"id": "s", "tokens": tokens, "tags": ["O", "B-PER", "I-PER", "O", "B-LOC", "O"]}]
    with Project.create(None, rows, encoder=None) as project:
        (task,) = tasks_of(studio, push(project, studio, count=5, mode="fix"))
        text = task["data"]["text"]
        assert all(text[value["start"] : value["end"]] == value["text"] for value in predicted(task))
        annotate(studio, task, spans(text, ("Ana Ru", "PER"), (" New York", "LOC")))
        pull(project, studio)
        assert project.case("s").label == ["O", "B-PER", "I-PER", "O", "B-LOC", "I-LOC"]


def test_parts_of_speech_answer_only_the_case_and_what_changed(studio):
    rows = [{"id": f"s{n}", "tokens": ["the", f"dog{n}", "ran"], "tags": ["DET", "NOUN", "VERB"]} for n in range(12)]
    rows[5]["tags"] = ["PRP$", "NOUN", "VERB"]
    with Project.create(None, rows, encoder=None) as project:
        (task,) = tasks_of(studio, push(project, studio, count=1, mode="fix"))
        assert (task["data"]["regild_id"], json.loads(task["data"]["regild_case"])["positions"]) == ("s5", [0])
        assert [value["labels"] for value in predicted(task)] == [["DET"], ["NOUN"], ["VERB"]]
        annotate(
            studio, task, spans("the dog5 ran", ("the", "DET"), ("dog5", "NOUN"), ("ran", "VERB"), ("ran", "NOUN"))
        )
        pull(project, studio)
        assert (project.case("s5").label, project.status().reviewed) == (["DET", "NOUN", "NOUN"], 2)


def test_a_teams_own_project_with_a_taxonomy(studio):
    config = """<View><Text name="body" value="$story"/><Taxonomy name="topic" toName="body">
        <Choice value="news"><Choice value="sport"/></Choice></Taxonomy></View>"""
    remote = studio.call("POST", "/api/projects/", {"title": "Ours", "label_config": config})["id"]
    studio.call("POST", f"/api/projects/{remote}/import", [{"data": {"story": "late goal"}}])
    result = {"from_name": "topic", "to_name": "body", "type": "taxonomy", "value": {"taxonomy": [["news", "sport"]]}}
    annotate(studio, next(studio.tasks(remote)), [result])
    rows = [{"id": "a", "text": "late goal"}, {"id": "b", "text": "early goal"}]
    with Project.create(None, rows, task="multi", encoder=None) as project:
        report = push(project, studio, remote, mode="learn")
        assert project.case("a").label == ["news", "news > sport"]
        assert [task["data"]["story"] for task in tasks_of(studio, report)] == ["late goal", "early goal"]


def test_a_personal_token_is_exchanged_and_renewed(studio, studio_url):
    with LabelStudio(f"{studio_url}/projects/1/data?tab=2", studio.call("POST", "/api/token/", {})["token"]) as other:
        assert EMAIL in other.user_names().values()
        other._authorization = "Bearer expired"
        assert EMAIL in other.user_names().values()


def test_errors_name_the_cause_and_never_the_token(project, studio, studio_url):
    with pytest.raises(RegildError, match="refused the token") as refusal:
        push(project, LabelStudio(studio_url, "wrongtoken"))
    assert "wrongtoken" not in str(refusal.value)
    with pytest.raises(RegildError, match="status 404"):
        pull(project, studio, 999_999)
    with pytest.raises(InputError, match="Push first"):
        pull(project, studio)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RegildError, match="does not answer"):
            pull(project, LabelStudio(f"http://127.0.0.1:{closed.getsockname()[1]}", TOKEN))


def test_the_commands(project, studio, studio_url, cli, monkeypatch):
    monkeypatch.delenv("LABEL_STUDIO_API_KEY", raising=False)
    assert "Set LABEL_STUDIO_API_KEY" in cli("label-studio", "push", project.folder, "--url", studio_url).err
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", TOKEN)
    monkeypatch.setenv("LABEL_STUDIO_URL", studio_url)
    pushed = json.loads(cli("label-studio", "push", project.folder, "-n", 3, "--json").out)
    annotate(studio, next(studio.tasks(pushed["project_id"])), choices("sport"))
    assert "Recorded 1 answer" in cli("label-studio", "pull", project.folder).out
    assert not any(TOKEN.encode() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())


@pytest.fixture
def limited(monkeypatch):
    """(server, client, waits). The client's waits take no time."""
    waits = []
    monkeypatch.setattr(client, "sleep", waits.append)
    with FakeStudio() as server, LabelStudio(server.url, TOKEN) as studio:
        yield server, studio, waits
        server.shutdown()


def test_rate_limits_are_waited_out_and_nothing_is_sent_twice(project, limited):
    server, studio, waits = limited
    server.limits = itertools.cycle(["3", "", "Wed, 21 Oct 2026 07:28:00 GMT", None])
    push(project, studio, count=5)
    assert len(server.tasks) == 5 and len(server.projects) == 1
    assert waits[:3] == [3, 2, 4]


@pytest.mark.parametrize("retry_after", ["", "86400"])
def test_a_limit_that_does_not_lift_is_reported(limited, retry_after):
    server, studio, waits = limited
    server.limits = itertools.repeat(retry_after)
    with pytest.raises(RegildError, match="limits how often"):
        studio.user_names()
    assert sum(waits) <= 300
