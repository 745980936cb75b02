"""What can be asked of a student, and how an answer to it is read and judged."""
