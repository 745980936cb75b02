"""The most that a hand-in may hold. Each is far above real use; docs/files.md states them."""

from grader.model.errors import Unreadable

MB = 1_000_000

FILE_BYTES = 100 * MB  # one file, once unpacked
UNPACKED_BYTES = 600 * MB  # a whole hand-in
FILES = 2_000  # in a hand-in, not counting litter
ENTRIES = 200_000  # in one archive or folder, litter included
NESTING = 4  # archives within archives
NAME_LENGTH = 1_000  # characters in a file's path

ROWS = 1_100_000  # in one table: a full spreadsheet fits
COLUMNS = 20_000
CELLS = 5_000_000  # in one file
TABS = 500
LINE_LENGTH = 5 * MB  # characters

PAGES = 200  # in a report
PAGE_AREA = 10_000_000  # square points: an A0 poster is 8 million
PAGE_CHARACTERS = 100_000
PIXELS = 60_000_000  # in one image

# Past these a sheet is still read, but has no `grid` or no `text`.
GRID_CELLS = 5_000
TEXT_CHARACTERS = 1 * MB


def check(count: int, limit: int, things: str) -> None:
    """Refuse more than `limit` of something, such as "rows" or "pages"."""
    if count > limit:
        raise Unreadable(f"it has more than {limit:,} {things}, which is the limit")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"it holds more than {limit / MB:g} MB, which is the limit")


def check_table(rows: int, columns: int) -> None:
    check(rows, ROWS, "rows")
    check(columns, COLUMNS, "columns")
    check(rows * columns, CELLS, "cells")
