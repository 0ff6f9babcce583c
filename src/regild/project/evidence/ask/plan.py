"""Which items a language model is asked about, and which answers it is shown."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from regild.arrays import Bools, Ints, highest
from regild.corpus.item import Label
from regild.errors import InputError
from regild.project.audits.draws import unreviewed
from regild.project.evidence.ask.prompt import CONTEXT_TOKENS, Prompt, Question
from regild.project.evidence.selection import Where, units_where
from regild.project.state.workspace import Workspace
from regild.store import replies

EXAMPLES = 8
MOST_LABELS = 1000
_WORDS_FOR_EACH = 3  # so many suspect tokens are looked at for each sentence in the budget
_MOST_WORDS = 12  # in one question


class Plan(NamedTuple):
    prompt: Prompt
    questions: dict[int, Question]  # by row, most suspect first
    earlier: int  # questions that this model has had
    seq: int


def plan(workspace: Workspace, model: str, budget: int, where: Where | None) -> Plan:
    with workspace.synced() as ledger:
        index, definitions = ledger.index, {label.name: label.definition for label in ledger.label_table()}
        if len(definitions) > MOST_LABELS:
            raise InputError(
                f"The project has {len(definitions):,} labels, and a prompt holds at most {MOST_LABELS:,}."
            )
        with workspace.database.read() as connection:
            asked = [reply.row for reply in replies.load(connection) if reply.model == model and reply.row < len(index)]
        within = units_where(workspace, where)
        # A reply holds for every copy of its text.
        waiting = unreviewed(ledger) & within & ~np.isin(index.copies, index.copies[asked])[index.rows]
        suspects = _suspects(workspace, waiting, max(0, budget - len(asked)))
        # An example must not give away an answer, or a test label.
        shown = ledger.answered & ledger.active & within & ~ledger.held_out
        shown &= ~np.isin(index.copies, index.copies[list(suspects)])[index.rows]
        questions = dict(zip(suspects, _questions(workspace, list(suspects.values())), strict=True))
        prompt = Prompt(workspace.task.name, definitions, _examples(workspace, shown))
        return Plan(prompt, questions, len(asked), ledger.entries[-1].seq)


def _suspects(workspace: Workspace, waiting: Bools, count: int) -> dict[int, list[int]]:
    """The units to ask about in each of the `count` most suspect items."""
    index, units = workspace.ledger.index, np.flatnonzero(waiting)
    if not count or not len(units):
        return {}
    ranked = units[highest(workspace.method("fix").assess(units).scores, len(units))]
    firsts = np.sort(np.unique(index.copies[index.rows[ranked]], return_index=True)[1])[:count]
    chosen = {int(index.rows[unit]): _span(workspace, unit) for unit in ranked[firsts].tolist()}
    for unit in ranked[: _WORDS_FOR_EACH * count].tolist() if workspace.task.tokenised else ():
        found = chosen.get(int(index.rows[unit]))
        if found and len(found) < _MOST_WORDS and abs(unit - found[0]) <= CONTEXT_TOKENS:
            found[:] = sorted({*found, *_span(workspace, unit)})
    return chosen


def _span(workspace: Workspace, unit: int) -> list[int]:
    index = workspace.ledger.index
    near = (other for other in index.units(int(index.rows[unit])) if abs(other - unit) < _MOST_WORDS)
    return [other for other in near if index.cases[other] == index.cases[unit]]


def _examples(workspace: Workspace, shown: Bools) -> list[tuple[Question, Label]]:
    """Answers with as many different labels as can be. Corrections come first, as they teach the most."""
    ledger, turns = workspace.ledger, Counter[int]()

    def turn(unit: int) -> int:
        turns[int(ledger.current[unit])] += 1
        return turns[int(ledger.current[unit])]

    units: Ints = np.flatnonzero(shown)
    units = units[np.argsort(ledger.current[units] == ledger.given[units], kind="stable")]
    spans = dict.fromkeys(
        tuple(other for other in _span(workspace, unit) if shown[other])
        for unit in sorted(units.tolist(), key=turn)[:EXAMPLES]
    )
    questions = _questions(workspace, list(map(list, spans)))
    return [(question, workspace.label(span) or []) for question, span in zip(questions, spans, strict=True)]


def _questions(workspace: Workspace, spans: list[list[int]]) -> list[Question]:
    index = workspace.ledger.index
    rows = [int(index.rows[span[0]]) for span in spans]
    items = workspace.items(rows)
    return [
        Question(items[row], [unit - int(index.offsets[row]) for unit in span] if workspace.task.tokenised else [])
        for row, span in zip(rows, spans, strict=True)
    ]
