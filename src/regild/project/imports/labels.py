"""Fitting new items' labels to the project's task and its set of labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from regild.corpus.item import Item, TaskName
from regild.corpus.tasks import Task, names_in
from regild.errors import InputError
from regild.project.imports.batch import Batch
from regild.project.imports.label_variants import merge_variants
from regild.project.sources.vocabulary import Vocabulary
from regild.project.state.workspace import Workspace
from regild.wording import listing

MAX_LABELS = 20_000
SMALL_CLASS = 2


def infer_task(batches: list[Batch]) -> TaskName:
    shown = {batch.reading.task: batch.reading.name for batch in batches if batch.reading.task}
    if "tokens" in shown and len(shown) > 1:
        other = shown.get("single") or shown["multi"]
        raise InputError(f"{shown['tokens']} has token tags but {other} has document labels. Use a project for each.")
    return "tokens" if "tokens" in shown else "multi" if "multi" in shown else "single"


def fit_labels(workspace: Workspace, batches: list[Batch], notes: list[str]) -> dict[str, str]:
    """Give the labels the task's shape and one spelling each. Returns the variants, with what they were read as."""
    ledger, settings = workspace.ledger, workspace.settings
    for batch in batches:
        _fit_task(batch, workspace.task)
    found = [item for batch in batches for item in batch.items]
    declared = (name for batch in batches for name in batch.reading.labels)
    established = [*ledger.space.names, *ledger.index.space.names, *settings.labels, *declared]
    variants = {}
    if not workspace.task.tokenised and not settings.keep_label_variants:
        variants = merge_variants(found, established, notes)
    new = {name for item in found for name in names_in(item.label)}.difference(established)
    if (total := len({*established, *new})) > MAX_LABELS:
        raise InputError(
            f"{batches[0].reading.name} has {total:,} different labels, and the limit is {MAX_LABELS:,}. "
            "If the wrong column was taken for the labels, name the right one with --label-column."
        )
    if settings.labels and new:
        notes.append(f"These labels are used but were not declared, and are kept: {listing(map(repr, sorted(new)))}.")
    return variants


def small_classes(workspace: Workspace, new: Sequence[Item], vocabulary: Vocabulary) -> list[str]:
    ledger, counts = workspace.ledger, Counter[str]()
    for name, count in Counter(name for item in new for name in names_in(item.label)).items():
        counts[vocabulary.present_name(name)] += count
    earlier = dict(zip(ledger.space.names, ledger.space.counts(ledger.current).tolist(), strict=True))
    return sorted(name for name, count in counts.items() if count + earlier.get(name, 0) <= SMALL_CLASS)


def _fit_task(batch: Batch, task: Task) -> None:
    for record, item in enumerate(batch.items):
        try:
            item.label = task.fit(item)
            if item.votes:
                votes = [task.fit(replace(item, label=vote)) for vote in item.votes]
                item.voters = item.voters and list(compress(item.voters, (vote is not None for vote in votes)))
                item.votes = [vote for vote in votes if vote is not None]
        except InputError as error:
            raise InputError(f"{batch.reading.name}, {batch.reading.place(record)}: {error}") from None
        if not task.tokenised:
            item.tokens = None
