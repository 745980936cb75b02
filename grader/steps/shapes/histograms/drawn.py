"""Decides what the histograms in a student's figures show.

A measurement can fail where the figure is right, so a figure is wrong only if it is shown to be
something else. Whatever is left goes to review.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.model.findings import Note, Verdict
from grader.model.table import Table
from grader.steps.shapes.histograms.counts import EACH_CLASS, RANGES, Counts, Sample
from grader.steps.shapes.histograms.fitting import Fits, Fitter, Measured, paired
from grader.steps.shapes.histograms.labels import allowed_by_class, allowed_by_field, class_of

MOST_SETS = 3  # times the histograms asked for: among more, some would fit by chance
_USUAL_BINS = (10, 15, 20, 25, 30)
_FINE_ENOUGH = 12  # a series' tallest bar, over its error
_SHARP = 18
_HAIRLINE = 0.05  # of the width of a plot
_MOST_FIELDS = 300  # that are searched for the ones drawn
_MOST, _FEW = 0.7, 0.4  # shares of the histograms


@dataclass(frozen=True)
class Outcome:
    """`shown` pairs a series with the histogram, by its place, that it should have been."""

    verdict: Verdict
    note: Note | None = None
    mistake: str | None = None
    span: str = ""
    shown: tuple[tuple[Measured | None, int], ...] = ()
    used: tuple[Measured, ...] = ()  # the series that earned the mark
    reversed: bool = False  # the classes come last first, and no text says which is which


@dataclass(eq=False)
class Drawn:
    """The series in some figures. If `complete`, the figures hold nothing else."""

    series: tuple[Measured, ...]
    complete: bool
    datasets: int = 1  # that the figures may be of
    _outcomes: dict[tuple[Table, tuple[str, ...]], Outcome] = field(
        default_factory=dict, repr=False
    )

    @cached_property
    def fitter(self) -> Fitter:
        return Fitter(self.series)

    def judged(self, sample: Sample, spans: Sequence[str]) -> Outcome:
        if (key := (sample.table, tuple(spans))) not in self._outcomes:
            self._outcomes[key] = _Judge(self, sample).outcome(spans)
        return self._outcomes[key]

    def is_right(self, sample: Sample) -> bool:
        """Under any convention."""
        return (
            self.share_that_fits(sample) > _MOST
            and self.judged(sample, RANGES).verdict is Verdict.CORRECT
        )

    def contradicts_labels(self, sample: Sample) -> bool:
        """Whether the labelled series are mostly of another class than they say."""
        fits = _Judge(self, sample).fits(RANGES).reshape(-1, len(sample.asked), len(sample.labels))
        agree = [
            bool(own[:, sample.labels.index(said)].any())
            for own, series in zip(fits, self.series, strict=True)
            if own.any() and (said := class_of(series, sample.labels))
        ]
        return agree.count(False) >= max(2, len(agree) / 3)

    def holds(self, sample: Sample) -> bool:
        """Whether all of this data's histograms are among the series."""
        return self.share_that_fits(sample) == 1 and _Judge(self, sample).is_conclusive(RANGES)

    def share_that_fits(self, sample: Sample) -> float:
        return len(paired(_Judge(self, sample).fits(RANGES))) / len(sample.cells(sample.asked))


