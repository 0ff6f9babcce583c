"""Findings about the labels: how many look wrong, which are confused, and which are too rare to judge."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.audit.shares import percent
from regild.models.label_noise.prior import NONE
from regild.project.check.examples import unit_examples
from regild.project.check.health import EXAMPLES, Example, Finding
from regild.project.check.scores import LabelScores
from regild.project.state.workspace import Workspace
from regild.store.log import Kind
from regild.wording import listing, plural

_DOUBTFUL = 0.25  # from this rate on, a weak model is as likely a cause as wrong labels
_PAIRS, _PAIRS_TESTED, _FEWEST_CONFUSED = 5, 30, 5
# Two labels overlap if the model tells them apart less well than this (AUC), but tells the two from the rest.
_SEPARATED, _TOGETHER, _FEWEST_EACH = 0.72, 0.6, 15
_TINY = 5


def suspect_examples(workspace: Workspace, scores: LabelScores, places: Ints) -> list[Example]:
    return unit_examples(workspace, scores.units[places], map(scores.dispute_in_words, places))


def suspects(workspace: Workspace, scores: LabelScores, *, of_batch: bool) -> Finding:
    count, total = scores.suspect_count, len(scores.units)
    disputed = int((scores.disputes.disputed & scores.waiting).sum())
    judge = "the project's classifier" if of_batch else "a model that learnt from the other labels"
    still = "" if scores.waiting.all() else " and are not yet reviewed or corrected"
    share, one = f"{count:,} of {plural(total, 'label')} ({percent(count / total)})", "s" * (count == 1)
    if doubtful := scores.errors.rate >= _DOUBTFUL or (count > 0 and not of_batch and not scores.has_skill):
        other = (
            "the classifier cannot judge these texts"
            if of_batch
            else "the model cannot learn this task from these texts"
        )
        parts = [
            f"About {share} disagree{one} with {judge}{still}. Either that many are wrong, or {other}: "
            f"only answers{' about the batch' * of_batch} can tell which."
        ]
    else:
        parts = [f"About {share} look{one} clearly wrong to {judge}{still}."]
    if disputed > count:
        parts.append(f"It disputes {disputed - count:,} more, where the mistake may be its own.")
    parts.append(
        "This covers visible errors only: those on borderline texts or that follow a rule cannot be seen without "
        f"answers{'' if doubtful else ', and there may be many times as many'}."
    )
    return Finding(
        "suspects",
        "Labels that the texts do not explain" if doubtful else "Labels that look wrong",
        " ".join(parts),
        count,
        _way_to_true_rate(workspace),
        suspect_examples(workspace, scores, scores.most_suspect(EXAMPLES)),
        {"rate": count / total, "disputed": disputed, "doubtful": doubtful},
    )


def unknown_labels(workspace: Workspace, scores: LabelScores, known: Bools) -> Iterator[Finding]:
    """`known` is by the project's label columns."""
    unknown = ~np.pad(known, (0, len(scores.names) - len(known)))
    if len(places := np.flatnonzero(scores.given @ unknown)):
        names = sorted(scores.names[column] for column in np.flatnonzero(unknown & (scores.given.sum(axis=0) > 0)))
        yield Finding(
            "unknown_label",
            "Labels that the project has not learnt",
            f"The batch gives {plural(len(places), workspace.task.noun)} a label that the project has no example of: "
            f"{listing(map(repr, names))}. They count as suspect.",
            len(places),
            "Correct their spelling, or add the batch to the project if they are new labels.",
            suspect_examples(workspace, scores, places[:EXAMPLES]),
            {"labels": names},
        )


