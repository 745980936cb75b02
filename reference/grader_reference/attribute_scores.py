"""How much a field, or a set of fields, says about the class."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from grader_reference import supervised_binning as binning
from grader_reference.columns import Codes, Column, Floats
from grader_reference.information import entropy_of_counts
from grader_reference.mixed import differences, embedded

Subset = frozenset[int]

_TIE = 1e-9
_SPARE = 8  # neighbours fetched beyond k, in which to see ties for the last place
_PAIRS = 200_000  # small tables fetch more, up to this many in all


def categories(column: Column, y: Codes, *, one_cut: bool = False, by_rows: bool = False) -> Codes:
    """A field's levels, with numbers binned by MDL or at their best cut. A gap is -1."""
    if column.levels:
        return column.values
    distinct, counts = binning.tally(column.values, y)
    cuts = (
        tuple(binning.best_cuts(counts)[0][:1]) if one_cut else binning.mdl(counts, by_rows=by_rows)
    )
    bins = np.searchsorted(binning.midpoints(distinct, cuts), column.values)
    return np.where(np.isnan(column.values), -1, bins)


def joint_counts(one: Codes, other: Codes, *, spread: bool = True) -> Floats:
    """Counts by two fields' levels. Gaps are `spread` in proportion, or else are a level."""
    shape = int(one.max()) + 2, int(other.max()) + 2
    cells = np.bincount((one + 1) * shape[1] + other + 1, minlength=shape[0] * shape[1])
    counts = cells.reshape(shape).astype(np.float64)
    if not spread or not (known := counts[1:, 1:]).any():
        return counts
    rows, columns = counts[1:].sum(axis=1), counts[:, 1:].sum(axis=0)
    return np.asarray(
        known * (1 + counts[0, 0] / known.sum())
        + np.outer(rows / rows.sum(), counts[0, 1:])
        + np.outer(counts[1:, 0], columns / columns.sum())
    )


def entropies(counts: Floats) -> tuple[float, float, float]:
    """Of the rows and of the columns, and the information that they share."""
    rows, columns, both = (
        float(entropy_of_counts(each))
        for each in (counts.sum(axis=1), counts.sum(axis=0), counts.ravel())
    )
    shared = rows + columns - both
    return rows, columns, shared if shared > 1e-12 else 0.0


class Cfs:
    """Hall's correlation-based merit, on symmetrical uncertainty.

    Weka takes two fields that share no information to be wholly redundant: that is `unrelated` 1.
    """

    def __init__(
        self, fields: Sequence[Codes], y: Codes, *, spread: bool = True, unrelated: float = 0
    ) -> None:
        def uncertainty(one: Codes, other: Codes) -> float:
            rows, columns, shared = entropies(joint_counts(one, other, spread=spread))
            return 2 * shared / (rows + columns) if shared else 0.0

        self.relevance = [uncertainty(field, y) for field in fields]
        self._between = cache(lambda i, j: uncertainty(fields[i], fields[j]) or unrelated)

    def merit(self, subset: Subset) -> float:
        redundancy = sum(self._between(*pair) for pair in combinations(sorted(subset), 2))
        relevance = sum(self.relevance[field] for field in sorted(subset))
        return float(relevance / np.sqrt(len(subset) + 2 * redundancy)) if subset else 0.0

    def with_locally_predictive(self, subset: Subset) -> Subset:
        """Add each field that is more related to the class than to any field chosen so far."""
        for field in sorted(range(len(self.relevance)), key=lambda n: -self.relevance[n]):
            own = self.relevance[field]
            if own and all(self._between(*sorted((field, n))) <= own for n in subset - {field}):
                subset |= {field}
        return subset


def consistency(fields: Sequence[Codes], y: Codes) -> float:
    """The share of rows that have the majority class of the rows equal to them."""
    groups = np.zeros(len(y), np.intp)
    for field in fields:
        groups = pd.factorize(groups * (field.max() + 2) + field + 1)[0]
    return float(joint_counts(groups, y).max(axis=1).sum() / len(y))


