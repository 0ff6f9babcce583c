"""Which verdicts hold for a page after several crawls."""

import pytest
from crawls import prose, write_crawl

from regild import Project

A, B = "http://a.test/", "http://b.test/"
LOGIN, STORY = prose(1), prose(2)


@pytest.fixture
def crawl(tmp_path):
    """Crawl these pages in the following week, and return the project."""
    projects, weeks = [], iter(range(10, 30))

    def again(texts):
        day = next(weeks)
        path = write_crawl(tmp_path / f"{day}.warc", texts, f"2026-01-{day}T10:00:00Z")
        if projects:
            projects[0].add(path, prepare=False)
        else:
            projects.append(Project.create(None, path, encoder=None, prepare=False))
        return projects[0]

    return again


def test_an_exclusion_that_has_lapsed_stays_so(crawl):
    project = crawl({A: LOGIN})
    project.exclude(project.case(A))
    assert crawl({A: STORY}).status().excluded == 0
    assert crawl({A: STORY + " today"}).status().excluded == 0


def test_a_second_look_stays_due_until_it_is_given(crawl):
    project = crawl({A: LOGIN})
    project.answer(project.case(A), "forum")
    crawl({A: STORY})
    crawl({A: STORY + " today"})
    (case,) = project.next(mode="recheck")
    assert "has changed" in case.reasons[0]


def test_a_verdict_on_a_former_twin_does_not_reach_the_new_text(crawl):
    crawl({A: LOGIN, B: LOGIN})
    project = crawl({A: STORY})
    project.answer(project.case(B), "login")
    project.exclude(project.case(B))
    assert (project.case(A).label, project.status().excluded) == (None, 1)


def test_a_late_answer_about_the_old_text_does_not_settle_the_new_one(crawl):
    case = crawl({A: LOGIN}).case(A)
    project = crawl({A: STORY})
    project.answer(case, "login")
    assert (project.case(A).label, project.left("learn")) == (None, 1)
    assert project.undo()


def test_a_page_that_turns_into_an_excluded_one_is_excluded_with_it(crawl):
    project = crawl({A: STORY, B: LOGIN})
    project.answer(project.case(A), "news")
    project.exclude(project.case(B))
    assert crawl({A: LOGIN}).status().excluded == 2
    assert (crawl({A: STORY}).status().excluded, project.case(A).label) == (1, "news")


def test_a_new_copy_of_a_snapshot_shares_its_label(crawl):
    project = crawl({A: STORY})
    project.answer(project.case(A), "news")
    crawl({A: STORY + " today", B: STORY + " today"})
    assert (project.case(A).label, project.case(B).label) == ("news", "news")


def test_only_a_page_that_has_a_label_is_said_to_need_a_second_look(tmp_path):
    urls = [f"https://example.org/{number}" for number in range(3)]
    first, later = ({url: prose(seed + step) for seed, url in enumerate(urls)} for step in (0, 10))
    with Project.create(None, write_crawl(tmp_path / "a.warc", first), encoder=None, prepare=False) as project:
        project.answer(project.case(urls[0]), "shop")
        report = project.add(write_crawl(tmp_path / "b.warc", later, "2026-02-01T10:00:00Z"), prepare=False)
        assert project.left("recheck") == 1
    assert any(note.startswith("1 item changed enough") for note in report.notes)
