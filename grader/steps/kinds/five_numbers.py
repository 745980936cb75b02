from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.table import Table
from grader.steps.base import Item, Mistake
from grader.steps.columns import FieldName, category_names, numeric_fields, rows_in, sample
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep
from grader_reference import descriptive
from grader_reference.descriptive import QUARTILE_RULES, QuartileRule, Values

MOST_BOXES = 12
MOST_DOTS = 200  # for each box


class FiveNumbers(FiguresStep):
    """The five-number summary of each field, or of one field in each class, with its box plot."""

    presentations: ClassVar = {"quartiles": QUARTILE_RULES}
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("whiskers_for_extremes", "mean_for_median", "quarters_of_range")
    )
    telling = True
    usual_names = ("five number", "fivenum", "quartiles", "box plot", "boxplot")

    fields: list[FieldName] | None = Field(default=None, min_length=1)
    """The fields to summarise, by name or by number from 1. By default, every numeric one."""
    by_class: bool = False
    """Summarise a single field within each class."""

    def compute(self, table: Table, *, slip: str = "") -> Figures:
        samples = self._samples(table)
        rows = {name: _five(values, slip) for name, values in samples.items()}
        return Figures.matrix(rows, source=table)

    def _samples(self, table: Table) -> dict[str, Values]:
        names = numeric_fields(table, self.fields)
        if not self.by_class:
            return {name: sample(table, name, varied=False) for name in names}
        if len(names) > 1:
            raise CannotApply(f"`by_class` takes one field: set `fields = [{names[0]!r}]`")
        classes = sorted(category_names(table.classes).dropna().unique())
        if len(classes) > MOST_BOXES:
            raise CannotApply(
                f"column {table.classes.name!r} has {len(classes)} classes, and {MOST_BOXES} "
                "boxes are the most: merge classes, or leave out `by_class`"
            )
        return {
            each: sample(table, names[0], rows_in(table, None, each), varied=False)
            for each in classes
        }

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        table, rule = value.source, self.accepted("quartiles")[0]
        samples = list(self._samples(table).items())[:MOST_BOXES]
        boxes = tuple(_box(name, values, rule) for name, values in samples)
        if self.by_class:
            field = numeric_fields(table, self.fields)[0]
            panels = [Panel("", boxes, str(table.classes.name), field, value.rows)]
        else:  # fields have different units, so each has its own axis
            panels = [Panel(box.label, (box,), categories=("",)) for box in boxes]
        return (*super().exhibit(item, value), Chart(tuple(panels), min(len(panels), 4)))


def _five(values: Values, slip: str) -> dict[str, float | Figure]:
    low, high, median = values.min(), values.max(), float(np.median(values))
    quartiles = {rule: descriptive.quartiles(values, rule) for rule in QUARTILE_RULES}
    if slip == "quarters_of_range":
        quartiles = dict.fromkeys(quartiles, (low + (high - low) / 4, high - (high - low) / 4))
    if slip == "whiskers_for_extremes":  # R draws them from the hinges
        box, rs = descriptive.box(values), descriptive.box(values, "hinges")
        low = Figure(box.lower_whisker, also=(rs.lower_whisker,))
        high = Figure(box.upper_whisker, also=(rs.upper_whisker,))
    return {
        "min": low,
        "Q1": Figure.by("quartiles", {rule: pair[0] for rule, pair in quartiles.items()}),
        "median": values.mean() if slip == "mean_for_median" else median,
        "Q3": Figure.by("quartiles", {rule: pair[1] for rule, pair in quartiles.items()}),
        "max": high,
    }


def _box(name: str, values: Values, rule: QuartileRule) -> Series:
    *marks, outliers = descriptive.box(values, rule)
    dots = np.unique(outliers)
    if len(dots) > MOST_DOTS:
        dots = dots[np.linspace(0, len(dots) - 1, MOST_DOTS).astype(int)]
    return Series("box", tuple(map(float, (*marks, *dots))), label=name)
