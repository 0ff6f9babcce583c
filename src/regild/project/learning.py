"""The classifier that grows from the answers."""

from regild.project.workspace import Part


class Learning(Part):
    pass
