from support import topic_rows
from web.corpora import project_of

from regild.project.review.progress import progress


def test_the_mixed_queue_ends_and_the_skipped_cases_come_back_once():
    rows, gold = topic_rows(60)
    with project_of(rows) as project:
        served = []
        while cases := project.next_mixed(1):
            served += cases
            if cases[0].id in ("d0", "d1", "d2"):
                project.skip(cases[0])
            else:
                project.answer(cases[0], gold[cases[0].id])
        assert len(served) <= 63  # a few answers may be doubted
        project.answer(project.case("d2"), gold["d2"], reviewer="other")
        found = progress(project.workspace)
        assert (found.total, found.reviewed, found.skipped, found.skipped_waiting) == (60, 58, 2, 2)
        assert project.next(5, mode="skipped", reviewer="other") == []
        first, second = project.next(5, mode="skipped")
        project.answer(first, gold[first.id])
        project.skip(second)
        assert project.next(5, mode="skipped") == []
        found = progress(project.workspace)
        assert (found.reviewed, found.skipped, found.skipped_waiting) == (59, 1, 0)


def test_reviews_stop_paying_once_the_errors_are_gone():
    rows, gold = topic_rows(120)
    with project_of(rows) as project:
        verdicts = []
        for _ in range(4):
            project.answer_all((case, gold[case.id]) for case in project.next(25))
            verdicts.append(progress(project.workspace).pays)
        assert verdicts == [None, True, False, False]


def test_an_audit_counts_down():
    with project_of(topic_rows(30)[0]) as project:
        assert progress(project.workspace).audit_left is None
        project.plan_audit(5)
        for left in (4, 3, 2, 1, 0):
            (case,) = project.next(mode="audit")
            project.answer(case, project.case(case.id).label)
            found = progress(project.workspace)
            assert (found.audit_size, found.audit_left) == (5, left)
