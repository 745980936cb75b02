"""Coursework 1's steps on a small generated dataset."""

from importlib.resources import files

import numpy as np
import pandas as pd

from support.assignments import evaluator_for

_STARTER = (files("grader_templates") / "assignments/starter/assignment.toml").read_text()

_DATASETS = """
[datasets.towns]
file = "towns.csv"
prepared = { drop = ["id"], drop_missing = "columns" }
normalised.method = "z-score"
twoclass.above = 0.4

[datasets.cells]
file = "cells.csv"
prepared = { drop = ["id"], drop_missing = "rows" }
twoclass.positive = "b"
"""


def generated(seed, rows=160):
    """Fields of very different ranges, some of which tell the class, with an id and some gaps."""
    rng = np.random.default_rng(seed)
    score = rng.integers(0, 11, rows) / 10
    signal = (score > 0.4)[:, None] * rng.uniform(0.3, 1.2, 7)
    values = (rng.normal(5, 1, (rows, 7)) + signal) * [1, 0.2, 3, 0.1, 0.5, 1.5, 0.3]
    frame = pd.DataFrame(values.round(3), columns=list("abcdefg"))
    frame.insert(0, "id", rng.permutation(rows) * 7 + 100_000)
    frame["gaps"] = np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows).round(2))
    frame.loc[0, "gaps"] = 0.5
    return frame.assign(target=score)


def small_coursework(seed=0, extra=""):
    """`extra` is added to the last dataset, `cells`."""
    cells = generated(seed + 1000)
    cells["target"] = np.select([cells.target > 0.4, cells.target > 0.2], ["b", "a"], "c")
    toml = _STARTER[: _STARTER.index("[datasets.")] + _DATASETS + extra
    return evaluator_for(toml, towns=generated(seed), cells=cells)
