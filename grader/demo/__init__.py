"""`grader demo`: a synthetic class on the starter assignment."""
