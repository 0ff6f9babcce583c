"""Source files, which other people and programs edit too: finding them, and merging their changes."""
