"""A hand-in with its files read: the sheets in them, and the report."""

from dataclasses import dataclass, field
from typing import Any

from grader.model.handin import HandIn, Problem, Sheet


@dataclass
class Work:
    hand_in: HandIn
    sheets: list[Sheet]
    problems: list[Problem]
    report: Any = None
    report_problem: Problem | None = None
    memo: dict[Any, Any] = field(default_factory=dict)  # lets several items share one search
