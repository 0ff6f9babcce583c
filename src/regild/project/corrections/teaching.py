"""Whether the project's reviews go to teaching the model, and whether more of them still pay."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from regild.corpus.labels import UNLABELLED
from regild.project.corrections.service import proposal_for
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import settings
from regild.store.log import Entry
from regild.wording import plural

TEACHING = "teaching"  # detail: on
_OUTLOOKS = "teaching outlooks"  # a stored value, outside the log, since nothing else follows from it
_STEP, _LEAST_SPAN = 10, 75  # answers between two stored outlooks, and for a trend
_MOST_KEPT = 200
_NOTICEABLE = 0.25  # more errors that the model can mend, for each answer


class Outlook(NamedTuple):
    """The errors that the model expected among the unreviewed labels, without and with its corrections."""

    answers: int
    before: float
    after: float


@dataclass(frozen=True)
class TeachingProgress:
    answers: int
    ready: int  # corrections that `auto_correct` would make now
    applied: int  # corrections that stand
    pays: bool | None  # whether the recent answers did more than mend their own labels; None if it is too early
    message: str


def set_teaching(workspace: Workspace, on: bool) -> None:
    with workspace.synced() as ledger:
        if is_teaching(ledger) is not bool(on):
            workspace.append([Entry(kind=TEACHING, detail={"on": bool(on)})])


def is_teaching(ledger: Ledger) -> bool | None:
    """Whether the mixed queue teaches in place of fixing, or None if no one has chosen."""
    choices = ledger.by_kind.get(TEACHING)
    return bool(choices[-1].detail and choices[-1].detail["on"]) if choices else None


def progress(workspace: Workspace) -> TeachingProgress:
    """It scores every unreviewed label, so ask every few answers. The trend comes from the earlier calls."""
    with workspace.aside() as reader:
        ledger, proposal = reader.ledger, proposal_for(reader)
        answers = int((ledger.active & ledger.answered & (ledger.given != UNLABELLED)).sum())
        now = Outlook(answers, float(proposal.errors_before), float(proposal.errors_after))
        applied, corpus = int((ledger.active & ledger.auto_corrected).sum()), reader.content.fingerprint
    with workspace.database.write(durable=False) as connection:
        stored = settings.get(connection, _OUTLOOKS) or {}
        earlier = [Outlook(*each) for each in stored.get(corpus, ()) if each[0] <= answers]
        if not earlier or answers >= earlier[-1].answers + _STEP:
            settings.put(connection, _OUTLOOKS, {corpus: [list(each) for each in (*earlier[-_MOST_KEPT:], now)]})
    pays, verdict = _verdict(earlier, now)
    ready = len(proposal.units)
    lead = (
        f"{plural(ready, 'correction')} {'is' if ready == 1 else 'are'} ready." if ready else "No correction is ready."
    )
    return TeachingProgress(answers, ready, applied, pays, f"{lead} {verdict}")


def _verdict(earlier: list[Outlook], now: Outlook) -> tuple[bool | None, str]:
    """An answer can always mend its own label, so teaching pays while each does more than that."""
    span = max(_LEAST_SPAN, now.answers // 3)
    then = next((each for each in reversed(earlier) if each.answers <= now.answers - span), None)
    if then is None:
        return None, "It is too early to tell how much more teaching would help."
    answers = now.answers - then.answers
    removed = (then.after - now.after) / answers
    # While the model is finding out how noisy the labels are, the errors that it expects rise.
    mendable = ((now.before - now.after) - (then.before - then.after)) / answers
    recent = f"By the model's own reckoning, each of the last {answers:,} answers"
    if (gain := max(removed, 1 + mendable if mendable > _NOTICEABLE else 0)) > 1:
        return True, f"{recent} was worth about {gain:.1f} corrections, so teaching still pays."
    return False, f"{recent} was worth one correction or less. Correct the rest now, and let an audit say what is left."
