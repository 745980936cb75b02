"""Values to put in a field's gaps, with every alternative that a tie leaves open."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grader_reference.columns import Codes, Column, Floats
from grader_reference.nearest import TIE

Mask = NDArray[np.bool_]

_BLOCK_CELLS = 1 << 21


@dataclass(frozen=True)
class Fill:
    """For a number, the least and greatest right `choices`. For a level, all of the right ones."""

    value: float
    choices: tuple[float, ...]


def gaps_in(column: Column) -> Mask:
    return np.asarray(column.values < 0 if column.levels else np.isnan(column.values))


def typical(column: Column, rows: Mask, *, median: bool = False) -> Fill:
    """The mean or median of some rows' known values or, for a nominal field, their mode."""
    known = column.values[rows & ~gaps_in(column)]
    if column.levels:
        return _among(column, known[:0], known, len(known))
    value = float(np.median(known) if median else known.mean())
    return Fill(value, (value, value))


def from_neighbours(column: Column, points: Floats, donors: Mask, k: int) -> Iterator[Fill]:
    """For each gap, the mean or mode of the k nearest donors.

    Distance is Euclidean over the coordinates that both rows have, scaled up for those that they
    lack. A row with no coordinates is equally far from every donor, so takes them all.
    """
    from sklearn.metrics.pairwise import nan_euclidean_distances

    gaps = gaps_in(column)
    points = points - np.nanmean(points, axis=0)  # dot products lose ties far from the origin
    noise = 1e-12 * float(np.nanmax(points**2))
    values, known, wanted = column.values[donors & ~gaps], points[donors & ~gaps], points[gaps]
    step = max(1, _BLOCK_CELLS // len(known))
    for start in range(0, len(wanted), step):
        for row in nan_euclidean_distances(wanted[start : start + step], known, squared=True):
            reach = np.partition(row, k - 1)[k - 1]
            if np.isnan(reach):  # fewer than k donors can be compared with this row
                near = values[~np.isnan(row)] if np.isfinite(row).any() else values
                yield _among(column, near[:0], near, len(near))
                continue
            near = np.flatnonzero(row <= reach * (1 + TIE) + noise)
            inside = row[near] < reach * (1 - TIE) - noise
            yield _among(column, values[near[inside]], values[near[~inside]], k - inside.sum())


def _among(column: Column, sure: Codes | Floats, tied: Codes | Floats, places: int) -> Fill:
    """The mean or mode of all that are `sure` and any so many of the `tied`."""
    if not column.levels:
        ordered = np.sort(tied)
        value, low, high = (
            float(np.concatenate([sure, taken]).mean())
            for taken in (tied[:places], ordered[:places], ordered[-places:])
        )
        return Fill(value, (low, high))
    certain, open_, first = (
        np.bincount(part.astype(np.intp), minlength=len(column.levels))
        for part in (sure, tied, tied[:places])
    )
    possible = []
    for level in range(len(column.levels)):
        # At best a level takes the open places itself, and the rest are spread over its rivals.
        taken = min(open_[level], places)
        best = certain[level] + taken
        room = np.delete(np.clip(best - certain, 0, open_), level).sum()
        if best >= certain.max() and room >= places - taken:
            possible.append(level)
    return Fill(int((certain + first).argmax()), tuple(possible))
