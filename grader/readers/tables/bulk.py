"""Read a long, regular table at full speed, with Arrow's parser.

Only the first lines go through the general reader, to find the layout. At the first surprise
after them this gives up, and the general reader takes the whole file and explains any fault.
"""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.handin import Sheet
from grader.readers.tables.cells import MISSING, as_text, assemble, is_word, styled_numbers
from grader.readers.tables.delimited import SPACES, split_line, split_text
from grader.readers.tables.layout import Layout, find_layout
from grader.readers.tables.rows import Rows
from grader.readers.tables.text import to_text

_HEAD_LINES = (10, 80)  # the second is tried if titles and comments fill the first
_HEAD_BYTES = limits.LINE_LENGTH
_ENOUGH_ROWS = 6
_WORTHWHILE_BYTES = 4_000
_ARFF = re.compile(r"\A%.*\n%|^[ \t]*@", re.MULTILINE)
_PADDING = re.compile(rb"  |\n | \r?\n|\t")
_BLANKS = bytes.maketrans(b"\t\r", b" \n")
# What the general reader would trim, unquote, compose or take as a remark.
_UNTIDY = r"""^[\s\pZ"'#%/\[(]|[\s\pZ\])]$|[\pC\pM−]"""


def read_regular(path: str, data: bytes) -> Sheet | None:
    """A table in UTF-8 that is long and regular, or None if this is anything else."""
    if len(data) < _WORTHWHILE_BYTES or (found := _read_head(data)) is None:
        return None
    rows, layout, starts = found
    body = [rows.cells[i] for i in layout.body]
    width, separator = len(body[0]), rows.separator
    if len(separator) > 1 or not separator.isascii() or not any(layout.numeric):
        return None
    start = starts[rows.lines[layout.body[0]] - 1]
    kept = range(width)[layout.columns]
    words = {j for j, numeric in zip(kept, layout.numeric, strict=True) if not numeric}
    words = {j for j in words if any(is_word(row[j]) for row in body)}
    decimal = _decimal_mark([as_text(row[j]) for row in body for j in kept if j not in words])
    if decimal is None:
        return None
    rest = memoryview(data)[start:]
    if separator == SPACES and _PADDING.search(b"\n" + data[start : starts[-1]]):
        rest = _single_spaced(rest)
    batch = parse(rest, width, words, decimal, delimiter=separator)
    if batch is None:
        return None
    if any(batch[j].null_count < len(batch) for j in range(width) if j not in kept):
        return None
    if any(_is_untidy(batch[j]) for j in words):
        return None
    frame = assemble(batch if len(kept) == width else batch.select(list(kept)))
    if _has_blank_row(frame, [j - kept[0] for j in kept if j not in words]):
        return None
    sheet = Sheet(path, frame, layout.header, layout.titles)
    if frame.size > limits.GRID_CELLS or len(data) > limits.TEXT_CHARACTERS:
        return sheet
    lines = to_text(data[starts[-1] :]).split("\n")
    rows.cells += [split_line(line, separator) for line in lines if line.strip()]
    return replace(sheet, grid=rows.grid(), text=to_text(data))


def parse(
    data: memoryview,
    width: int,
    words: set[int],
    decimal: str = ".",
    missing: frozenset[str] = MISSING,
    **dialect: Any,
) -> Any:
    """An Arrow batch with numbers in all columns but `words`, or None if the data is otherwise."""
    if len(data) > min(limits.ROWS, limits.CELLS):  # each cell takes a byte at least
        rows = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        limits.check_table(rows, width)
    names = [str(j) for j in range(width)]
    types = dict.fromkeys(names, pa.float64()) | {str(j): pa.string() for j in words}
    if dialect.get("delimiter") == SPACES:
        missing -= {""}  # two spaces in a row are padding, or a fault
    reading = pyarrow.csv.ReadOptions(
        use_threads=False, block_size=len(data) + 1, column_names=names
    )
    # Looking out for missing values costs a tenth of the time, and most tables have none.
    for markers in ([], list(missing)):
        converting = pyarrow.csv.ConvertOptions(
            column_types=types, null_values=markers, strings_can_be_null=True, decimal_point=decimal
        )
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data), reading, pyarrow.csv.ParseOptions(**dialect), converting
            )
        except pa.ArrowInvalid:
            continue
        if markers or all(missing.isdisjoint(table[j].unique().to_pylist()) for j in words):
            return next(iter(table.combine_chunks().to_batches()), None)
    return None


def _read_head(data: bytes) -> tuple[Rows, Layout, list[int]] | None:
    """The first rows, their layout, and where each of their lines starts."""
    starts = [0]
    for count in _HEAD_LINES:
        while len(starts) <= count:
            if not (start := data.find(b"\n", starts[-1], _HEAD_BYTES) + 1):
                return None
            starts.append(start)
        try:
            head = to_text(data[: starts[-1]])
            if head.count("\n") != count or _ARFF.search(head):
                return None
            rows = split_text(head)
            layout = find_layout(rows)
        except Unreadable:
            return None
        if layout and len(layout.body) >= _ENOUGH_ROWS:
            if layout.body[0] == 0 and data.startswith(codecs.BOM_UTF8):
                starts[0] = len(codecs.BOM_UTF8)
            return rows, layout, starts
    return None


def _decimal_mark(numbers: Sequence[str]) -> str | None:
    """None if these cells leave it open whether a comma is decimal or groups thousands."""
    commas = [cell for cell in numbers if "," in cell]
    if not commas:
        return "."
    telling = (c.lstrip("+-").startswith("0,") or len(c.partition(",")[2]) != 3 for c in commas)
    return "," if any(telling) else None


def _single_spaced(data: memoryview) -> memoryview:
    """Aligned columns with one space between them, and none at either end of a line."""
    codes = np.frombuffer(b"\n" + data.tobytes().translate(_BLANKS) + b"\n", np.uint8)
    codes = codes[1:][(codes[1:] != ord(" ")) | (codes[:-1] > ord(" "))]
    return memoryview(codes.tobytes().replace(b" \n", b"\n"))


def _is_untidy(words: Any) -> bool:
    distinct = words.unique().drop_null()
    if not len(distinct) or styled_numbers(distinct) is not None:
        return True
    return bool(pc.any(pc.match_substring_regex(distinct, _UNTIDY)).as_py())


def _has_blank_row(frame: pd.DataFrame, numeric: list[int]) -> bool:
    """Whether some row has no number at all, and so may be a blank row or a footer."""
    if not np.isnan(frame[numeric[0]].to_numpy()).any():
        return False
    return bool(frame[numeric].isna().all(axis=1).any())
