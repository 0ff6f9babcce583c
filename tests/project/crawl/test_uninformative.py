import json

import pytest
from crawls import write_crawl
from support import topic_rows

from regild import Project

SITES = ["Alpha", "Borealis", "Cobalt", "Dune", "Ember", "Fjord", "Gale", "Helix"]
LOGINS = {
    f"http://{site}.test/login": f"{site} portal. Please log in. Username Password Remember me. Forgot your password?"
    for site in SITES
}
ERRORS = {f"http://{site}.test/404": f"404 Not Found. The requested URL /{site} was not found here." for site in SITES}
ARTICLES = {f"http://news.test/{row['id']}": row["text"] for row in topic_rows()[0]}
LONG = {"http://long.test/": " ".join([*list(ARTICLES.values())[:40], *list(LOGINS.values())[:1]])}
BLANK = {"http://blank.test/": ""}


@pytest.fixture
def project(tmp_path):
    source = write_crawl(tmp_path / "a.warc", ARTICLES | LOGINS | ERRORS | LONG | BLANK)
    with Project.create(tmp_path / "p", source, encoder=None) as made:
        yield made


def offered(project):
    return {case.id for case in project.uninformative()}


def test_each_marked_kind_is_offered_and_leaves_the_learning_queue(project):
    assert offered(project) == set(BLANK)
    login, error = next(iter(LOGINS)), next(iter(ERRORS))
    project.exclude(project.case(login))
    assert offered(project) == {*BLANK, *LOGINS} - {login}
    project.exclude(project.case(error))
    assert offered(project) == {*BLANK, *LOGINS, *ERRORS} - {login, error}
    assert {case.id for case in project.next(60, mode="learn")} <= {*ARTICLES, *LONG}


def test_the_group_is_excluded_and_restored_as_one_action(project):
    project.exclude(project.case(next(iter(LOGINS))))
    project.exclude(project.uninformative())
    assert (project.status().excluded, offered(project)) == (9, set())
    project.undo()
    assert len(offered(project)) == 8


def test_a_plain_exclusion_teaches_nothing(project):
    project.exclude(project.case(next(iter(LOGINS))), uninformative=False)
    assert offered(project) == set(BLANK)


def test_labelling_lookalikes_takes_the_rest_out_of_the_group(project):
    first, *others = LOGINS
    project.exclude(project.case(first))
    assert offered(project) > set(BLANK)
    project.answer_all((project.case(url), "portal") for url in others[:3])
    assert offered(project) == set(BLANK)


def test_the_command(project, cli):
    listed = json.loads(cli("uninformative", project.folder, "--mark", next(iter(LOGINS)), "--json").out)
    assert (len(listed), project.status().excluded) == (8, 1)
    assert "Excluded 8 items" in cli("uninformative", project.folder, "--exclude").out
    assert project.status().excluded == 9
