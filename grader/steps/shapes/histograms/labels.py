"""What a figure's titles and legend say that each series is."""

import re
from collections.abc import Sequence

import numpy as np

from grader.steps.shapes.histograms.counts import Sample
from grader.steps.shapes.histograms.fitting import Fits, Measured

_CLASS = re.compile(r"(?i)\b(?:class|label)[\s_=:]*([^\W_]+)(?!\s*(?:and|vs|&|/|,\s*\d))")
_FIELD = re.compile(r"(?i)\b(?:field|feature|attribute|column)[\s_#]*(\d{1,6})")


def allowed_by_class(
    series: Sequence[Measured], sample: Sample, *, swapped: bool = False
) -> Fits | None:
    """Which series claims to be which histogram's class. None unless every one is labelled."""
    labels = sample.labels[::-1] if swapped else sample.labels
    said = [class_of(one, sample.labels) for one in series]
    if any(said.count(label) < len(sample.asked) for label in labels):
        return None
    cells = sample.cells(sample.asked)
    return np.array([[label in (None, labels[code]) for _, code in cells] for label in said])


def allowed_by_field(series: Sequence[Measured], sample: Sample) -> Fits | None:
    """Likewise for fields. Only the order of their numbers counts, as some count from 0."""
    said = [set(map(int, _FIELD.findall(one.title))) for one in series]
    numbers = sorted(set().union(*said))
    if any(len(found) != 1 for found in said) or len(numbers) != len(sample.asked):
        return None
    number_of = dict(zip(sorted(sample.asked), numbers, strict=True))
    cells = sample.cells(sample.asked)
    return np.array([[number_of[position] in found for position, _ in cells] for found in said])


def class_of(series: Measured, labels: Sequence[str]) -> str | None:
    said = {series.label, *_CLASS.findall(series.label)}
    if series.company == 1:
        said.update(_CLASS.findall(series.title))
    known = said.intersection(labels)
    return known.pop() if len(known) == 1 else None
