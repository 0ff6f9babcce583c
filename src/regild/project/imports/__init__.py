"""From sources to a project's items."""
