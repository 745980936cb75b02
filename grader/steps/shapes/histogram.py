"""Steps whose answer is a set of histograms, one for each field and class."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.compare.numbers import Array
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.steps.base import Context, Item, Match, Step
from grader.steps.shapes.histogram_tables import Bars, read_histograms
from grader.steps.vocabulary import squash, with_synonyms

_COARSEST_SHARE = 0.01
_PANELS_SHOWN = 2


@dataclass(frozen=True, eq=False)
class Histogram:
    field: int  # from 1
    name: str
    label: str
    edges: Array
    counts: NDArray[np.int64]
    movable: NDArray[np.int64] | None = None  # rows on each inner edge, which may go one bin down


Histograms = tuple[Histogram, ...]
Pairs = list[tuple[Bars, Histogram]]


class HistogramStep(Step[Histograms, tuple[Bars, ...]]):
    filed = True
    in_report = True
    usual_names = with_synonyms("histograms")
    flaws = ("wrong_bin_count", "classes_swapped")
    presentations: ClassVar = {"heights": ("counts", "shares", "per cent", "densities")}

    def likeness(self, sheet: Sheet, expected: Histograms, inputs: Sequence[Any]) -> float:
        if not sheet.grid or len(sheet.grid) > 30 * len(expected):
            return 0.0
        given = read_histograms(sheet.grid)
        if len(given) != len(expected):
            return 0.0
        pairs = next(_pairings(given, expected), [])
        gaps = [np.abs(_cumulative(_heights(b)) - _cumulative(h.counts)).mean() for b, h in pairs]
        return float(np.exp(-4 * np.mean(gaps))) if gaps else 0.0

    def read(self, item: Item, sheet: Sheet, context: Context) -> tuple[Bars, ...]:
        return read_histograms(sheet.grid)

    def match(self, given: tuple[Bars, ...], expected: Histograms) -> Match | None:
        for pairs in _pairings(given, expected):
            if heights := self._scale_that_fits(pairs):
                crossed = {b.label for b in given} == {h.label for h in expected} and any(
                    bars.label != histogram.label for bars, histogram in pairs
                )
                return Match({"heights": heights}, flaw="classes_swapped" if crossed else None)
        sizes = {len(bars.heights) for bars in given}
        if len(given) == len(expected) and len(expected[0].counts) not in sizes:
            note = Note("wrong_bin_count", {"bins": sorted(sizes)})
            return Match(notes=(note,), flaw="wrong_bin_count")
        return None

    def _scale_that_fits(self, pairs: Pairs) -> str | None:
        rows = sum(h.counts.sum() for _, h in pairs if h.field == pairs[0][1].field)
        for heights in self.accepted("heights"):
            for of_all in (False, True):
                if all(
                    self._fits(bars, h, heights, rows if of_all else h.counts.sum())
                    for bars, h in pairs
                ):
                    return str(heights)
        return None

    def _fits(self, bars: Bars, histogram: Histogram, heights: str, rows: int) -> bool:
        if len(bars.heights) != len(histogram.counts):
            return False
        width = histogram.edges[1] - histogram.edges[0]
        whole = {"counts": rows, "shares": 1, "per cent": 100, "densities": 1 / width}[heights]
        given = _heights(bars) * rows / whole
        units = np.array([height.unit for height in bars.heights])
        allowed = (
            np.minimum(units / whole, _COARSEST_SHARE) * rows / 2 + self.tolerance + 1e-6 * rows
        )
        counts = histogram.counts
        if histogram.movable is not None:
            surplus = np.cumsum(given - counts)[:-1]
            moved = np.where(surplus > histogram.movable / 2, histogram.movable, 0)
            counts = counts + np.diff([0, *moved, 0])
        return bool((np.abs(given - counts) <= allowed).all())

    def differences(self, given: tuple[Bars, ...], expected: Histograms) -> Sequence[Note]:
        if len(given) != len(expected):
            return [Note("histogram_count", {"count": len(given), "wanted": len(expected)})]
        notes = []
        for bars, histogram in _most_unlike(given, expected)[:1]:
            shown = ", ".join(height.text for height in bars.heights[:12])
            facts = {"field": histogram.field, "label": bars.label, "heights": shown}
            right = ", ".join(map(str, histogram.counts))
            notes.append(Note("bars_differ", facts, {"right": right}))
        return notes

    def write(self, item: Item, value: Histograms) -> pd.DataFrame:
        bins = [f"bin {number + 1}" for number in range(len(value[0].counts))]
        rows = [(histogram.field, histogram.label, *histogram.counts) for histogram in value]
        return pd.DataFrame(rows, columns=["field", "class", *bins])

    def exhibit(self, item: Item, value: Histograms) -> Sequence[Exhibit]:
        return [Chart(tuple(map(_panel, value)), columns=len({h.label for h in value}))]

    def contrast(
        self, item: Item, given: tuple[Bars, ...], expected: Histograms
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        worst = _most_unlike(given, expected)[:_PANELS_SHOWN]
        theirs = tuple(
            Panel(
                _title(histogram),
                (Series("bars", tuple(_heights(bars)), label=f"class {histogram.label}"),),
                "bin",
                "height",
                tuple(str(number + 1) for number in range(len(bars.heights))),
            )
            for bars, histogram in worst
        )
        ours = tuple(_panel(histogram) for _, histogram in worst)
        return ([Chart(theirs, len(worst))], [Chart(ours, len(worst))]) if worst else ([], [])


def _pairings(given: Sequence[Bars], expected: Histograms) -> Iterator[Pairs]:
    """Each way to pair the student's histograms with ours, the one that their labels say first."""
    fields = list(dict.fromkeys(bars.field for bars in given))
    labels = sorted({bars.label for bars in given})
    ours = {(histogram.field, histogram.label): histogram for histogram in expected}
    our_labels = sorted({label for _, label in ours})
    numbers = _field_numbers(fields, expected)
    if len(given) != len(expected) or len(labels) != len(our_labels) or numbers is None:
        return
    for order in permutations(our_labels) if len(labels) <= 3 else [our_labels]:
        label_of = dict(zip(labels, order, strict=True))
        yield [(bars, ours[numbers[bars.field], label_of[bars.label]]) for bars in given]


