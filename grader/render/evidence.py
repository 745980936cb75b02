"""The facts about a table on which the model answer's paragraphs rest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grader.model.table import Table
from grader.render.text import number
from grader.steps.ties import experiment
from grader_reference.histograms import count, equal_edges
from grader_reference.separation import separation


@dataclass(frozen=True)
class Gap:
    """The two classes that are furthest apart on some measure, and their values of it."""

    high_class: str
    high: float
    low_class: str
    low: float


@dataclass(frozen=True)
class FieldFacts:
    number: int
    name: str
    score: float
    constant: bool
    medians: Gap
    means: Gap
    bin: tuple[float, float]  # the one in which the classes' shares differ most
    shares: Gap
    crowding: float  # the share of all rows that the fullest bin holds


@dataclass(frozen=True)
class Distances:
    """What decides the nearest neighbours in one version of a table."""

    accuracy: float
    baseline: float
    fields: int
    constants: int
    range_ratio: float  # the widest range over the narrowest, constant fields aside
    leader: str  # the field that adds most to the mean squared distance
    leader_share: float
    tied_share: float
    tie_reach: float  # in points, between the worst and the best way of settling ties


def class_sizes(table: Table) -> list[tuple[str, int]]:
    """Each class and its rows, the smallest first."""
    sizes = table.classes.value_counts().sort_index().sort_values(kind="stable")
    return [(number(label), int(size)) for label, size in sizes.items()]


def field_facts(table: Table, position: int, bins: int) -> FieldFacts:
    values = table.numbers[:, position]
    by_class = pd.Series(values).groupby(table.classes.to_numpy())
    edges = equal_edges(values, bins)
    shares = pd.DataFrame(
        {label: count(np.asarray(rows, np.float64), edges) / len(rows) for label, rows in by_class}
    )
    telling = int(np.ptp(shares.to_numpy(), axis=1).argmax())
    return FieldFacts(
        number=position + 1,
        name=table.names[position],
        score=float(separation(values[:, None], table.classes)[0]),
        constant=bool(np.ptp(values) == 0),
        medians=_gap(by_class.median()),
        means=_gap(by_class.mean()),
        bin=(float(edges[telling]), float(edges[telling + 1])),
        shares=_gap(shares.iloc[telling]),
        crowding=float(count(values, edges).max() / len(values)),
    )


def correlation(table: Table, first: int, second: int) -> float | None:
    pair = table.numbers[:, [first, second]]
    return float(np.asarray(np.corrcoef(pair.T))[0, 1]) if np.ptp(pair, axis=0).all() else None


def distances(table: Table, accuracy: float) -> Distances:
    nearest = experiment(table.numbers, table.classes).nearest
    ranges = np.ptp(table.numbers, axis=0)
    varying = ranges[ranges > 0]
    # The mean squared distance between two rows is twice the sum of the fields' variances.
    variances = table.numbers.var(axis=0)
    low, high = nearest.bounds()
    return Distances(
        accuracy=accuracy,
        baseline=nearest.baseline,
        fields=len(ranges),
        constants=len(ranges) - len(varying),
        range_ratio=float(varying.max() / varying.min()) if len(varying) else 1.0,
        leader=table.names[int(variances.argmax())],
        leader_share=float(variances.max() / variances.sum()) if len(varying) else 0.0,
        tied_share=float(nearest.tied.mean()),
        tie_reach=high - low,
    )


def _gap(by_class: "pd.Series[Any]") -> Gap:
    ordered = by_class.sort_values(kind="stable")
    labels, values = [number(label) for label in ordered.index], ordered.to_numpy(float)
    return Gap(labels[-1], float(values[-1]), labels[0], float(values[0]))
