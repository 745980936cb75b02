"""Line a student's table up with an expected one, whatever its order, labels and rounding."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.compare.cells import Cells, sheet_cells, table_cells
from grader.compare.numbers import Array, differing
from grader.model.handin import Sheet
from grader.model.table import Table

Indices = NDArray[np.intp]

_MOST_CLASSES = 50


@dataclass(frozen=True)
class Leeway:
    decimals: int = 3
    tolerance: float = 0
    fractional_labels: bool = True  # whether two classes may be called, say, -0.48 and 2.08
    truncated: bool = False  # whether digits were cut off throughout, not rounded


@dataclass(frozen=True, eq=False)
class Comparison:
    """A sheet beside a table. Everything after `agrees` needs the shapes to be equal."""

    sheet: Sheet
    table: Table
    leeway: Leeway

    @cached_property
    def expected(self) -> Cells:
        return table_cells(self.table)

    @cached_property
    def given(self) -> Cells:
        return sheet_cells(self.sheet, self.expected)

    @property
    def same_shape(self) -> bool:
        return self.given.frame.shape == self.expected.frame.shape

    @property
    def width(self) -> int:
        return self.table.fields.shape[1]

    @cached_property
    def has_field(self) -> NDArray[np.bool_]:
        """For each expected field, whether any column has its mean. This gives a quick refusal
        that needs no pairing of columns."""
        means = self.given.profile[:, 2], self.expected.profile[: self.width, 2]
        nearest = np.abs(means[1][:, None] - means[0]).min(axis=1)
        return np.asarray(nearest <= self._slack(self.expected.profile)[: self.width])

    @cached_property
    def agrees(self) -> bool:
        if not self.same_shape or not (self._starts_alike or self._profiles_agree):
            return False
        if not self._differs_in_order.any():
            return True
        drift = np.abs(self.values.mean(axis=0) - self.expected.profile[:, 2])
        if (drift > self._slack(self.expected.profile)).any() or self.rows is None:
            return False
        # Rows were paired by nearness, which could use one row twice: so count the values too.
        ordered = np.sort(self.values, axis=0), np.sort(self.expected.matrix, axis=0)
        return not self.differs.any() and bool(
            (np.abs(ordered[0] - ordered[1]) <= self._slack(self.expected.profile)).all()
        )

    @cached_property
    def columns(self) -> Indices:
        """For each expected column, the student's."""
        straight = np.arange(self.expected.frame.shape[1])
        fields = slice(self.width)
        gaps = np.abs(self.given.profile - self.expected.profile).max(axis=1)
        in_place = (gaps <= self._slack(self.expected.profile))[fields].all()
        if in_place and self._starts_alike:
            return straight
        heads = self.expected.matrix[:64, :, None], self.given.matrix[:64, None, :]
        unlike_heads = (np.abs(heads[0] - heads[1]) > 1e-3 + 1e-4 * np.abs(heads[0])).mean(axis=0)
        rows_in_order = (unlike_heads[fields].min(axis=1) == 0).mean() > 0.9
        if in_place and not rows_in_order and not self._names_moved:
            return straight
        from scipy.optimize import linear_sum_assignment

        # Among columns with one profile, prefer equal first cells, then names, then position.
        cost = np.minimum(profile_distances(self.expected.profile, self.given.profile), 1)
        cost[self.width :] *= 0.01  # the class may be relabelled, so it takes what is left
        cost += 0.02 * unlike_heads * rows_in_order + 1e-7 * np.not_equal.outer(straight, straight)
        if self._names_moved:
            cost += 1e-4 * np.not_equal.outer(self.expected.header or (), self.given.header or ())
        chosen = linear_sum_assignment(cost)[1]
        sound = cost[straight, chosen][fields] < 0.1
        return np.asarray(chosen) if sound.mean() >= 0.5 else straight

    @property
    def _names_moved(self) -> bool:
        theirs, ours = self.given.header or (), self.expected.header or ()
        return theirs != ours and sorted(theirs) == sorted(ours)

    @cached_property
    def rows(self) -> Indices | None:
        """For each of the student's rows the expected one, or None if they are in order."""
        astray = np.flatnonzero(self._differs_in_order.any(axis=1))
        if len(astray) == 0 or self._alike_share < 0.8:
            return None
        nearest = self._nearest_rows(self.values, self.expected.matrix, astray)
        paired = self.values[astray], self.expected.matrix[nearest[astray]]
        wrong = self._differing(*paired).any(axis=1).sum()
        # Rows that differ only in class would find each other; that is no change of order.
        return nearest if wrong < len(astray) and (wrong == 0 or self._moved) else None

    @cached_property
    def values(self) -> Array:
        """The student's cells, in the expected order of columns and with the expected labels."""
        if self.relabelling is None:
            return self._arranged
        values = self._arranged.copy()
        values[:, -1] = pd.Series(values[:, -1]).map(self.relabelling)
        return values

    @cached_property
    def differs(self) -> NDArray[np.bool_]:
        if self.rows is None:
            return self._differs_in_order
        return self._differing(self.values, self.expected.matrix[self.rows])

    @cached_property
    def relabelling(self) -> dict[float, float] | None:
        """The expected label for each of the student's, if they named the classes otherwise."""
        if self.table.labels is None:
            return None
        given, expected = self._arranged[:, -1], self.expected.matrix[:, -1]
        theirs, ours = np.unique(given), np.unique(expected)
        if (
            len(theirs) != len(ours)
            or len(ours) > _MOST_CLASSES
            or np.allclose(theirs, ours, 0, 1e-3)
        ):
            return None
        if (theirs % 1).any() and not (self.leeway.fractional_labels and len(ours) == 2):
            return None
        if self._moved and self._alike_share >= 0.8:
            fields = self._arranged[:, :-1], self.expected.matrix[:, :-1]
            expected = expected[self._nearest_rows(*fields, np.arange(len(expected)))]
        from scipy.optimize import linear_sum_assignment

        together = np.zeros((len(ours), len(ours)))
        np.add.at(together, (np.searchsorted(theirs, given), np.searchsorted(ours, expected)), 1)
        return dict(zip(theirs, ours[linear_sum_assignment(-together)[1]], strict=True))

    @cached_property
    def _arranged(self) -> Array:
        in_order = (np.diff(self.columns) == 1).all()
        return self.given.matrix if in_order else self.given.matrix[:, self.columns]

    @cached_property
    def _differs_in_order(self) -> NDArray[np.bool_]:
        return self._differing(self.values, self.expected.matrix)

    @cached_property
    def _moved(self) -> bool:
        """Whether the fields alone show rows out of place."""
        fields = self._arranged[:, : self.width], self.expected.matrix[:, : self.width]
        return int(self._differing(*fields).any(axis=1).sum()) > 1

    @cached_property
    def _starts_alike(self) -> bool:
        heads = self.given.matrix[:16, : self.width], self.expected.matrix[:16, : self.width]
        return not self._differing(*heads).any()

    @property
    def _profiles_agree(self) -> bool:
        return bool(self.has_field.all()) and self._alike_share == 1

    @cached_property
    def _alike_share(self) -> float:
        """The share of fields that have the expected profile."""
        gaps = np.abs(self.given.profile[self.columns] - self.expected.profile).max(axis=1)
        return float((gaps <= self._slack(self.expected.profile))[: self.width].mean())

    def _slack(self, profile: Array) -> Array:
        """For each column, the most that accepted rounding can move a value."""
        largest = np.minimum(np.abs(profile[:, :2]).max(axis=1), 1e12)
        rounding = (1.06 if self.leeway.truncated else 0.56) * 10.0**-self.leeway.decimals
        return np.asarray(rounding + self.leeway.tolerance + 6e-5 * largest)

    def _differing(self, given: Array, expected: Array) -> NDArray[np.bool_]:
        decimals, tolerance = self.leeway.decimals, self.leeway.tolerance
        return differing(given, expected, decimals, tolerance, truncated=self.leeway.truncated)

    def _nearest_rows(self, given: Array, expected: Array, sought: Indices) -> Indices:
        """A partner for each row. Those not `sought`, and those without one, stay in place."""
        from scipy.spatial import KDTree

        scale = self._slack(self.expected.profile)[: given.shape[1]]
        tree = KDTree(expected / scale, balanced_tree=False)
        # The bound keeps the search quick for rows that have no partner.
        found = tree.query(given[sought] / scale, p=np.inf, distance_upper_bound=1.01)[1]
        partners = np.arange(len(given))
        partners[sought] = np.where(found < len(expected), found, sought)
        return partners


def profile_distances(expected: Array, given: Array) -> Array:
    """How unlike each expected column is to each given one, in units of the expected range."""
    span = np.maximum(expected[:, 1] - expected[:, 0], 0.05)
    return np.asarray(np.abs(expected[:, None] - given).sum(axis=2) / span[:, None])
