"""Compare histograms that were given as numbers with the expected ones."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.compare.numbers import Array
from grader.steps.locating.vocabulary import named, squash
from grader.steps.shapes.histograms.counts import RANGES, Histogram, Histograms
from grader.steps.shapes.histograms.tables import Typed

Pairs = list[tuple[Typed, Histogram]]

_COARSEST_SHARE = 0.01


def pairings(given: Sequence[Typed], expected: Histograms) -> Iterator[Pairs]:
    """Each way to pair the student's histograms with ours, the one that their labels say first."""
    fields = list(dict.fromkeys(typed.field for typed in given))
    labels = sorted({typed.label for typed in given})
    ours = {(histogram.field, histogram.label): histogram for histogram in expected}
    our_labels = sorted({label for _, label in ours})
    numbers = _field_numbers(fields, expected)
    distinct = len({(typed.field, typed.label) for typed in given})
    if not distinct == len(given) == len(expected) or len(labels) != len(our_labels) or not numbers:
        return
    for order in permutations(our_labels) if len(labels) <= 3 else [our_labels]:
        label_of = dict(zip(labels, order, strict=True))
        yield [(typed, ours[numbers[typed.field], label_of[typed.label]]) for typed in given]


def _field_numbers(fields: Sequence[str], expected: Histograms) -> Mapping[str, int]:
    """By name if they are named, else in the order of their numbers, which may count from 0."""
    names = {histogram.field: [histogram.name] for histogram in expected}
    if len(fields) != len(names):
        return {}
    exact = {squash(name): [number] for number, (name,) in names.items()}
    said = [exact.get(squash(field)) or named(field, names) for field in fields]
    if sorted(said) == sorted([number] for number in names):
        return {field: number for field, (number,) in zip(fields, said, strict=True)}
    digits = [[int(part) for part in re.findall(r"\d{1,6}", field)] for field in fields]
    if all(digits):
        ordered = [field for _, field in sorted(zip(digits, fields, strict=True))]
        return dict(zip(ordered, sorted(names), strict=True))
    return dict(zip(fields, names, strict=True))


def scale_that_fits(
    pairs: Pairs, expected: Histograms, scales: Sequence[str], tolerance: float
) -> str | None:
    """Whether the heights are counts, shares and so on, of each class or of all the rows."""
    rows = sum(h.counts.sum() for h in expected if h.field == expected[0].field)
    for scale, of_all in product(scales, (False, True)):
        if all(_fits(t, h, scale, rows if of_all else h.counts.sum(), tolerance) for t, h in pairs):
            return scale
    return None


def _fits(typed: Typed, histogram: Histogram, scale: str, rows: int, tolerance: float) -> bool:
    if len(typed.heights) != len(histogram.counts):
        return False
    width = histogram.edges[1] - histogram.edges[0]
    whole = {"counts": rows, "shares": 1, "per cent": 100, "densities": 1 / width}[scale]
    given = heights_of(typed) * rows / whole
    units = np.array([height.unit for height in typed.heights])
    allowed = np.minimum(units / whole, _COARSEST_SHARE) * rows / 2
    if scale == "counts":
        allowed = np.minimum(allowed, 0.5)
    counts = histogram.counts
    if histogram.movable is not None:
        surplus = np.cumsum(given - counts)[:-1]
        moved = np.where(surplus > histogram.movable / 2, histogram.movable, 0)
        counts = counts + np.diff([0, *moved, 0])
    return bool((np.abs(given - counts) <= allowed + tolerance + 1e-6 * rows).all())


def are_recounted(pairs: Pairs) -> bool:
    """Whether each is its own field and class, in however many bins it has."""
    for typed, histogram in pairs:
        if (sample := histogram.sample) is None or not (total := heights_of(typed).sum()):
            return False
        cell = (histogram.field - 1, sample.labels.index(histogram.label))
        shapes = np.vstack([sample.shapes(cell, len(typed.heights), span) for span in RANGES])
        gaps = np.abs(shapes / histogram.counts.sum() - heights_of(typed) / total)
        if gaps.max(axis=1).min() > 2 * _COARSEST_SHARE:
            return False
    return True


def gap(pair: tuple[Typed, Histogram]) -> float:
    """How unlike two shapes are, from 0 to 1, whatever their numbers of bins."""
    return float(np.abs(_cumulative(heights_of(pair[0])) - _cumulative(pair[1].counts)).mean())


def _cumulative(heights: NDArray[Any]) -> Array:
    """The share of the rows below each tenth of the range."""
    shares = np.concatenate([[0], np.cumsum(heights)]) / (heights.sum() or 1)
    return np.asarray(np.interp(np.linspace(0, 1, 11), np.linspace(0, 1, len(shares)), shares))


def heights_of(typed: Typed) -> Array:
    return np.array([height.value for height in typed.heights])
