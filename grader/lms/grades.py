"""A student's grade, after any late penalty, and the class's grades as a table."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.lms.lateness import Lateness, lateness
from grader.model.findings import Result, add_marks
from grader.model.people import Student, Submission
from grader.render.output import write_atomically

if TYPE_CHECKING:  # pydantic is slow to import
    from grader.model.deadline import Deadline

Cell = str | float | None


@dataclass(frozen=True)
class Grade:
    result: Result
    submission: Submission
    lateness: Lateness
    penalty: float

    @property
    def student(self) -> Student:
        return self.submission.student

    @property
    def earned(self) -> float:
        return self.result.total

    @property
    def total(self) -> float:
        return add_marks([self.earned, -self.penalty])

    @property
    def out_of(self) -> float:
        return self.result.out_of

    @property
    def unmarked(self) -> tuple[str, ...]:
        return tuple(item.id for item in self.result.unmarked)

    @property
    def settled(self) -> bool:
        return not self.unmarked and not self.lateness.doubt

    @property
    def late_minutes(self) -> int | None:
        by = self.lateness.by
        return None if by is None else math.ceil(by.total_seconds() / 60)

    @property
    def remark(self) -> str:
        """What the student is told about the penalty."""
        if self.lateness.doubt:
            return "No late penalty has been decided yet."
        if not self.penalty:
            return ""
        return (
            f"Handed in {_duration(self.late_minutes or 0)} late: {self.earned:g} earned, less a "
            f"penalty of {self.penalty:g}, gives {self.total:g} out of {self.out_of:g}."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.student.name,
            "total": self.total,
            "earned": self.earned,
            "penalty": self.penalty,
            "late_minutes": self.late_minutes,
            "late_doubt": self.lateness.doubt or None,
        }


def grade(result: Result, submission: Submission, deadline: Deadline | None) -> Grade:
    late = lateness(submission, deadline)
    base = result.total if deadline and deadline.percent_of == "earned" else result.out_of
    share = (Decimal(str(base)) * late.percent / 100).quantize(Decimal("0.01"), ROUND_DOWN)
    penalty = result.total if late.forfeit else min(float(share), result.total)
    return Grade(result, submission, late, penalty)


def _duration(minutes: int) -> str:
    amounts = {"day": minutes // 1440, "hour": minutes // 60 % 24, "minute": minutes % 60}
    return " ".join(f"{n} {unit}{'s' * (n != 1)}" for unit, n in amounts.items() if n)


def grades_table(grades: Iterable[Grade], absent: Iterable[Student] = ()) -> list[list[Cell]]:
    """A header, and a row for each student. What is not marked is empty, never 0."""
    grades = list(grades)
    items = list(dict.fromkeys(item.id for one in grades for item in one.result.items))
    totals = ["total", "out_of", "earned", "penalty", "late_minutes"]
    header: list[Cell] = ["id", "name", "username", "email", "group", "status", *totals, *items]
    rows = [header]
    for one in grades:
        marks = {item.id: item.marks for item in one.result.items}
        figures = [one.total, one.out_of, one.earned, one.penalty, one.late_minutes]
        for student in one.student.members or (one.student,):
            rows.append([*_who(student), _status(one), *figures, *map(marks.get, items)])
    for student in absent:
        rows.append([*_who(student), "nothing handed in", *[None] * len(totals + items)])
    return rows


def _who(student: Student) -> list[str]:
    ids = student.ids
    return [student.id, student.name, ids.get("username", ""), ids.get("email", ""), student.group]


def _status(one: Grade) -> str:
    waiting = [f"{len(one.unmarked)} to review"] if one.unmarked else []
    if one.lateness.doubt:
        waiting.append("lateness unknown")
    return f"provisional: {', '.join(waiting)}" if waiting else "marked"


def as_text(text: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula."""
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if risky else text


def table_as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(_csv_cell, row) for row in rows)
    return out.getvalue()


def _csv_cell(cell: Cell) -> str:
    if cell is None:
        return ""
    return as_text(cell) if isinstance(cell, str) else f"{cell:.12g}"


def grades_csv(grades: Iterable[Grade], absent: Iterable[Student] = ()) -> bytes:
    text = table_as_csv(grades_table(grades, absent))
    # Excel needs the byte-order mark to read accents; scripts are happier without one.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def write_grades_csv(path: Path, grades: Iterable[Grade], absent: Iterable[Student] = ()) -> None:
    write_atomically(path, grades_csv(grades, absent))


def grades_xlsx(grades: Iterable[Grade], absent: Iterable[Student] = ()) -> bytes:
    import xlsxwriter

    rows, out = grades_table(grades, absent), io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Grades"), book.add_format({"bold": True})
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(r, c, cell, None if r else bold)
                elif cell is not None:
                    sheet.write_number(r, c, cell)
        sheet.freeze_panes(1, 2)
        sheet.autofit()
    return out.getvalue()
