"""Which labels look wrong, before any answer."""
