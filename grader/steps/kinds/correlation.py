from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.table import Table
from grader.steps.base import Item, Mistake
from grader.steps.columns import FieldName, category_names, numeric_fields, sample, with_gaps
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep
from grader_reference.descriptive import correlations

MOST_FIELDS = 40
MOST_POINTS = 1000
MOST_COLOURS = 8


class Correlation(FiguresStep):
    """The correlation of two fields or of every pair, with a scatter plot of the strongest."""

    mistakes = tuple(
        Mistake(code, slip=code) for code in ("other_method", "covariance", "squared", "sign_lost")
    )
    telling = True
    usual_names = ("correlation", "correlations", "corr", "cor", "pearson", "scatter")

    fields: list[FieldName] | None = Field(default=None, min_length=2)
    """The fields to correlate, by name or by number from 1. By default, every numeric one."""
    method: Literal["pearson", "spearman"] = "pearson"
    """Pearson's coefficient of the values, or Spearman's of their ranks."""

    def compute(self, table: Table, *, slip: str = "") -> Figures:
        names = numeric_fields(table, self.fields)
        if not 2 <= len(names) <= MOST_FIELDS:
            raise CannotApply(f"list 2 to {MOST_FIELDS} numeric columns in `fields`")
        for name in names:
            if len(sample(table, name, least=3)) < len(table.fields):
                raise CannotApply(f"column {name!r} has missing values: drop or fill them first")
        columns = np.column_stack([with_gaps(table, name) for name in names])
        ranked = (self.method == "spearman") != (slip == "other_method")
        matrix = correlations(columns, "spearman" if ranked else "pearson")
        if slip == "covariance":
            matrix = np.cov(columns, rowvar=False)
        matrix = {"squared": matrix**2, "sign_lost": abs(matrix)}.get(slip, matrix)
        cells = {
            (row, column): Figure(float(matrix[i, j]), optional=i == j)
            for i, row in enumerate(names)
            for j, column in enumerate(names)
        }
        lone = ("r", "rho", "statistic", *self.usual_names) if len(names) == 2 else ()
        return Figures(cells, symmetric=True, source=table, lone=lone)

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        pairs = sorted(combinations(value.rows, 2), key=lambda pair: -abs(value[pair]))[:2]
        panels = tuple(_scatter(value.source, x, y, value[x, y]) for x, y in pairs)
        return (*super().exhibit(item, value), Chart(panels, len(panels)))


def _scatter(table: Table, x: str, y: str, r: float) -> Panel:
    table = table.keep_rows(slice(None, None, -(-len(table.fields) // MOST_POINTS)))
    points = pd.DataFrame({"x": table.column(x), "y": table.column(y), "class": ""})
    if table.labels is not None and table.labels.nunique() <= MOST_COLOURS:
        points["class"] = category_names(table.labels)
    series = tuple(
        Series("points", tuple(group["y"]), tuple(group["x"]), str(label))
        for label, group in points.groupby("class")
    )
    return Panel(f"r = {r:.2f}", series, x, y)
