"""Items, the answer log and leases, in SQLite or PostgreSQL."""
