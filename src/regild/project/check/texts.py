"""Findings about texts that should have no label: blank ones, boilerplate, and those unlike every class."""

import re
from collections.abc import Iterator

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.methods.novelty import nearest
from regild.methods.uninformative import likely_uninformative
from regild.project.check.copies import copy_groups
from regild.project.check.examples import ids_of, item_examples
from regild.project.check.health import Finding
from regild.project.check.scores import LabelScores
from regild.project.state.follower import StoredCorpus
from regild.project.state.workspace import Workspace
from regild.wording import plural

# Nothing, or what an export leaves in place of a text. An emoji can be a whole message.
_BLANK = re.compile(
    r"[\s\u200b\ufeff\[\]()<>#.,_?\-–—]*(?:(?:n/a|nan|null|none|deleted|removed|undefined)[\s\])>.]*)?", re.IGNORECASE
)
_REPEATS, _REPEATED_SHARE = 5, 0.001
_MOST_CANDIDATES, _USUAL_SAMPLE, _NEAREST, _FEWEST_KNOWN = 2000, 300, 40, 100
_FAR = 0.5  # of the usual likeness to the closest labelled texts
_EXCLUDE = "Leave them out of the file, or exclude them in `regild review`."


def blank_items(corpus: StoredCorpus) -> Bools:
    if corpus.content.tokenised:  # a sentence may be one mark
        return np.zeros(len(corpus.index), bool)
    return np.fromiter((bool(_BLANK.fullmatch(text)) for text in corpus.content.texts()), bool, len(corpus.index))


def blanks(workspace: Workspace, blank: Bools) -> Iterator[Finding]:
    if len(rows := np.flatnonzero(blank)):
        statement = f"{plural(len(rows), 'item')} with no text, or only a placeholder such as 'N/A'."
        examples, detail = item_examples(workspace, rows), {"ids": ids_of(workspace, rows)}
        yield Finding("blank", "Empty texts", statement, len(rows), _EXCLUDE, examples, detail)


def boilerplate_items(workspace: Workspace, shown: Bools) -> tuple[Bools, Ints]:
    """Which items are boilerplate, and how many near copies each item has."""
    groups = copy_groups(workspace)
    repeats = np.bincount(groups, shown)[groups].astype(int)
    found = repeats >= max(_REPEATS, _REPEATED_SHARE * shown.sum())
    if workspace.task.tokenised:  # headings and greetings recur, and are tagged like any sentence
        found[:] = False
    elif workspace.ledger.uninformative.any():
        found |= likely_uninformative(workspace.pool)
    return found & shown, repeats


def boilerplate(workspace: Workspace, found: Bools, repeats: Ints) -> Iterator[Finding]:
    if len(rows := highest(repeats.astype(float), len(found), found)):
        firsts = rows[np.sort(np.unique(copy_groups(workspace)[rows], return_index=True)[1])]
        marked = ", or are like those excluded as uninformative" * bool(workspace.ledger.uninformative.any())
        yield Finding(
            "boilerplate",
            "Boilerplate",
            f"{plural(len(rows), 'item')} repeat {plural(len(firsts), 'text')} again and again{marked}. "
            "Templates, signatures and error pages do that.",
            len(rows),
            f"If they hold nothing to label: {_EXCLUDE[0].lower()}{_EXCLUDE[1:]}",
            item_examples(workspace, firsts, (plural(count, "time") for count in repeats[firsts].tolist())),
            {"ids": ids_of(workspace, rows)},
        )


def misfits(workspace: Workspace, scores: LabelScores, shown: Bools) -> Iterator[Finding]:
    """Texts for which no label scores well, and which are far from every labelled text."""
    if scores.meanings is None or len(scores.meanings.known) < _FEWEST_KNOWN:
        return
    everything, known, theirs = scores.meanings
    circle = min(_NEAREST, len(known) // 10)  # wide, since off-topic texts often come as a few of a kind

    def likeness(vectors: Floats, groups: Ints) -> Floats:
        return np.asarray(nearest(vectors, known, circle, groups, theirs)[1].mean(axis=1))

    # "No label applies" is a right answer for a text that fits none.
    eligible = scores.waiting & shown[scores.units] & (np.diff(scores.given.indptr) > 0)
    units = scores.units[highest(-scores.scores[:, 0], min(_MOST_CANDIDATES, len(eligible) // 2), eligible)]
    if not len(units):
        return
    sample = slice(None, None, 1 + len(known) // _USUAL_SAMPLE)
    usual = np.median(likeness(known[sample], theirs[sample]))
    found = likeness(everything[units], workspace.pool.groups[units])
    if len(units := units[highest(-found, len(found), found < _FAR * usual)]):
        yield Finding(
            "no_fit",
            "Texts that fit no label",
            f"{plural(len(units), 'item')} unlike any labelled text, for which no label scores well.",
            len(units),
            "Exclude those that are off topic. If several are alike, they may need a label of their own.",
            item_examples(workspace, units),
            {"ids": ids_of(workspace, units)},
        )
