"""Find the table among a sheet's rows: which are titles, which is the header, which are data."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.handin import Sheet
from grader.readers.tables.cells import (
    MISSING,
    Cell,
    Row,
    as_text,
    composed,
    is_number,
    is_word,
    quoted,
    to_frame,
)
from grader.readers.tables.rows import Rows, count_filled, filled_span, indent, used_length

_SAMPLE = 200  # rows that are looked at to tell what a column holds
_HEADER_ROWS = 3
_REMARKS = 1_000  # rows above or below a table
_LABEL = re.compile(r"[^\W\d][^:=]{0,100}[:=](?: |$)")
_LONG = 50  # rows that make a sheet a table beyond doubt
_COMMENT = re.compile(r"(#+|%+|//)(\s+|\Z)|#(?=[a-z])")
_ERROR = re.compile(r"#[A-Z/0_]+[!?]?\Z|Err:\d+\Z|#+\Z")
_SUMMARY = re.compile(r"(grand )?total|sum|mean|average|avg|m(in|ax)(imum)?|sd|std|st ?dev", re.I)
_CLASS_NAME = re.compile(r"class|label|target|y", re.I)


@dataclass(frozen=True)
class Layout:
    """`body` holds positions in the rows, and `columns` the span that is not empty."""

    titles: tuple[str, ...]
    header: tuple[str, ...] | None
    body: list[int]
    columns: slice
    numeric: list[bool]


def to_sheet(path: str, rows: Rows, *, tab: str = "", text: str = "") -> Sheet:
    """Rows that make no table give an empty frame, and are left to `grid` and `text`."""
    layout = find_layout(rows)
    grid = rows.grid() if sum(map(len, rows.cells)) <= limits.GRID_CELLS else ()
    if layout is None:
        if not (grid or text):
            raise Unreadable("its rows differ in length, so it is not a table")
        return Sheet(path, pd.DataFrame(), tab=tab, grid=grid, text=text)
    body = [rows.cells[i] for i in layout.body]
    if set(map(len, body)) != {layout.columns.stop - layout.columns.start}:
        body = [row[layout.columns] for row in body]
    frame = to_frame(body, [rows.lines[i] for i in layout.body], semicolons=rows.separator == ";")
    return Sheet(path, frame, layout.header, layout.titles, tab, grid, text)


def usual_width(rows: Iterable[Row]) -> tuple[int, float]:
    """The width that most rows have, and a score for how much like a table those rows are."""
    scores: dict[int, float] = {}
    for row in rows:
        filled = [cell for cell in row[:8] if cell not in MISSING]
        if filled and not (isinstance(row[0], str) and _COMMENT.match(row[0])):
            share = sum(map(is_number, filled)) / len(filled)
            scores[len(row)] = scores.get(len(row), 0) + share + (0.5 if len(row) > 1 else 0.2)
    return max(scores.items(), key=lambda pair: (pair[1], pair[0]), default=(1, 0.0))


def find_layout(rows: Rows) -> Layout | None:
    """None if the rows make no table. A header that is one name short is padded in `rows`."""
    if not rows.cells:
        return None
    shape = _Shape(rows)
    start, end = shape.first_data_row(), len(rows.cells)
    while end > max(start + 1, len(rows.cells) - _REMARKS) and shape.is_footer(end - 1):
        end -= 1
    body = [i for i in range(start, end) if not shape.is_comment(rows.cells[i])]
    if odd := [i for i in body if not shape.fits(rows.cells[i])]:
        shape.refuse_if_table(odd, body)
        return None
    if not body or len(rows.cells) - len(body) > max(len(body), _LONG):
        return None
    position, header = shape.header_above(body)
    titles = [_title(row) for i, row in enumerate(rows.cells[:start]) if i != position]
    filled = [rows.cells[i] for i in body] + ([header] if header else [])
    span = filled_span(filled)
    names = tuple(composed(as_text(name)) for name in header[span]) if header else None
    return Layout(tuple(filter(None, titles)), names, body, span, shape.numeric[span])


class _Shape:
    """What this table's data rows look like, and so whether any one row is data."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.cells = rows, rows.cells
        spread = self.cells[:: len(self.cells) // _SAMPLE + 1]
        usual, _ = usual_width(spread)
        self.width = filled_span([row for row in self.cells if len(row) == usual]).stop or usual
        fitting = [row for row in spread if self.fits(row) and count_filled(row) > 0]
        self.sample = fitting[1:] or fitting
        few = self.sample[:: max(1, len(self.sample) * self.width // 200)][::-1]
        if len(few) < 3:
            few = self.sample[-3:]
        self.numeric = [_is_numeric([row[j] for row in few]) for j in range(self.width)]

    def fits(self, row: Row) -> bool:
        return len(row) == self.width or used_length(row) <= self.width < len(row)

    def is_comment(self, row: Row) -> bool:
        if not (isinstance(row[0], str) and _COMMENT.match(row[0])):
            return False
        if row[0] == "#" and self.rows.separator != " " and self.fits(row):
            return False  # the name of a column of row numbers
        # "% correct" and "# of rows" are fair names for a row of figures.
        return self.numeric[0] or not self.fits(row) or not any(map(is_number, row))

    def numbers_in(self, row: Row) -> int:
        """How many of the columns of numbers have one in this row."""
        return sum(
            is_number(cell) for cell, wanted in zip(row, self.numeric, strict=False) if wanted
        )

    def misplaced_words(self, row: Row) -> list[int]:
        pairs = enumerate(zip(row, self.numeric, strict=False))
        return [j for j, (cell, wanted) in pairs if wanted and _is_name(cell)]

    def recurs(self, row: Row, column: int) -> bool:
        return any(other is not row and other[column] == row[column] for other in self.sample)

    def is_new(self, row: Row, column: int) -> bool:
        """Whether a word stands over a column of a few categories, and is none of them."""
        values = [other[column] for other in self.sample if other is not row]
        is_category = not self.numeric[column] and 3 * len(set(values)) <= len(values)
        return is_category and row[column] not in values

    def is_remark(self, row: Row) -> bool:
        """Whether a row is a title or a note, even if a spreadsheet padded it to the full width."""
        if self.is_comment(row):
            return True
        first, filled = indent(row), count_filled(row)
        if not self.fits(row):
            if any(self.numeric):
                is_mislaid = first in self.misplaced_words(row)
                values = filled - sum(map(is_word, row))
                return is_mislaid or 2 * values < min(filled, sum(self.numeric))
            return filled == 1 or 2 * filled <= self.width or filled > 2 * self.width
        if not _is_name(row[first]) or self.width == 1:
            return False
        if filled == 1:
            others = max(map(count_filled, self.sample[-3:]), default=0)
            return others > 1 and not self.recurs(row, first)
        return 2 * filled <= self.width and self.numeric[first]

    def is_footer(self, position: int) -> bool:
        row = self.cells[position]
        if self.fits(row) and count_filled(row) == 1 and not self.numeric[indent(row)]:
            # A name with its values missing is data, unless a gap or its length sets it apart.
            gap = self.rows.lines[position] > self.rows.lines[position - 1] + 1
            return self.is_remark(row) and (gap or as_text(row[indent(row)]).count(" ") > 1)
        words = self.misplaced_words(row)
        if _SUMMARY.fullmatch(as_text(row[indent(row)]).rstrip(":")):
            return words == [indent(row)] or not self.fits(row) or self.is_remark(row)
        is_cut_short = not words and self.numbers_in(row) and not self.is_comment(row)
        return self.is_remark(row) and not is_cut_short

    def plain_header(self) -> int:
        """Where a row names every column of numbers, with only lesser rows above it; else 0."""
        for position, row in enumerate(self.cells[: min(_LONG, len(self.cells) - 1)]):
            if self.fits(row) and not self.is_comment(row):
                if position == 0 and count_filled(row) == self.width:
                    break
                numbers, words = self.numbers_in(row), len(self.misplaced_words(row))
                if words == sum(self.numeric) > 1 or numbers > 1 or count_filled(row) == self.width:
                    return position if words and not numbers else 0
        return 0

    def first_data_row(self) -> int:
        headers: list[int] = []
        for position in range(self.plain_header(), min(len(self.cells), _REMARKS)):
            row = self.cells[position]
            if self.is_remark(row) and not (headers and self.fits(row) and count_filled(row) == 1):
                continue
            if position + 1 == len(self.cells) or not self.is_header(position, bool(headers)):
                return position
            headers.append(position)
            if len(headers) > _HEADER_ROWS:  # so these words are data, but perhaps for the first
                return headers[1]
        return len(self.cells)

    def is_header(self, position: int, below_another: bool) -> bool:
        row = self.cells[position]
        if not self.fits(row):
            if below_another or not any(self.numeric):
                return not below_another and self._names_a_text_table(row)
            return _names_columns(row) and self._has_index(position + 1)
        misplaced = self.misplaced_words(row)
        if len(misplaced) == sum(self.numeric) > 1:
            return True
        words = [j for j, cell in enumerate(row) if _is_name(cell)]
        if len(misplaced) == sum(self.numeric) == 1 and any(self.is_new(row, j) for j in words):
            return True
        if any(self.recurs(row, j) for j in words):  # as a class does, and a name does not
            return False
        if not any(self.numeric):
            return not below_another and self._names_a_text_table(row)
        numbers = [cell for cell in row if is_number(cell)]
        if not numbers:
            return bool(misplaced) or self._has_blank_corner(position)
        if below_another:
            return len(misplaced) > len(numbers)
        if misplaced:  # 0,1,2,class and field,class,0.1,0.3, but not one slip in a row of data
            labels_lead = not any(map(is_number, row[: words[-1]]))
            rising = count_filled(row) > 3 and all(a < b for a, b in pairwise(map(_value, numbers)))
            return _names_columns(numbers) or len(words) > len(numbers) or (labels_lead and rising)
        return self._is_numbered_header(position, words, numbers)

    def _is_numbered_header(self, position: int, words: list[int], numbers: list[Cell]) -> bool:
        """pandas names columns by number. Only a blank corner or a word gives that row away."""
        row = self.cells[position]
        if not _names_columns(numbers):
            return False
        if self._has_blank_corner(position):
            return True
        if not words:  # a number is no value for a column of words
            others = [other for other in self.sample if other is not row]
            texts = [j for j, wanted in enumerate(self.numeric) if not wanted and is_number(row[j])]
            return any(len(others) > 2 and all(_is_name(o[j]) for o in others) for j in texts)
        if any(_CLASS_NAME.fullmatch(as_text(row[j])) and len(as_text(row[j])) > 1 for j in words):
            return True
        counts_up = all(b == a + 1 for a, b in pairwise(map(_value, numbers)))
        below = [cell for other in self.sample[:8] for cell in other if is_number(cell)]
        return len(numbers) > 1 and counts_up and not all(map(_is_whole, below))

    def _has_blank_corner(self, position: int) -> bool:
        """Whether a row is full but for its first cell, which stands over an index."""
        row, corner = self.cells[position], min(map(indent, self.sample))
        is_full = count_filled(row) == used_length(row) - corner - 1
        return is_full and indent(row) == corner + 1 and self._has_index(position + 1, corner)

    def _names_a_text_table(self, row: Row) -> bool:
        names = [cell for cell in row[indent(row) :] if cell != ""]
        if not self.fits(row) and not (len(row) == self.width - 1 and self._has_index(1)):
            return False
        return len(set(names)) == len(names) and all(name not in MISSING for name in names)

    def _has_index(self, start: int, column: int = 0) -> bool:
        """Whether a column could name the rows: whole numbers or words, all unlike."""
        cells = [row[column] for row in self.cells[start : start + _LONG] if self.fits(row)]
        named = all(_is_whole(cell) or is_word(cell) for cell in cells)
        return named and len(set(cells)) == len(cells)

    def header_above(self, body: list[int]) -> tuple[int | None, Row | None]:
        """The fullest row of names in the rows just above the data, and its position."""
        found: tuple[int | None, Row | None] = None, None
        for position in range(body[0] - 1, max(body[0] - _HEADER_ROWS, 0) - 1, -1):
            names = self._as_names(position, body[0])
            if names and (found[1] is None or count_filled(names) > count_filled(found[1])):
                found = position, names
        if found[0] is not None and found[1] is not None:
            self.cells[found[0]] = found[1]
        return found

    def _as_names(self, position: int, start: int) -> Row | None:
        row = self.cells[position]
        is_comment = self.is_comment(row)
        if is_comment:  # numpy.savetxt writes its header as a comment
            first = _COMMENT.sub("", as_text(row[0]), count=1)
            row = [first, *row[1:]] if first else row[1:]
            if position < start - 1 or not row:
                return None
        if self.fits(row):
            lone = (
                count_filled(row) == 1 and self.width - min(map(indent, self.sample), default=0) > 1
            )
            return None if lone and not (self.width == 2 and row[0] == "") else row
        between = self.cells[position + 1 : start]
        if len(row) == self.width - 1 and not is_comment and sum(map(len, between)) <= 1:
            # R and pandas give the column of row names no name, or one on a line of its own.
            is_lone_title = len(row) == 1 and " " in as_text(row[0])
            return ["", *row] if self._has_index(start) and not is_lone_title else None
        return None

    def refuse_if_table(self, odd: list[int], body: list[int]) -> None:
        """Name the first odd row, unless the sheet is free text or a list, not a table."""
        regular = len(body) - len(odd)
        of_numbers = 2 * sum(self.numeric) >= self.width
        is_long = regular >= max(_LONG, 9 * len(odd))
        one_slip = len(odd) == 1 and regular >= 3 and not self.is_remark(self.cells[odd[0]])
        if self.rows.separator in (" ", ": ") and not of_numbers:
            return
        if all(_LABEL.match(as_text(self.cells[i][0])) for i in body):
            return  # a list on each line, as in `age: 30.5, 41.5`
        # Several small tables, each under its own title, are left to the grid.
        titled = len(odd) > 2 and all(self.is_remark(self.cells[i]) for i in odd[:_LONG])
        if (is_long and not titled) or (one_slip and of_numbers):
            row = self.cells[odd[0]]
            shown = quoted((self.rows.separator or " ").join(map(as_text, row[:20])))
            values = f"{len(row)} value{'s' * (len(row) != 1)}"
            raise Unreadable(
                f"line {self.rows.lines[odd[0]]} ({shown}) has {values} "
                f"where the other rows have {self.width}"
            )


def _is_numeric(cells: list[Cell]) -> bool:
    kinds = [is_number(cell) for cell in cells if cell not in MISSING]
    return 2 * sum(kinds) >= len(kinds) > 0


def _is_name(cell: Cell) -> bool:
    """A word, but not a spreadsheet's error, which stands where a number should."""
    return is_word(cell) and not _ERROR.match(as_text(cell))


def _is_whole(cell: Cell) -> bool:
    return as_text(cell).isascii() and as_text(cell).isdigit()


def _value(number: Cell) -> float:
    try:
        return float(as_text(number).rstrip(" %").replace(",", "."))
    except ValueError:  # grouped thousands
        return float("nan")


def _names_columns(row: Row) -> bool:
    """Whether the numbers in a row could be column numbers: whole, and all unlike."""
    numbers = [cell for cell in row if is_number(cell)]
    return all(map(_is_whole, numbers)) and len(set(numbers)) == len(numbers)


def _title(row: Sequence[Cell]) -> str:
    return " ".join(as_text(cell) for cell in row if cell != "").lstrip("#%/ ")
