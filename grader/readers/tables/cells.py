"""Turn cells as they were typed into columns of numbers or of text."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from grader.model.errors import Unreadable

Cell = str | float  # only a workbook gives floats
Row = Sequence[Cell]
Column = Any  # a pyarrow array, of float64 or of strings

MISSING = frozenset(["", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "-nan", "NAN", "NULL"])

# These patterns are for both `re` and Arrow's RE2.
_EXPONENT = r"([eE][-+]?[0-9]+)?"
_DECIMAL = rf"[-+]?(([0-9]+(\.[0-9]*|,[0-9]+)?|[.,][0-9]+){_EXPONENT}|[iI]nf(inity)?)"
_COMMA_GROUPS = r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?"
_POINT_GROUPS = r"[-+]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+)?"
_SPACE_GROUPS = r"[-+]?[1-9][0-9]{0,2}([ '’][0-9]{3})+([.,][0-9]+)?"
_EITHER_WAY = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_NUMBER = f"{_DECIMAL}|{_COMMA_GROUPS}|{_POINT_GROUPS}|{_SPACE_GROUPS}"
_OTHER_NEGATIVE = r"^(?:\(([0-9.,]+)\)|([0-9.,]+)-|–([0-9.,]+))$"
# Before a row is split for good, "5 100" is more likely two numbers, unless its space is fixed.
_FIGURE = re.compile("(?:" + _NUMBER.replace("[ ", "[\xa0\u202f") + f")(?: ?%)?|{_OTHER_NEGATIVE}")
_SHORT = 400  # characters. Unicode normalisation is quadratic at worst, so longer cells skip it


def is_number(cell: Cell) -> bool:
    """Whether a cell is a number in any style, or a percentage."""
    return not isinstance(cell, str) or _FIGURE.fullmatch(cell) is not None


def is_word(cell: Cell) -> bool:
    """Whether a cell is neither a number nor missing."""
    return cell not in MISSING and not is_number(cell)


def as_text(cell: Cell) -> str:
    """A number as a spreadsheet shows it: to 15 digits, and a whole one with no point."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def composed(text: str) -> str:
    """With accents joined to their letters, as macOS may store them apart."""
    return unicodedata.normalize("NFC", text) if len(text) <= _SHORT else text


def quoted(cell: Cell) -> str:
    """A cell or a line as an error message shows it."""
    text = as_text(cell)
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def to_frame(rows: Sequence[Row], lines: Sequence[int], *, semicolons: bool) -> pd.DataFrame:
    """Type each column of equally long rows. `lines` numbers the rows, for messages."""
    columns = [_to_column(cells) for cells in zip(*rows, strict=True)]
    styled = []
    for i, column in enumerate(columns):
        if (numbers := styled_numbers(column)) is not None:
            columns[i] = numbers
            styled.append(i)
    if styled:
        mark = _decimal_mark(rows, lines, columns, styled, semicolons)
        if mark == ",":  # then 1.234 is a thousand and more, even in a column with no comma
            for i, column in enumerate(columns):
                if pa.types.is_floating(column.type) and _is_typed(rows, i):
                    columns[i] = _strings([row[i] for row in rows])
                    styled.append(i)
        for i in styled:
            values = _restyled(columns[i], mark)
            if not _is_typed(rows, i):  # a workbook's own numbers are in no style
                own = [None if isinstance(row[i], str) else row[i] for row in rows]
                values = pc.coalesce(pa.array(own, pa.float64()), values)
            columns[i] = values
    return assemble(pa.record_batch(columns, names=[str(i) for i in range(len(columns))]))


def assemble(batch: Any) -> pd.DataFrame:
    """A frame of an Arrow batch. The numbers share one block, so `to_numpy` copies nothing."""
    is_text = [kind != pa.float64() for kind in batch.schema.types]
    numeric = [i for i, text in enumerate(is_text) if not text]
    matrix: NDArray[np.float64] = np.empty((batch.num_rows, len(numeric)))
    if matrix.size:
        matrix = np.asarray(batch.select(numeric).to_tensor(null_to_nan=True, row_major=False))
    if not any(is_text):
        return pd.DataFrame(matrix, copy=False)
    frame = pd.DataFrame(matrix, columns=numeric, copy=False)
    texts = {i: pd.array(batch.column(i), dtype="str") for i, text in enumerate(is_text) if text}
    if len(texts) > 2:
        frame = pd.concat([frame, pd.DataFrame(texts)], axis=1).sort_index(axis=1)
    else:
        for i, values in texts.items():
            frame.insert(i, i, pd.Series(values, copy=False))
    frame.columns = pd.RangeIndex(len(is_text))
    return frame


