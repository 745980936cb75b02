"""Filling in the instructor's own grade sheet."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from grader.lms.grades import Grade, as_text
from grader.lms.roster import BLACKBOARD_COLUMN, CANVAS_COLUMN, Roster, Row
from grader.model.errors import GraderError

_END = "(End of the marking summary.)"
_EARLIER_SUMMARY = re.compile(rf"(Provisional m|M)ark: .*?{re.escape(_END)}\s*", re.DOTALL)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_HARMLESS = re.compile(r"[-+]?[\d.,\s]*")
_CALCULATED = {"total", "weighted total", "overall grade", "overall mark"}


@dataclass(frozen=True)
class Filled:
    data: bytes
    heading: str
    count: int
    notices: tuple[str, ...]


def fill(
    roster: Roster,
    graded: Sequence[tuple[Row, Grade | None]],
    details: Callable[[Grade], Sequence[str]],
    *,
    title: str,
    column: str | None = None,
) -> Filled:
    """A row paired with None gets 0. `details` are lines of feedback, for a comments column."""
    at = grade_column(roster, title, column)
    headings = roster.headings
    heading = headings[at] if at < len(headings) else column or "Grade"
    changes = _defused(roster)
    if at == len(headings):
        changes |= {(row.number - 1, at): "" for row in roster.rows}
        changes[roster.header, at] = as_text(heading)
    notices: dict[str, None] = {}  # in order, without repeats
    count = replaced = 0
    for row, grade in graded:
        old = roster.sheet.cell(row.number - 1, at).strip()
        if old.upper() in ("EX", "N/A", "EXEMPT") or row["changeable"] == "No":
            why = "locked" if row["changeable"] == "No" else old
            notices[f"Row {row.number} ({row.name or 'no name'}) is {why}, so it is left."] = None
            continue
        maximum = _maximum(roster, row, at)
        new = _written(grade, maximum, roster)
        if grade and maximum and _amount(maximum) != Decimal(str(grade.out_of)):
            notices[f"Marks out of {grade.out_of:g} are scaled to the sheet's {maximum}."] = None
        replaced += bool(_FIGURE.fullmatch(old)) and _amount(old) != _amount(new)
        changes[row.number - 1, at] = new
        count += 1
        if grade:
            changes |= _comment(roster, row, grade, details)
    if replaced:
        notices[f"Different grades already in that column are replaced: {replaced}."] = None
    if roster.kind == "moodle" and roster.sheet.delimiter != ",":
        notices["This sheet is not comma-separated: choose its separator in Moodle's form."] = None
    return Filled(roster.sheet.edited(changes), heading, count, tuple(notices))


def grade_column(roster: Roster, title: str, wanted: str | None) -> int:
    """The index of the assignment's column; past the last, if a class list has none yet."""
    headings = roster.headings
    titles: dict[int, str]
    pattern = {"canvas": CANVAS_COLUMN, "blackboard": BLACKBOARD_COLUMN}.get(roster.kind)
    if pattern:
        matches = {at: pattern.fullmatch(heading) for at, heading in enumerate(headings)}
        titles = {at: found["title"].casefold() for at, found in matches.items() if found}
        titles = {at: name for at, name in titles.items() if name not in _CALCULATED}
    elif wanted is None and "grade" in roster.columns:
        return roster.columns["grade"]
    else:
        others = {at for role, at in roster.columns.items() if role != "grade"}
        titles = {at: name.casefold() for at, name in enumerate(headings) if at not in others}
    name = (wanted or title).strip().casefold()
    named = [at for at in titles if name in (titles[at], headings[at].casefold())]
    if len(named) == 1:
        return named[0]
    if pattern and wanted is None and len(titles) == 1:
        return next(iter(titles))
    if roster.kind == "plain" and not named and name not in map(str.casefold, headings):
        return len(headings)
    choices = ", ".join(f'"{headings[at]}"' for at in named or titles)
    raise GraderError(
        f"which column of {roster.sheet.path.name} is for this assignment? "
        + (f"Give --column one of {choices}." if choices else "It has none: download it again.")
    )


