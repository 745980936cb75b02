"""Faults in raw data: repeated rows and misspelt categories."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def duplicates(
    frame: pd.DataFrame, copies: Literal["later", "earlier", "all"]
) -> NDArray[np.bool_]:
    """Which rows repeat another: all but the first of each set, all but the last, or all."""
    keep: Any = {"later": "first", "earlier": "last", "all": False}[copies]
    return frame.duplicated(keep=keep).to_numpy()


def corrections(values: "pd.Series[Any]", valid: Sequence[str]) -> dict[str, str | None]:
    """Each spelling that is not valid, with the valid one that takes the fewest edits.

    That is None if two are as near, or if more than half of the nearest has to change.
    """
    from rapidfuzz.distance import OSA

    found: dict[str, str | None] = {}
    for spelling in map(str, values.dropna().unique()):
        if spelling not in valid:
            edits = [OSA.distance(spelling.casefold().strip(), name.casefold()) for name in valid]
            nearest = valid[edits.index(fewest := min(edits))]
            clear = edits.count(fewest) == 1 and 2 * fewest <= len(nearest)
            found[spelling] = nearest if clear else None
    return found
