"""An audit case hides the file's label. The reviewer sees it only after giving a different one."""

import numpy as np

from regild.errors import InputError
from regild.project.audits.draws import AUDIT
from regild.project.case import Case, plain_cases
from regild.project.review.answers import item_units
from regild.project.review.queue import reviewer_name
from regild.project.state.workspace import Workspace
from regild.store.log import Kind


def follow_up(workspace: Workspace, case: Case, reviewer: str | None) -> Case | None:
    name = reviewer_name(case.reviewer if reviewer is None else reviewer)
    if case.mode != AUDIT:
        return None
    with workspace.synced() as ledger:
        units = list(item_units(ledger, case.row, case.positions))
        own = [
            [code for entry, code in ledger.marks.get(unit, ()) if (entry.kind, entry.reviewer) == (Kind.ANSWER, name)]
            for unit in units
        ]
        if not all(own):
            raise InputError("Answer an audit case before you ask for its follow-up.")
        answered, in_file = np.array([codes[-1] for codes in own]), ledger.unanswered_labels(units)
        if min(map(len, own)) > 1 or np.array_equal(answered, in_file):
            return None
        (again,) = plain_cases(workspace, [units], "edit", name)
        again.mode = AUDIT
        again.label = workspace.label(range(len(units)), in_file)
        again.opinions = {name: workspace.label(range(len(units)), answered)}
        for position, tag in zip(again.positions, again.label or (), strict=False):
            assert again.tags is not None
            again.tags[position] = tag
        yours, theirs = (" ".join(map(ledger.space.describe, codes)) for codes in (answered, in_file))
        again.reasons = [f"You answered {yours}, and the file has {theirs}. Which is right?"]
        return again
