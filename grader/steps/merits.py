"""A table's fields as attribute selection scores them."""

from collections.abc import Iterable
from functools import cache
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Way
from grader.steps.modelling import OnFields, classes_of, columns_of
from grader_reference import attribute_scores as scores
from grader_reference.attribute_scores import Subset
from grader_reference.columns import Codes, Column, Floats
from grader_reference.mixed import embedded, rescaled

FieldScore = Literal["information-gain", "relief"]
SubsetScore = Literal["cfs", "consistency", "wrapper"]

# Weka's scores count a cut's places among the distinct values, and its filter among the rows.
_BINNING: dict[str, tuple[str, ...]] = {"cut_places": ("values", "rows")}
_GAPS = {"gaps": ("spread", "a level")}
# Conventions, by the score that they bear on.
CONVENTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "information-gain": {**_BINNING, "numeric": ("MDL bins", "one cut"), **_GAPS},
    "relief": {"distance": ("Manhattan", "Euclidean"), "difference": ("absolute", "squared")},
    "consistency": _BINNING,
    "cfs": {**_BINNING, **_GAPS, "unrelated_fields": ("independent", "redundant")},
    "cfs search": {"extras": ("none", "locally predictive")},
}

# Every convention and mistake starts from the same bins.
_levels: WeakKeyDictionary[Table, dict[object, tuple[list[Codes], Codes]]] = WeakKeyDictionary()


def ways_for(used: Iterable[str], ways: Iterable[Way]) -> list[Way]:
    """The ways, less the conventions of the scores that are not `used`."""
    unused = {name for each in CONVENTIONS.values() for name in each}
    unused -= {name for score in used for name in CONVENTIONS.get(score, ())}
    kept = ({name: choice for name, choice in way.items() if name not in unused} for way in ways)
    return list({str(way): way for way in kept}.values())


class Scored(OnFields):
    """For a kind that scores fields by the class."""

    k: int | None = Field(default=None, ge=1, le=100)
    """The number of neighbours: of each class for Relief (10), or for the wrapper's k-NN (1)."""

    def candidates(self, table: Table, *, gaps: bool) -> tuple[list[Column], Codes]:
        return columns_of(self.chosen_fields(table), gaps=gaps), classes_of(table).codes

    def levels(
        self, table: Table, cut_places: str = "values", *, one_cut: bool = False
    ) -> tuple[list[Codes], Codes]:
        known, key = _levels.setdefault(table, {}), (str(self.fields), cut_places, one_cut)
        if key not in known:
            columns, y = self.candidates(table, gaps=True)
            by_rows = cut_places == "rows"
            known[key] = (
                [scores.categories(c, y, one_cut=one_cut, by_rows=by_rows) for c in columns],
                y,
            )
        return known[key]

    def gains(
        self,
        table: Table,
        numeric: str = "MDL bins",
        gaps: str = "spread",
        cut_places: str = "values",
        slip: str = "",
    ) -> Floats:
        """A row for each field, like that of `weights`."""
        fields, y = self.levels(table, cut_places, one_cut=numeric == "one cut")
        if slip == "unbinned":
            columns = self.candidates(table, gaps=True)[0]
            if all(column.levels for column in columns):
                raise CannotApply("no field is numeric")
            fields = [np.unique(column.values, return_inverse=True)[1] for column in columns]
        found = []
        for field in fields:
            own, whole, gain = scores.entropies(
                scores.joint_counts(field, y, spread=gaps == "spread")
            )
            slipped = {"nats": gain * np.log(2), "left": whole - gain, "ratio": gain / (own or 1)}
            found.append([slipped.get(slip, gain)] * 3)
        return np.array(found)

    def weights(
        self,
        table: Table,
        distance: str = "Manhattan",
        difference: str = "absolute",
        slip: str = "",
    ) -> Floats:
        """A row for each field: its Relief weight, and the least and greatest that ties allow."""
        columns, y = self.candidates(table, gaps=False)
        if np.bincount(y).min() < 2:
            raise CannotApply(f"column {table.classes.name!r} has a class of one row: drop it")
        k = self.k or 10
        found = scores.relief(
            columns if slip == "raw" else rescaled(columns, "min-max"),
            y,
            (10 if k == 1 else 1) if slip == "k" else k,
            power=1 if distance == "Manhattan" else 2,
            squared=difference == "squared",
        )
        return {"sign": -found[:, [0, 2, 1]], "sum": found * len(y)}.get(slip, found)

    def cfs(
        self,
        table: Table,
        gaps: str = "spread",
        unrelated_fields: str = "",
        cut_places: str = "values",
    ) -> scores.Cfs:
        unrelated = float(unrelated_fields == "redundant")
        return scores.Cfs(
            *self.levels(table, cut_places), spread=gaps == "spread", unrelated=unrelated
        )


class Wrapper:
    """Leave-one-out k-NN on some of the fields, scaled by min-max."""

    def __init__(self, step: Scored, table: Table) -> None:
        columns, self.y = step.candidates(table, gaps=False)
        self.k, self._columns = step.k or 1, rescaled(columns, "min-max")
        if self.k >= len(self.y):
            raise CannotApply(f"only {len(self.y) - 1} rows are there to be neighbours: lower `k`")
        self.accuracy = cache(self._accuracy)

    def points(self, subset: Subset) -> Floats:
        return embedded([self._columns[field] for field in sorted(subset)], 2)

    def _accuracy(self, subset: Subset) -> tuple[float, float, float]:
        """The accuracy, and the least and greatest that ties allow."""
        if not subset:
            return (float(np.bincount(self.y).max() / len(self.y)),) * 3
        return scores.leave_one_out(self.points(subset), self.y, self.k)
