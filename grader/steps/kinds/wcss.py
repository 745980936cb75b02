import numpy as np

from grader.steps.base import Mistake
from grader.steps.kinds.kmeans import Clustering
from grader.steps.shapes.figures.step import Figures, FiguresStep
from grader_reference.clustering import centres

_ALIASES = ("inertia", "tot.withinss", "withinss", "WSS", "SSE", "sum of squares", "squared errors")


class Wcss(FiguresStep):
    """The within-cluster sum of squares of the student's own k-means clusters."""

    takes = ("clusters",)
    single = True
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("distances_not_squared", "mean_not_sum", "between_clusters", "total_squares")
    )
    usual_names = ("inertia", "withinss", "sum of squares")

    def compute(self, clustering: Clustering, *, slip: str = "") -> Figures:
        points, within = clustering.points, clustering.wcss
        offsets = points - centres(points, clustering.clusters)[clustering.clusters]
        total = points.var(axis=0).sum() * len(points)
        value = {
            "distances_not_squared": np.linalg.norm(offsets, axis=1).sum(),
            "mean_not_sum": within / len(points),
            "between_clusters": total - within,
            "total_squares": total,
        }.get(slip, within)
        return Figures.named({"WCSS": value}, aliases={"WCSS": _ALIASES})
