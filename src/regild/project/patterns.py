"""Fixing a systematic error at once."""

from regild.project.workspace import Part


class Patterns(Part):
    pass
