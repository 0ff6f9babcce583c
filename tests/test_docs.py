"""The manual is whole and current, and its examples run.

An example that cannot run here has `<!-- not run: REASON -->` above it, and is only parsed.
"""

import csv
import json
import random
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import typer
from crawls import write_crawl

import regild
from regild import demo
from regild.cli import JOBS, build_app
from regild.cli.commands import review
from regild.methods import registry
from regild.web import access, owner_link, server

ROOT = Path(__file__).parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
TUTORIAL, NOTEBOOK, GUIDES = DOCS / "tutorial.md", DOCS / "data-frames.ipynb", sorted(DOCS.glob("guides/*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
EXAMPLE = re.compile(r"^(<!-- not run: [^\n]+ -->\n)?```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_current():
    for name, text in runpy.run_path(str(ROOT / "scripts/reference.py"))["pages"]().items():
        assert text_of(DOCS / name) == text, "Run: python scripts/reference.py"


def test_the_reference_describes_every_public_call():
    calls = {name for name in dir(regild.Project) if not name.startswith("_")}
    assert set(re.findall(r"^\*\*`[Pp]roject\.(\w+)", text_of(DOCS / "library.md"), re.MULTILINE)) == calls
    assert [name for name in calls if not getattr(regild.Project, name).__doc__] == []


def test_the_help_lists_every_command_under_its_job(cli):
    shown = cli("--help").out
    listed = re.findall(r"^  ([a-z][a-z-]+)  ", shown, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(build_app()).commands)
    assert listed[0] == "review"
    assert re.findall(r"^(\w.*):$", shown, re.MULTILINE) == ["Options", *JOBS]
    assert "...\n" not in shown.partition("Options:")[2]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in text_of(README)] == []


@each(GUIDES)
def test_a_newcomer_reads_under_3000_words(page):
    assert sum(len(text_of(read).split()) for read in (README, TUTORIAL, page)) < 3000


@each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each(PAGES)
def test_the_python_files_that_it_names_exist(page):
    files = [
        path.as_posix()
        for folder in ("src", "tests", "benchmarks", "scripts")
        for path in ROOT.glob(f"{folder}/**/*.py")
    ]
    for name in re.findall(r"[\w/]+\.py\b", text_of(page)):
        assert any(file.endswith(f"/{name}") for file in files), name


@each(PAGES)
def test_every_example_is_well_formed(page):
    assert set(re.findall(r"^```(\w+)", text_of(page), re.MULTILINE)) <= {
        "python",
        "sh",
        "text",
        "json",
        "toml",
        "nginx",
    }
    for _, language, code in EXAMPLE.findall(text_of(page)):
        if language == "python":
            compile(code, page.name, "exec")
        for line in re.findall(r"^regild (.+)", code, re.MULTILINE) if language == "sh" else ():
            command, words = typer.main.get_command(build_app()), shlex.split(line, comments=True)
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
            assert {word for word in words if word.startswith("-")} <= known, line


def write_csv(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def write_samples():
    """The files that the examples name. Returns the right label of each text and word in them."""
    rng, right = random.Random(0), demo.right_labels()
    with shutil.copy(demo.CORPUS, Path("tickets.csv")).open(encoding="utf-8") as file:
        tickets = list(csv.DictReader(file))
    labels = {row["text"]: right[row["id"]] for row in tickets}
    write_csv("corpus.csv", tickets)
    rows = [
        {
            "text": row["text"],
            "label": row["label"],
            "vendor": rng.choice(["acme", "zeta"]),
            "predicted": right[row["id"]],
        }
        for row in tickets
    ]
    write_csv("train.csv", rows[:200])
    write_csv("test.csv", rows[195:260])
    write_csv("new.csv", rows[260:320])
    write_csv("unlabelled.csv", [{"text": f"Hello. {row['text']}"} for row in tickets[:30]])
    votes = [
        {"id": row["id"], "text": row["text"], "annotator": rater, "label": label}
        for row in tickets[:200]
        for rater, label in zip(
            "abc", (row["label"], right[row["id"]], rng.choice(list(demo.DEFINITIONS))), strict=True
        )
    ]
    write_csv("votes.csv", votes)

    topics = {"drugs": "pills powder grams", "fraud": "cards passports dumps", "weapons": "rifles pistols ammunition"}
    for week in (1, 2):
        texts = {"http://example.org/page": "Please sign in"}
        for number, (topic, words) in enumerate(list(topics.items()) * 25):
            text = texts[f"http://example.org/{week}/{number}"] = f"{words} for sale. {rng.choice(tickets)['text']}"
            labels[text] = [topic]
        write_crawl(Path(f"week-{week}.warc.gz"), texts)

    tags = {"DET": "the a this", "NOUN": "cat dog bird horse", "VERB": "sees hears likes"}
    labels |= {word: tag for tag, words in tags.items() for word in words.split()}
    for split in ("train", "dev"):
        lines = []
        for number in range(30):
            lines.append(f"# sent_id = {split}-{number}")
            for at, tag in enumerate(["DET", "NOUN", "VERB", "DET", "NOUN"], 1):
                word, given = rng.choice(tags[tag].split()), "X" if rng.random() < 0.05 else tag
                lines.append("\t".join([str(at), word, word, given, *"______"]))
            lines.append("")
        Path(f"{split}.conllu").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return labels


@pytest.fixture
def ask_a_person(tmp_path, monkeypatch):
    """Moves to a folder of sample files. `regild review` has this person answer 60 cases, in place of serving them."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    labels = write_samples()

    def ask(case):
        if case.tokens:
            return [labels[case.tokens[at]] for at in case.positions]
        return labels.get(case.text.removeprefix("Hello. "), [])

    def answer(site, _listener):
        project, queue = site.project, {"method": site.method, "where": site.where}
        for _ in range(3):
            cases = (
                project.next_mixed(20, **queue) if site.mode == "auto" else project.next(20, mode=site.mode, **queue)
            )
            for case in cases:
                project.answer(case, ask(case))

    monkeypatch.setattr(server, "run", answer)
    monkeypatch.setattr(review, "listen", lambda _host, _port: access.listen("127.0.0.1", 0))
    monkeypatch.setattr(review, "_abandon_background_work", lambda: None)  # it would end this process
    monkeypatch.setattr(owner_link, "open_in_browser", lambda _link, _folder: None)
    return ask


@pytest.fixture(scope="module")
def tutorial_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    regild.Project.create(folder / "tickets.regild", shutil.copy(demo.CORPUS, folder)).close()
    return folder / "tickets.regild"


def run_line(line, cli, monkeypatch):
    program, *words = shlex.split(line, comments=True)
    words = [str(found) for word in words for found in (sorted(Path().glob(word)) if "*" in word else [word])]
    if program == "cd":
        monkeypatch.chdir(*words)
    elif program == "regild":
        result = cli(*words)
        is_gate = "# exits with 1" in line
        assert result.code == 0 or (is_gate and result.code == 1 and result.out), f"{line}\n{result.err}"
    elif not line.startswith("python benchmarks/"):  # those need the public corpora
        assert program == "git", f"Mark this example as not run: {line}"
        assert subprocess.run([program, *words], check=True, capture_output=True).stdout, line


@each([page for page in PAGES if any(not skipped for skipped, _, _ in EXAMPLE.findall(text_of(page)))])
def test_the_examples_run(page, ask_a_person, cli, monkeypatch, request):
    names = {}
    if page not in (README, TUTORIAL, *GUIDES):  # these others take what the glossary says for granted
        project = regild.Project.open(shutil.copytree(request.getfixturevalue("tutorial_project"), "tickets.regild"))
        request.addfinalizer(project.close)
        names = {"regild": regild, "project": project, "ask_a_person": ask_a_person}
    if "\ngit " in text_of(page):
        subprocess.run("git init --quiet && git add .", shell=True, check=True)
    registry.registrations()
    monkeypatch.setattr(registry, "_registered", dict(registry._registered))  # an example adds a method
    for skipped, language, code in EXAMPLE.findall(text_of(page)):
        if not skipped and language == "python":
            exec(compile(code, page.name, "exec"), names)
        for line in code.splitlines() if not skipped and language == "sh" else ():
            run_line(line, cli, monkeypatch)


def test_the_notebook_runs_and_halves_the_errors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads(text_of(NOTEBOOK))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert (names["fixed"]["label"] != names["truth"]).sum() < len(demo.planted_mistakes()) / 2
