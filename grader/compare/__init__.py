"""Decide whether two values are the same, allowing for how people save them."""
