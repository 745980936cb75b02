"""Decision trees: every best split of a node, as ID3, CART and C4.5 choose them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from grader_reference.columns import Codes, Column, Floats
from grader_reference.information import entropy_of_counts

Criterion = Literal["entropy", "gini", "gain_ratio"]
Grouping = Literal["each", "subsets", "indicators", "indicators_but_first", "codes"]

MOST_LEVELS_IN_SUBSETS = 14
_TIE = 1e-9


@dataclass(frozen=True)
class Learner:
    """How a tool chooses a split. `grouping` is how it divides the levels of a nominal field.

    `c45` adds Quinlan's corrections: a charge for having many thresholds to choose from, a least
    size of branch that grows with the node, and only splits of at least average gain compete.
    """

    criterion: Criterion
    grouping: Grouping = "each"
    min_leaf: int = 1
    c45: bool = False


@dataclass(frozen=True)
class Split:
    """A cut between the neighbouring values `low` and `high`, or the levels of each branch."""

    column: int
    gain: float
    ratio: float
    low: float = 0.0
    high: float = 0.0
    groups: tuple[tuple[int, ...], ...] = ()

    def divide(self, columns: Sequence[Column], rows: Codes) -> list[Codes]:
        values = columns[self.column].values[rows]
        if self.groups:
            return [rows[np.isin(values, group)] for group in self.groups]
        return [rows[values <= self.low], rows[values > self.low]]


def best_splits(columns: Sequence[Column], y: Codes, rows: Codes, learner: Learner) -> list[Split]:
    """All the splits of `rows` that tie for best; none if the rows cannot be split."""
    labels = y[rows]
    if len(rows) < 2 or (labels == labels[0]).all():
        return []
    indicators = np.eye(int(y.max()) + 1)[labels]
    each = [
        (_nominal if column.levels else _numeric)(index, column.values[rows], indicators, learner)
        for index, column in enumerate(columns)
    ]
    splits = [split for tied in each for split in tied]
    if learner.c45 and splits:
        average = np.mean([tied[0].gain for tied in each if tied])
        splits = [split for split in splits if split.gain >= average - 1e-3]
    if learner.criterion == "gain_ratio":
        # Within a field the first of equal gains is taken, whatever the ratios of the others.
        top = max((tied[0].ratio for tied in each if tied and tied[0] in splits), default=0)
        return [split for split in splits if split.ratio >= top - (1e-6 if learner.c45 else _TIE)]
    top = max((split.gain for split in splits), default=0)
    return [split for split in splits if split.gain >= top - _TIE]


def _numeric(index: int, values: Floats, indicators: Floats, learner: Learner) -> list[Split]:
    order = np.argsort(values, kind="stable")
    values, rows = values[order], len(values)
    least = float(learner.min_leaf)
    if learner.c45:
        least = max(least, min(0.1 * rows / indicators.shape[1], 25) - 1e-6)
    sizes = np.arange(1, rows)
    distinct = values[:-1] + (1e-5 if learner.c45 else 0) < values[1:]
    cuts = np.flatnonzero(distinct & (sizes >= least) & (rows - sizes >= least))
    if not len(cuts):
        return []
    running = indicators[order].cumsum(axis=0)
    gain, spread = _merits(np.stack([running[cuts], running[-1] - running[cuts]], 1), learner)
    if learner.c45:
        gain -= np.log2(len(cuts)) / rows
        if gain.max() <= 1e-6:
            return []
    return [
        Split(index, gain[i], gain[i] / spread[i], values[cuts[i]], values[cuts[i] + 1])
        for i in np.flatnonzero(gain >= gain.max() - (1e-6 if learner.c45 else _TIE))
    ]


def _nominal(index: int, values: Codes, indicators: Floats, learner: Learner) -> list[Split]:
    counts = np.zeros((values.max() + 1, indicators.shape[1]))
    np.add.at(counts, values, indicators)
    candidates = list(_groupings(counts, learner.grouping))
    if not candidates:
        return []
    tables = np.array([[counts[list(group)].sum(axis=0) for group in c] for c in candidates])
    gain, spread = _merits(tables, learner)
    allowed = (tables.sum(axis=2) >= learner.min_leaf).sum(axis=1) >= 2
    top = gain[allowed].max(initial=-np.inf)
    return [
        Split(index, gain[i], gain[i] / spread[i], groups=candidates[i])
        for i in np.flatnonzero(allowed & (gain >= top - _TIE))
    ]


def _groupings(counts: Floats, grouping: Grouping) -> Iterator[tuple[tuple[int, ...], ...]]:
    present = [int(level) for level in np.flatnonzero(counts.sum(axis=1))]
    if len(present) < 2:
        return
    if grouping == "each":
        yield tuple((level,) for level in present)
        return
    sides: list[tuple[int, ...]]
    if grouping in ("indicators", "indicators_but_first"):
        sides = [(level,) for level in present if level or grouping == "indicators"]
    elif grouping == "subsets" and counts.shape[1] > 2 and len(present) <= MOST_LEVELS_IN_SUBSETS:
        sides = [s for size in range(1, len(present)) for s in combinations(present[1:], size)]
    else:
        if grouping == "subsets":  # with two classes, a best subset is a run in this order
            present.sort(key=lambda level: counts[level, 0] / counts[level].sum())
        sides = [tuple(present[:size]) for size in range(1, len(present))]
    for side in sides:
        yield side, tuple(level for level in present if level not in side)


def _merits(tables: Floats, learner: Learner) -> tuple[Floats, Floats]:
    """Fall in impurity and split information, for tables of candidate x branch x class."""
    impurity = _gini if learner.criterion == "gini" else entropy_of_counts
    sizes = tables.sum(axis=2)
    after = (impurity(tables) * sizes).sum(axis=1) / sizes[0].sum()
    return impurity(tables[0].sum(axis=0)) - after, entropy_of_counts(sizes)


def _gini(counts: Floats) -> Floats:
    return np.asarray(1 - (counts**2).sum(axis=-1) / counts.sum(axis=-1) ** 2)


def errors(labels: Codes) -> int:
    """How many rows a leaf gets wrong."""
    return len(labels) - int(np.bincount(labels, minlength=1).max())


def pessimistic_errors(labels: Codes, confidence: float = 0.25) -> float:
    """C4.5's estimate of a leaf's errors: the upper confidence limit of the binomial."""
    from scipy.special import betaincinv

    wrong = errors(labels)
    return len(labels) * float(betaincinv(wrong + 1, len(labels) - wrong, 1 - confidence))
