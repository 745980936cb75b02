from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from grader.compare.cells import coded
from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit, Grid
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Item, Mistake, Way
from grader.steps.columns import FieldName, category_name, with_gaps
from grader.steps.modelling import TRAINED_ON_TEST, Trained, classes_of, nominal
from grader.steps.shapes.open_table import OpenTableStep, with_columns
from grader.steps.shapes.table import TableStep
from grader_reference.columns import Column, Floats
from grader_reference.imputation import Fill, Mask, from_neighbours, gaps_in, typical
from grader_reference.scaling import Method, shift_and_scale

_MOST_DISTANCES = 2_000_000_000
_ROWS_SHOWN = 8
_POSSIBLE_WITH = {
    "filled_with_zero": ("mean", "median", "class-mean", "neighbours"),
    "median_for_mean": ("mean", "class-mean"),
    "mean_for_median": ("median",),
    "class_ignored": ("class-mean",),
    "filled_by_class": ("mean",),
    "gaps_counted_as_zero": ("mean", "class-mean"),
    "overall_mean_used": ("neighbours",),
    "wrong_k": ("neighbours",),
    "neighbours_not_scaled": ("neighbours",),
    "trained_on_test": ("mean", "median", "class-mean", "neighbours"),
}


@dataclass(frozen=True, eq=False)
class Filled(Table):
    """`gaps` says what was missing. `ties` has, by field and row, the other right values: a
    range of numbers, or the levels."""

    gaps: Mapping[str, Mask] = field(default_factory=dict)
    ties: Mapping[tuple[str, int], Sequence[Any]] = field(default_factory=dict)
    has_ties: bool = False