def confusions(workspace: Workspace, scores: LabelScores) -> Iterator[Finding]:
    """Pairs that the model cannot tell apart, and then the commonest of the other disputes."""
    disputes, names = scores.disputes, scores.names
    swapped = (disputes.surplus != NONE) & (disputes.missing != NONE) & scores.waiting
    counts = Counter(zip(disputes.surplus[swapped].tolist(), disputes.missing[swapped].tolist(), strict=True))
    common = {pair: count for pair, count in counts.most_common(_PAIRS_TESTED) if count >= _FEWEST_CONFUSED}

    def worst(count: int, given: int, likelier: int) -> Ints:
        return scores.most_suspect(count, (disputes.surplus == given) & (disputes.missing == likelier))

    for first, second in dict.fromkeys((min(pair), max(pair)) for pair in list(common)):
        if (separation := _overlap(scores, first, second)) is not None:
            count = counts[first, second] + counts[second, first]
            common = {pair: count for pair, count in common.items() if {*pair} != {first, second}}
            yield Finding(
                "overlap",
                "Two labels overlap",
                f"The texts labelled {names[first]!r} and {names[second]!r} stand apart from the rest, but hardly from "
                f"each other (AUC {separation:.2f}, where 0.5 is chance). The taxonomy may be at fault.",
                count,
                "Merge the two with `regild labels`, or write down what parts them before anyone reviews.",
                suspect_examples(workspace, scores, np.concatenate([worst(2, first, second), worst(2, second, first)])),
                {"labels": [names[first], names[second]], "auc": separation},
            )
    if pairs := list(common)[:_PAIRS]:
        words = (f"{counts[pair]:,} labelled {names[pair[0]]!r} read like {names[pair[1]]!r}" for pair in pairs[:3])
        yield Finding(
            "confusion",
            "Labels that are confused",
            f"{listing(words)}. These include the model's own mistakes.",
            sum(counts[pair] for pair in pairs),
            "Read the examples, and sharpen the guideline where they are really wrong.",
            suspect_examples(workspace, scores, np.concatenate([worst(1, *pair) for pair in pairs])),
            {"pairs": [{"label": names[a], "reads_like": names[b], "count": counts[a, b]} for a, b in pairs]},
        )


def tiny_classes(workspace: Workspace) -> Iterator[Finding]:
    ledger = workspace.ledger
    counts = ledger.space.counts(ledger.exported[ledger.active])
    if (tiny := (counts > 0) & (counts < _TINY)).any():
        units = np.flatnonzero(ledger.active & (ledger.space.matrix(ledger.exported) @ tiny > 0))
        sizes = dict(sorted((ledger.space.names[column], int(counts[column])) for column in np.flatnonzero(tiny)))
        yield Finding(
            "tiny_class",
            "Tiny classes",
            f"Too few {workspace.task.noun}s to learn or judge (under {_TINY}): "
            f"{listing((f'{name!r} ({size})' for name, size in sizes.items()), 8)}.",
            len(sizes),
            "Merge those that are misspellings with `regild labels`, and label more of the others.",
            unit_examples(workspace, units),
            {"labels": sizes},
        )


def _way_to_true_rate(workspace: Workspace) -> str:
    if any(entry.mode == "audit" for entry in workspace.ledger.standing(Kind.ANSWER)):
        return "Go by the audit, which counts every kind of error: `regild audit PROJECT`."
    start = "" if workspace.folder.path else "`regild init PROJECT FILE`, "
    return (
        f"For the true rate, review 30 random labels: {start}`regild audit PROJECT --plan 30`, "
        "then `regild review PROJECT`."
    )


def _overlap(scores: LabelScores, first: int, second: int) -> float | None:
    """How well the model parts the two labels, if that is poorly even allowing for chance."""
    has_first, has_second = (scores.given @ (np.arange(len(scores.names)) == column) > 0 for column in (first, second))
    either, fewest = has_first ^ has_second, min((has_first & ~has_second).sum(), (has_second & ~has_first).sum())
    chosen = np.isin(scores.disputes.likeliest, (first, second))
    # Labels that are all noise, or a model that can learn nothing, would make every pair overlap.
    if fewest < _FEWEST_EACH or either.all() or chosen[either].mean() < _TOGETHER or chosen[~either].mean() > 0.25:
        return None
    labels, table = scores.labels[either], scores.scores[either]
    lead = (table * (labels == first)).sum(axis=1) - (table * (labels == second)).sum(axis=1)
    separation = _area_under_curve(lead[has_first[either]], lead[has_second[either]])
    return separation if separation + 0.5 / np.sqrt(fewest) < _SEPARATED else None


def _area_under_curve(higher: Floats, lower: Floats) -> float:
    ordered = np.sort(lower)
    below = np.searchsorted(ordered, higher, "left") + np.searchsorted(ordered, higher, "right")
    return float(below.mean() / 2 / len(lower))
