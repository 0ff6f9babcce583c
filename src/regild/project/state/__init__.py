"""What an open project knows: the ledger, following the log, and the caches."""
