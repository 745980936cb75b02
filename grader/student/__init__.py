"""What students use before they hand in, and what the instructor gives them for it."""
