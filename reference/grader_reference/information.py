"""Entropy and the scores built on it, in bits."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def entropy_of_counts(counts: ArrayLike) -> NDArray[np.float64]:
    """The entropy of each distribution along the last axis. No rows means no entropy."""
    counted = np.asarray(counts, dtype=float)
    shares = counted / np.maximum(counted.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    logs = np.log2(shares, out=np.zeros_like(shares), where=shares > 0)
    return np.asarray(0.0 - (shares * logs).sum(axis=-1))


def contingency(values: Any, labels: Any) -> NDArray[np.int64]:
    """Counts by value (rows) and label (columns). A missing value is a value of its own."""
    rows, kinds = pd.factorize(np.asarray(values), use_na_sentinel=False)
    columns, classes = pd.factorize(np.asarray(labels), use_na_sentinel=False)
    cells = np.bincount(rows * len(classes) + columns, minlength=len(kinds) * len(classes))
    return cells.reshape(len(kinds), len(classes))
