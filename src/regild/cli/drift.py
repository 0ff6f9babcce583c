"""Printing how new items differ from the earlier ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from regild.cli import output
from regild.wording import listing, plural

if TYPE_CHECKING:
    from regild.project.learn.drift import Drift

_MOST_LABELS, _EXCERPT = 10, 100


def show_drift(drift: Drift | None) -> None:
    if drift is None:
        return
    output.say(drift.statement, "yellow" if drift.alarm else None)
    for cluster in drift.clusters if drift.new_topics else ():
        label = f", mostly labelled {cluster.label}" if cluster.label else ""
        rows = [
            (name, " ".join(text.split())[:_EXCERPT]) for name, text in zip(cluster.ids, cluster.examples, strict=False)
        ]
        output.show_table(None, rows, f"{plural(cluster.size, 'unfamiliar item')}{label}: {', '.join(cluster.words)}")
    if drift.labels and drift.labels.alarm:
        output.say(f"The most suspect of its labels: {listing(drift.labels.ids)}.")
    if drift.label_mix:
        shares = [
            (share.label, f"{share.before:.1%}", f"{share.after:.1%}", "moved" if share.moved else "")
            for share in drift.label_mix[:_MOST_LABELS]
        ]
        output.show_table(
            ("label", "before", "new", ""), shares, "Label mix (the model's guess where there is no label)"
        )
    if drift.disagreements:
        splits = [
            (one.older, one.recent, f"{one.count} of {one.among}", listing(one.ids, 5)) for one in drift.disagreements
        ]
        output.show_table(("older label", "recent answer", "how often", "ids"), splits, "Labels that may have shifted")
