"""One module a format: file to items, and corrections back to file."""
