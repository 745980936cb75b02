"""k-means: what makes a partition a solution, and how good solutions get."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader_reference.columns import Codes, Floats

_SETTLED = 3e-3  # scikit-learn's limit is 1e-4, but a step may be far longer than the last
_MOST_STARTS, _FEWEST_STARTS = 30, 3
_CELLS_FOR_ALL_STARTS = 1_000_000  # large tables have few poor optima, and each start is slow


def centres(points: Floats, clusters: Codes) -> Floats:
    """The mean of each cluster. Clusters are numbered from 0, and none is empty."""
    sums = [np.bincount(clusters, weights=column) for column in points.T]
    return np.asarray(np.column_stack(sums) / np.bincount(clusters)[:, None], np.float64)


def wcss(points: Floats, clusters: Codes) -> float:
    """The within-cluster sum of squares."""
    return float(((points - centres(points, clusters)[clusters]) ** 2).sum())


def misplaced(points: Floats, clusters: Codes, margin: float = 1e-9) -> Codes:
    """The rows that another step of k-means would move, by more than `margin` of their distance."""
    distances = _squared_distances(points, clusters)
    own = distances[np.arange(len(points)), clusters]
    return np.flatnonzero(distances.min(axis=1) < own * (1 - margin) ** 2)


def is_stable(points: Floats, clusters: Codes) -> bool:
    """Whether k-means would stop here.

    scikit-learn stops once the centres barely move, which can leave rows just across a boundary.
    """
    if not len(misplaced(points, clusters)):
        return True
    following = _squared_distances(points, clusters).argmin(axis=1)
    if len(misplaced(points, clusters, 0.2)) or len(np.unique(following)) <= clusters.max():
        return False
    shift = ((centres(points, following) - centres(points, clusters)) ** 2).sum()
    return bool(shift <= _SETTLED * points.var(axis=0).mean())


def _squared_distances(points: Floats, clusters: Codes) -> Floats:
    return np.column_stack([((points - c) ** 2).sum(axis=1) for c in centres(points, clusters)])


def local_optima(points: Floats, k: int) -> list[Codes]:
    """Where k-means ends from many single starts, best first.

    Starts alternate between k-means++ (scikit-learn's default) and random rows (R's and Weka's).
    """
    if k == 1:
        return [np.zeros(len(points), np.intp)]
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    starts = int(np.clip(_CELLS_FOR_ALL_STARTS // points.size, _FEWEST_STARTS, _MOST_STARTS))
    fits: list[Any] = []
    with warnings.catch_warnings(), _threads().limit(limits=1):  # so sums keep their order
        warnings.simplefilter("ignore", ConvergenceWarning)
        for seed in range(starts):
            init = "random" if seed % 2 else "k-means++"
            fits.append(KMeans(k, init=init, n_init=1, random_state=seed).fit(points))
    return [_in_order_of_appearance(fit.labels_) for fit in sorted(fits, key=lambda f: f.inertia_)]


@cache
def _threads() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _in_order_of_appearance(labels: NDArray[Any]) -> Codes:
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def elbow(ks: list[int], sums: list[float]) -> int:
    """The k whose point lies furthest below the line from the first point to the last."""
    chord = np.interp(ks, [ks[0], ks[-1]], [sums[0], sums[-1]])
    return ks[int(np.argmax(chord - sums))]
