from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Item, Match, Mistake
from grader.steps.kinds.kmeans import require_distinct_rows
from grader.steps.modelling import OnFields
from grader.steps.shapes.curve import Coordinates, CurveStep, coordinates_in
from grader_reference.clustering import elbow, local_optima, wcss
from grader_reference.columns import Floats

_MARGIN = 0.05  # for optima a little better or worse than any of our starts found
Curve = dict[int, float]


@dataclass(frozen=True, eq=False)
class Sums:
    """The sums of squares that k-means reaches, found for each k only when asked for."""

    points: Floats
    divisor: int = 1
    _found: dict[int, tuple[float, float]] = field(default_factory=dict)

    def span(self, k: int) -> tuple[float, float]:
        """The best and the worst of many single starts."""
        if k not in self._found:
            optima = local_optima(self.points, k)
            best, worst = (wcss(self.points, optima[end]) / self.divisor for end in (0, -1))
            self._found[k] = best, worst
        return self._found[k]


class Elbow(OnFields, CurveStep[Sums]):
    """The within-cluster sum of squares for each k. Any value that k-means reaches is right."""

    mistakes = (Mistake("mean_not_sum", mean=True),)
    flaws = ("too_few_k",)
    usual_names = ("elbow", "scree", "inertias")

    max_k: int = Field(default=8, ge=3, le=30)
    """The curve runs from 1 cluster to this many."""

    def compute(self, table: Table, *, mean: bool = False) -> Sums:
        points = self.chosen_fields(table).numbers
        require_distinct_rows(points, self.max_k, "max_k")
        return Sums(points, len(points) if mean else 1)

    def match(self, given: Coordinates, expected: Sums) -> Match | None:
        for curve, rounding in self._curves(given):
            if not any(self._outside(curve, rounding, expected)):
                whole = set(curve) >= set(range(2, self.max_k + 1))
                return Match(flaw=None if whole else "too_few_k")
        return None

    def doubt(self, given: Coordinates, expected: Sums) -> Note | None:
        """One start can be unluckier than any of ours."""
        for curve, rounding in self._curves(given):
            odd = list(islice(self._outside(curve, rounding, expected), 3))
            high = all(expected.span(k)[0] < curve[k] < expected.span(1)[0] for k in odd)
            if high and 0 < len(odd) < 3:
                return Note("poor_optimum", {"k": odd[0]})
        return None if any(self._curves(given)) else Note("no_curve")

    def differences(self, given: Coordinates, expected: Sums) -> Sequence[Note]:
        for curve, rounding in self._curves(given):
            for k in self._outside(curve, rounding, expected):
                facts = {"k": k, "given": curve[k]}
                return [Note("sum_differs", facts, {"best": expected.span(k)[0]})]
        return ()

    def _curves(self, given: Coordinates) -> Iterator[tuple[Curve, float]]:
        """Each column that may be the sums, by k. Without a column for k, it counts from 1 or 2."""
        counters = [c for c in given if (np.diff(np.sort(c.values)) == 1).all()]
        named = [c.values for c in counters if c.name not in ("", "index") and c.values.min() > 0]
        for sums in [c for c in given if c not in counters][::-1]:
            steps = np.arange(len(sums.values), dtype=np.float64)
            starts = (2, 1) if len(steps) == self.max_k - 1 else (1,)
            for ladder in named[-1:] or [steps + start for start in starts]:
                pairs = sorted(zip(ladder.tolist(), sums.values.tolist(), strict=False))
                if curve := {int(k): value for k, value in pairs if k <= self.max_k}:
                    yield curve, sums.rounding

    def _outside(self, curve: Curve, rounding: float, expected: Sums) -> Iterator[int]:
        for k, value in curve.items():
            best, worst = expected.span(k)
            allowed = min(rounding, 0.01 * best) + self.tolerance + best * 1e-4
            margin = _MARGIN * (k > 1)
            if not best * (1 - margin) - allowed <= value <= worst * (1 + margin) + allowed:
                yield k

    def likeness(self, sheet: Sheet, expected: Sums, inputs: Sequence[Any]) -> float:
        if len(sheet.frame) > 50:
            return 0.0
        return 0.99 if self.match(coordinates_in(sheet), expected) == Match() else 0.0

    def _best(self, value: Sums) -> Curve:
        return {k: value.span(k)[0] for k in range(1, self.max_k + 1)}

    def write(self, item: Item, value: Sums) -> pd.DataFrame:
        return pd.DataFrame(self._best(value).items(), columns=["k", "wcss"])

    def exhibit(self, item: Item, value: Sums) -> Sequence[Exhibit]:
        best = self._best(value)
        bend = elbow(list(best), list(best.values()))
        caption = f"The best sum of squares found for each k. The curve bends most at k = {bend}."
        return [Chart((_panel(best),), caption=caption)]

    def contrast(
        self, item: Item, given: Coordinates, expected: Sums
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        theirs = [Chart((_panel(curve),)) for curve, _ in self._curves(given)]
        return theirs[:1], [Chart((_panel(self._best(expected)),))]


def _panel(curve: Curve) -> Panel:
    series = (Series(mark, tuple(curve.values()), tuple(curve)) for mark in ("line", "points"))
    return Panel("", tuple(series), "k", "WCSS")
