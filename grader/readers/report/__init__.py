"""Find the report in a hand-in, and read it."""
