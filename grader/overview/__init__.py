"""A marked class at a glance, for the instructor: it names students and shows their work."""