class FillMissing(Trained, OpenTableStep):
    """Fill the gaps with a constant, an average, the class's average, or that of near rows.

    A nominal field's average is its mode. Tied modes and tied neighbours may go any way.
    """

    conventions: ClassVar = {
        "ties": ("first", "last", "any"),
        "donors": ("rows with the value", "complete rows"),
    }
    mistakes = (
        Mistake("missing_values_kept", method="none"),
        Mistake("rows_dropped_not_filled", method="drop"),
        Mistake("filled_with_zero", slip="zero"),
        Mistake("median_for_mean", slip="median"),
        Mistake("mean_for_median", method="mean"),
        Mistake("class_ignored", method="mean"),
        Mistake("overall_mean_used", method="mean"),
        Mistake("filled_by_class", method="class-mean"),
        Mistake("gaps_counted_as_zero", slip="all rows"),
        Mistake("nominal_gaps_kept", numbers_only=True),
        Mistake("wrong_k", k=1),
        Mistake("wrong_k", k=5),
        Mistake("neighbours_not_scaled", scaled=False),
        TRAINED_ON_TEST,
    )
    usual_names = ("filled", "imputed", "missing values")

    method: Literal["constant", "mean", "median", "class-mean", "neighbours"] = "mean"
    """What to fill with."""
    number: float = Field(default=0, allow_inf_nan=False)
    """The constant for a numeric field."""
    category: str = Field(default="unknown", min_length=1)
    """The constant for a nominal field."""
    nominal: list[FieldName] = []
    """Fields whose numbers only name categories, so take the mode."""
    k: int = Field(default=5, ge=1, le=100)
    """The number of neighbours. Distance is Euclidean, over the numeric fields both rows have."""
    scale: Method | Literal["none"] = "min-max"
    """How the fields are scaled for finding neighbours. The table itself is not scaled."""

    def ways(self) -> Iterable[Way]:
        unused = {"ties": self.method == "constant", "donors": self.method != "neighbours"}
        ways = ({n: c for n, c in way.items() if not unused[n]} for way in super().ways())
        return list({str(way): way for way in ways}.values())

    def ways_to_slip(self) -> Iterable[Way]:
        ways = list(self.ways())
        return [way for way in ways if way.get("ties") == "any"] or ways

    def slips(self) -> Iterable[Mistake]:
        return self.given_split(
            slip
            for slip in self.mistakes
            if self.method in _POSSIBLE_WITH.get(slip.code, [self.method])
            if slip.way.get("k") != self.k and ("scaled" not in slip.way or self.scale != "none")
        )

    def compute(
        self,
        table: Table,
        *,
        ties: str = "first",
        donors: str = "rows with the value",
        method: str = "",
        slip: str = "",
        numbers_only: bool = False,
        k: int | None = None,
        scaled: bool = True,
        all_rows: bool = False,
    ) -> Table:
        method, chosen = method or self.method, self.chosen_fields(table).fields
        if method == "drop":
            return Table(table.fields, table.labels).keep_rows(
                chosen.notna().all(axis=1).to_numpy()
            )
        gaps = {str(n): c.isna().to_numpy() for n, c in chosen.items() if c.isna().any()}
        if numbers_only and all(self._is_numeric(table, name) for name in gaps):
            raise CannotApply("no nominal field has gaps")
        usable = np.zeros(len(chosen), bool)
        usable[self.training(table, all_rows)] = True
        points = self._points(table, usable, scaled) if method == "neighbours" else None
        if points is not None and donors == "complete rows":
            usable &= ~np.isnan(points).any(axis=1)
        filled: dict[str, Any] = {}
        tied: dict[tuple[str, int], Any] = {}
        for name, missing in gaps.items() if method != "none" else ():
            series, numeric = table.fields[name], self._is_numeric(table, name)
            if numbers_only and not numeric:
                continue
            if method == "constant" or (slip == "zero" and numeric):
                text = not pd.api.types.is_numeric_dtype(series)
                filled[name] = series.fillna(self.category if text else self.number * (not slip))
                continue
            column = Column(name, with_gaps(table, name)) if numeric else nominal(series)
            if points is None:
                fills = _averages(table, column, usable, method, slip)
            else:
                fills = _of_neighbours(column, points, usable, k or self.k)
            levels = np.sort(series.dropna().unique()) if column.levels else None
            values = series.to_numpy(copy=True)
            for row, fill in zip(np.flatnonzero(missing).tolist(), fills, strict=True):
                value = fill.choices[-1] if column.levels and ties == "last" else fill.value
                values[row] = value if levels is None else levels[int(value)]
                if len(set(fill.choices)) > 1:
                    tied[name, row] = (
                        fill.choices if levels is None else levels[list(map(int, fill.choices))]
                    )
            filled[name] = values
        fields = with_columns(table, filled).fields
        return Filled(fields, table.labels, gaps, tied if ties == "any" else {}, bool(tied))

    def _is_numeric(self, table: Table, name: str) -> bool:
        is_code = table.position(name) in map(table.position, self.nominal)
        return pd.api.types.is_numeric_dtype(table.fields[name]) and not is_code

    def _points(self, table: Table, training: Mask, scaled: bool) -> Floats:
        points = []
        for name in (name for name in table.names if self._is_numeric(table, name)):
            values = with_gaps(table, name)
            if len(known := values[training & ~np.isnan(values)]):
                method = self.scale if scaled else "none"
                points.append(
                    values / (1 if method == "none" else shift_and_scale(known, method)[1])
                )
        if not points:
            raise CannotApply("no column holds numbers to find neighbours by: fill with the mean")
        return np.column_stack(points)

    def is_open(self, expected: Table) -> bool:
        return isinstance(expected, Filled) and expected.has_ties

    def settle(self, given: Sheet, expected: Table) -> tuple[Sheet, Table]:
        found = TableStep.compare(self, given, expected)
        if not isinstance(expected, Filled) or not expected.ties or not found.same_shape:
            return given, expected
        settled = {name: expected.fields[name].to_numpy(copy=True) for name, _ in expected.ties}
        for (name, row), choices in expected.ties.items():
            theirs = found.values[row, expected.position(name)]
            if isinstance(choices, tuple):
                settled[name][row] = min(max(theirs, choices[0]), choices[1])
            elif len(same := np.flatnonzero(coded(pd.Series(choices)) == theirs)):
                settled[name][row] = choices[same[0]]
        return given, with_columns(expected, settled)

    def exhibit(self, item: Item, value: Table) -> Sequence[Exhibit]:
        gaps = value.gaps if isinstance(value, Filled) else {}
        rows = []
        for name, missing in list(gaps.items())[:_ROWS_SHOWN]:
            fills = value.fields[name][missing]
            shown = [f"{v:.5g}" if isinstance(v, float) else str(v) for v in fills]
            if self.method == "class-mean":
                classes = map(category_name, value.classes[missing])
                shown = sorted(map("{}: {}".format, classes, shown))
            shown = list(dict.fromkeys(shown))
            rows.append((name, str(missing.sum()), ", ".join(shown[:4]) + ", …" * (len(shown) > 4)))
        return [Grid(("Field", "Gaps", "Filled with"), tuple(rows), item.title)]


def _averages(table: Table, column: Column, usable: Mask, method: str, slip: str) -> list[Fill]:
    gaps, by_class = gaps_in(column), method == "class-mean"
    groups = classes_of(table).codes if by_class else np.zeros(len(gaps), np.intp)
    if slip == "all rows" and not column.levels:
        column = Column(column.name, np.nan_to_num(column.values))
    fills = {}
    for group in np.unique(groups[gaps]):
        if not ((rows := usable & (groups == group)) & ~gaps).any():
            where = " in one of the classes" if by_class else ""
            raise CannotApply(
                f"column {column.name!r} has no known value{where}: drop it, or fill it otherwise"
            )
        fills[group] = typical(column, rows, median="median" in (method, slip))
    return [fills[group] for group in groups[gaps]]


def _of_neighbours(column: Column, points: Floats, usable: Mask, k: int) -> list[Fill]:
    gaps = gaps_in(column)
    if (donors := int((usable & ~gaps).sum())) < k:
        raise CannotApply(f"column {column.name!r} has only {donors} known values: lower `k`")
    if donors * int(gaps.sum()) > _MOST_DISTANCES:
        raise CannotApply(
            f"column {column.name!r} has too many gaps to find neighbours for: use fewer rows"
        )
    return list(from_neighbours(column, points, usable, k))
