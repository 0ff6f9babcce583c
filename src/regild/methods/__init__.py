"""Arrays in, scores or picks out. Nothing here reads or writes a file."""
