"""Writing the corrected corpus."""

from regild.project.workspace import Part


class Exporting(Part):
    pass
