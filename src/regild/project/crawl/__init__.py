"""Duplicates, uninformative pages and purging."""
