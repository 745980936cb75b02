from collections.abc import Iterable
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.columns import category_name
from grader.steps.shapes.histograms.counts import RANGES, Histogram, Histograms, Sample
from grader.steps.shapes.histograms.step import HistogramStep
from grader_reference.histograms import count

_MOST_CLASSES = 12


class ClassHistograms(HistogramStep):
    """Equal-width histograms of some fields, one for each class."""

    conventions: ClassVar = {
        "range": RANGES,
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
        labels = tuple(map(category_name, classes))
        asked = tuple(dict.fromkeys(map(table.position, self.fields)))
        sample = Sample(table, codes, labels, asked, self.bins)
        side: Literal["left", "right"] = "right" if closed == "right" else "left"
        found = []
        for position, code in sample.cells(asked):
            cell = (table.position(position + 1 + shift), code)
            values, edges = sample.values(cell), sample.edges(cell, self.bins, range)
            counts = count(values, edges, side, exact=arithmetic == "exact")
            movable = None
            if closed == "either":
                movable = np.cumsum(count(values, edges, "right") - counts)[:-1]
            name, source = table.names[position], None if shift else sample
            found.append(
                Histogram(position + 1, name, labels[code], edges, counts, movable, source)
            )
        return tuple(found)
