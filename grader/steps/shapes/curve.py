"""The shape of a step whose answer is the points of a curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from grader.compare.numbers import is_round
from grader.model.errors import Unreadable
from grader.model.handin import Sheet
from grader.readers.answers.figures import printed
from grader.steps.base import Answer, Context, Item, Step, Value
from grader.steps.shapes.elsewhere import found_elsewhere
from grader_reference.columns import Floats

_MOST_COLUMNS = 20  # Weka's threshold curve has 13


@dataclass(frozen=True, eq=False)
class Coordinate:
    """A numeric column, and its heading in lower case."""

    name: str
    values: Floats

    @property
    def rounding(self) -> float:
        """Half a unit of the last decimal place that any of the values uses."""
        places = next((n for n in range(9) if is_round(self.values, n).all()), 9)
        return 0.5 * 10.0**-places


Coordinates = tuple[Coordinate, ...]


class CurveStep(Step[Value, Coordinates]):
    """A kind adds `compute`, and a `match` that finds its axes among the columns."""

    filed = True
    telling = True

    def read(self, item: Item, sheet: Sheet, context: Context) -> Coordinates:
        return coordinates_in(sheet)

    def search(self, item: Item, context: Context) -> Sequence[Answer[Coordinates]]:
        expected = context.reference(item.id)
        return found_elsewhere(item, context, lambda given: self.match(given, expected))


def coordinates_in(sheet: Sheet) -> Coordinates:
    """The numeric columns of a sheet, or its rows if it is laid out across the page."""
    frame, names = sheet.frame, list(sheet.header or [""] * sheet.frame.shape[1])
    if frame.empty and sheet.grid:  # a table in the report, whose cells are all text
        found = [_across(column) for column in zip_longest(*sheet.grid[:2000], fillvalue="")]
        found += [_across(row) for row in sheet.grid[:3]]
    elif 0 < len(sheet.grid) <= 3 < max(map(len, sheet.grid)):
        found = [_across(row) for row in sheet.grid]
    else:
        frame = frame.iloc[:, :_MOST_COLUMNS].apply(_as_numbers)
        if len(frame) > 2 and frame.iloc[0].dropna().tolist() == [0] and not sheet.header:
            frame = frame.iloc[1:]  # the heading that pandas gives a bare series
        found = [
            Coordinate(name.casefold(), column.to_numpy(np.float64))
            for name, (_, column) in zip(names, frame.items(), strict=False)
        ]
    usable = tuple(c for c in found if len(c.values) > 1 and np.isfinite(c.values).all())
    if not usable:
        raise Unreadable("it has no column of numbers")
    return usable


def _as_numbers(column: "pd.Series[float]") -> "pd.Series[float]":
    """Text cells may be `k=3` or `45%`."""
    if column.dtype == np.float64:
        return column
    bare = column.astype(str).str.extract(r"^(?:k ?=? ?)?([-\d.eE+]{1,30}) ?%?$")[0]
    return pd.to_numeric(bare, errors="coerce")


def _across(row: tuple[str, ...]) -> Coordinate:
    cells = [cell for cell in row if cell]
    name = cells.pop(0) if cells and not printed(cells[0]) else ""
    values = [number.value if (number := printed(cell)) else np.nan for cell in cells]
    return Coordinate(name.casefold(), np.array(values))
