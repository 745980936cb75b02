"""A roster's cells, kept with their source so that some can be changed and the rest left alone.

The readers of hand-ins tidy what they read, so only workbooks go through them.
"""

import codecs
import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.model import limits
from grader.model.errors import GraderError, Unreadable

_DELIMITERS = (",", "\t", ";", "|")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class GradeSheet:
    """`records` holds each row as it was written, line ending included. `mark` is its BOM."""

    path: Path
    rows: tuple[tuple[str, ...], ...]
    records: tuple[str, ...]
    delimiter: str = ","
    mark: bytes = b""
    suffix: str = ".csv"

    def cell(self, row: int, column: int) -> str:
        return "".join(self.rows[row][column : column + 1])

    def edited(self, changes: Mapping[tuple[int, int], str]) -> bytes:
        """The file with these cells replaced, by row and column index."""
        by_row: dict[int, dict[int, str]] = defaultdict(dict)
        for (row, column), text in changes.items():
            by_row[row][column] = text
        records = (
            self._edited(record, by_row[row]) if row in by_row else record
            for row, record in enumerate(self.records)
        )
        return self.mark + "".join(records).encode(_MARKS.get(self.mark, "utf-8"))

    def _edited(self, record: str, changes: Mapping[int, str]) -> str:
        body, between = record.rstrip("\r\n"), re.escape(self.delimiter)
        cells = re.findall(
            rf'((?: *"(?:[^"]+|"")*+")?[^{between}]*){between}', body + self.delimiter
        )
        cells += [""] * (max(changes) + 1 - len(cells))
        for column, text in changes.items():
            quote = cells[column].startswith('"') or re.search(rf'["\r\n{between}]', text)
            cells[column] = '"{}"'.format(text.replace('"', '""')) if quote else text
        return self.delimiter.join(cells) + record[len(body) :]


def readings(path: Path) -> Iterator[GradeSheet]:
    """Each tab of a workbook, or a text file under each separator: the headings will decide."""
    if not path.is_file():
        raise GraderError(f"{path} is not a file: give the roster as CSV or as a workbook")
    try:
        limits.check_size(path.stat().st_size, limits.FILE_BYTES)
        data = path.read_bytes()
        # Blackboard's .xls is text, so the content decides.
        yield from _tabs(path, data) if data.startswith(_WORKBOOKS) else _texts(path, data)
    except (Unreadable, csv.Error) as error:
        raise GraderError(f"{path.name} cannot be read: {error}") from error


def _texts(path: Path, data: bytes) -> Iterator[GradeSheet]:
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    try:
        text = data[len(mark) :].decode(_MARKS.get(mark, "utf-8"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f'line {line} is not UTF-8. Save it as "CSV UTF-8".') from error
    if "\0" in text:
        raise Unreadable('it is not UTF-8 text. Save it as "CSV UTF-8".')
    csv.field_size_limit(limits.FILE_BYTES)  # Moodle's worksheet can hold a whole typed essay
    lines = io.StringIO(text, newline="").readlines()
    for delimiter in [one for one in _DELIMITERS if one in text] or [","]:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows, records, start = [], [], 0
        for row in reader:
            rows.append(tuple(row))
            records.append("".join(lines[start : reader.line_num]))
            start = reader.line_num
        yield GradeSheet(path, tuple(rows), tuple(records), delimiter, mark, path.suffix or ".csv")


def _tabs(path: Path, data: bytes) -> Iterator[GradeSheet]:
    """A filled-in workbook is written as CSV, which is what each LMS takes."""
    from grader.readers.tables.workbooks import workbook_tabs

    for _, tab in workbook_tabs(data):
        by_line = dict(zip(tab.lines, tab.grid(), strict=True))
        width = max(map(len, by_line.values()))
        rows = [(*by_line.get(n, ()), *[""] * width)[:width] for n in range(1, max(by_line) + 1)]
        yield GradeSheet(path, tuple(rows), tuple(map(_record, rows)), mark=codecs.BOM_UTF8)


def _record(row: tuple[str, ...]) -> str:
    out = io.StringIO()
    csv.writer(out).writerow(row)
    return out.getvalue()
