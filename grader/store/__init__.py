"""The marks of one class, kept in OUT/marks.db. Importing this loads nothing heavy."""

from grader.store.marks import Marks, Record, open_marks

__all__ = ["Marks", "Record", "open_marks"]
