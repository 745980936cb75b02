"""Numbers as people print them, and the labels around them in a table."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.model.findings import Location, Note

Grid = Sequence[Sequence[str]]

NUMBER = r"[-+−]?(?:\d{1,30}(?:[.,]\d{0,40})?|[.,]\d{1,40})(?:[eE][-+−]?\d{1,3})?"
_PRINTED = re.compile(rf"\**[~≈]?\s?({NUMBER})\s?(%|per ?cent)?\**")
_REMARKED = re.compile(
    r"(?:[\d/ ]+=|[\d/ ]{4,}\((?=.*%))([^()]*)\)?"  # after a count: 521/569 = 91.6%, 521 (91.6%)
    rf"|({NUMBER}\s?%?)\s?(?:[(\[].*[)\]]|(?:±|\+/-).*|[†‡]+)"
)
_COUNT = re.compile(r"(\d{1,9}) ?(?:/|of|out of) ?(\d{1,9})")
_VAGUE = re.compile(
    rf"(?i)(?:about|approx\w*\.?|around|roughly|c\.|[<>≤≥])?\s?(?=\d\d|\d[.,]\d)({NUMBER})"
    r"\s?%?\s?(?:(?:[-–/?]|or|to|ish)\s?[\d.,% ]*)?"
)
_YES, _NO = ("yes", "true", "✓", "✔"), ("no", "false", "none", "✗", "✘")
_LABELLED = re.compile(r"(.*?[^\W\d].*?)\s?(?:[:=]|->)\s*(\S.{0,60})")


@dataclass(frozen=True)
class Printed:
    """A number as typed. `unit` is the worth of its last digit."""

    value: float
    unit: float
    percent: bool = False
    text: str = ""
    vague: bool = False  # it stands among other text, as in "about 70" or "70/71"


@dataclass(frozen=True)
class Labelled:
    """A number and what is written around it.

    `labels` are its row's and column's headings. `context` is what names the whole table, the
    nearest first: titles, caption, heading, file name. `table` is the same within one table.
    """

    number: Printed
    labels: tuple[str, ...]
    context: tuple[str, ...]
    where: Location
    table: str
    doubt: Note | None = None


def printed(text: str) -> Printed | None:
    """The number that is all of `text`, with a decimal point or comma."""
    text = " ".join(text.split())
    if not (found := _PRINTED.fullmatch(text)):
        return None
    number = found[1].replace(",", ".").replace("−", "-").lower()
    digits, _, exponent = number.partition("e")
    power = int(exponent or 0) - len(digits.partition(".")[2])
    value, unit = float(number), float(f"1e{power}")
    if not math.isfinite(value + unit):
        return None
    return Printed(value, unit, bool(found[2]), text)


def figures_in_grid(
    grid: Grid,
    where: Location,
    context: Sequence[str] = (),
    places: Sequence[Sequence[Location]] | None = None,
    *,
    loosely: bool = False,
) -> Iterator[Labelled]:
    """Every number in a grid, which may hold several tables one under another.

    `places` gives each cell's own location, where there is something better than its row number.
    With `loosely`, a number among other text counts too, and may be `vague`, and
    labels are read as a person would in a table of results.
    """
    titles: list[str] = []
    headers: list[list[str]] = []
    inherited: list[list[str]] = []
    stubs: dict[int, str] = {}
    start, in_body = 0, False
    for row, cells in enumerate(grid):
        parts = [_split(cell) for cell in cells]
        if loosely and (in_body or headers):
            parts[1:] = [_loosely(*part) for part in parts[1:]]
        filled = [cell for cell in cells if cell.strip()]
        if not filled:
            continue
        if all(number is None for _, number in parts):
            if in_body and len(filled) > 1 and _is_blank_row(cells):
                continue
            if in_body:
                # A lone line starts a section, which keeps the headings until new ones come.
                titles, stubs, start, in_body = [], {}, row, False
                inherited, headers = headers, []
            if len(filled) == 1 and (cells[0].strip() or not headers):
                titles.insert(0, filled[0])
            else:
                headers.append(list(cells))
            continue
        if not in_body and not headers and titles:
            headers = inherited
        in_body = True
        first = next(column for column, (_, number) in enumerate(parts) if number)
        # A blank cell at the start of a row is merged with the one above it.
        stubs = {c: parts[c][0] or stubs.get(c, "") for c in range(first)}
        if loosely and headers:
            stubs = {c: _spelt_out(stub, _spanning(headers[-1], c)) for c, stub in stubs.items()}
        corner = headers[0][:1] if loosely and headers else []
        own = [text for text, number in parts[first:] if number is None]
        paired = _pairs_up(parts)
        for column, (label, number) in enumerate(parts):
            if number is None:
                continue
            above = [_spanning(header, column) for header in reversed(headers)]
            beside = [*reversed(stubs.values()), *own]
            if paired:
                beside = [parts[column - 1][0], *reversed(stubs.values())]
            elif label and column > first:
                beside.append(parts[first][0])
            detail = ", ".join(filter(None, [where.detail, f"row {row + 1}"]))
            yield Labelled(
                number,
                tuple(filter(None, [label, *above, *beside])),
                (*titles, *context, *filter(None, corner)),
                places[row][column] if places else replace(where, detail=detail),
                f"{where}:{start}",
            )


def _spelt_out(cell: str, heading: str) -> str:
    """Under the heading "Normalised", "No" means "not Normalised"."""
    if heading and cell.casefold() in _YES:
        return heading
    return f"not {heading}" if heading and cell.casefold() in _NO else cell


def _split(cell: str) -> tuple[str, Printed | None]:
    """A cell's label and number. `mean: 4.2` has both."""
    cell = cell.strip()
    if len(cell) > 300:
        return cell[:300], None
    if number := printed(cell):
        return "", number
    if (found := _LABELLED.fullmatch(cell)) and (number := printed(found[2])):
        return found[1], number
    return cell, None


def _loosely(label: str, number: Printed | None) -> tuple[str, Printed | None]:
    """Where an answer is due, a cell may have a remark after its number, or hedge it."""
    count = None if number else _COUNT.fullmatch(label)
    if count and int(count[2]) >= max(101, int(count[1])):
        return "", Printed(100 * int(count[1]) / int(count[2]), 1e-3, percent=True, text=label)
    found = None if number else _REMARKED.fullmatch(label)
    if found and (remarked := printed(found[1] or found[2] or "")):
        return "", remarked
    if number is None and (found := _VAGUE.fullmatch(label)) and (near := printed(found[1])):
        return "", replace(near, text=label, vague=True)
    return label, number


def _is_blank_row(cells: Sequence[str]) -> bool:
    """A row that was left unanswered, with only dashes and the like after its label."""
    return all(
        cell.strip().casefold() in ("", "-", "–", "—", "?", "na", "n/a") for cell in cells[1:]
    )


def _spanning(header: Sequence[str], column: int) -> str:
    """The heading over a column. A blank one continues the heading to its left."""
    return next((cell for cell in reversed(header[1 : column + 1] or header[:1]) if cell), "")


def _pairs_up(parts: Sequence[tuple[str, Printed | None]]) -> bool:
    """Whether the row runs label, number, label, number."""
    numbered = [c for c, (_, number) in enumerate(parts) if number]
    return len(numbered) > 1 and all(
        c and parts[c - 1][0] and not parts[c - 1][1] for c in numbered
    )
