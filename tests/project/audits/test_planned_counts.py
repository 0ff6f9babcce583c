from support import topic_rows

from regild import Project


def test_a_fixed_interval_counts_only_its_plans_draws():
    rows, gold = topic_rows(600)
    with Project.create(None, rows, encoder=None) as project:
        project.plan_audit(60)
        project.answer_all((case, gold[case.id]) for case in project.next(60, mode="audit"))
        _passed_over, later = project.next(2, mode="audit")
        project.answer(later, gold[later.id])
        estimate = project.estimate()
    assert (estimate.interval, estimate.audited, estimate.unresolved) == ("fixed", 60, 0)
