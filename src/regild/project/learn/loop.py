"""The loop of San Gil et al.: label a batch, look again at its suspects, add a few test labels, and repeat."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from regild.errors import InputError
from regild.methods import registry
from regild.project.modes.holdout import HOLDOUT
from regild.project.review import queue
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import log, settings
from regild.store.log import Entry, Kind

DEFAULT = registry.DEFAULT
# (model, strategy, detector)
RECIPES = {DEFAULT: (DEFAULT, DEFAULT, DEFAULT), "paper": ("network", "mean-max-loss", "datamap")}
_SMALLEST_ROUND, _ROUNDS_A_BATCH = 5, 10
_ENOUGH_HOLDOUT = 1000  # the intervals are then within about three points


@dataclass(frozen=True)
class Loop:
    model: str = DEFAULT
    strategy: str = DEFAULT
    detector: str = DEFAULT
    batch: int = 50
    threshold: float = 0.1  # second looks go on while at least this share of a round's answers are changed
    holdout_share: float = 0.2  # of the new labels


@dataclass(frozen=True)
class Step:
    mode: str | None  # "learn", "recheck" or "holdout"; None when nothing is left
    count: int  # cases until the loop decides again
    method: str | None
    why: str


def set_loop(workspace: Workspace, **changes: Any) -> Loop:
    with workspace.database.write() as connection:
        old = settings.load(connection)
        new = with_loop(old, **changes)
        if _loop_of(new) != _loop_of(old):
            settings.save(connection, new)
            log.append(connection, [Entry(kind=Kind.SETTINGS)])
    return _loop_of(new)


def learning_step(workspace: Workspace, reviewer: str | None) -> Step:
    with workspace.synced() as ledger:
        loop, answers = _loop_of(workspace.settings), ledger.standing(Kind.ANSWER, Kind.SKIP)
        labelled = [entry.seq for entry in answers if entry.mode == "learn" and entry.kind == Kind.ANSWER]
        unlabelled = queue.left(workspace, "learn", reviewer)
        done = len(labelled) - (len(labelled) % loop.batch if unlabelled else 0)  # in finished batches
        if done:
            looks = [entry for entry in answers if entry.mode == "recheck" and entry.seq > labelled[done - 1]]
            count = _rechecks_due([_changed(ledger, entry) for entry in looks], loop)
            if count and (left := queue.left(workspace, "recheck", reviewer)):
                why = "The last batch is labelled, so its most suspect labels come back."
                return Step("recheck", min(count, left), _named(loop.detector), why)
            wanted = min(round(done * loop.holdout_share / (1 - loop.holdout_share)), _ENOUGH_HOLDOUT)
            count = wanted - sum(entry.mode == HOLDOUT for entry in answers)
            if count > 0 and (left := queue.left(workspace, HOLDOUT, reviewer)):
                return Step(HOLDOUT, min(count, left), None, "Random items are labelled to test the classifier.")
        if unlabelled:
            why = f"Batch {done // loop.batch + 1}: the items that teach the classifier most."
            return Step("learn", min(done + loop.batch - len(labelled), unlabelled), _named(loop.strategy), why)
        if left := queue.left(workspace, HOLDOUT, reviewer) and _held_unlabelled(ledger):
            return Step(HOLDOUT, left, None, "Only items that were set aside for testing are left.")
        return Step(None, 0, None, "Nothing is left to label.")


def with_loop(old: settings.Settings, *, recipe: str | None = None, **changes: Any) -> settings.Settings:
    """The settings with a recipe's parts, and then with those fields of `Loop` that are not None."""
    if recipe is not None and recipe not in RECIPES:
        raise InputError(f"There is no recipe {recipe!r}. Choose from: {', '.join(RECIPES)}.")
    parts: dict[str, Any] = dict(zip(("model", "strategy", "detector"), RECIPES[recipe], strict=True)) if recipe else {}
    parts |= {name: value for name, value in changes.items() if value is not None}
    loop = _checked(replace(_loop_of(old), **parts))
    methods = old.methods | {"learn": loop.strategy, "recheck": loop.detector}
    return replace(
        old,
        model=_named(loop.model),
        methods={mode: name for mode, name in methods.items() if name != DEFAULT},
        loop={"batch": int(loop.batch), "threshold": float(loop.threshold), "holdout_share": float(loop.holdout_share)},
    )


def _loop_of(stored: settings.Settings) -> Loop:
    methods = (stored.methods.get(mode, DEFAULT) for mode in ("learn", "recheck"))
    return Loop(stored.model or DEFAULT, *methods, **stored.loop)  # type: ignore[arg-type]


def _checked(loop: Loop) -> Loop:
    from regild.models.choice import MODEL_NAMES

    if loop.model not in (DEFAULT, *MODEL_NAMES):
        raise InputError(
            f"There is no model {loop.model!r}. Choose from: {', '.join((DEFAULT, *MODEL_NAMES))}. "
            "A scikit-learn classifier cannot be stored: pass it as `model=` when you open the project."
        )
    registry.look_up("learn", loop.strategy)
    registry.look_up("recheck", loop.detector)
    if not isinstance(loop.batch, Integral) or loop.batch < 1:
        raise InputError(f"A batch is a whole number of items, such as 50, not {loop.batch!r}.")
    if not 0 < loop.threshold <= 1:
        raise InputError(f"The threshold is a share above 0 and up to 1, such as 0.1, not {loop.threshold}.")
    if not 0 <= loop.holdout_share <= 0.5:
        raise InputError(f"The holdout's share is from 0 to 0.5, such as 0.2, not {loop.holdout_share}.")
    return loop


def _rechecks_due(hits: list[bool], loop: Loop) -> int:
    """What is left of the present round, or 0 if a whole round has fallen below the threshold."""
    size = max(_SMALLEST_ROUND, loop.batch // _ROUNDS_A_BATCH)
    rounds = (hits[start : start + size] for start in range(0, len(hits) - size + 1, size))
    return 0 if any(sum(each) < loop.threshold * size for each in rounds) else size - len(hits) % size


def _changed(ledger: Ledger, look: Entry) -> bool:
    """Whether a second look overruled the answer before it."""
    for unit in ledger.units_of(look) if look.kind == Kind.ANSWER else ():
        answers = (code for entry, code in ledger.marks[unit] if entry.kind == Kind.ANSWER and entry.seq <= look.seq)
        *_, before, after = ledger.given[unit], *answers
        if before != after:
            return True
    return False


def _held_unlabelled(ledger: Ledger) -> int:
    return int((ledger.active & ledger.held_out & ~ledger.reviewed & (ledger.given < 0)).sum())


def _named(part: str) -> str | None:
    return None if part == DEFAULT else part
