"""Searching the items and the history."""

from regild.project.workspace import Part


class Browsing(Part):
    pass
