from collections.abc import Iterable
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.shapes.histogram import Histogram, Histograms, HistogramStep
from grader_reference.histograms import count, equal_edges

_MOST_CLASSES = 12


class ClassHistograms(HistogramStep):
    """Equal-width histograms of some fields, one for each class."""

    conventions: ClassVar = {
        "range": ("both classes", "each class", "0 to 1"),
        "closed": ("left", "right"),
    }
    mistakes = (Mistake("wrong_fields", shift=1), Mistake("wrong_fields", shift=-1))

    fields: list[int | str] = Field(min_length=1)
    """The fields to draw, by name or by number from 1."""
    bins: int = Field(default=5, ge=2, le=200)
    """The number of bins."""

    def costly_ways(self) -> Iterable[Way]:
        # In floating point, a value on an edge can fall either way, and differently at each edge.
        if len(self.accepted("closed")) > 1:
            return [{"range": span, "closed": "either"} for span in self.accepted("range")]
        return [{**way, "arithmetic": "floating point"} for way in self.ways()]

    def ways_to_slip(self) -> Iterable[Way]:
        return [{"range": span, "closed": "either"} for span in self.accepted("range")]

    def compute(
        self,
        table: Table,
        *,
        range: str = "both classes",
        closed: Literal["left", "right", "either"] = "left",
        arithmetic: str = "exact",
        shift: int = 0,
    ) -> Histograms:
        codes, classes = pd.factorize(table.classes, sort=True)
        if len(classes) > _MOST_CLASSES:
            raise CannotApply(f"the class has {len(classes)} values: put a two_class step first")
        found = []
        for field in self.fields:
            number = table.position(field) + 1
            column = table.keep_fields([table.position(number + shift)]).numbers[:, 0]
            for code, label in enumerate(classes):
                values = column[codes == code]
                edges = equal_edges(values if range == "each class" else column, self.bins)
                if range == "0 to 1" and column.min() >= 0 and column.max() <= 1:
                    edges = np.linspace(0, 1, self.bins + 1)
                side: Literal["left", "right"] = "right" if closed == "right" else "left"
                counts = count(values, edges, side, exact=arithmetic == "exact")
                movable = None
                if closed == "either":
                    movable = np.cumsum(count(values, edges, "right") - counts)[:-1]
                text = f"{label:g}" if isinstance(label, float) else str(label)
                found.append(
                    Histogram(number, table.names[number - 1], text, edges, counts, movable)
                )
        return tuple(found)
