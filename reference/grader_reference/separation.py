"""How well single fields tell two classes apart."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def separation(values: NDArray[np.float64], labels: Any) -> NDArray[np.float64]:
    """For each column, the chance that it puts two rows of different classes in its usual order.

    This is the area under the ROC curve, taken in the better direction: 0.5 tells nothing and 1
    separates perfectly. It is the same before and after normalising. With more than two classes
    it is the mean over each class against the rest.
    """
    codes, classes = pd.factorize(np.asarray(labels))
    if len(classes) < 2:
        return np.full(values.shape[1], 0.5)
    ranks = pd.DataFrame(values).rank().to_numpy()
    scores = []
    for code in range(len(classes) if len(classes) > 2 else 1):
        inside = codes == code
        size = inside.sum()
        area = (ranks[inside].sum(axis=0) - size * (size + 1) / 2) / (size * (len(codes) - size))
        scores.append(np.maximum(area, 1 - area))
    return np.asarray(np.mean(scores, axis=0))


def ranking(values: NDArray[np.float64], labels: Any) -> list[int]:
    """Column positions, the best separating first. Equal scores keep their order."""
    return [int(column) for column in np.argsort(-separation(values, labels), kind="stable")]
