"""Leave-one-out accuracy, in per cent, as scikit-learn's neighbour searches give it.

Which of several tied rows they return follows no rule, so the only way to know is to run them.
"""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.neighbors import KDTree, NearestNeighbors

from grader_reference.nearest import Indices, Matrix


def by_query(values: Matrix, codes: Indices, algorithm: str, ks: Sequence[int]) -> list[float]:
    """One query that leaves each row out, then a vote among the nearest k, for each k."""
    search = NearestNeighbors(n_neighbors=max(ks), algorithm=algorithm).fit(values)
    near = codes[search.kneighbors(return_distance=False)]
    classes = np.arange(codes.max() + 1)
    winners = ((near[:, :k, None] == classes).sum(axis=1).argmax(axis=1) for k in ks)
    return [100 * float(np.mean(guess == codes)) for guess in winners]


def by_second_neighbour(values: Matrix, codes: Indices) -> float:
    """Ask for two neighbours, and take the first to be the row itself."""
    near = NearestNeighbors(n_neighbors=2).fit(values).kneighbors(values, return_distance=False)
    return 100 * float(np.mean(codes[near[:, 1]] == codes))


def right_after_refit(values: Matrix, codes: Indices, rows: Indices) -> list[bool]:
    """Whether a k-d tree built without each row gets it right, as under `LeaveOneOut`."""
    by_row = np.ascontiguousarray(values)
    right = []
    with config_context(assume_finite=True):
        for row in rows:
            tree = KDTree(np.delete(by_row, row, axis=0), leaf_size=30)  # the classifier's default
            found = tree.query(by_row[row : row + 1], return_distance=False)[0, 0]
            right.append(bool(codes[found + (found >= row)] == codes[row]))
    return right