def _field_numbers(fields: Sequence[str], expected: Histograms) -> Mapping[str, int] | None:
    """By name if they are named, else in the order of their numbers, which may count from 0."""
    by_name = {squash(histogram.name): histogram.field for histogram in expected}
    numbers = list(dict.fromkeys(histogram.field for histogram in expected))
    if len(fields) != len(numbers):
        return None
    if all(squash(field) in by_name for field in fields):
        return {field: by_name[squash(field)] for field in fields}
    digits = [re.findall(r"\d{1,6}", field) for field in fields]
    if all(digits):
        fields = [f for _, f in sorted(zip([int(d[0]) for d in digits], fields, strict=True))]
    return dict(zip(fields, numbers, strict=True))


def _most_unlike(given: Sequence[Bars], expected: Histograms) -> Pairs:
    def gap(pair: tuple[Bars, Histogram]) -> float:
        return float(np.abs(_cumulative(_heights(pair[0])) - _cumulative(pair[1].counts)).sum())

    return sorted(next(_pairings(given, expected), []), key=gap, reverse=True)


def _cumulative(heights: NDArray[Any]) -> Array:
    """The share of the rows below each tenth of the range, whatever the number of bins."""
    shares = np.concatenate([[0], np.cumsum(heights)]) / (heights.sum() or 1)
    return np.asarray(np.interp(np.linspace(0, 1, 11), np.linspace(0, 1, len(shares)), shares))


def _heights(bars: Bars) -> Array:
    return np.array([height.value for height in bars.heights])


def _title(histogram: Histogram) -> str:
    return f"Field {histogram.field}, class {histogram.label}"


def _panel(histogram: Histogram) -> Panel:
    counts, edges = tuple(histogram.counts.tolist()), tuple(histogram.edges.tolist())
    series = Series("bins", counts, edges, f"class {histogram.label}")
    return Panel(_title(histogram), (series,), histogram.name, "rows")
