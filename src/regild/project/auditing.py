"""How many wrong labels remain."""

from regild.project.workspace import Part


class Auditing(Part):
    pass
