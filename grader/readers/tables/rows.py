"""A sheet's rows as they were saved, before any is known to be a title, a header or data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import cast

from grader.model import limits
from grader.readers.tables.cells import Row, as_text


@dataclass
class Rows:
    """The rows of a sheet that are not blank, each with its line number."""

    cells: list[Row] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    separator: str = ""

    @classmethod
    def of(cls, numbered: Iterable[tuple[int, Row]], separator: str = "") -> "Rows":
        rows, size = cls(separator=separator), 0
        for line, row in numbered:
            size += len(row)
            if size > limits.CELLS or len(row) > limits.COLUMNS or line > limits.ROWS:
                limits.check_table(line, 1)
                limits.check_table(1, len(row))
                limits.check(size, limits.CELLS, "cells")
            if any(row) or row.count("") < len(row):
                rows.cells.append(row)
                rows.lines.append(line)
        return rows

    def grid(self) -> tuple[tuple[str, ...], ...]:
        """Every row as text, less the columns at either side that are empty throughout."""
        span = filled_span(self.cells)
        if self.separator:  # split from text, so there are no numbers to write out
            return tuple(tuple(row[span]) for row in cast(list[list[str]], self.cells))
        return tuple(tuple(map(as_text, row[span])) for row in self.cells)


def filled_span(rows: Sequence[Row]) -> slice:
    """The columns from the first to the last that holds anything."""
    width = max(map(len, rows), default=0)
    if any(len(row) == width and row[0] != "" != row[-1] for row in rows):
        return slice(0, width)
    return slice(min(map(indent, rows), default=0), max(map(used_length, rows), default=0))


def indent(row: Row) -> int:
    return next((j for j, cell in enumerate(row) if cell != ""), 0)


def used_length(row: Row) -> int:
    """The length of a row without its trailing empty cells."""
    end = len(row)
    while end and row[end - 1] == "":
        end -= 1
    return end


def count_filled(row: Row) -> int:
    return len(row) - row.count("")
