"""One self-contained page about a project."""
