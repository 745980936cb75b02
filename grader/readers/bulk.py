"""Read a long, regular table at full speed, with Arrow's parser.

Only the first lines go through the general reader, to find the layout. At the first surprise
after them this gives up, and the general reader takes the whole file and explains any fault.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.handin import Sheet
from grader.readers.cells import MISSING, as_text, assemble, is_word
from grader.readers.delimited import SPACES, split_text
from grader.readers.layout import find_layout

_HEAD_LINES = (10, 80)  # the second is tried if titles and comments fill the first
_ENOUGH_ROWS = 6


def read_regular(path: str, text: str) -> Sheet | None:
    """The sheet, without its grid and text, or None if the general reader is needed."""
    for count in _HEAD_LINES:
        if (end := _after_lines(text, count)) is None:
            return None
        try:
            rows = split_text(text[:end])
            layout = find_layout(rows)
        except Unreadable:
            return None
        if layout and len(layout.body) >= _ENOUGH_ROWS:
            break
    else:
        return None
    body = [rows.cells[i] for i in layout.body]
    width, separator = len(body[0]), rows.separator
    if len(separator) > 1 or not separator.isascii() or not any(layout.numeric):
        return None
    start = _after_lines(text, rows.lines[layout.body[0]] - 1) or 0
    kept = range(width)[layout.columns]
    words = {j for j, numeric in zip(kept, layout.numeric, strict=True) if not numeric}
    words = {j for j in words if any(is_word(row[j]) for row in body)}
    decimal = _decimal_mark([as_text(row[j]) for row in body for j in kept if j not in words])
    if decimal is None:
        return None
    data = memoryview(text.encode())[len(text[:start].encode()) :]
    if separator == SPACES and _is_padded(text[start:end]):
        data = _single_spaced(data)
    batch = parse(data, width, words, decimal, delimiter=separator)
    if batch is None or any(
        batch[j].null_count < len(batch) for j in range(width) if j not in kept
    ):
        return None
    if any(_is_untidy(batch[j]) for j in words):
        return None
    frame = assemble(batch if len(kept) == width else batch.select(list(kept)))
    if _has_blank_row(batch, frame, [j - kept[0] for j in kept if j not in words]):
        return None
    return Sheet(path, frame, layout.header, layout.titles)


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
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, column_names=names, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(**dialect),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                null_values=list(missing),
                strings_can_be_null=True,
                decimal_point=decimal,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return next(iter(table.combine_chunks().to_batches()), None)


def _after_lines(text: str, count: int) -> int | None:
    position = 0
    for _ in range(count):
        if not (position := text.find("\n", position) + 1):
            return None
    return position


def _decimal_mark(numbers: Sequence[str]) -> str | None:
    """None if these cells leave it open whether a comma is decimal or groups thousands."""
    commas = [cell for cell in numbers if "," in cell]
    if not commas:
        return "."
    telling = (c.lstrip("+-").startswith("0,") or len(c.partition(",")[2]) != 3 for c in commas)
    return "," if any(telling) else None


def _is_padded(lines: str) -> bool:
    return any(padding in f"\n{lines}" for padding in ("  ", "\n ", " \n", "\t"))


def _single_spaced(data: memoryview) -> memoryview:
    """Aligned columns with one space between them, and none at either end of a line."""
    codes = np.frombuffer(b"\n" + data.tobytes().replace(b"\t", b" ") + b"\n", np.uint8)
    codes = codes[1:][(codes[1:] != ord(" ")) | (codes[:-1] > ord(" "))]
    return memoryview(codes.tobytes().replace(b" \n", b"\n"))


def _is_untidy(words: Any) -> bool:
    """Whether a column has cells that the general reader would trim, unquote or take as remarks."""
    untidy = pc.match_substring_regex(words.unique(), r"""^[\s\pZ"'#%/\[(]|[\s\pZ\])]$|\n""")
    return bool(pc.any(untidy).as_py())


def _has_blank_row(batch: Any, frame: pd.DataFrame, numeric: list[int]) -> bool:
    """Whether some row has no number at all, and so may be a blank row or a footer."""
    if sum(column.null_count > 0 for column in batch.columns) < len(numeric):
        return False
    return bool(frame[numeric].isna().all(axis=1).any())
