"""Faults in raw data: outliers, repeated rows and misspelt categories."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader_reference.descriptive import beyond


def far_from_mean(
    values: NDArray[np.float64], limit: float = 3, ddof: int = 1
) -> NDArray[np.bool_]:
    """Which values are more than `limit` standard deviations from the mean, ignoring gaps."""
    mean, reach = float(np.nanmean(values)), limit * float(np.nanstd(values, ddof=ddof))
    return beyond(values, mean - reach, mean + reach)


def duplicates(
    frame: pd.DataFrame, copies: Literal["later", "earlier", "all"]
) -> NDArray[np.bool_]:
    """Which rows repeat another: all but the first of each set, all but the last, or all."""
    keep: Any = {"later": "first", "earlier": "last", "all": False}[copies]
    return frame.duplicated(keep=keep).to_numpy()


def corrections(values: "pd.Series[Any]", valid: Sequence[str]) -> dict[str, str | None]:
    """Each spelling that is not valid, with the valid one nearest to it, or None for a tie."""
    from rapidfuzz.distance import OSA

    found: dict[str, str | None] = {}
    for spelling in map(str, values.dropna().unique()):
        if spelling not in valid:
            edits = [OSA.distance(spelling.casefold().strip(), name.casefold()) for name in valid]
            found[spelling] = (
                valid[edits.index(min(edits))] if edits.count(min(edits)) == 1 else None
            )
    return found