def _maximum(roster: Roster, row: Row, at: int) -> str:
    """The LMS's maximum as the sheet prints it, or "" if it has none."""
    stated = row["maximum"]
    if roster.kind == "moodle" and "maximum" not in roster.columns:
        stated = roster.sheet.cell(row.number - 1, at + 1).strip()  # under a translated heading
        if not _FIGURE.fullmatch(stated):
            raise GraderError(
                f"{roster.sheet.path.name} has no maximum grade, so the assignment may use a "
                "scale. Set its grade type to Point, and download the worksheet again."
            )
    elif roster.kind == "canvas":
        stated = "".join(roster.points[at : at + 1])
    elif roster.kind == "blackboard":
        found = BLACKBOARD_COLUMN.fullmatch(roster.headings[at])
        stated = (found and found["points"]) or ""
        if stated.endswith(("Percentage", "Letter", "Text", "Incomplete")):
            raise GraderError(
                f'"{roster.headings[at]}" does not hold points. Set its display to Score, and '
                "download the sheet again."
            )
    figure = _FIGURE.search(stated)
    return figure[0] if figure and _amount(figure[0]) else ""


def _amount(figure: str) -> Decimal:
    """The last mark is the decimal one, unless it is a comma before exactly three digits."""
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", figure):
        return Decimal(figure.replace(",", ""))
    return Decimal(re.sub(r"[.,](?=.*[.,])", "", figure).replace(",", "."))


def _written(grade: Grade | None, maximum: str, roster: Roster) -> str:
    value = Decimal(str(grade.total)) if grade else Decimal(0)
    if grade and grade.out_of and maximum:
        value = value * _amount(maximum) / Decimal(str(grade.out_of))
    value = value.quantize(Decimal("0.01"), ROUND_HALF_UP)
    text = f"{min(value, _amount(maximum)) if maximum else value:.2f}"
    comma = re.search(r",\d\d?$", maximum) or (
        roster.kind == "plain" and roster.sheet.delimiter == ";"
    )
    return text.replace(".", ",") if comma else text


def _comment(
    roster: Roster, row: Row, grade: Grade, details: Callable[[Grade], Sequence[str]]
) -> Mapping[tuple[int, int], str]:
    """Our summary goes before whatever the instructor wrote, and replaces only its own kind."""
    if "comments" not in roster.columns:
        return {}
    label = "Mark" if grade.settled else "Provisional mark"
    lines = [f"{label}: {grade.total:g} out of {grade.out_of:g}.", grade.remark]
    if grade.unmarked:
        lines.append(f"Items not marked yet: {len(grade.unmarked)}.")
    if roster.kind == "blackboard":  # which takes no feedback files
        lines += details(grade)
    place = (row.number - 1, roster.columns["comments"])
    theirs = _EARLIER_SUMMARY.sub("", roster.sheet.cell(*place), count=1)
    # Both systems show a comment as HTML.
    summary = "<br>".join(html.escape(line, quote=False) for line in (*lines, _END) if line)
    return {place: f"{summary} {theirs}".strip()}


def _defused(roster: Roster) -> dict[tuple[int, int], str]:
    """Students choose their own names and typed text, and no LMS reads those cells back."""
    columns = roster.columns
    theirs = {columns[role] for role in ("name", "first", "last", "group") if role in columns}
    if roster.kind == "moodle":
        theirs = set(range(len(roster.headings))) - {columns.get("comments", -1)}
    return {
        (row.number - 1, at): as_text(cell)
        for row in roster.rows
        for at in theirs
        if as_text(cell := roster.sheet.cell(row.number - 1, at)) != cell
        and not _HARMLESS.fullmatch(cell)
    }
