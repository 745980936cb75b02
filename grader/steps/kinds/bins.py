import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from grader.compare.cells import sheet_cells, table_cells
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.readers.answers.cut_lists import numbers_in_label
from grader.steps.base import Item, Mistake, Way
from grader.steps.columns import sample, with_gaps
from grader.steps.locating.vocabulary import squash
from grader.steps.modelling import OnFields
from grader.steps.shapes.binned import Binned, binned, fields_to_bin
from grader.steps.shapes.open_table import OpenTableStep, as_sheet, with_columns
from grader_reference import binning
from grader_reference.columns import Codes, Floats


class Bins(OnFields, OpenTableStep):
    """Replace numeric fields with bins of equal width or of equal frequency.

    A bin may have any label: a number, an interval, a word or its mean.
    """

    conventions: ClassVar = {"closed": ("right", "left"), "cuts": ("quantiles", "between values")}
    mistakes = (
        Mistake("not_binned", slip="none"),
        Mistake("other_binning", slip="method"),
        Mistake("one_bin_too_many", slip="more"),
        Mistake("one_bin_too_few", slip="fewer"),
        Mistake("tool_default_bins", slip="5"),
        Mistake("tool_default_bins", slip="10"),
        Mistake("width_from_zero", slip="zero"),
        Mistake("lowest_value_lost", slip="lowest"),
    )
    usual_names = ("bins", "binned", "binning", "discretised")

    method: Literal["equal-width", "equal-frequency"] = "equal-width"
    """How to place the cuts. Equal values at a cut may go to either side."""
    bins: int = Field(default=3, ge=2, le=100)
    """How many bins each field has."""

    def ways(self) -> Iterable[Way]:
        if self.method == "equal-frequency":
            return super().ways()
        return [{"closed": side} for side in self.accepted("closed")]

    def slips(self) -> Iterable[Mistake]:
        possible = {"fewer": self.bins > 2, "zero": self.method == "equal-width"}
        possible |= {str(count): abs(count - self.bins) > 1 for count in (5, 10)}
        return [slip for slip in self.mistakes if possible.get(slip.way["slip"], True)]

    def compute(
        self,
        table: Table,
        *,
        closed: binning.Side = "right",
        cuts: str = "quantiles",
        slip: str = "",
    ) -> Table:
        if slip == "none":
            return Table(table.fields, table.labels)
        count = int(slip) if slip.isdigit() else self.bins + (slip == "more") - (slip == "fewer")
        by_width = (self.method == "equal-width") != (slip == "method")
        found, limits = {}, {}
        for name in fields_to_bin(self, table):
            values = sample(table, name, least=self.bins)
            if by_width:
                found[name] = binning.equal_width(np.append(values, [0] * (slip == "zero")), count)
                low, high = (
                    binning.bin_of(values, found[name], side) for side in ("right", "left")
                )
            else:
                by_rest = cuts == "between values"
                rule = binning.equal_shares_of_the_rest if by_rest else binning.equal_frequency
                found[name] = rule(values, count)
                low, high = binning.equal_frequency_limits(values, count)
            if not self.accept.keys() & self.conventions.keys() and slip != "lowest":
                limits[name] = low, high
        value = binned(table, found, closed)
        fields = value.fields
        for name in found if slip == "lowest" else ():
            values = with_gaps(table, name)
            fields = fields.assign(**{name: fields[name].mask(values == np.nanmin(values))})
        return _Verifiable(fields, table.labels, table, found, limits)

    def is_open(self, expected: Table) -> bool:
        return isinstance(expected, _Verifiable) and (
            any((low != high).any() for low, high in expected.limits.values())
        )

    def settle(self, given: Sheet, expected: Table) -> tuple[Sheet, Table]:
        if not isinstance(expected, _Verifiable):
            return given, expected
        cells = sheet_cells(given, table_cells(expected))
        theirs, ours = cells.frame.reset_index(drop=True), expected.fields.copy()
        places: dict[str, Any] = {}
        theirs = theirs.set_axis(range(theirs.shape[1]), axis=1)
        titles = cells.header or ("",) * theirs.shape[1]
        for name in expected.cuts:
            values = with_gaps(expected.source, name)
            free = [n for n in theirs if n not in places.values()]
            if (place := _column_for(name, values, theirs, titles, free, expected)) is None:
                return given, expected
            places[name] = place
            theirs[place] = _numbered(theirs[place], values, ours[name])
            if expected.allows(name, theirs[place].to_numpy()):
                ours[name] = theirs[place]
        if theirs.shape[1] == expected.frame.shape[1]:
            return as_sheet(given, theirs, cells.header), Table(ours, expected.labels)
        # With other columns added or left out, only the bins are judged, row by row.
        rows = {"row number": np.arange(len(ours)) + 0.5}
        theirs = theirs[list(places.values())].assign(**rows)
        return as_sheet(given, theirs, (*places, *rows)), Table(ours[list(places)].assign(**rows))

    def adopt(self, given: Sheet, expected: Table, matched: bool) -> Table | None:
        own = super().adopt(given, expected, matched)
        if own is None or own.names[-1] != "row number":
            return own
        return with_columns(expected, {name: own.fields[name] for name in own.names[:-1]})

    def exhibit(self, item: Item, value: Table) -> Sequence[Exhibit]:
        assert isinstance(value, Binned)
        panels = []
        for name, cuts in list(value.cuts.items())[:6]:
            known = sample(value.source, name)
            edges = [f"{edge:.5g}" for edge in (known.min(), *cuts, known.max())]
            labels = tuple(f"{low}–{high}" for low, high in pairwise(edges))
            counts = np.bincount(value.fields[name].dropna().astype(int), minlength=len(edges))
            panels.append(
                Panel(name, (Series("bars", tuple(counts[1:].tolist())),), "", "Rows", labels)
            )
        return [Chart(tuple(panels), min(len(panels), 2), f"{item.title}: the rows in each bin")]


