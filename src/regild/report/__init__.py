"""One self-contained page about a project, to hand to a colleague."""

from regild.report.page import render_report

__all__ = ["render_report"]
