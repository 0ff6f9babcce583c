"""A case as a Label Studio task, and a task and its annotation as a case and its answer."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from regild.corpus import iob
from regild.corpus.item import Label
from regild.corpus.tasks import names_in
from regild.formats.base import Record
from regild.formats.cells import as_text
from regild.integrations.label_studio.config import NOTE, Config
from regild.integrations.label_studio.lookup import case_with_text
from regild.integrations.label_studio.spans import to_spans, to_tags
from regild.project import Project
from regild.project.case import Case, beside
from regild.project.review.labels import present_name

MODEL_VERSION = "regild"
_ORIGIN = "regild_case"  # the field of a pushed task that says which case it is
_BLIND_MODES = ("audit", "holdout")
_MODES = ("fix", "learn", "recheck", "settle", *_BLIND_MODES)


def origin_of(task: Record) -> Record:
    """What `Translator.task` wrote about the case, or {} for a task that regild did not push."""
    try:
        origin = json.loads(task["data"][_ORIGIN])
    except (KeyError, TypeError, ValueError):
        return {}
    return origin if isinstance(origin, dict) and type(origin.get("row")) is int else {}


def by_sentence(cases: Sequence[Case]) -> list[Case]:
    """One case for each item. Two tasks for one sentence would undo each other's corrections."""
    joined: dict[int, Case] = {}
    for case in cases:
        first = joined.setdefault(case.row, case)
        if first is not case and first.tags is not None:
            positions = sorted({*first.positions, *case.positions})
            suggested = _suggested_tags(case, _suggested_tags(first, first.tags))
            joined[case.row] = replace(
                first,
                positions=positions,
                label=[first.tags[at] for at in positions],
                suggestion=[suggested[at] for at in positions],
                confidence=None,
            )
    return list(joined.values())


@dataclass
class Translator:
    """It reads the project's labels once, so make a new one for each push, pull or request."""

    project: Project
    config: Config

    @cached_property
    def _scheme(self) -> iob.Scheme | None:
        return self.project.workspace.scheme

    @cached_property
    def _labels(self) -> set[str]:
        return set(self.project.labels)

    def text_of(self, task: Record) -> str | None:
        data = task.get("data")
        # A plain-text import has one field with no name.
        text = data.get(self.config.data_key, data.get("$undefined$")) if isinstance(data, dict) else None
        return text if isinstance(text, str) else None

    def task(self, case: Case) -> Record:
        origin = {"row": case.row, "mode": case.mode, "method": case.method, "revision": case.revision}
        data = {
            self.config.data_key: case.text,
            "regild_id": case.id,
            "regild_score": case.score if math.isfinite(case.score) else None,
            "regild_suggestion": ", ".join(names_in(case.suggestion)),
            NOTE: _note(case),
            _ORIGIN: json.dumps(origin | ({"positions": case.positions, "tags": case.tags} if case.positions else {})),
        }
        return {"data": data, "predictions": [self.prediction(case, case.text, MODEL_VERSION)]}

    def prediction(self, case: Case, text: str, version: str) -> Record:
        """Label Studio serves low scores first, so the score is how far the item can be trusted as it is."""
        blind = case.mode in _BLIND_MODES
        label: Any = None if blind else _likelier(case)
        if case.tokens is not None and case.tags is not None:
            hidden = [None if at in case.positions else tag for at, tag in enumerate(case.tags)]
            tags = hidden if blind else _suggested_tags(case, case.tags)
            label = [
                span for span in to_spans(text, case.tokens, tags, self._scheme) if span.kind in self.config.offered
            ]
        elif not self.config.offered.issuperset(names_in(label)):
            label = None
        score = 0.0 if blind else (case.confidence or 0.0) if case.label is None else 1 - case.score
        result = self.config.write(label) if label else []
        return {"result": result, "score": score if math.isfinite(score) else 0.0, "model_version": version}

    def case(self, task: Record) -> Case | None:
        """The case that a task shows, or None if the project has no item with its text."""
        text, origin = self.text_of(task), origin_of(task)
        if text is None:
            return None
        item_id = as_text(task["data"].get("regild_id", task["data"].get("id", task.get("id"))))
        case = case_with_text(self.project.workspace, text, item_id=item_id, row=origin.get("row"))
        if case is None or origin.get("row") != case.row or origin.get("mode") not in _MODES:
            return case
        score, method = task["data"].get("regild_score"), origin.get("method")
        case.mode, case.method = origin["mode"], method if isinstance(method, str) else None
        case.score = float(score) if isinstance(score, int | float) else math.nan
        positions, revision = origin.get("positions"), origin.get("revision")
        case.revision = min(revision, case.revision) if isinstance(revision, int) and revision > 0 else 0
        if case.tags and isinstance(positions, list) and (kept := [at for at in case.positions if at in positions]):
            tags = [case.tags[at] for at in kept]
            case.positions, case.label = kept, tags if any(tags) else None
        return case

    def answers(self, task: Record, case: Case, annotation: Record) -> list[tuple[Case, Label]]:
        """What an annotation says: the case's label, and any other tag of its sentence that was changed."""
        chosen: list[Any] = self.config.read(annotation)
        if case.tokens is None:
            names: list[Any] = [self._present(name) for name in chosen]
            return [(case, names)] if self.project.task == "multi" else [(case, names[0])] if len(names) == 1 else []
        text = self.text_of(task) or ""
        tags = [tag and self._present(tag) for tag in to_tags(text, case.tokens, chosen, self._scheme)]
        shown = origin_of(task).get("tags")
        shown = shown if isinstance(shown, list) and len(shown) == len(tags) else case.tags or []
        shown = [tag if isinstance(tag, str) else None for tag in shown]
        # As the annotator saw them: with valid prefixes, and without the kinds that Label Studio does not offer.
        visible = (
            span for span in to_spans(text, case.tokens, shown, self._scheme) if span.kind in self.config.offered
        )
        before = [tag and self._present(tag) for tag in to_tags(text, case.tokens, list(visible), self._scheme)]
        asked = [at for at in case.positions if tags[at]]
        others = [at for at, tag in enumerate(tags) if tag and tag != before[at] and at not in case.positions]
        parts = (replace(case, positions=asked), beside(case, others))
        return [(part, [tags[at] for at in part.positions]) for part in parts if part.positions]

    def _present(self, name: str) -> str:
        """Label Studio goes on offering a label under the name that it had before a rename."""
        return name if name in self._labels else present_name(self.project.workspace, name, 0)


def _likelier(case: Case) -> Label | None:
    """What is filled in, and so what one press of Submit records: the suggestion, unless the label is likelier."""
    unlikely = case.label is not None and case.confidence is not None and case.confidence < 1 - case.score
    return case.label if case.suggestion is None or unlikely else case.suggestion


def _suggested_tags(case: Case, tags: iob.Tags) -> list[str | None]:
    suggested = dict(zip(case.positions, _likelier(case) or (), strict=False))
    return [suggested.get(at) or tag for at, tag in enumerate(tags)]


def _note(case: Case) -> str:
    parts = []
    if case.tokens is not None:
        parts.append("Check: " + ", ".join(f"“{case.tokens[at]}” (word {at + 1})" for at in case.positions) + ".")
    if case.mode in _BLIND_MODES:
        return " ".join([*parts, "A random sample: give your own label."])
    if case.label is not None:
        parts.append(f"Now: {', '.join(names_in(case.label)) or 'no label'}.")
    if case.suggestion is not None and case.suggestion != case.label:
        parts.append(f"Suggested: {', '.join(names_in(case.suggestion)) or 'no label'}.")
    return " ".join([*parts, *case.reasons])
