"""Annotations into the log, each version once.

An action's key names its annotation and sums up what that said. So the log alone tells whether an annotation is
new, unchanged, edited or gone, whether it came by webhook or by pull.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

import orjson

from regild.errors import InputError
from regild.formats.base import Record
from regild.formats.cells import BadRecordError
from regild.integrations.label_studio.config import Config
from regild.integrations.label_studio.lookup import keyed_actions
from regild.integrations.label_studio.tasks import Translator
from regild.project import Project
from regild.project.review.queue import MAX_NAME_LENGTH
from regild.wording import listing, plural

_DELETED = "deleted"
_UNKNOWN = "the project has no item with the text (it is new, or was crawled again or purged)"
_NO_LABEL = "no single label was chosen"


@dataclass
class PullReport:
    answered: int = 0
    skipped: int = 0
    updated: int = 0  # annotations that were edited after they were recorded
    withdrawn: int = 0  # annotations that were deleted after they were recorded
    unchanged: int = 0
    left_out: dict[str, list[int]] = field(default_factory=dict)  # a reason, and the tasks that it holds for

    @property
    def notes(self) -> list[str]:
        return [
            f"{plural(len(tasks), 'annotation')} not recorded, as {reason}: task {listing(map(str, tasks))}."
            for reason, tasks in self.left_out.items()
        ]


class Version(NamedTuple):
    task: str
    digest: str
    action: int


class Recorder:
    """For one Label Studio project, as its API or its webhooks describe it."""

    def __init__(self, project: Project, remote: Record, names: Mapping[int, str]) -> None:
        self.project, self.report, self._names = project, PullReport(), names
        self.translator = Translator(project, Config.parse(remote.get("label_config"), project))
        # Ids start again in each installation, and the time of creation tells those apart.
        self._prefix = f"label-studio/{remote.get('id')}@{str(remote.get('created_at'))[:19]}/"
        self._latest: dict[str, Version] = {}  # by annotation
        self._versions: Counter[str] = Counter()
        self._by_task: dict[str, set[str]] = {}

    def recall(self, annotation_id: int | None = None) -> None:
        """Read what is recorded for one annotation, or for all. Call it before the other methods."""
        prefix = self._prefix if annotation_id is None else f"{self._prefix}{annotation_id}/"
        for key, action in keyed_actions(self.project.workspace, prefix).items():
            annotation, task, _, digest = key.removeprefix(self._prefix).split("/")
            self._latest[annotation] = Version(task, digest, action)
            self._versions[annotation] += 1
            self._by_task.setdefault(task, set()).add(annotation)

    def record_task(self, task: Record) -> None:
        """Record all of a task's annotations, and take back those that it no longer has."""
        annotations = task.get("annotations") or []
        for annotation in annotations:
            self.record(task, annotation)
        for gone in self._by_task.get(str(task["id"]), set()) - {str(one["id"]) for one in annotations}:
            self.withdraw(int(gone))

    def record(self, task: Record, annotation: Record) -> None:
        name, cancelled = str(int(annotation["id"])), bool(annotation.get("was_cancelled"))
        try:
            said = sorted(
                repr(one[:3] if isinstance(one, tuple) else one) for one in self.translator.config.read(annotation)
            )
            digest = blake2b(orjson.dumps([cancelled, said]), digest_size=8).hexdigest()
            earlier = self._latest.get(name)
            if earlier and earlier.digest == digest:
                self.report.unchanged += 1
                return
            case = self.translator.case(task)
            answers = [] if case is None or cancelled else self.translator.answers(task, case, annotation)
            if case is None or not (answers or cancelled):
                self.withdraw(int(name))
                raise BadRecordError(_NO_LABEL if case else _UNKNOWN)
            reviewer, key = self._reviewer(annotation), self._key(name, int(task["id"]), digest)
            if earlier:  # first, so that a crash between the two leaves work that the next pull finds
                self._undo(earlier)
            if cancelled:
                self.project.skip(case, reviewer=reviewer, key=key)
            else:
                self.project.answer_all(answers, reviewer=reviewer, key=key)
        except (BadRecordError, InputError) as problem:
            self.report.left_out.setdefault(str(problem).rstrip("."), []).append(task["id"])
            return
        self.report.updated += bool(earlier)
        self.report.skipped += cancelled and not earlier
        self.report.answered += not cancelled and not earlier

    def withdraw(self, annotation_id: int) -> None:
        name = str(annotation_id)
        if earlier := self._latest.get(name):
            self.report.withdrawn += self._undo(earlier, self._key(name, earlier.task, _DELETED))

    def _undo(self, version: Version, key: str | None = None) -> bool:
        if version.digest == _DELETED:
            return False
        return self.project.undo(version.action, reviewer="Label Studio", key=key) is not None

    def _key(self, annotation: str, task: int | str, digest: str) -> str:
        return f"{self._prefix}{annotation}/{task}/{self._versions[annotation]}/{digest}"

    def _reviewer(self, annotation: Record) -> str:
        user = annotation.get("completed_by")
        number, email = (user.get("id"), user.get("email")) if isinstance(user, dict) else (user, None)
        known = email or (self._names.get(number) if isinstance(number, int) else None)
        return str(known or f"Label Studio user {number}")[:MAX_NAME_LENGTH]