class _Judge:
    def __init__(self, drawn: Drawn, sample: Sample) -> None:
        self.drawn, self.series, self.sample = drawn, drawn.series, sample
        self.cells = sample.cells(sample.asked)
        self.wanted = len(self.cells)

    def shapes(
        self, spans: Sequence[str], bins: int = 0, fields: Sequence[int] = ()
    ) -> list[Counts]:
        sample = self.sample
        return [
            np.vstack([sample.shapes(cell, bins or sample.bins, span) for span in spans])
            for cell in sample.cells(fields or sample.asked)
        ]

    def fits(self, spans: Sequence[str]) -> Fits:
        return self.drawn.fitter.fits(self.shapes(spans))

    def outcome(self, spans: Sequence[str]) -> Outcome:
        fits = self.fits(spans)
        pairs = paired(fits)
        if len(self.series) > MOST_SETS * self.wanted * self.drawn.datasets:
            return Outcome(Verdict.REVIEW, Note("figure_crowded", {"count": len(self.series)}))
        if len(pairs) == self.wanted:
            used = tuple(self.series[row] for row in pairs.values())
            firsts = range(0, self.wanted, len(self.sample.labels))
            late = sum(pairs[first] > pairs.get(first + 1, len(fits)) for first in firsts)
            unlabelled = allowed_by_class(self.series, self.sample) is None
            is_reversed = unlabelled and late > len(firsts) / 2
            return replace(self._all_present(fits, spans), used=used, reversed=is_reversed)
        if EACH_CLASS in spans and self._all_but_hairlines():
            return Outcome(Verdict.CORRECT, span=EACH_CLASS, used=self.series)
        # A near miss, under any convention, rules out every charge but that of a missing plot.
        near = len(paired(self.drawn.fitter.fits(self.shapes(RANGES), nearly=True)))
        outcome = self._missing(pairs)
        if outcome is None and near < self.wanted:
            outcome = self._other_bins(near) or self._other_fields(near) or self._invented(near)
        facts = {"matched": len(pairs), "wanted": self.wanted, "count": len(self.series)}
        outcome = outcome or Outcome(Verdict.REVIEW, Note("figure_unsure", facts))
        return replace(outcome, shown=outcome.shown or self._unpaired(pairs))

    def _unpaired(self, pairs: dict[int, int]) -> tuple[tuple[Measured | None, int], ...]:
        """What is left on each side. In every usual layout, the ends go together."""
        columns = [column for column in range(self.wanted) if column not in pairs]
        plain = [one for one in self._plain() if len(one.heights) <= 2 * self.sample.bins]
        rest = [
            one if one in plain else None
            for row, one in enumerate(self.series)
            if row not in pairs.values()
        ]
        ends = (0, -1) if len(columns) > 1 else (0,)
        return tuple((rest[end] if len(rest) > -end else None, columns[end]) for end in ends)

    def is_conclusive(self, spans: Sequence[str]) -> bool:
        """Whether half the fits are sharp, and made-up shapes would not have fitted as well."""
        sharp = Fitter(self.series, _SHARP, most_obscured=0.15).fits(self.shapes(spans))
        decoys = np.random.default_rng(0).dirichlet([1] * self.sample.bins, (self.wanted, 4))
        by_chance = len(paired(self.drawn.fitter.fits(list(decoys))))
        return len(paired(sharp)) >= self.wanted / 2 and by_chance <= _MOST * self.wanted

    def _all_present(self, fits: Fits, spans: Sequence[str]) -> Outcome:
        if not self.is_conclusive(spans):
            return Outcome(Verdict.REVIEW, Note("figure_too_small"))
        fields = allowed_by_field(self.series, self.sample)
        classes = allowed_by_class(self.series, self.sample)
        claimed = np.ones_like(fits)
        for said in (fields, classes):
            claimed &= True if said is None else said
        if self._covers(fits & claimed):
            alone = (span for span in spans if self._covers(self.fits([span])))
            return Outcome(Verdict.CORRECT, span=next(alone, "mixed"))
        swapped = allowed_by_class(self.series, self.sample, swapped=True)
        if swapped is not None and len(self.sample.labels) == 2 and self._covers(fits & swapped):
            near = self.drawn.fitter.fits(self.shapes(RANGES), nearly=True)
            if not self._covers(near & claimed):
                crossed = paired(fits & swapped)
                shown = tuple((self.series[crossed[1 - column]], column) for column in (0, 1))
                return _wrong("classes_swapped", shown)
        return Outcome(Verdict.REVIEW, Note("figure_labels_differ"))

    def _all_but_hairlines(self) -> bool:
        """On axes shared with a class of far greater range, a class's bars are too thin to see."""
        sample = self.sample
        visible = [
            np.ptp(sample.values(c)) > _HAIRLINE * np.ptp(sample.column(c[0])) for c in self.cells
        ]
        plots = sum(1 / one.company for one in self.series)
        if all(visible) or len(self.series) != sum(visible) or round(plots) != len(sample.asked):
            return False
        sharp = Fitter(self.series, _FINE_ENOUGH).fits(self.shapes([EACH_CLASS]))
        return len(paired(sharp[:, visible])) == len(self.series) and self.is_conclusive(RANGES)

    def _covers(self, fits: Fits) -> bool:
        return len(paired(fits)) == self.wanted

    def _missing(self, pairs: dict[int, int]) -> Outcome | None:
        """Whole plots are absent. A series that is absent from a plot may only be hidden."""
        classes = len(self.sample.labels)
        company = {one.company for one in self.series}
        if not self.drawn.complete or len(pairs) != len(self.series) or company - {1, classes}:
            return None
        if len(company) != 1 or len(pairs) <= len(self.sample.asked):
            return None
        facts = {"count": len(pairs), "wanted": self.wanted}
        return Outcome(Verdict.WRONG, Note("histogram_count", facts))

    def _other_bins(self, near: int) -> Outcome | None:
        seen = {len(one.heights) for one in self.series}
        best: tuple[int, dict[int, int]] = (0, {})
        for bins in sorted(seen.union(_USUAL_BINS) - {0, 1, self.sample.bins}):
            pairs = paired(self.drawn.fitter.fits(self.shapes(RANGES, bins)))
            best = max(best, (bins, pairs), key=lambda found: len(found[1]))
            if len(pairs) == self.wanted:
                break
        bins, pairs = best
        all_fit = len(pairs) == self.wanted and near <= self.wanted - 2
        if all_fit or (len(pairs) >= _MOST * self.wanted and near <= _FEW * self.wanted):
            shown = [(self.series[row], column) for column, row in sorted(pairs.items())]
            shown.sort(
                key=lambda pair: abs(len(pair[0].heights) - bins)
            )  # no empty bins at the ends
            return _wrong("wrong_bin_count", tuple(shown), bins=[bins])
        # A tool that chooses its own bins chooses differently for each plot.
        excess = [one for one in self._plain() if _has_more_bins(one, self.sample.bins)]
        is_set = len(self.series) == self.wanted and near <= _FEW * self.wanted
        if is_set and len(excess) >= _MOST * self.wanted and not self._comes_from_data():
            return _wrong("wrong_bin_count", bins=[])
        return None

    def _other_fields(self, near: int) -> Outcome | None:
        """Every series is a histogram of this table, but of a field that was not asked for."""
        asked, classes = self.sample.asked, len(self.sample.labels)
        margin = 1 if all(map(_is_telling, self.series)) else classes
        if len(self.series) != self.wanted or near > self.wanted - margin:
            return None
        fields = self.sample.countable[:_MOST_FIELDS]
        for shift in (1, -1):
            moved = [position + shift for position in asked]
            shapes = self.shapes(RANGES, fields=moved) if set(moved) <= set(fields) else []
            if shapes and self._covers(self.drawn.fitter.fits(shapes)):
                return _wrong("wrong_fields", drawn=[position + 1 for position in moved])
        # Among so many fields, a series with few bars would find one to fit by chance.
        others = [position for position in fields if position not in asked]
        fits = self.drawn.fitter.fits(self.shapes(RANGES[:2], fields=[*asked, *others]))
        fits[:, self.wanted :] &= np.array([[_is_telling(one)] for one in self.series])
        drawn = []
        for place, position in enumerate([*asked, *others]):
            if len(own := paired(fits[:, place * classes : (place + 1) * classes])) == classes:
                fits[list(own.values())] = False
                drawn.append(position + 1)
        return _wrong("wrong_fields", drawn=sorted(drawn)) if len(drawn) == len(asked) else None

    def _invented(self, near: int) -> Outcome | None:
        plain = [one for one in self._plain() if 3 <= len(one.heights) <= self.sample.bins]
        if len(self.series) != self.wanted or len(plain) < _MOST * self.wanted:
            return None
        if near > _FEW * self.wanted or self._comes_from_data():
            return None
        return Outcome(Verdict.WRONG, Note("not_this_data", {"wanted": self.wanted}))

    def _plain(self) -> list[Measured]:
        """The series that were seen clearly, in a plot of the usual kind."""
        return [
            one
            for one in self.series
            if one.readings and not one.readings[0].obscured
            if one.company in (1, len(self.sample.labels))
            if max(one.heights) >= _FINE_ENOUGH * one.readings[0].error
        ]

    def _comes_from_data(self) -> bool:
        """Whether the bars are these counts in another guise, which a person should judge."""
        fitter, shapes = self.drawn.fitter, self.shapes(RANGES)
        guises: list[Callable[[], Fits]] = [
            lambda: fitter.in_order(shapes),  # a log axis, or one that does not start at 0
            lambda: fitter.fits([np.cumsum(rows, axis=1) for rows in shapes], nearly=True),
            lambda: fitter.fits([np.sort(rows)[:, ::-1] for rows in shapes]),
            lambda: fitter.fits([rows[:, ::-1] for rows in shapes]),
            lambda: fitter.fits(self._shares_of_each_bin(), nearly=True),
            lambda: fitter.fits([self._with_other_edges(cell) for cell in self.cells]),
        ]
        return any(len(paired(guise())) > self.wanted / 2 for guise in guises)

    def _shares_of_each_bin(self) -> list[NDArray[np.float64]]:
        counts = np.array([rows[:1] for rows in self.shapes(RANGES[:1])])
        by_field = counts.reshape(len(self.sample.asked), len(self.sample.labels), 1, -1)
        shares = by_field / np.maximum(by_field.sum(axis=1, keepdims=True), 1)
        return list(shares.reshape(counts.shape))

    def _with_other_edges(self, cell: tuple[int, int]) -> Counts:
        """Counts over ranges that were rounded, padded or trimmed."""
        values = np.sort(self.sample.values(cell))
        column = self.sample.column(cell[0])
        beyond = np.linspace(-0.2, 0.3, 26)
        starts = column.min() - beyond * np.ptp(column), values[0] - beyond * np.ptp(values)
        stops = column.max() + beyond * np.ptp(column), values[-1] + beyond * np.ptp(values)
        ends = [pair for both in zip(starts, stops, strict=True) for pair in product(*both)]
        ends += product(np.percentile(column, [0, 1, 5]), np.percentile(column, range(90, 100)))
        start, stop = np.transpose(ends)
        edges = np.linspace(start, stop, self.sample.bins + 1, axis=1)
        return np.diff(np.searchsorted(values, edges - 1e-9 * np.ptp(column)))


def _wrong(mistake: str, shown: tuple[tuple[Measured, int], ...] = (), **facts: Any) -> Outcome:
    return Outcome(Verdict.WRONG, Note(mistake, facts), mistake, shown=shown)


def _has_more_bins(series: Measured, bins: int) -> bool:
    """Plainly more, and too wide to be the steps in a sloping line."""
    bars = series.readings[0]
    present = [height for height in bars.heights if height]
    steps = sum(abs(one - other) > 2 * bars.error for one, other in pairwise(present))
    fewest = min(len(reading.heights) for reading in series.readings)
    return steps > bins and bins < fewest and bars.width >= 8


def _is_telling(series: Measured) -> bool:
    return sum(height > 0 for height in series.heights) >= 3
