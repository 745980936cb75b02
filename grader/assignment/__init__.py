"""Read, validate and start assignment folders."""
