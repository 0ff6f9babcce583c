"""`Project` is the API. The services behind it are functions of its `Workspace`."""

from regild.project.project import Project

__all__ = ["Project"]
