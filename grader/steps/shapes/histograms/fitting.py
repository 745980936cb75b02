"""Whether measured bars can be given counts at some scale, and which series is which."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from grader.compare.numbers import Array
from grader.model.charts import Bars
from grader.model.findings import Location

Fits = NDArray[np.bool_]  # a row for each series, a column for each histogram

_NEAR = 2  # a near miss is within this many more errors


@dataclass(frozen=True, eq=False)
class Measured:
    """One series in a figure."""

    readings: tuple[Bars, ...]
    where: Location
    title: str = ""
    label: str = ""
    company: int = 1  # how many series its plot has

    @property
    def heights(self) -> tuple[float, ...]:
        return self.readings[0].heights if self.readings else ()


@dataclass(frozen=True, eq=False)
class Placements:
    """Every way to lay each reading over a number of bins, one a row."""

    owner: NDArray[np.intp]
    heights: Array
    low: Array
    high: Array
    error: Array


@dataclass(eq=False)
class Fitter:
    """Uses only the readings that are sharp enough and in view, since others fit anything."""

    series: Sequence[Measured]
    resolution: float = 4  # the tallest bar over the error
    most_obscured: float = 1.2
    _placements: dict[int, Placements] = field(default_factory=dict)

    def placements(self, bins: int) -> Placements:
        if bins not in self._placements:
            rows = [
                (owner, bars.error, placed)
                for owner, series in enumerate(self.series)
                for bars in series.readings
                if max(bars.heights) >= self.resolution * bars.error
                if bars.obscured <= self.most_obscured
                for placed in _placed(bars, bins)
            ]
            values = np.array([row[2] for row in rows]).reshape(len(rows), 3, bins)
            owners = np.array([row[0] for row in rows], np.intp)
            errors = np.array([row[1] for row in rows]).reshape(-1, 1)
            self._placements[bins] = Placements(
                owners, values[:, 0], values[:, 1], values[:, 2], errors
            )
        return self._placements[bins]

    def fits(self, shapes: Sequence[NDArray[np.number]], *, nearly: bool = False) -> Fits:
        """Which series could show which histogram. A histogram is given as its possible shapes."""
        found = np.zeros((len(self.series), len(shapes)), bool)
        for column, options in enumerate(shapes):
            placed = self.placements(options.shape[1])
            slack = _NEAR * placed.error if nearly else 0
            counts = np.maximum(options, 1e-9)
            least = ((placed.low - slack)[:, None] / counts).max(axis=2)
            most = ((placed.high + slack)[:, None] / counts).min(axis=2)
            found[placed.owner[(least <= most).any(axis=1)], column] = True
        return found

    def in_order(self, shapes: Sequence[NDArray[np.number]]) -> Fits:
        """Which series rise and fall with which histogram, as on an axis of any kind."""
        found = np.zeros((len(self.series), len(shapes)), bool)
        for column, options in enumerate(shapes):
            placed = self.placements(options.shape[1])
            taller = placed.low[:, :, None] > placed.high[:, None, :]
            no_more = options[:, :, None] <= options[:, None, :]
            clashes = np.asarray((taller[:, None] & no_more).any(axis=(2, 3)))
            found[placed.owner[~clashes.all(axis=1)], column] = True
        return found


def _placed(bars: Bars, bins: int) -> list[list[list[float]]]:
    """The bars at each offset that keeps all those that are surely there within the bins."""
    sure = [index for index, low in enumerate(bars.low) if low > 0]
    if not sure:
        return []
    padded = [
        [rest] * bins + list(values) + [rest] * bins
        for values, rest in ((bars.heights, 0.0), (bars.low, 0.0), (bars.high, bars.floor))
    ]
    starts = range(sure[-1] + 1, sure[0] + bins + 1)
    return [[values[start : start + bins] for values in padded] for start in starts]


def paired(fits: Fits) -> dict[int, int]:
    """As many histograms as possible, each with a series of its own."""
    owners: dict[int, int] = {}

    def claim(column: int, tried: set[int]) -> bool:
        rows = np.flatnonzero(fits[:, column]).tolist()
        for row in sorted(rows, key=owners.__contains__):
            if row not in tried:
                tried.add(row)
                if row not in owners or claim(owners[row], tried):
                    owners[row] = column
                    return True
        return False

    for column in range(fits.shape[1]):
        claim(column, set())
    return {column: row for row, column in owners.items()}
