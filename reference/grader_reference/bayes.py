"""Naive Bayes on a mix of numeric and nominal fields, with missing values left out."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from grader_reference.columns import Codes, Column, Floats

Spread = Literal["sample", "population", "scikit-learn", "weka"]
Smoothing = Literal["laplace", "none", "floor"]

_FLOOR = 0.001  # what R's e1071 puts in place of a probability of 0


def naive_bayes(
    train: Sequence[Column],
    y: Codes,
    test: Sequence[Column],
    classes: int,
    *,
    smoothing: Smoothing = "laplace",
    spread: Spread = "sample",
    prior_count: float = 0,
) -> Floats:
    """The probability of each class for each test row. `prior_count` is added to class sizes."""
    widest = max((float(np.nanvar(c.values)) for c in train if not c.levels), default=0)
    with np.errstate(divide="ignore"):
        logs = np.log(np.bincount(y, minlength=classes) + prior_count)[None, :]
        for known, new in zip(train, test, strict=True):
            if known.levels:
                logs = logs + _nominal(known, y, new.values, classes, smoothing)
            else:
                logs = logs + _numeric(known.values, y, new.values, classes, spread, widest)
    logs[np.isneginf(logs).all(axis=1)] = 0  # no class is possible, so all are equally so
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _nominal(known: Column, y: Codes, new: Codes, classes: int, smoothing: Smoothing) -> Floats:
    counts = np.full((len(known.levels), classes), float(smoothing == "laplace"))
    present = known.values >= 0
    np.add.at(counts, (known.values[present], y[present]), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    if smoothing == "floor":
        shares[shares == 0] = _FLOOR
    return np.where((new >= 0)[:, None], np.log(shares)[new], 0)


def _numeric(
    known: Floats, y: Codes, new: Floats, classes: int, spread: Spread, widest: float
) -> Floats:
    present = ~np.isnan(known)
    known, y = known[present], y[present]
    distinct = np.unique(known)
    step = np.ptp(distinct) / (len(distinct) - 1) if len(distinct) > 1 else 0.01
    if spread == "weka":  # it rounds every value to the mean gap between distinct ones
        known, new = np.rint(known / step) * step, np.rint(new / step) * step
    sizes = np.maximum(np.bincount(y, minlength=classes), 1)
    mean = np.bincount(y, known, classes) / sizes
    squares = np.bincount(y, (known - mean[y]) ** 2, classes)
    variance = squares / np.maximum(sizes - (spread == "sample"), 1)
    offset = np.abs(new[:, None] - mean)
    if spread == "weka":
        from scipy.special import ndtr

        sd = np.maximum(np.sqrt(variance), step / 6)
        mass = ndtr((step / 2 - offset) / sd) - ndtr((-step / 2 - offset) / sd)
        logs = np.log(np.maximum(mass, 1e-75))
    else:
        variance = np.maximum(variance + 1e-9 * widest * (spread == "scikit-learn"), 1e-18)
        logs = -(offset**2) / (2 * variance) - np.log(2 * np.pi * variance) / 2
    return np.where(np.isnan(new)[:, None], 0, logs)
