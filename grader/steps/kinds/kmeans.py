from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Chart, Exhibit, Grid, Panel, Series
from grader.model.findings import Note
from grader.model.table import Table
from grader.steps.base import Item, Match, Mistake
from grader.steps.modelling import OnFields, rescaled
from grader.steps.shapes.partition import PartitionStep, same_partition
from grader.steps.shapes.row_list import Lists
from grader_reference.clustering import centres, is_stable, local_optima, misplaced, wcss
from grader_reference.columns import Codes, Floats

_MOST_PLOTTED = 600


@dataclass(frozen=True, eq=False)
class Clustering:
    """A clustering problem. Its solution is the student's `own`, or else the best that we find."""

    points: Floats
    names: Sequence[str]
    k: int
    classes: Codes | None
    own: Codes | None = None

    @cached_property
    def clusters(self) -> Codes:
        return local_optima(self.points, self.k)[0] if self.own is None else self.own

    @cached_property
    def wcss(self) -> float:
        return wcss(self.points, self.clusters)


def require_distinct_rows(points: Floats, k: int, parameter: str) -> None:
    if len(np.unique(points[: 50 * k], axis=0)) < k and len(np.unique(points, axis=0)) < k:
        raise CannotApply(f"there are fewer than {k} different rows: lower `{parameter}`")


class KMeans(OnFields, PartitionStep[Clustering]):
    """Cluster the rows by k-means. Any stable partition that is near the best is right."""

    mistakes = (
        Mistake("class_in_distance", with_class=True),
        Mistake("tool_normalised", min_max=True),
    )
    flaws = ("wrong_k", "classes_as_clusters")
    usual_names = ("k-means", "cluster", "clusters", "clustering", "labels")
    headings = "clust|means|assign|group"

    k: int = Field(ge=2, le=100)
    """The number of clusters."""
    slack: float = Field(default=0.05, ge=0, allow_inf_nan=False)
    """How far above the best sum of squares a solution may be. A poorer one goes to review."""

    def compute(
        self, table: Table, *, with_class: bool = False, min_max: bool = False
    ) -> Clustering:
        table = self.chosen_fields(table)
        points = rescaled(table.numbers, "min-max") if min_max else table.numbers
        require_distinct_rows(points, self.k, "k")
        classes = None if table.labels is None else pd.factorize(table.labels, sort=True)[0]
        if with_class:
            numeric = pd.api.types.is_numeric_dtype(table.classes)
            points = np.column_stack([points, table.classes if numeric else np.asarray(classes)])
        return Clustering(points, table.names, self.k, classes)

    def length(self, expected: Clustering) -> int:
        return len(expected.points)

    def match(self, given: Lists, expected: Clustering) -> Match | None:
        partitions = self.partitions(given, expected, self.k)
        if any(self._excess(clusters, expected) <= self.slack for clusters in partitions):
            return Match()
        for clusters in partitions[:1]:
            count = int(clusters.max()) + 1
            if count != self.k and count <= 100 and is_stable(expected.points, clusters):
                return Match(notes=(Note("wrong_k", {"count": count}),), flaw="wrong_k")
        classes = expected.classes
        copied = classes is not None and all(same_partition(p, classes) for p in partitions)
        return Match(flaw="classes_as_clusters") if partitions and copied else None

    def _excess(self, clusters: Codes, expected: Clustering) -> float:
        """How far a solution is above the best, as a share of it. Infinite if it is none."""
        if clusters.max() + 1 != self.k or not is_stable(expected.points, clusters):
            return np.inf
        return (wcss(expected.points, clusters) - expected.wcss) / (expected.wcss or 1e-12) - 1e-9

    def doubt(self, given: Lists, expected: Clustering) -> Note | None:
        for clusters in self.partitions(given, expected, self.k):
            if np.isfinite(excess := self._excess(clusters, expected)):
                return Note("poor_optimum", expected={"percent": 100 * excess})
            moving = len(misplaced(expected.points, clusters)) if clusters.max() < self.k else 0
            few = 0 < moving <= len(clusters) // 50 and len(clusters) >= 200
            if few and not len(misplaced(expected.points, clusters, 0.5)):
                return Note("nearly_stable")  # R stops after 10 iterations
        return super().doubt(given, expected)

    def differences(self, given: Lists, expected: Clustering) -> Sequence[Note]:
        for clusters in self.partitions(given, expected, self.k)[:1]:
            if self.match(given, expected):
                return ()  # it has said what is wrong
            if clusters.max() + 1 != self.k:
                return [Note("wrong_k", {"count": int(clusters.max()) + 1})]
            rows = (misplaced(expected.points, clusters) + 1).tolist()
            return [Note("misplaced", {"count": len(rows), "rows": rows[:3]})] if rows else []
        return super().differences(given, expected)

    def adopt(self, given: Lists, expected: Clustering, matched: bool) -> Clustering | None:
        partitions = self.partitions(given, expected, self.k)
        partitions.sort(key=lambda clusters: self._excess(clusters, expected))
        return replace(expected, own=partitions[0]) if partitions else None

    def write(self, item: Item, value: Clustering) -> pd.DataFrame:
        return pd.DataFrame({"cluster": value.clusters + 1})

    def exhibit(self, item: Item, value: Clustering) -> Sequence[Exhibit]:
        means, sizes = centres(value.points, value.clusters), np.bincount(value.clusters)
        telling = np.argsort(-means.var(axis=0), kind="stable")[:5]
        grid = Grid(
            ("Cluster", "Rows", *(value.names[field] for field in telling)),
            tuple(
                (str(cluster + 1), str(size), *(f"{mean:.2f}" for mean in means[cluster, telling]))
                for cluster, size in enumerate(sizes)
            ),
            "Cluster centres, in the fields where they differ most.",
        )
        return [grid, _scatter(value, *_clearest(means, telling))] if len(telling) > 1 else [grid]


def _clearest(means: Floats, fields: Codes) -> tuple[int, int]:
    """The two fields in which the closest two centres are furthest apart."""
    gaps = np.array([one - other for one, other in combinations(means, 2)]) ** 2
    return max(combinations(fields.tolist(), 2), key=lambda pair: gaps[:, pair].sum(axis=1).min())


def _scatter(value: Clustering, across: int, up: int) -> Chart:
    step = len(value.points) // _MOST_PLOTTED + 1
    points, clusters = value.points[::step], value.clusters[::step]
    series = tuple(
        Series(
            "points",
            tuple(points[clusters == cluster, up].tolist()),
            tuple(points[clusters == cluster, across].tolist()),
            f"Cluster {cluster + 1}",
        )
        for cluster in np.unique(clusters)
    )
    panel = Panel("", series, value.names[across], value.names[up])
    return Chart((panel,), caption="The clusters, in two fields that tell them apart.")
