"""The mathematics: pure functions on arrays and frames, with no marking and no I/O."""
