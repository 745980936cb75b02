"""Min-max and z-score normalisation."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Method = Literal["min-max", "z-score"]


def shift_and_scale(
    values: Matrix, method: Method, *, ddof: int = 0, axis: int | None = 0
) -> tuple[Matrix, Matrix]:
    """What to subtract, and what to divide by. A constant column gets scale 1, so becomes 0."""
    low = values.min(axis=axis, keepdims=True)
    span = values.max(axis=axis, keepdims=True) - low
    # The range decides what is constant: the sd of repeated 0.1s is not exactly zero.
    constant = span == 0
    if method == "min-max":
        return low, np.where(constant, 1.0, span)
    mean = values.mean(axis=axis, keepdims=True)
    sd = values.std(axis=axis, ddof=0 if constant.all() else ddof, keepdims=True)
    return np.where(constant, low, mean), np.where(constant, 1.0, sd)


def normalise(values: Matrix, method: Method, *, ddof: int = 0) -> Matrix:
    shift, scale = shift_and_scale(values, method, ddof=ddof)
    return (values - shift) / scale
