"""The library's API. Each call delegates to a service."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from regild.arrays import Floats
from regild.corpus.item import Label, TaskName
from regild.corpus.tasks import label_name, task_named
from regild.defaults import ASK_BUDGET, ASK_CONCURRENCY, ASK_KEY_VARIABLE, DEFAULT_ENCODER
from regild.errors import InputError
from regild.formats.base import Record
from regild.project import mixed_queue, status
from regild.project.audits import blind, error_map
from regild.project.audits import service as audits
from regild.project.audits.estimate import DEFAULT_CONFIDENCE, Estimate
from regild.project.audits.faults import FaultRow
from regild.project.backup import back_up
from regild.project.case import Case
from regild.project.corrections import service as corrections
from regild.project.corrections import teaching
from regild.project.crawl import duplicates, purge, uninformative
from regild.project.crawl.duplicates import DuplicateGroup
from regild.project.crawl.purge import PurgeReport
from regild.project.evidence import matrices
from regild.project.evidence.ask import service as asking
from regild.project.evidence.ask.service import AskReport
from regild.project.evidence.selection import Values, Where, conditions, group_sizes
from regild.project.exports import service as exporting
from regild.project.exports.changes import list_changes
from regild.project.exports.report import ExportReport
from regild.project.folder import ProjectFolder
from regild.project.imports import draft
from regild.project.imports import service as importing
from regild.project.imports.batch import Batch, read_batches
from regild.project.imports.labels import infer_task
from regild.project.imports.service import ImportReport
from regild.project.learn import curve, drift, loop, predictions
from regild.project.learn.classifier import Classifier, Prediction
from regild.project.learn.drift import Drift
from regild.project.overrides import Overrides
from regild.project.read_options import checked_read_options
from regild.project.review import flags, history, labels, patterns, queue, search, span_edits, teams
from regild.project.review.answers import answer_all, exclude, record, restore, undo
from regild.project.review.history import Action, Overview
from regild.project.review.pattern_scope import Pattern
from regild.project.review.patterns import Offer
from regild.project.review.search import SearchResult
from regild.project.state.ledger import LabelInfo
from regild.project.state.workspace import Workspace
from regild.project.status import Status
from regild.store.log import Kind
from regild.store.settings import Settings


class Project:
    """A corpus, the answers about it, and the queues that they lead to.

    It can be shared between threads, and opened by several processes. Notes about an import go to the `regild` logger,
    and to `last_import.notes`.
    """

    def __init__(self, workspace: Workspace, last_import: ImportReport | None = None) -> None:
        if not isinstance(workspace, Workspace):
            raise InputError("Use Project.open(folder), or Project.create(folder, source) for a new project.")
        self.workspace = workspace  # what the services work on; not part of the documented API
        self.last_import = last_import  # what `create` or the latest `add` did

    # Opening and adding

    @classmethod
    def create(
        cls,
        folder: str | os.PathLike[str] | None,
        source: Any,
        *,
        task: TaskName | None = None,
        labels: Iterable[str] | None = None,
        encoder: str | os.PathLike[str] | None = DEFAULT_ENCODER,
        seed: int = 0,
        db: str | None = None,
        overlap: float = Settings.overlap,
        lease_seconds: float = Settings.lease_seconds,
        keep_label_variants: bool = False,
        recipe: str | None = None,
        prepare: bool = True,
        model: Any = None,
        embeddings: Any = None,
        probabilities: Any = None,
        **read_options: Any,
    ) -> Self:
        """Make a project from a path, several paths, a data frame or an iterable of dicts.

        - `folder=None` keeps it in memory.
        - `task` is "single", "multi" or "tokens". It is inferred if absent, and "single" when there are no labels.
        - `labels` declares the label set. `answer` still accepts any label.
        - `encoder` is a hub model, a folder, "auto" or None.
        - `seed`: the same seed and answers give the same order.
        - `db` is a PostgreSQL address for the store. `overlap` and `lease_seconds` are as in `configure_team`.
        - `keep_label_variants` keeps document labels apart that differ only by case or spaces.
        - `recipe="paper"` runs the learning loop as San Gil et al. do.
        - `prepare=False` puts off encoding and fitting until they are needed.
        - `model` is your own, for the named methods. It is not stored, so give it to `open` too.
        - `embeddings` and `probabilities` are as in `attach`.
        - `read_options` are the commands' reading options, as keywords such as `label_column`.
        """
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"A seed is a whole number, zero or more, not {seed!r}.")
        wanted = Settings(
            task=task_named(task or "single").name,
            encoder=_encoder_name(encoder),
            labels=_label_names(labels),
            seed=int(seed),
            keep_label_variants=keep_label_variants,
            page_options={name: read_options[name] for name in ("clean", "language") if read_options.get(name)},
            overlap=overlap,
            lease_seconds=lease_seconds,
        )
        wanted = teams.check_team_settings(wanted if recipe is None else loop.with_loop(wanted, recipe=recipe))
        options = checked_read_options({"label_names": wanted.labels} | read_options, task, wanted.labels)
        overrides = Overrides(model, embeddings, probabilities)

        def read() -> tuple[Settings, list[Batch]]:
            batches = read_batches(source, options)
            return replace(wanted, task=task or infer_task(batches)), batches

        if folder is None:
            if db is not None:
                raise InputError("A project in PostgreSQL still needs a folder, for its sources and caches.")
            memory = ProjectFolder(None)
            return cls(*draft.fill(memory, memory.connect(), *read(), overrides))
        path = Path(folder).expanduser().resolve()
        report = draft.create_folder(path, read, overrides, db=db, prepare=prepare)
        project = cls.open(path, model=model)
        project.last_import = report
        return project

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str],
        *,
        model: Any = None,
        embeddings: Any = None,
        probabilities: Any = None,
    ) -> Self:
        """Open a saved project. `embeddings` and `probabilities` are stored, as by `attach`."""
        found = ProjectFolder.load(Path(folder).expanduser())
        project = cls(Workspace(found.connect(), found, Overrides(model)))
        with ExitStack() as on_error:
            on_error.callback(project.close)
            project.attach(embeddings=embeddings, probabilities=probabilities)
            on_error.pop_all()
        return project

    def add(
        self,
        source: Any,
        *,
        prepare: bool = True,
        embeddings: Any = None,
        probabilities: Any = None,
        **read_options: Any,
    ) -> ImportReport:
        """Add a source, or take in the edits to a known file. A known id with a new text is a newer snapshot.

        With `prepare=False`, the new items are not yet encoded, and the report has no drift.
        `embeddings` and `probabilities` have a row for each new unit, or for each unit of the project.
        """
        self.last_import = report = importing.add(self.workspace, source, read_options)
        report.notes += matrices.attach(self.workspace, embeddings, probabilities, report.rows)
        if prepare and report.rows:
            report.drift = self.drift(report.rows)
        return report

    def attach(self, *, embeddings: Any = None, probabilities: Any = None) -> None:
        """Store your own vectors or out-of-sample probabilities, a row for each unit, in place of any earlier ones."""
        matrices.attach(self.workspace, embeddings, probabilities)

    def detach(self, name: str) -> None:
        """Remove the stored "embeddings" or "probabilities", or the opinions of a model that was asked."""
        matrices.detach(self.workspace, name)

    def prepare(self) -> None:
        """Encode and fit now, so that the next case comes quickly, here or in a later process."""
        self.workspace.prepare()

    # Counts and labels

    @property
    def task(self) -> TaskName:
        """One of "single", "multi" and "tokens"."""
        return self.workspace.task.name

    @property
    def folder(self) -> Path | None:
        """None for a project in memory."""
        return self.workspace.folder.path

    @property
    def labels(self) -> list[str]:
        """The labels' present names."""
        return [label.name for label in self.label_table()]

    def label_table(self) -> list[LabelInfo]:
        """Each label with its definition and count."""
        with self.workspace.synced() as ledger:
            return ledger.label_table()

    def groups(self) -> dict[str, dict[str, int]]:
        """What `where=` can keep to. For the split, the annotator and each metadata column: its values' item counts."""
        with self.workspace.synced():
            return group_sizes(self.workspace)

    def status(self) -> Status:
        """How much is reviewed, corrected and disputed.

        `labels` counts each label with the model's corrections, which `label_table` leaves out.
        """
        return status.status(self.workspace)

    # Cases

    def next(
        self,
        n: int = 1,
        *,
        mode: str = "fix",
        method: str | None = None,
        reviewer: str | None = None,
        split: Values | None = None,
        where: Where | None = None,
    ) -> list[Case]:
        """The `n` cases most worth this reviewer's time, or as many as are left.

        They are leased to the reviewer, in place of the ones that the reviewer last got in this mode.
        `split="test"` and `where={"vendor": "acme"}` keep to part of the corpus. A list allows any of its values.
        `mode` chooses the queue:

        - "fix": labels that no one has reviewed, most suspect first.
        - "teach": the labels whose review most improves `auto_correct`.
        - "audit": a random sample, with its labels hidden, for `estimate`.
        - "learn": the unlabelled units that teach the classifier most.
        - "holdout": test items, which no model trains on.
        - "recheck": answers that may be slips, and items that changed under their label.
        - "settle": disputes between reviewers.
        - "skipped": the cases that this reviewer skipped.
        """
        return queue.next_cases(self.workspace, n, mode, method, reviewer, conditions(split, where))

    def next_mixed(
        self,
        n: int = 1,
        reviewer: str | None = None,
        method: str | None = None,
        *,
        split: Values | None = None,
        where: Where | None = None,
    ) -> list[Case]:
        """The reviewer's next `n` cases from whichever modes have the best use for them. Each names its `mode`.

        The mix follows from the log, so asking again without answering changes nothing. `method` is used in each of
        "fix" and "learn" that has it.
        """
        return mixed_queue.next_mixed(self.workspace, n, reviewer, method, conditions(split, where))

    def case(self, item_id: str, positions: Iterable[int] | None = None, *, reviewer: str | None = None) -> Case:
        """A case for any item, to answer outside the queue. For tokens, `positions` defaults to the whole sentence."""
        return queue.case_of(self.workspace, item_id, positions, reviewer)

    def left(
        self, mode: str = "fix", *, reviewer: str | None = None, split: Values | None = None, where: Where | None = None
    ) -> int:
        """How many units this mode could still serve to the reviewer."""
        return queue.left(self.workspace, mode, reviewer, conditions(split, where))

    def flag_count(self, method: str | None = None, error_rate: float | None = None) -> int:
        """How many of the first units that "fix" would serve are flagged as wrong.

        With an `error_rate`, any method is cut at that share. Without one, a flagger or seeder gives its own flags,
        and a scorer is cut at the rate that Confident Learning estimates. The default gives the count of
        `regild.check` until there are answers, and then the sum of its chances. None is a count of the errors.
        """
        return flags.flag_count(self.workspace, method, error_rate)

    def search(
        self,
        text: str = "",
        *,
        label: str | None = None,
        state: str | None = None,
        min_score: float = 0.0,
        max_score: float = 1.0,
        by_score: bool = False,
        offset: int = 0,
        limit: int = 50,
        split: Values | None = None,
        where: Where | None = None,
    ) -> SearchResult:
        """Documents, tokens or entity spans that pass every filter, in corpus order or most suspect first.

        `text` is an item's id, or words in any case; a "quoted phrase" must occur whole. In a tokenised corpus it
        is a word or a phrase, and failing that, part of a word. `state` is "unreviewed", "reviewed", "corrected",
        "auto-corrected", "confirmed", "labelled", "unlabelled", "skipped", "disputed" or "excluded".
        """
        within = conditions(split, where)
        return search.search(self.workspace, text, label, state, min_score, max_score, by_score, offset, limit, within)

    # Actions. Each is durable when it returns its number. A repeat with the same `key` is recorded only once.

    def answer(
        self,
        case: Case,
        label: Label,
        *,
        reviewer: str | None = None,
        note: str | None = None,
        difficult: bool = False,
        key: str | None = None,
    ) -> int:
        """Record the right label for this case alone. To confirm its label, answer with that label.

        A label is a string, a list of strings (multi-label; `[]` says that none applies), or one tag for each of the
        case's `positions` (tokens).
        """
        return self.answer_all([(case, label)], reviewer=reviewer, note=note, difficult=difficult, key=key)

    def answer_all(
        self,
        answers: Iterable[tuple[Case, Label]],
        *,
        reviewer: str | None = None,
        note: str | None = None,
        difficult: bool = False,
        key: str | None = None,
    ) -> int:
        """Record several answers as one action."""
        return answer_all(self.workspace, answers, reviewer, key, note=note, difficult=difficult)

    def retag(
        self,
        case: Case,
        edits: Iterable[tuple[int, int, str | None]] = (),
        *,
        reviewer: str | None = None,
        note: str | None = None,
        difficult: bool = False,
        key: str | None = None,
    ) -> int:
        """Answer a token case by labelling any runs of its sentence, each (start, stop, label), as one action.

        Under an IOB scheme the label is an entity kind or "O", and the prefixes are written validly.
        The case's tokens that no edit covers are confirmed.
        """
        return span_edits.retag(self.workspace, case, edits, reviewer, note, difficult, key)

    def skip(
        self,
        case: Case,
        *,
        reviewer: str | None = None,
        note: str | None = None,
        difficult: bool = False,
        key: str | None = None,
    ) -> int:
        """Pass on a case. Its label stays, and other reviewers can still be given it."""
        return record(self.workspace, Kind.SKIP, [case], reviewer, key, note=note, difficult=difficult)

    def exclude(
        self,
        cases: Case | Iterable[Case],
        *,
        uninformative: bool = True,
        reviewer: str | None = None,
        note: str | None = None,
        key: str | None = None,
    ) -> int:
        """Take whole items out of the queues, the models and the export.

        `uninformative` says that the text holds nothing to label, so that similar texts can be offered too, and an
        unlabelled page's exact copies go with it. Without it, only these items go.
        """
        return exclude(self.workspace, cases, reviewer, key, uninformative=uninformative, note=note)

    def restore(self, cases: Case | Iterable[Case], *, reviewer: str | None = None, key: str | None = None) -> int:
        """Bring excluded items back, with the answers that they had."""
        return restore(self.workspace, cases, reviewer, key)

    def note(
        self,
        case: Case,
        note: str | None = None,
        *,
        difficult: bool = False,
        reviewer: str | None = None,
        key: str | None = None,
    ) -> int:
        """Attach a note to a case, or mark it as difficult, without answering it."""
        return record(self.workspace, Kind.NOTE, [case], reviewer, key, note=note, difficult=difficult)

    def define_label(
        self, name: str, definition: str = "", *, reviewer: str | None = None, key: str | None = None
    ) -> int:
        """Say what a label means. An unknown label is added to the set. An entity kind defines its lone tag."""
        return labels.define_label(self.workspace, name, definition, reviewer, key)

    def rename_label(self, old: str, new: str, *, reviewer: str | None = None, key: str | None = None) -> int:
        """Rename a label everywhere. If `new` exists, the two are merged. An entity kind renames all of its tags.

        It is not counted as corrections. Undoing it also restores the old name in later answers; after a merge, only
        where they kept an imported label.
        """
        return labels.rename_label(self.workspace, old, new, reviewer, key)

    def undo(self, action: int | None = None, *, reviewer: str | None = None, key: str | None = None) -> int | None:
        """Take back an action and return its number, or None when there is nothing to take back.

        The default is the reviewer's latest action; with no `reviewer`, anyone's.
        """
        return undo(self.workspace, action, reviewer, key)

    def history(
        self, *, reviewer: str | None = None, row: int | None = None, before: int | None = None, limit: int = 50
    ) -> list[Action]:
        """Actions, newest first, undone ones included. For the next page, give the last one's number as `before`."""
        return history.history(self.workspace, reviewer, row, before, limit)

    def overview(self) -> Overview:
        """Errors found against reviews, and which corrections were made. Only imported labels can be errors."""
        return history.overview(self.workspace)

    # Patterns

    def patterns(self, action: int | None = None, *, reviewer: str | None = None) -> list[Offer]:
        """The systematic errors that the answers reveal, or that one action's answers do. Narrow ones come first."""
        return patterns.patterns(self.workspace, action, reviewer)

    def pattern_members(self, pattern: Pattern, limit: int | None = None, *, reviewer: str | None = None) -> list[Case]:
        """The cases that a pattern would change, likeliest first, for a person to look over. They are leased."""
        return patterns.pattern_members(self.workspace, pattern, limit, reviewer)

    def apply_pattern(
        self,
        pattern: Pattern,
        members: Iterable[Case],
        *,
        unticked: Iterable[Case] = (),
        reviewer: str | None = None,
        key: str | None = None,
    ) -> int:
        """Make the pattern's correction in `members`, and nowhere else, as one action.

        `unticked` members keep their labels and stay unreviewed, and are not offered this correction again.
        """
        return patterns.apply_pattern(self.workspace, pattern, list(members), list(unticked), reviewer, key)

    # Auto-correction

    def auto_correct(
        self,
        *,
        min_confidence: float = 0.0,
        leave_out: Iterable[tuple[str, str]] = (),
        include_test: bool = False,
        dry_run: bool = False,
        reviewer: str | None = None,
        key: str | None = None,
    ) -> corrections.AutoCorrection:
        """Give unreviewed units the model's label where that is expected to help, in place of any earlier run.

        It is one action, and no review: models do not learn from it, and any answer overrules it. `leave_out` names
        kinds of correction, each (old, new): entities go by kind, as in ("O", "PER"), and sets of labels as "a + b".
        Test, dev and validation splits and held-out items are left alone unless `include_test`. `dry_run` records
        nothing.
        """
        return corrections.auto_correct(
            self.workspace,
            min_confidence=min_confidence,
            leave_out=leave_out,
            include_test=include_test,
            dry_run=dry_run,
            reviewer=reviewer,
            key=key,
        )

    def set_teaching(self, on: bool = True) -> None:
        """Have `next_mixed`, and so the page, serve "teach" in place of "fix", for everyone."""
        teaching.set_teaching(self.workspace, on)

    def teaching_progress(self) -> teaching.TeachingProgress:
        """How many corrections are ready, and whether the answers between this call and earlier ones still paid."""
        return teaching.progress(self.workspace)

    # A language model

    def ask(
        self,
        url: str,
        model: str,
        *,
        budget: int = ASK_BUDGET,
        concurrency: int = ASK_CONCURRENCY,
        key_variable: str = ASK_KEY_VARIABLE,
        parameters: Mapping[str, Any] | None = None,
        split: Values | None = None,
        where: Where | None = None,
        confirm: Callable[[AskReport], bool] = lambda _size: True,
    ) -> AskReport:
        """Send the top suspects' texts to an OpenAI-compatible server, and keep the model's opinions for the ranking.

        `budget` is the most items for this model, counting earlier calls, so a repeat only carries on. `parameters`
        are fields of each request. `confirm` gets the size first, and nothing is sent unless it returns True.
        """
        return asking.ask(
            self.workspace,
            url,
            model,
            budget=budget,
            concurrency=concurrency,
            key_variable=key_variable,
            parameters=parameters,
            where=conditions(split, where),
            confirm=confirm,
        )

    # Teams

    def configure_team(self, *, overlap: float | None = None, lease_seconds: float | None = None) -> None:
        """Set the share of cases that two reviewers answer, or how long a case waits for its reviewer."""
        teams.configure_team(self.workspace, overlap, lease_seconds)

    def agreement(self, among: str | None = None) -> teams.Agreement:
        """Agreement among the "reviewers'" independent answers, or the imported votes of the "raters".

        The default is the reviewers', unless only raters share items. Settling a dispute does not raise it.
        """
        return teams.agreement(self.workspace, among)

    # Audits

    def estimate(self, confidence: float = DEFAULT_CONFIDENCE) -> Estimate:
        """The wrong labels in the file as it would be exported, taking reviewers to be right. It needs an audit."""
        return audits.current_estimate(self.workspace, confidence)

    def follow_up(self, case: Case, *, reviewer: str | None = None) -> Case | None:
        """After the answer to a blind audit case: the case again with the file's label, if the answer was another.

        Answering it replaces the reviewer's first answer, which otherwise stands.
        """
        return blind.follow_up(self.workspace, case, reviewer)

    def plan_audit(self, n: int) -> int:
        """Draw an audit of `n` units now. Once all are answered, the interval is tighter than a watched one.

        Returns the number drawn, which is less if fewer units are unreviewed. An unfinished plan is given up.
        """
        return audits.plan_audit(self.workspace, n)

    def set_target(
        self,
        *,
        error_rate: float | None = None,
        share_found: float | None = None,
        confidence: float = DEFAULT_CONFIDENCE,
    ) -> None:
        """Aim for under `error_rate` of labels wrong, or for `share_found` of the errors found. Neither clears it.

        `next_mixed` then serves audit cases among the rest, and `estimate().target` says how it stands.
        """
        audits.set_target(self.workspace, error_rate, share_found, confidence)

    def fault_kinds(self, confidence: float = DEFAULT_CONFIDENCE) -> list[FaultRow]:
        """Correct, uninformative, wrong and difficult: one row for each group that reviewers have seen some of."""
        return audits.fault_kinds(self.workspace, confidence)

    def label_errors(self, limit: int = 25) -> list[error_map.LabelErrors]:
        """The labels with the most corrections, and then the largest. Each interval holds on its own, at 95%."""
        return error_map.label_errors(self.workspace, limit)

    def data_map(self) -> list[error_map.MapPoint]:
        """How a network fares with imported labels as it trains (Swayamdipta et al.), for a sample of each verdict."""
        return error_map.data_map(self.workspace)

    # The classifier

    def classifier(self) -> Classifier:
        """The classifier for the labels as they stand, imported ones included. It can be saved and used alone."""
        return predictions.classifier_of(self.workspace)

    def predict(
        self, source: Any, *, min_confidence: float = 0.0, embeddings: Floats | None = None, **read_options: Any
    ) -> list[Prediction]:
        """Label a list of texts (or of token lists), or any source that `add` takes. Nothing is added.

        The classifier abstains where its confidence is below `min_confidence`. A project that was given its own
        `embeddings` needs them for these texts too.
        """
        return predictions.predict(self.workspace, source, min_confidence, embeddings, **read_options)

    def set_loop(
        self,
        *,
        recipe: str | None = None,
        model: str | None = None,
        strategy: str | None = None,
        detector: str | None = None,
        batch: int | None = None,
        threshold: float | None = None,
        holdout_share: float | None = None,
    ) -> loop.Loop:
        """Change parts of the loop, for everyone and for good. A recipe sets the model, strategy and detector."""
        parts = {"recipe": recipe, "model": model, "strategy": strategy, "detector": detector}
        return loop.set_loop(self.workspace, **parts, batch=batch, threshold=threshold, holdout_share=holdout_share)

    def learning_step(self, reviewer: str | None = None) -> loop.Step:
        """Which mode is due. It follows from the whole team's answers, so asking again changes nothing."""
        return loop.learning_step(self.workspace, reviewer)

    def learning_curve(self) -> curve.LearningCurve:
        """How the classifier does on the holdout, and whether more labels still help."""
        with self.workspace.aside() as workspace:
            return curve.learning_curve(workspace)

    def drift(self, rows: Iterable[int] | None = None) -> Drift | None:
        """How the items of the latest `add`, or these `rows`, differ from the others.

        It is None when there is nothing to compare: no new item, fewer than ten others, or no label on any of those.
        """
        with self.workspace.aside() as workspace:
            return drift.drift(workspace, rows)

    # Crawls

    def duplicates(
        self, kind: str | None = None, *, conflicts_only: bool = False, limit: int | None = None
    ) -> list[DuplicateGroup]:
        """Groups with equal "bytes", "text" or tag "tree", or "near" texts: conflicts first, then the largest."""
        with self.workspace.aside() as workspace:
            return duplicates.duplicate_groups(workspace, kind, conflicts_only=conflicts_only, limit=limit)

    def uninformative(self, limit: int | None = None, *, reviewer: str | None = None) -> list[Case]:
        """Blank items, and those like the ones excluded as uninformative, likeliest first. Confirm with `exclude`."""
        return uninformative.uninformative(self.workspace, limit, reviewer)

    def purge(self, ids: str | Iterable[str], *, with_copies: bool = True, reviewer: str | None = None) -> PurgeReport:
        """Remove these items, with all their snapshots and notes, from the store and the caches. It cannot be undone.

        Items with the same text go too, unless `with_copies=False`. No later `add` brings a purged text back.
        """
        chosen = [ids] if isinstance(ids, str | int) else ids
        return purge.purge_items(
            self.workspace, chosen, with_copies=with_copies, reviewer=queue.reviewer_name(reviewer)
        )

    # Exporting and closing

    def export(self, path: str | os.PathLike[str], **options: Any) -> ExportReport:
        """Write the corpus with its corrections, in its own shape unless the name or `format=` says otherwise.

        Several sources go into a folder, or together into one file. `changes=True` lists only what changed, and
        `keep_excluded=True` keeps excluded items. `predict=True` gives unlabelled items the model's label, marked as
        such, where it reaches `min_confidence=`. `apply_to=` is a newer version of the source, to correct in its
        place. `respell=True` gives every row the project's spelling of its label.

        A source is written only with `overwrite=True`. That takes in the file's edits first, changes only corrected
        labels, and keeps excluded items unless `keep_excluded=False`.
        """
        return exporting.export(self.workspace, path, **options)

    def changes(self) -> list[Record]:
        """One dict for each unit whose label differs from its source's, and for each excluded item."""
        return list_changes(self.workspace)

    def to_pandas(self, **options: Any) -> Any:
        """The corrected corpus as a data frame. The options are those of `export`.

        Several sources are merged, unless `by_source=True` asks for a dict with a frame for each.
        """
        return exporting.to_frame(self.workspace, "pandas", **options)

    def to_polars(self, **options: Any) -> Any:
        """As `to_pandas`, for Polars."""
        return exporting.to_frame(self.workspace, "polars", **options)

    def to_dataset(self, **options: Any) -> Any:
        """A Hugging Face dataset, or with `by_source=True` a DatasetDict."""
        found = exporting.to_frame(self.workspace, "datasets", **options)
        return importlib.import_module("datasets").DatasetDict(found) if isinstance(found, dict) else found

    def to_docs(self, vocab: Any = None, **options: Any) -> list[Any]:
        """The corrected corpus as spaCy `Doc` objects."""
        return exporting.to_docs(self.workspace, vocab, **options)

    def backup(self, folder: str | os.PathLike[str]) -> None:
        """Copy the project into a new folder, while reviewers go on. The copy has its own store, in SQLite."""
        back_up(self.workspace, Path(folder).expanduser().resolve())

    def close(self) -> None:
        """Let go of the store, as the end of a `with` block does."""
        self.workspace.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<regild.Project {self.folder or 'in memory'}, task {self.task!r}>"


def _encoder_name(encoder: str | os.PathLike[str] | None) -> str | None:
    if encoder is None or str(encoder).lower() == "none":
        return None
    folder = Path(encoder).expanduser()
    # The project may next be opened from another working directory.
    return str(folder.resolve()) if folder.is_dir() else str(encoder)


def _label_names(labels: Iterable[str] | None) -> list[str]:
    if isinstance(labels, str):
        raise InputError(f"Give the labels as a list, such as {labels.split(',')}.")
    return list(dict.fromkeys(map(label_name, () if labels is None else labels)))
