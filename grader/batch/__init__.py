"""Marking a class. Importing this loads nothing heavy: a run with nothing to do must be quick."""

from grader.batch.options import Limits, Progress
from grader.batch.run import check_current, mark_class, refresh
from grader.batch.summary import Summary

__all__ = ["Limits", "Progress", "Summary", "check_current", "mark_class", "refresh"]
