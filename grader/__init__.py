"""Marks data-mining coursework and writes its reports."""

__version__ = "0.1.0"
