"""Equal-width and equal-frequency bins. Bins are numbered from 0, and values have no gaps."""

from typing import Literal

import numpy as np

from grader_reference.columns import Codes, Floats

Side = Literal["right", "left"]  # the closed side of a bin


def bin_of(values: Floats, cuts: Floats, closed: Side = "right") -> Codes:
    """A value that differs from a cut only by rounding error counts as lying on it."""
    nudge = 1e-12 * float(np.abs(cuts).max(initial=0))
    if closed == "right":
        return np.searchsorted(cuts + nudge, values, "left")
    return np.searchsorted(cuts - nudge, values, "right")


def equal_width(values: Floats, bins: int) -> Floats:
    return np.linspace(values.min(), values.max(), bins + 1)[1:-1]


def equal_frequency(values: Floats, bins: int) -> Floats:
    return np.asarray(np.quantile(values, np.arange(1, bins) / bins))


def equal_shares_of_the_rest(values: Floats, bins: int) -> Floats:
    """Each cut falls between two values, as near as it can to a fair share of the rows left."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1]
    cuts: list[int] = []
    for remaining in range(bins, 1, -1):
        first = cuts[-1] + 1 if cuts else 0
        if first == len(below):
            break
        used = below[first - 1] if cuts else 0
        miss = np.abs(below[first:] - used - (len(values) - used) / remaining)
        cuts.append(first + int(np.flatnonzero(miss <= miss.min() + 1e-9)[-1]))
    return np.asarray((distinct[:-1] + distinct[1:])[cuts] / 2)


def equal_frequency_limits(values: Floats, bins: int) -> tuple[Codes, Codes]:
    """The lowest and highest bin that each row may have, if sizes are to differ by one at most.

    Equal values at a cut may all go to either side, or be shared out.
    """
    size, spare = divmod(len(values), bins)
    before = np.arange(1, bins)
    fewest = before * size + np.maximum(0, spare - (bins - before))
    most = before * size + np.minimum(before, spare)
    ordered = np.sort(values)
    first, after = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    return np.searchsorted(most, first, "right"), np.searchsorted(fewest, after - 1, "right")


def is_ordered(values: Floats, bins: Codes) -> bool:
    """Whether no value is in a higher bin than a greater value."""
    return bool((np.diff(bins[np.lexsort((bins, values))]) >= 0).all())
