"""How many wrong labels remain, and where they lie."""
