"""Runs of answers that took the model's suggestion every time, for longer than anyone who reads the texts would."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from regild.store.log import Entry

# By the model's own confidences, all of its changes are right with a chance under e^-30. Reviewers who are always
# right stay well below that, and a script passes it at about the time that it has made some dozens of mistakes.
# The exception is one large batch of plain errors, scored before any answer. The audit then only has more to sample.
_MOST_SURPRISE, _SHORTEST = 30.0, 50


@dataclass
class _Streak:
    entries: list[Entry] = field(default_factory=list)
    surprise: float = 0.0
    is_noted: bool = False


class Streaks:
    def __init__(self) -> None:
        self._open: dict[str, _Streak] = defaultdict(_Streak)  # by reviewer
        self.unlikely: list[list[Entry]] = []

    def add(self, answer: Entry) -> None:
        if answer.mode not in ("fix", "teach"):
            return
        confidence = (answer.detail or {}).get("suggested")
        if confidence is None:
            self._open.pop(answer.reviewer, None)
            return
        streak = self._open[answer.reviewer]
        streak.entries.append(answer)
        streak.surprise -= math.log(max(confidence, 0.5))
        if not streak.is_noted and streak.surprise > _MOST_SURPRISE and len(streak.entries) >= _SHORTEST:
            streak.is_noted = True
            self.unlikely.append(streak.entries)
