"""Equal-width histograms."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]


def equal_edges(values: Vector, bins: int) -> Vector:
    """Edges from the least value to the greatest. A constant is centred in a range of 1."""
    return np.histogram_bin_edges(values, bins)


def count(
    values: Vector, edges: Vector, closed: Literal["left", "right"] = "left", *, exact: bool = True
) -> NDArray[np.int64]:
    """Values in each bin. The outer bins hold both of their ends.

    With `exact`, a value within rounding error of an edge lies on it, as in decimal arithmetic.
    Without, floating point decides, as in `numpy.histogram` and `pandas.cut`.
    """
    inner = edges[1:-1]
    if exact:
        nudge = (edges[-1] - edges[0]) * 1e-9
        inner = inner - nudge if closed == "left" else inner + nudge
    return np.bincount(
        np.digitize(values, inner, right=closed == "right"), minlength=len(edges) - 1
    )
