"""Distance between rows that have both numeric and nominal fields."""

from collections.abc import Sequence

import numpy as np

from grader_reference.columns import Codes, Column, Floats
from grader_reference.scaling import Method, normalise


def rescaled(columns: Sequence[Column], method: Method, ddof: int = 0) -> list[Column]:
    return [
        c if c.levels else Column(c.name, normalise(c.values, method, ddof=ddof)) for c in columns
    ]


def differences(column: Column, rows: Codes, others: Codes) -> Floats:
    """How far apart pairs of rows are in one field: if it is nominal, 0 if equal and else 1."""
    ours, theirs = column.values[rows], column.values[others]
    return np.asarray(ours != theirs if column.levels else np.abs(ours - theirs), np.float64)


def embedded(columns: Sequence[Column], power: int) -> Floats:
    """Points between which the Minkowski distance counts two different levels as 1 apart."""
    parts = []
    for column in columns:
        if len(column.levels) > 2:
            parts.append(np.eye(len(column.levels))[column.values] * 0.5 ** (1 / power))
        else:
            parts.append(column.values[:, None].astype(np.float64))
    return np.hstack(parts)
