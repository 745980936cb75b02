"""Base classes for step kinds, one for each shape of answer."""
