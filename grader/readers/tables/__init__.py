"""From the bytes of a data file to its sheets. `sheets` is the way in."""
