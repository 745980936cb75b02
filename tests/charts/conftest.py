"""Two small datasets, and an assignment that asks only for their histograms."""

import numpy as np
import pandas as pd
import pytest

from support.assignments import evaluator_for

TOML = """
title = "Histograms"
steps = [
  { id = "twoclass", kind = "two_class", above = 0.5, marks = 1 },
  { id = "histograms", kind = "histograms", from = "twoclass", fields = [1, 2, 3], marks = 3 },
]
[datasets.towns]
file = "towns.csv"
[datasets.cells]
file = "cells.csv"
"""


def generated(seed, rows=600):
    """Each field and class has a shape of its own."""
    rng = np.random.default_rng(seed)
    label = rng.random(rows) < 0.4
    shapes = rng.uniform(0.7, 6, (2, 2, 7))[label.astype(int)]
    values = (20 * rng.beta(shapes[:, 0], shapes[:, 1])).round(2)
    names = ["rent", "area", "age", "noise", "rain", "height", "trees"]
    return pd.DataFrame(values, columns=names).assign(target=label.astype(int))


@pytest.fixture(scope="session")
def data():
    return {"towns": generated(1), "cells": generated(2)}


@pytest.fixture(scope="session")
def evaluator(data):
    return evaluator_for(TOML, **data)


@pytest.fixture(scope="session")
def narrowed(data):
    toml = TOML.replace("marks = 3", 'marks = 3, accept.range = ["both classes"]')
    return evaluator_for(toml, **data)


@pytest.fixture(scope="session")
def counted(data):
    """NumPy's histograms: {(field from 1, class): (counts, edges)}."""

    def count(name="towns", bins=5, fields=(1, 2, 3), shared=True):
        frame, found = data[name], {}
        for field in fields:
            column = frame.iloc[:, field - 1]
            for label in (0, 1):
                edges = np.histogram_bin_edges(column, bins) if shared else bins
                found[field, label] = np.histogram(column[frame.target == label], edges)
        return found

    return count
