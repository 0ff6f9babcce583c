"""Gathering a corpus's findings. The command, the notebook, the report and the page all show these."""

import numpy as np

from regild.project.check.health import Finding, Health
from regild.project.state.workspace import Workspace
from regild.wording import plural


def check_workspace(workspace: Workspace, against: Workspace | None = None) -> Health:
    """With `against`, that project's classifier judges the labels. Neither project is changed."""
    from regild.project.check import copies, groups, labels, texts  # these are slow to import
    from regild.project.check.scores import FEWEST_LABELS, own_scores, scores_against

    with workspace.aside() as own:
        ledger, findings = own.ledger, list[Finding]()
        if against is None:
            scores = own_scores(own)
        else:
            with against.aside() as judge:
                scores = scores_against(own, judge)
                learnt = judge.ledger.space.counts(judge.pool.current[judge.pool.trainable]) > 0
            findings += labels.unknown_labels(own, scores, learnt)

        present = ledger.index.live.copy()
        present[ledger.index.rows[ledger.excluded]] = False
        blank = present & own.corpus.cached(texts.blank_items)
        shown, total = present & ~blank, len(scores.units)
        repeated, repeats = texts.boilerplate_items(own, shown)
        if judged := total >= (FEWEST_LABELS if against is None else 1):
            findings.insert(0, labels.suspects(own, scores, of_batch=against is not None))
            findings += groups.bad_groups(own, scores)
            findings += groups.bad_raters(own, scores) if against is None else ()
            if against is not None or scores.has_skill:  # or its confusions say nothing about the labels
                findings += labels.confusions(own, scores)
        elif total:
            statement = f"With only {plural(total, 'imported label')}, a model cannot tell which look wrong."
            findings.append(Finding("suspects", "Too few labels to judge", statement, 0, "Read them all."))
        findings += [*copies.leaks(own, shown), *copies.conflicts(own, shown)]
        findings += texts.misfits(own, scores, shown & ~repeated)
        findings += [*texts.blanks(own, blank), *texts.boilerplate(own, repeated, repeats)]
        if against is None:  # a batch need not hold much of each label
            findings += labels.tiny_classes(own)
        count = scores.suspect_count if judged else 0
        return Health(int(np.sum(present)), total, count, count / total if judged else None, findings)
