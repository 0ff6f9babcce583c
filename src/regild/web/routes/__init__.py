"""One module for each resource. Routes only translate between JSON and `Project`."""
