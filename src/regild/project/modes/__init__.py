"""The modes of `Project.next`."""

import importlib

from regild.errors import InputError
from regild.project.modes.base import Mode

# Imported on first use, so that each mode's libraries load only for those who use it.
MODES = {
    "fix": ("first_look", "Fix"),
    "learn": ("first_look", "Learn"),
    "audit": ("audit", "Audit"),
    "recheck": ("second_look", "Recheck"),
    "holdout": ("holdout", "Holdout"),
    "settle": ("second_look", "Settle"),
}


def mode_named(name: str) -> Mode:
    if name not in MODES:
        raise InputError(f"There is no mode {name!r}. Choose from: {', '.join(MODES)}.")
    module, class_name = MODES[name]
    mode: Mode = getattr(importlib.import_module(f"{__name__}.{module}"), class_name)()
    return mode
