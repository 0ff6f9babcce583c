"""`regild methods`"""

from itertools import groupby

import typer

from regild.cli import output
from regild.cli.options import JsonOption

_MODES = {
    "fix": 'Finding wrong labels (mode "fix"; these also serve "recheck")',
    "learn": 'Choosing what to label (mode "learn")',
    "recheck": 'Finding slips among the answers (mode "recheck")',
}


def register(app: typer.Typer) -> None:
    @app.command()
    def methods(as_json: JsonOption = False) -> None:
        """List every registered method, with its kind and tasks."""
        from regild.methods.registry import registrations

        found = registrations()
        if as_json:
            fields = ("name", "mode", "kind", "tasks", "summary")
            output.show_json([{field: getattr(entry, field) for field in fields} for entry in found])
            return
        for mode, entries in groupby(found, lambda entry: entry.mode):
            rows = [(entry.name, entry.kind, ", ".join(entry.tasks), entry.summary) for entry in entries]
            output.show_table(["method", "kind", "tasks", "what it serves first"], rows, _MODES.get(mode, mode))
