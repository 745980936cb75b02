"""Any table as one matrix of floats, so that text, gaps and numbers compare alike."""

import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.compare.numbers import Array, is_round
from grader.model.handin import Sheet
from grader.model.table import Table

# Codes for text and gaps lie far from any real value, and are odd so that none looks rounded.
_TEXT, GAP = -(2.0**50) - 1, -(2.0**51) - 1
_TRUTH = {"false": 0.0, "true": 1.0}
_INDEX_NAMES = ("", "index", "x", "row", "rowname", "rownames", "row.names", "#")
_RENAMED_NUMBER = re.compile(r"-?\d*\.\d+\.\d+")  # pandas calls a second column "0.5" "0.5.1"


@dataclass(frozen=True, eq=False)
class Cells:
    frame: pd.DataFrame
    header: tuple[str, ...] | None

    @cached_property
    def matrix(self) -> Array:
        wordy = [dtype.kind not in "fiub" for dtype in self.frame.dtypes.tolist()]
        if any(wordy):
            values = np.empty(self.frame.shape, order="F")
            plain = np.flatnonzero(np.logical_not(wordy))
            values[:, plain] = self.frame.iloc[:, plain].to_numpy(np.float64)
            for column in np.flatnonzero(wordy).tolist():
                values[:, column] = coded(self.frame.iloc[:, column])
        else:
            values = self.frame.to_numpy(np.float64)
        usable = np.abs(values) < 1e100
        return values if usable.all() else np.where(usable, values, GAP)

    @cached_property
    def profile(self) -> Array:
        """Each column's least, greatest, mean and sd, which no order of rows changes."""
        values = self.matrix
        return np.column_stack([values.min(0), values.max(0), values.mean(0), values.std(0)])

    @property
    def constant(self) -> NDArray[np.bool_]:
        """The columns that hold one value, or none."""
        return np.asarray(self.profile[:, 0] == self.profile[:, 1])

    @cached_property
    def has_data_as_header(self) -> bool:
        return any(re.fullmatch(r"-?\d*\.\d*[1-9][\d.]*", name) for name in self.header or ())

    @cached_property
    def decimals(self) -> int:
        """The most decimals in any cell, counting no higher than 6."""
        sample = self.matrix[:16]
        fits = (d for d in range(6) if is_round(sample, d).all() and is_round(self.matrix, d).all())
        return next(fits, 6)


def coded(column: "pd.Series[Any]") -> Array:
    codes, texts = pd.factorize(column)
    return np.array([*map(_code, texts), GAP])[codes]


def _code(cell: object) -> float:
    text = str(cell).strip().strip("'\"").casefold()
    try:
        return float(text)
    except ValueError:
        return _TRUTH.get(text, _TEXT - 10.0 * zlib.crc32(text.encode(errors="replace")))


_of_tables: WeakKeyDictionary[Table, Cells] = WeakKeyDictionary()
_of_sheets: WeakKeyDictionary[Sheet, dict[tuple[int, int], Cells]] = WeakKeyDictionary()


def table_cells(table: Table) -> Cells:
    if table not in _of_tables:
        frame = table.frame
        _of_tables[table] = Cells(frame, tuple(map(str, frame.columns)))
    return _of_tables[table]


def sheet_cells(sheet: Sheet, expected: Cells) -> Cells:
    """A sheet's data, less a header of numbers and any index columns, which only the expected
    shape can tell from data."""
    known = _of_sheets.setdefault(sheet, {})
    if not known:
        known[0, 0] = Cells(sheet.frame, sheet.header)
    whole = known[0, 0]
    if sheet.frame.empty:
        return whole
    top = int(
        sheet.header is None
        and (
            _starts_with_column_numbers(whole.matrix, expected.matrix)
            or _starts_with_lost_row(whole, expected)
        )
    )
    left = 0
    while left < sheet.frame.shape[1] - 1 and _is_index(whole, top, left, expected):
        left += 1
    if (top, left) not in known:
        frame, header = sheet.frame.iloc[top:, left:], sheet.header and sheet.header[left:]
        if top:
            frame, header = _with_numbers(frame), tuple(map(_name, sheet.frame.iloc[0, left:]))
        known[top, left] = Cells(frame, header)
        known[top, left].__dict__["matrix"] = whole.matrix[top:, left:]  # spares coding it again
    return known[top, left]


def _starts_with_column_numbers(given: Array, expected: Array) -> bool:
    first = given[0, 1:] if given[0, 0] == GAP else given[0]
    if len(first) > 2 and first[-1] in first[:-1]:  # a class that was joined on keeps its number
        first = first[:-1]
    if len(given) < 2 or len(first) == 0 or not _distinct_counting_numbers(first):
        return False
    if len(given) == len(expected) + 1:
        return True
    is_data = given.shape[1] == expected.shape[1] and (expected == given[0]).all(axis=1).any()
    # Dropped columns leave gaps in the count, and a class that was moved last is out of turn.
    rises = len(first) > 3 and (np.diff(first[:-1]) > 0).all() and (given[1] % 1).any()
    return bool(rises or (len(first) > 2 and (np.diff(first) == 1).all())) and not is_data


def _starts_with_lost_row(given: Cells, expected: Cells) -> bool:
    """Whether the first row was read as a header and written back as one, so that it missed
    whatever was done to the others."""
    first = given.matrix[0]
    if len(given.matrix) < 3:
        return False
    words = given.frame.iloc[0, np.flatnonzero(first < _TEXT)] if (first < _TEXT).any() else ()
    if any(_RENAMED_NUMBER.fullmatch(str(word)) for word in words):
        return True
    if len(given.matrix) != len(expected.matrix) + 1:
        return False
    names = {_code(name) for name in (expected.header or ())[:-1]}
    if names and expected.has_data_as_header and names <= set(first):
        return True
    classes = set(given.matrix[1:, -1])
    return len(classes) == 2 and first[-1] not in classes


def _with_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns that were text only for their header become numbers."""
    text = frame.select_dtypes(exclude="number")
    numbers = text.apply(pd.to_numeric, errors="coerce")
    sound = text.columns[(numbers.notna() == text.notna()).all()]
    return pd.concat([frame.drop(columns=sound), numbers[sound]], axis=1)[frame.columns]


def _name(cell: object) -> str:
    return str(cell).removesuffix(".0")


def _is_index(given: Cells, top: int, column: int, expected: Cells) -> bool:
    name = given.header[column].strip().casefold() if given.header else None
    spare = given.frame.shape[1] - column > expected.frame.shape[1]
    if name is not None and (name == "" or name.startswith("unnamed:")) and spare:
        return True
    values = given.matrix[top:, column]
    if spare and len(values) and values[0] < _TEXT:  # KNIME's Row0, or R's [1,]
        labels = given.frame.iloc[top:, column]
        numbered = labels.astype(str).str.fullmatch(r"(?i)(r|row|obs|case)[ _]?\d+|\[\d+,\]")
        return bool(numbered.all()) and labels.is_unique
    if not (spare or name == "") or not _distinct_counting_numbers(values):
        return False
    return name in _INDEX_NAMES or values.max() <= max(len(values), len(expected.frame)) + 1


def _distinct_counting_numbers(values: Array) -> bool:
    whole = values.min() >= 0 and (values == np.floor(values)).all()
    return bool(whole) and len(np.unique(values)) == len(values)
