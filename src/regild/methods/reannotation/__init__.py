"""Which unit to review next, given the answers so far."""
