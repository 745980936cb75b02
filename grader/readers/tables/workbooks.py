"""The tabs of an Excel or OpenDocument workbook."""

import io
import re
from collections.abc import Iterator
from typing import Any

from grader.model import limits
from grader.model.errors import Unreadable
from grader.readers import archives
from grader.readers.tables.cells import Cell, Row
from grader.readers.tables.rows import Rows

ZIP = b"PK\x03\x04"
COMPOUND = b"\xd0\xcf\x11\xe0"  # .xls, .doc, and any Office file with a password

_FAR_CELL = re.compile(rb' r="(?:[A-Z]{3}|[A-Z]{1,2}[0-9]{5})')
_CELL = re.compile(rb' r="([A-Z]{1,7})([0-9]{1,10})"')
_OPENDOCUMENT_TAG = re.compile(rb"<table:(?:covered-)?(table(?:-row|-cell)?)([ >][^<>]*)")
_REPEATED = re.compile(rb"-repeated=[\"']([0-9]{1,18})")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def is_workbook(data: bytes) -> bool:
    """Tell a workbook from the documents and slides that share its containers."""
    if data.startswith(ZIP):
        return b"xl/workbook." in data or b"opendocument.spreadsheet" in data[:200]
    streams = ("Workbook", "Book", "EncryptedPackage")
    return data.startswith(COMPOUND) and (
        "WordDocument".encode("utf-16-le") not in data
        and any(f"{name}\0".encode("utf-16-le") in data for name in streams)
    )


def workbook_tabs(data: bytes) -> Iterator[tuple[str, Rows]]:
    """Each tab that holds anything. An error cell is its text, such as #DIV/0!."""
    import python_calamine as calamine

    if data.startswith(ZIP):
        _inspect(data)
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable("it is encrypted")
    cells = 0
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        limits.check(len(book.sheet_names), limits.TABS, "tabs")
        for position, tab in enumerate(book.sheets_metadata):
            if tab.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_index(position, load_merged_cells=False)
            if sheet.start is None:
                continue
            limits.check_table(sheet.height, sheet.width)
            cells += sheet.height * sheet.width
            limits.check(cells, limits.CELLS, "cells")
            values = sheet.to_python(preserve_errors=True)
            rows = Rows.of(enumerate(map(_plain, values), sheet.start[0] + 1))
            if rows.cells:
                yield tab.name, rows
    except calamine.PasswordError as error:
        raise Unreadable("it is encrypted") from error
    except BaseException as error:
        # A panic in the native library is not an Exception, and its class cannot be imported.
        is_panic = type(error).__name__ == "PanicException"
        if is_panic or isinstance(error, calamine.CalamineError | OSError | ValueError):
            raise Unreadable("it is a damaged workbook") from error
        raise


def _plain(row: list[Any]) -> Row:
    if set(map(type, row)) == {float}:
        return row
    return [value if type(value) is float else _plain_cell(value) for value in row]


def _plain_cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    return str(getattr(value, "value", value)).replace("−", "-").strip()


def _inspect(data: bytes) -> None:
    """Refuse what calamine would take gigabytes over, or would silently read as empty."""
    parts = archives.zip_entries(io.BytesIO(data))
    parts = [part for part in parts if part.path.endswith((".xml", ".bin", ".rels"))]
    limits.check_size(sum(part.size for part in parts), limits.UNPACKED_BYTES)
    for part in parts:
        if "worksheets/" in part.path and part.path.endswith(".xml"):
            _inspect_worksheet(part.read())
        elif part.path == "content.xml":
            _inspect_opendocument(part.read())


def _inspect_opendocument(xml: bytes) -> None:
    """A few bytes can repeat a cell a billion times, so find the rectangle that they would fill."""
    row = column = rows = columns = 0
    for tag in _OPENDOCUMENT_TAG.finditer(xml):
        repeated = _REPEATED.search(tag[2])
        count = int(repeated[1]) if repeated else 1
        if tag[1] == b"table":
            row = rows = columns = 0
        elif tag[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"office:value" in tag[2] and (row > rows or column > columns):
                rows, columns = row, max(columns, column)
                limits.check_table(rows, columns)


def _inspect_worksheet(xml: bytes) -> None:
    start = 0
    for formula in _NO_RESULT.finditer(xml):
        tag = xml[max(start, xml.rfind(b"<c ", start, formula.start())) : formula.start()]
        start = formula.end()
        if b't="str"' not in tag:  # a formula may rightly give empty text
            raise Unreadable(
                "it has formulas that were never calculated: open it in a spreadsheet and save it"
            )
    if _FAR_CELL.search(xml):  # calamine fills the whole rectangle, however few cells are set
        rows = columns = 0
        for cell in _CELL.finditer(xml):
            if xml[cell.end() : xml.find(b">", cell.end(), cell.end() + 200)][-1:] != b"/":
                rows = max(rows, int(cell[2]))
                columns = max(columns, _column_number(cell[1]))
        limits.check_table(rows, columns)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
