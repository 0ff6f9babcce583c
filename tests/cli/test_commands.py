import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import require_module, topic_rows, write_jsonl

from regild import Project
from regild.defaults import DEFAULT_ENCODER
from regild.demo import CORPUS, planted_mistakes
from regild.features.vectors import embed

ROOT = Path(__file__).parents[2]


@pytest.fixture
def folder(tmp_path, cli):
    source = write_jsonl(tmp_path / "in.jsonl", topic_rows(30)[0])
    assert cli("init", tmp_path / "p", source, "--encoder", "none", "--labels", "sport, art").code == 0
    return tmp_path / "p"


def test_status_counts_answers_for_people_and_scripts(folder, cli):
    with Project.open(folder) as project:
        project.answer(project.case("d0"), "art")
    status = json.loads(cli("status", folder, "--json").out)
    assert (status["items"], status["corrected"], status["labels"]["art"]) == (30, 1, 1)
    assert status["estimate"]["remaining"] is None
    assert "30 items from in.jsonl" in cli("status", folder).out


def test_an_error_rate_that_is_not_known_fails_the_pipeline(folder, cli):
    result = cli("status", folder, "--max-error-rate", "0.01")
    assert (result.code, "audit" in result.err) == (1, True)


def test_add_reports_what_changed(folder, cli, tmp_path):
    more = write_jsonl(tmp_path / "more.jsonl", topic_rows(45)[0][30:])
    assert json.loads(cli("add", folder, more, "--json").out)["added"] == 15
    again = cli("add", folder, more)
    assert "Added 0 items" in again.out
    assert "already in the project" in again.err


def test_labels_can_be_defined_and_merged(folder, cli):
    definitions = ["--define", "art", "Pictures", "--define", "sport", "Games"]
    result = cli("labels", folder, "--rename", "money", "art", *definitions, "--json")
    assert "Merged 'money' into 'art'" in result.err
    assert "It has: art, science, sport" in cli("labels", folder, "--rename", "Sport", "games").err
    assert [(label["name"], label["definition"]) for label in json.loads(result.out)] == [
        ("art", "Pictures"),
        ("science", ""),
        ("sport", "Games"),
    ]


def test_json_keeps_control_characters_out_of_the_terminal(folder, cli):
    definition = "\x9b2J\u202e"
    result = cli("labels", folder, "--define", "art", definition, "--json")
    assert (result.out.isascii(), json.loads(result.out)[0]["definition"]) == (True, definition)


def test_hostile_labels_stay_text_in_the_terminal(tmp_path, cli):
    rows = [{"text": "some words", "label": "[/bold]\x1b]0;title\x07"}]
    made = cli(
        "init", tmp_path / "p", write_jsonl(tmp_path / "in.jsonl", rows), "--encoder", "none", "--task", "single"
    )
    shown = cli("status", tmp_path / "p")
    assert "[/bold]\\x1b]0;title\\x07" in shown.out
    assert "\x1b" not in made.out + made.err + shown.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["status", "nowhere"], "nowhere does not exist"),
        (["init", "p", "missing.csv"], "missing.csv"),
        (["init", "p", CORPUS, "--db", "mysql://name:secret@host/db"], "postgresql://"),
        (["init", "p", CORPUS, "--recipe", "soup"], "paper"),
    ],
)
def test_mistakes_get_one_line_and_leave_nothing(tmp_path, cli, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = cli(*arguments)
    assert (result.code, result.err.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])
    assert message in result.err
    assert "secret" not in result.err


@pytest.mark.parametrize(
    ("arguments", "slow"),
    [
        (["--help"], {"numpy", "sqlalchemy", "fastapi", "rich"}),
        (["status", "p"], {"scipy", "sklearn", "alembic", "fastapi"}),
    ],
)
def test_quick_commands_load_no_slow_library(folder, arguments, slow):
    command = [sys.executable, "-X", "importtime", "-m", "regild", *arguments]
    imports = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True, check=True).stderr
    assert slow.isdisjoint(line.split("|")[-1].strip() for line in imports.splitlines())


def test_the_demo_runs_from_a_built_wheel(tmp_path):
    require_module("hatchling")
    embed(DEFAULT_ENCODER, lambda: ["a"])  # skips here if the encoder cannot be had
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/regild/web/static/index.html").is_file()

    script = (
        "import regild, regild.cli; print(regild.__file__); regild.Project.create('p', [{'text': 'a'}], encoder=None)"
    )
    script += "; regild.cli.main(['demo', '--no-page'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.startswith(str(tmp_path / "site"))) == (0, True), ran.stderr
    with (tmp_path / "regild-demo/tickets.fixed.csv").open(newline="") as file:
        labels = {row["id"]: row["label"] for row in csv.DictReader(file)}
    assert sum(labels[name] == right for name, right in planted_mistakes().items()) >= 20


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_redirected_output_is_utf8_in_any_locale(tmp_path, options):
    source = tmp_path / "a.csv"
    source.write_text("text,label\n雨,天气\nRain,天气\nGoal,sport\n", encoding="utf-8")
    command = [sys.executable, "-m", "regild", "find", source, "--encoder", "none", *options]
    ran = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "天气" in ran.stdout.decode()


def test_a_label_that_differs_only_by_case_is_remarked_on(folder, cli):
    assert "second label beside 'sport'" in cli("labels", folder, "--define", "Sport", "Games").err
    assert "second label beside 'art'" in cli("labels", folder, "--rename", "money", "ART").err
    assert "second label" not in cli("labels", folder, "--rename", "science", "Science").err


def test_defining_an_unknown_label_says_that_it_is_new(folder, cli):
    assert "Added the new label 'sprot'" in cli("labels", folder, "--define", "sprot", "Games.").err
    assert cli("labels", folder, "--define", "sport", "Games.").err == ""


def test_a_dry_run_prints_only_its_table_to_standard_output(tmp_path, cli):
    rows, gold = topic_rows(300, 0.2)
    with Project.create(tmp_path / "p", rows, encoder=None) as project:
        project.answer_all((case, gold[case.id]) for case in project.next(30, mode="teach"))
    dry = cli("auto-correct", tmp_path / "p", "--dry-run")
    assert {line.count("\t") for line in dry.out.splitlines()} == {5}
    assert f"would correct {len(dry.out.splitlines()) - 1} labels" in dry.err
