from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.columns import sample, with_gaps
from grader.steps.modelling import OnFields, classes_of
from grader.steps.shapes.binned import binned, fields_to_bin
from grader.steps.shapes.cuts import CutsStep, Splits
from grader_reference import supervised_binning as methods
from grader_reference.binning import equal_width
from grader_reference.supervised_binning import Cost, Cuts, Tally

_MOST_BOUNDARIES = 20_000  # the optimal split takes time in their square
_WEKA_BUCKET = 6
_POSSIBLE_WITH = {
    "split_only_once": "mdl",
    "entropy_not_in_bits": "mdl",
    "buckets_not_merged": "1r",
    "tool_default_bucket": "1r",
    "greedy_not_optimal": "optimal",
    "other_cost": "optimal",
    "degrees_of_freedom": "chi-squared",
}


class CutPoints(OnFields, CutsStep):
    """Cut numeric fields by the class: 1R, entropy with MDL, chi-squared merging, or optimally.

    Ties may go any way. Later steps get the table, with bin numbers in those fields.
    """

    conventions: ClassVar = {"cut_places": ("rows", "values")}
    mistakes = (
        Mistake("split_only_once", slip="once"),
        Mistake("entropy_not_in_bits", slip="nats"),
        Mistake("buckets_not_merged", slip="unmerged"),
        Mistake("tool_default_bucket", slip="default"),
        Mistake("greedy_not_optimal", slip="greedy"),
        Mistake("other_cost", slip="cost"),
        Mistake("degrees_of_freedom", slip="df"),
        Mistake("one_bin_too_many", slip="more"),
        Mistake("class_not_used", slip="unsupervised"),
    )
    usual_names = ("cuts", "cut points", "cutpoints", "thresholds", "discretised")

    method: Literal["1r", "mdl", "chi-squared", "optimal"] = "mdl"
    """How to find the cuts."""
    bucket: int = Field(default=_WEKA_BUCKET, ge=1)
    """For 1R: how many rows of its majority class a bin needs."""
    bins: int | None = Field(default=None, ge=2, le=20)
    """For the optimal split, the most bins (3 if not set). For chi-squared, when to stop."""
    significance: float = Field(default=0.05, gt=0, lt=1)
    """For chi-squared without `bins`: merge neighbours that do not differ at this level."""
    cost: Cost = "entropy"
    """For the optimal split: what to make least, the weighted entropy or the rows misclassified."""

    @property
    def bin_count(self) -> int | None:
        return {"optimal": self.bins or 3, "chi-squared": self.bins}.get(self.method)

    def ways(self) -> Iterable[Way]:
        return super().ways() if self.method == "mdl" else [{}]

    def slips(self) -> Iterable[Mistake]:
        counted = bool(self.bin_count)
        possible = {"default": self.bucket != _WEKA_BUCKET, "df": not counted, "more": counted}
        return [
            slip
            for slip in self.mistakes
            if _POSSIBLE_WITH.get(slip.code, self.method) == self.method
            if possible.get(slip.way["slip"], True)
        ]

    def compute(self, table: Table, *, cut_places: str = "rows", slip: str = "") -> Splits:
        y, distinct, tallies = classes_of(table).codes, {}, {}
        for name in fields_to_bin(self, table):
            sample(table, name, least=1, varied=False)
            distinct[name], tallies[name] = methods.tally(with_gaps(table, name), y)
            if (
                self.method == "optimal"
                and len(methods.boundaries(tallies[name])) > _MOST_BOUNDARIES
            ):
                raise CannotApply(
                    f"column {name!r} has over {_MOST_BOUNDARIES:,} places to cut, too many for "
                    "the optimal split: round it, or use fewer rows"
                )

        @cache
        def found(name: str, target: Cuts | None = None, seed: int = 0) -> Cuts:
            if slip == "unsupervised":
                edges = equal_width(distinct[name], self.bin_count or 10)
                return tuple(sorted(set(distinct[name][:-1].searchsorted(edges, "right")) - {0}))
            return self._cuts(tallies[name], slip, target, seed, cut_places == "rows")

        def is_right(name: str, cuts: Cuts) -> bool:
            if cuts == found(name):
                return True
            if self.method != "optimal" or slip in ("greedy", "unsupervised"):
                return any(found(name, cuts, seed) == cuts for seed in self._seeds)
            ours, theirs = (
                methods.cost(methods.per_bin(tallies[name], each), self._cost(slip)).sum()
                for each in (found(name), cuts)
            )
            return len(cuts) < (self.bin_count or 0) + (slip == "more") and theirs <= ours + 1e-6

        cuts = {name: methods.midpoints(distinct[name], found(name)) for name in tallies}
        tied = [n for n in tallies if len(self._seeds) > 1 and found(n, None, 1) != found(n)]
        fields = binned(table, cuts).fields
        return Splits(fields, table.labels, table, cuts, distinct, is_right, frozenset(tied))

    @property
    def _seeds(self) -> range:
        """Ways to settle ties. The other methods can try them all, given a target."""
        return range(4 if self.method == "chi-squared" else 1)

    def _cost(self, slip: str) -> Cost:
        return "errors" if (self.cost == "errors") != (slip == "cost") else "entropy"

    def _cuts(
        self, counts: Tally, slip: str, target: Cuts | None, seed: int, by_rows: bool
    ) -> Cuts:
        bins = (self.bin_count or 1) + (slip == "more")
        if self.method == "1r":
            bucket = _WEKA_BUCKET if slip == "default" else self.bucket
            return methods.one_r(counts, bucket, target, merge=slip != "unmerged")
        if self.method == "optimal":
            split = methods.greedy if slip == "greedy" else methods.optimal
            return split(counts, bins, self._cost(slip))
        if self.method == "mdl":
            unit = np.log(2) if slip == "nats" else 1
            cuts = methods.mdl(counts, target, unit=unit, by_rows=by_rows)
            return tuple(methods.best_cuts(counts)[0][:1]) if cuts and slip == "once" else cuts
        from scipy.special import chdtri

        critical = chdtri(counts.shape[1] - (slip != "df"), self.significance)
        threshold = np.inf if self.bins else float(critical)
        return methods.chi_merge(counts, threshold, bins, target or (), seed=seed)

    def cautions(self, value: Splits, inputs: Sequence[Any]) -> Sequence[str]:
        if not any(map(len, value.cuts.values())):
            return ["No field gets a cut, so a guess earns the marks. Choose other fields."]
        return [
            f"Ties decide the cuts of {name}, so wrong ones go to review. Choose another field."
            for name in sorted(value.unsettled)
        ]
