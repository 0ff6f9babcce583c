"""One self-contained page about a project or a check, to hand to a colleague."""

from regild.report.page import render_health, render_report

__all__ = ["render_health", "render_report"]
