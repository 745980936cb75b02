"""Whether a number is another one, rounded."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_NOISE = 1e-6  # single precision
# In units of the last required decimal: what rounding twice adds, and the most that sums in single
# precision do, which grows with the value.
_DRIFT, _MOST_DRIFT = 0.05, 0.4
_SIGNIFICANT = 5  # awk, R and spreadsheets print large values to 5 to 7 digits, not to decimals


def within(value: float, low: float, high: float, allowed: float) -> bool:
    """Whether the value is no further than `allowed` from a range. The limit itself passes."""
    allowed += 1e-9 * max(abs(low), abs(high))
    return low - allowed <= value <= high + allowed


def is_round(values: Array, decimals: int | Array) -> NDArray[np.bool_]:
    scaled = values * 10.0**decimals
    return np.asarray(np.abs(scaled - np.rint(scaled)) <= 1e-6 + 1e-12 * np.abs(scaled))


def differing(
    given: Array, expected: Array, decimals: int, tolerance: float, *, truncated: bool = False
) -> NDArray[np.bool_]:
    """The cells that are not the expected value rounded to `decimals` places or more.

    Each cell may be out by half a unit of its own last digit, and by `tolerance` on top. If
    `truncated`, it may instead be a whole unit nearer to zero.
    """
    excess = np.abs(given - expected)
    excess -= tolerance + max(_NOISE, _DRIFT * 10.0**-decimals)
    differs = np.asarray(excess > 0)
    if not differs.any():
        return differs
    values, excess = given[differs], excess[differs]
    excess -= np.minimum(_NOISE / 8 * np.abs(values), 0.01)
    excess -= np.clip(_DRIFT * (np.abs(values) - 1), 0, _MOST_DRIFT - _DRIFT) * 10.0**-decimals
    suspect = np.flatnonzero(excess > 0)
    units = np.full(len(values), 0.5)
    if truncated:
        units = (values * (expected[differs] - values) >= 0).astype(float)
    for places in range(decimals, 7):
        near = excess[suspect] <= units[suspect] * 10.0**-places
        suspect = suspect[~(near & is_round(values[suspect], places))]
    if len(suspect):
        magnitude = np.floor(np.log10(np.maximum(np.abs(values[suspect]), 1)))
        for digits in range(_SIGNIFICANT, _SIGNIFICANT + 3):
            kept = digits - 1 - magnitude
            rounded = (excess[suspect] <= 0.5 * 10.0**-kept) & (kept < decimals)
            still = ~(rounded & is_round(values[suspect], kept))
            suspect, magnitude = suspect[still], magnitude[still]
    remaining = np.zeros(len(values), dtype=bool)
    remaining[suspect] = True
    differs[differs] = remaining
    return differs
