"""The modes of `Project.next`."""

from regild.errors import InputError
from regild.project.modes.audit import Audit
from regild.project.modes.base import Mode
from regild.project.modes.first_look import Fix, Learn, Teach
from regild.project.modes.holdout import Holdout
from regild.project.modes.second_look import Recheck, Settle
from regild.project.modes.skipped import Skipped

MODES: dict[str, Mode] = {
    mode.name: mode for mode in (Fix(), Teach(), Learn(), Audit(), Recheck(), Holdout(), Settle(), Skipped())
}


def mode_named(name: str) -> Mode:
    if name not in MODES:
        raise InputError(f"There is no mode {name!r}. Choose from: {', '.join(MODES)}.")
    return MODES[name]