def _to_column(cells: Row) -> Column:
    if str not in set(map(type, cells)):
        return pa.array(np.array(cells, np.float64))
    strings = _strings(cells)
    with suppress(pa.ArrowInvalid):
        strings.slice(0, 8).cast(pa.float64())  # a cast that fails is slow on a whole column
        return strings.cast(pa.float64())
    return strings


def _strings(cells: Row) -> Column:
    def exact(cell: Cell) -> str:
        if not isinstance(cell, str):
            return repr(cell).removesuffix(".0")
        return cell if cell.isascii() else composed(cell)

    return pa.array([None if cell in MISSING else exact(cell) for cell in cells], pa.string())


def _is_typed(rows: Sequence[Row], column: int) -> bool:
    return all(isinstance(row[column], str) for row in rows)


def _matches(strings: Column, pattern: str) -> Column:
    return pc.match_substring_regex(strings, f"^({pattern})$")


def styled_numbers(column: Column) -> Column | None:
    """A column of text with its signs and digits made plain, if all of it is then numbers."""
    if column.type != pa.string():
        return None
    if not any(map(str.isdigit, column.drop_null()[0].as_py()[:40].replace("inf", "0"))):
        return None
    if pc.max(pc.utf8_length(column)).as_py() > _SHORT:
        return None
    column = pc.utf8_normalize(column, "NFKC")  # full-width digits and non-breaking spaces
    if pc.any(_matches(column, _NUMBER)).as_py():  # brackets round every number are no sign
        column = pc.replace_substring_regex(column, _OTHER_NEGATIVE, r"-\1\2\3")
    bare_comma = f"[-+]?[0-9]+,{_EXPONENT}"  # as 1. is a number, and as Arrow's parser has it
    return column if pc.all(_matches(column, f"{_NUMBER}|{bare_comma}")).as_py() else None


def _decimal_mark(
    rows: Sequence[Row],
    lines: Sequence[int],
    columns: list[Column],
    styled: list[int],
    semicolons: bool,
) -> str:
    """The table's decimal mark, or both marks if it mixes them. 1,234 alone does not tell."""
    plain = [i for i, column in enumerate(columns) if pa.types.is_floating(column.type)]
    typed = [_strings([row[i] for row in rows]) for i in plain if _is_typed(rows, i)]
    cells = pa.concat_arrays([columns[i] for i in styled] + typed).drop_null()
    is_doubtful = _matches(cells, _EITHER_WAY)
    telling, doubtful = cells.filter(pc.invert(is_doubtful)), cells.filter(is_doubtful)
    signs = {
        ",": rf"[^,.]*,[^,.]*|{_POINT_GROUPS}",
        ".": rf"[^,.]*\.[^,.]*|{_COMMA_GROUPS}",
    }
    marks = "".join(mark for mark, sign in signs.items() if pc.any(_matches(telling, sign)).as_py())
    commas = doubtful.filter(pc.match_substring(doubtful, ","))
    if marks or not len(commas):
        return marks or "."
    if semicolons and len(commas) == len(doubtful):
        return ","
    value = commas[0].as_py()
    line = next(line for line, row in zip(lines, rows, strict=True) if value in row)
    raise Unreadable(
        f"{quoted(value)} on line {line} could have a decimal comma or a thousands separator: "
        "save the numbers with decimal points and no separators"
    )


def _restyled(strings: Column, mark: str) -> Column:
    for separator, pattern in ((",", _COMMA_GROUPS), (".", _POINT_GROUPS)):
        grouped = _matches(strings, pattern)
        if separator in mark:
            grouped = pc.and_not(grouped, _matches(strings, _EITHER_WAY))
        strings = pc.if_else(grouped, pc.replace_substring(strings, separator, ""), strings)
    strings = pc.replace_substring_regex(strings, "[ '’]", "")
    return pc.replace_substring(strings, ",", ".").cast(pa.float64())
