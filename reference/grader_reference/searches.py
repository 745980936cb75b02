"""Leave-one-out accuracy, in per cent, as scikit-learn's neighbour searches give it.

Which of several tied rows they return follows no rule, so the only way to know is to run them.
"""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.neighbors import KDTree, NearestNeighbors

from grader_reference.nearest import Indices, Matrix, identical_rows

MOST_FIELDS_FOR_A_TREE = 15  # with more, "auto" means brute force


def by_query(values: Matrix, codes: Indices, algorithm: str, ks: Sequence[int]) -> list[float]:
    """One query that leaves each row out, then a vote among the nearest k, for each k."""
    found = _nearest(values, algorithm, max(ks), max(ks) + 1)
    # As `kneighbors()` does: where duplicates crowd a row itself out, the first goes instead.
    others = found != np.arange(len(found))[:, None]
    others[others.all(axis=1), 0] = False
    near = codes[found[others].reshape(len(found), -1)]
    classes = np.arange(codes.max() + 1)
    winners = ((near[:, :k, None] == classes).sum(axis=1).argmax(axis=1) for k in ks)
    return [100 * float(np.mean(guess == codes)) for guess in winners]


def by_second_neighbour(values: Matrix, codes: Indices) -> float:
    """Ask for two neighbours, and take the first to be the row itself."""
    return 100 * float(np.mean(codes[_nearest(values, "auto", 2, 2)[:, 1]] == codes))


def _nearest(values: Matrix, algorithm: str, k: int, count: int) -> Indices:
    """The `count` rows nearest to each, itself included, from a search fitted for `k`."""
    if algorithm == "auto":
        is_brute = values.shape[1] > MOST_FIELDS_FOR_A_TREE or k >= len(values) // 2
        algorithm = "brute" if is_brute else "kd_tree"
    search = NearestNeighbors(n_neighbors=count, algorithm=algorithm).fit(values)
    if algorithm == "brute":
        return np.asarray(search.kneighbors(values, return_distance=False))
    # A tree answers identical rows alike, and they are the slowest to answer.
    firsts, groups, _ = identical_rows(values)
    return np.asarray(search.kneighbors(values[firsts], return_distance=False)[groups])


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
