"""The papers' protocols, run through the project's own loop."""
