"""A hand-in with its files read: the sheets in them, and the report."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cachetools import LRUCache

from grader.model.errors import Unreadable
from grader.model.handin import File, HandIn, Problem, Sheet
from grader.model.report import Report
from grader.readers.report import find_report
from grader.readers.tables.sheets import read_sheets

# Many correct files in a class are byte for byte the same. The size is in cells.
_parsed: LRUCache[tuple[str, str], list[Sheet]] = LRUCache(
    18_000_000, getsizeof=lambda sheets: sum(sheet.frame.size + 20_000 for sheet in sheets) + 1000
)


@dataclass
class Work:
    hand_in: HandIn
    sheets: list[Sheet]
    problems: list[Problem]
    memo: dict[Any, Any] = field(default_factory=dict)  # lets several items share one search
    is_about: Callable[[Report], bool] = lambda report: True  # tells a report from other papers

    @property
    def report(self) -> Report | None:
        return self._found if isinstance(self._found, Report) else None

    @property
    def report_problem(self) -> Problem | None:
        """Why there is no `report`, though the hand-in may hold one."""
        return self._found if isinstance(self._found, Problem) else None

    @cached_property
    def _found(self) -> Report | Problem | None:
        return find_report(self.hand_in, self.is_about)


def read_work(hand_in: HandIn, is_about: Callable[[Report], bool] = lambda report: True) -> Work:
    work = Work(hand_in, [], list(hand_in.problems), is_about=is_about)
    for file in hand_in.files:
        try:
            work.sheets += [replace(sheet, path=file.path) for sheet in _sheets_in(file)]
        except Unreadable as cause:
            work.problems.append(Problem(file.path, str(cause)))
        except Exception as error:  # a fault of ours costs only this file's items
            work.problems.append(Problem(file.path, f"reading it failed ({type(error).__name__})"))
    return work


def _sheets_in(file: File) -> list[Sheet]:
    key = file.digest, file.suffix
    if key in _parsed:
        return _parsed[key]
    sheets = read_sheets(file)
    if _parsed.getsizeof(sheets) <= _parsed.maxsize:
        _parsed[key] = sheets
    return sheets
