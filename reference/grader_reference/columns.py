"""Fields as the learners take them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Column:
    """A numeric field, or with `levels` a nominal one whose values number them from 0.

    A missing number is NaN and a missing level is -1.
    """

    name: str
    values: NDArray[Any]
    levels: tuple[str, ...] = ()

    def take(self, rows: Any) -> "Column":
        return Column(self.name, self.values[rows], self.levels)
