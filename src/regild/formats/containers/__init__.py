"""Containers of records. Each reads its records, and writes itself again with some cells changed."""
