"""Morphology with rectangles, by shifting arrays: many times faster than `scipy.ndimage`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def over_windows(combine: np.ufunc, values: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
    """Combine the values in every window that fits, so the result is smaller than the input."""
    for _ in range(rows - 1):
        values = combine(values[1:], values[:-1])
    for _ in range(columns - 1):
        values = combine(values[:, 1:], values[:, :-1])
    return values


def opened(values: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
    """Without the parts that are too small to hold the rectangle."""
    return _grown(over_windows(np.minimum, values, rows, columns), rows, columns)


def closed(values: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
    """With the gaps filled that are too small to hold the rectangle."""
    return over_windows(np.minimum, _grown(values, rows, columns), rows, columns)


def _grown(values: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
    height, width = values.shape
    padded = np.zeros((height + 2 * rows - 2, width + 2 * columns - 2), values.dtype)
    padded[rows - 1 : rows - 1 + height, columns - 1 : columns - 1 + width] = values
    return over_windows(np.maximum, padded, rows, columns)


def runs(flags: Mask) -> list[tuple[int, int]]:
    """The start and stop of each stretch of true values."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def components(mask: Mask) -> tuple[NDArray[np.int32], list[tuple[slice, slice]]]:
    """The connected parts, numbered from 1, and the rows and columns that each one spans."""
    from scipy import ndimage

    numbers, count = ndimage.label(mask)
    return numbers, ndimage.find_objects(numbers, count) if count else []
