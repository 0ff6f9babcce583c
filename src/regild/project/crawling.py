"""Duplicates, uninformative pages and purging."""

from regild.project.workspace import Part


class Crawling(Part):
    pass
