"""One module a command. Each defines `register(app)` and imports the engine only when it runs."""