@dataclass(frozen=True, eq=False)
class _Verifiable(Binned):
    """`limits` has the lowest and the highest right bin, from 0, for each known value."""

    limits: Mapping[str, tuple[Codes, Codes]] = field(default_factory=dict)

    def allows(self, name: str, bins: Floats) -> bool:
        known = ~np.isnan(values := with_gaps(self.source, name))
        if name not in self.limits or (np.isnan(bins) == known).any():
            return False
        (low, high), theirs = self.limits[name], bins[known].astype(np.intp) - 1
        inside = bool(((low <= theirs) & (theirs <= high)).all())
        return inside and binning.is_ordered(values[known], theirs)


def _column_for(
    name: str,
    values: Floats,
    frame: pd.DataFrame,
    titles: Sequence[str],
    free: Sequence[Any],
    expected: Table,
) -> Any:
    """The student's column of bins: one whose labels follow the field, or else by its name."""
    ranks, most = pd.Series(values).rank(), max(10, 2 * expected.fields[name].nunique())
    scores = {}
    for place in (n for n in free if frame[n].nunique() <= most):
        unexplained = (ranks - ranks.groupby(frame[place]).transform("mean")).var() / ranks.var()
        follows = unexplained < 0.5 and (frame[place] != values).any()
        is_named = squash(name) in squash(titles[place])
        if follows or is_named or (not any(titles) and place == expected.position(name)):
            scores[place] = (follows, is_named, -unexplained)
    return max(scores, key=scores.__getitem__, default=None)


def _numbered(labels: "pd.Series[Any]", values: Floats, ours: "pd.Series[Any]") -> Floats:
    """Our bin numbers for the student's labels, which are put in order by their rows' values
    or, if the rows were moved, by the numbers in them."""
    codes, names = pd.factorize(labels)
    order = pd.Series(values).groupby(codes).mean().reindex(range(len(names))).to_numpy()
    known = (codes >= 0) & ~np.isnan(values)
    if not binning.is_ordered(values[known], order.argsort().argsort()[codes[known]]):
        written = [numbers_in_label(re.sub(r"(?i)-inf|<", "-1e99 ", str(n))) for n in names]
        order = np.array([each[0] for each in written]) if all(written) else order
    used = np.sort(ours.dropna().unique())
    numbers = used if len(used) == len(names) else np.arange(1, len(names) + 1)
    return np.asarray(np.append(numbers[order.argsort().argsort()], np.nan)[codes])