def relief(
    columns: Sequence[Column], y: Codes, k: int, *, power: int = 1, squared: bool = False
) -> Floats:
    """Kononenko's ReliefF over all rows, on fields that are already scaled.

    Each field has a row: its weight, and the least and greatest that ties in distance allow.
    """
    shares = np.bincount(y) / len(y)
    weights = np.zeros((len(columns), 3))
    rows = np.arange(len(y))[:, None]
    for label, (found, distances, complete) in enumerate(
        _by_class(embedded(columns, power), y, k, power)
    ):
        places = np.minimum(k, np.isfinite(distances).sum(axis=1, keepdims=True))
        reach = np.take_along_axis(distances, places - 1, axis=1)
        inside = distances < reach - _TIE
        tied = ~inside & (distances <= reach + _TIE)
        taken = np.arange(found.shape[1]) < places
        cut_short = tied & tied[:, -1:] & (not complete)  # the ties run past what was fetched
        sign = np.where(y == label, -1, shares[label] / (1 - shares[y])) / places[:, 0] / len(y)
        for weight, column in zip(weights, columns, strict=True):
            apart = differences(column, rows, found) ** (1 + squared)
            totals = [(apart * taken).sum(axis=1)]
            for direction, extreme in ((1, 0), (-1, apart.max())):
                possible = np.where(cut_short, extreme, apart)
                rank = np.where(inside, -np.inf, np.where(tied, direction * possible, np.inf))
                chosen = np.take_along_axis(possible, rank.argsort(axis=1), axis=1)
                totals.append((chosen * taken).sum(axis=1))
            signed = np.array(totals) * sign
            weight += signed[0].sum(), signed.min(axis=0).sum(), signed.max(axis=0).sum()
    return weights


def leave_one_out(points: Floats, y: Codes, k: int) -> tuple[float, float, float]:
    """The accuracy of k-NN when tied rows share their votes, and the least and greatest that
    any other way of settling ties could give."""
    near = [distances for _, distances, _ in _by_class(points, y, k, 2)]
    reach = np.partition(np.hstack(near), k - 1, axis=1)[:, k - 1, None]
    sure = np.column_stack([(each < reach - _TIE).sum(axis=1) for each in near])
    tied = np.column_stack([(each <= reach + _TIE).sum(axis=1) for each in near]) - sure
    places, all_tied = k - sure.sum(axis=1, keepdims=True), tied.sum(axis=1, keepdims=True)
    most, least = sure + np.minimum(tied, places), sure + np.maximum(0, places - all_tied + tied)
    own = np.eye(len(near), dtype=bool)[y]
    winners = (sure + tied * places / all_tied).argmax(axis=1)
    must, may = least[own] > (most * ~own).max(axis=1), most[own] >= (least * ~own).max(axis=1)
    return float(np.mean(winners == y)), float(must.mean()), float(may.mean())


def _by_class(points: Floats, y: Codes, k: int, power: int) -> Iterator[tuple[Codes, Floats, bool]]:
    """Every row's nearest others in each class, in order, and whether that is the whole class."""
    from scipy.spatial import KDTree

    distinct, place = np.unique(points, axis=0, return_inverse=True)
    for label in range(int(y.max()) + 1):
        members = np.flatnonzero(y == label)
        count = min(len(members), max(k + 1 + _SPARE, _PAIRS // len(y)))
        distances, near = KDTree(points[members]).query(distinct, [*range(1, count + 1)], p=power)
        found = members[near[place]]
        distances = np.where(found == np.arange(len(y))[:, None], np.inf, distances[place])
        order = np.lexsort((found, distances.round(9)))
        complete = count == len(members)
        order = order if complete else order[:, :-1]  # drop the row itself, or one as far
        yield np.take_along_axis(found, order, 1), np.take_along_axis(distances, order, 1), complete
