"""Each point's nearest other points, ties included, in memory linear in the points."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]

TIE = 1e-4  # R's class::knn counts squared distances within this ratio as equal
_BLOCK_CELLS = 1 << 20


def identical_rows(values: Matrix) -> tuple[Indices, Indices, Indices]:
    """Groups of identical rows: each group's first row, each row's group, and their sizes."""
    packed = np.ascontiguousarray(values + 0.0).view(f"V{8 * values.shape[1]}").ravel()
    return np.unique(packed, return_index=True, return_inverse=True, return_counts=True)[1:]


def nearest_pairs(points: Matrix) -> tuple[Indices, Indices, Matrix]:
    """(point, neighbour, squared distance) for every nearest neighbour, ordered by point.

    The points must be distinct. A fast search proposes neighbours, and their distances are then
    summed directly, because the search's own arithmetic cannot be trusted with ties.
    """
    few_fields = points.shape[1] <= 12 and len(points) > 5000
    found = []
    for rows, others in (_by_tree if few_fields else _by_products)(points):
        distances = np.zeros(len(rows))
        for column in points.T:
            distances += (column[rows] - column[others]) ** 2
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        least = np.minimum.reduceat(distances, starts)
        tied = distances <= np.repeat(least, np.diff(starts, append=len(rows))) * (1 + TIE)
        found.append((rows[tied], others[tied], distances[tied]))
    rows, others, distances = map(np.concatenate, zip(*found, strict=True))
    return rows, others, distances


def _by_products(points: Matrix) -> Iterator[tuple[Indices, Indices]]:
    """Single-precision dot products, with a margin that covers their worst rounding error."""
    count, width = points.shape
    centred = points - np.median(points[:: max(1, count // 64)], axis=0)
    small = (centred / (np.abs(centred).max() or 1)).astype(np.float32)
    norms = np.einsum("ij,ij->i", small, small)
    left = np.column_stack([small, np.ones(count, np.float32)])
    right = np.vstack([-2 * small.T, norms])
    error = 2 * (width + 8) * float(np.finfo(np.float32).eps)
    step = max(16, _BLOCK_CELLS // count)
    for start in range(0, count, step):
        own = norms[start : start + step]
        partial = left[start : start + step] @ right  # the squared distance, less `own`
        np.fill_diagonal(partial[:, start:], np.inf)
        least = partial.min(axis=1)
        margin = np.abs(least + own) * (TIE + 2 * error) + 3 * error * own + np.float32(1e-35)
        rows, others = np.divmod(np.flatnonzero(partial <= (least + margin)[:, None]), count)
        yield rows + start, others


def _by_tree(points: Matrix) -> Iterator[tuple[Indices, Indices]]:
    from scipy.spatial import KDTree

    tree = KDTree(points)
    reach = tree.query(points, k=2)[0][:, 1] * (1 + TIE)
    within = tree.query_ball_point(points, reach)
    rows = np.repeat(np.arange(len(points)), [len(found) for found in within])
    others = np.concatenate(within).astype(np.intp)
    yield rows[rows != others], others[rows != others]
