import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from grader.model.errors import CannotApply
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.steps.base import Item, Match, Mistake
from grader.steps.shapes.curve import Coordinate, Coordinates, CurveStep, coordinates_in
from grader.steps.shapes.predictions import Predictions
from grader_reference.columns import Floats
from grader_reference.validation import roc

SCORE_SLIPS = tuple(Mistake(code, slip=code) for code in ("hard_labels", "wrong_class_scored"))
_FALSE = re.compile(r"fpr|false.?pos.*rate|fp.?rate|1 ?[-.] ?spec|^x$")
_TRUE = re.compile(r"tpr|true.?pos.*rate|tp.?rate|sens|recall|hit|^y$")
_AREA_ALLOWED = 0.002  # a solver that stops early swaps a few rows of nearly equal score
_FEWEST_THRESHOLDS = 7


@dataclass(frozen=True, eq=False)
class Rates:
    """A ROC curve's corners, from (0, 0) to (1, 1)."""

    false: Floats
    true: Floats
    rounding: float = 0.0

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.true, self.false))

    @property
    def progress(self) -> Floats:
        """Both rates only rise, so the curve is a function of their sum, even where vertical."""
        return self.false + self.true

    def height(self, progress: Floats) -> Floats:
        return np.interp(progress, self.progress, self.true)


def rates_of(predictions: Predictions, positive: str | float | None, slip: str = "") -> Rates:
    code = predictions.truth.position(positive)
    actual = predictions.truth.codes == code
    if actual.all() or not actual.any():
        name = predictions.truth.names[code]
        raise CannotApply(f"the test rows need both {name!r} and another class: test on more rows")
    scores = predictions.scores[:, code]
    if slip == "hard_labels":
        scores = (predictions.predicted == code) * 1.0
    return Rates(*roc(actual, -scores if slip == "wrong_class_scored" else scores))


class Roc(CurveStep[Rates]):
    """The points of a ROC curve, from a classifier's scores for the test rows."""

    takes = ("predictions",)
    presentations: ClassVar = {"thresholds": ("every score", "a grid")}
    mistakes = SCORE_SLIPS
    usual_names = ("roc", "curve")

    positive: str | float | None = None
    """The positive class. Of two classes, the default is the later in sorted order."""

    def compute(self, predictions: Predictions, *, slip: str = "") -> Rates:
        return rates_of(predictions, self.positive, slip)

    def match(self, given: Coordinates, expected: Rates) -> Match | None:
        for theirs in _curves(given):
            allowed = 2 * min(theirs.rounding, 0.005) + self.tolerance + 1e-9
            at = np.union1d(theirs.progress, expected.progress)
            between = np.trapezoid(np.abs(theirs.height(at) - expected.height(at)), at)
            if between <= _AREA_ALLOWED + allowed / 4:
                return Match({"thresholds": "every score"})
            on_curve = np.abs(theirs.true - expected.height(theirs.progress)).max() <= allowed
            enough = len(np.unique(theirs.progress)) >= _FEWEST_THRESHOLDS
            if on_curve and enough and "a grid" in self.accepted("thresholds"):
                return Match({"thresholds": "a grid"})
        return None

    def doubt(self, given: Coordinates, expected: Rates) -> Note | None:
        return None if any(_curves(given)) else Note("no_curve")

    def differences(self, given: Coordinates, expected: Rates) -> Sequence[Note]:
        notes = [Note("area", {"given": c.area}, {"area": expected.area}) for c in _curves(given)]
        return notes[:1]

    def likeness(self, sheet: Sheet, expected: Rates, inputs: Sequence[Any]) -> float:
        given = coordinates_in(sheet)
        return 0.99 if self.match(given, expected) else 0.4 * any(_curves(given))

    def write(self, item: Item, value: Rates) -> pd.DataFrame:
        return pd.DataFrame({"fpr": value.false, "tpr": value.true})

    def exhibit(self, item: Item, value: Rates) -> Sequence[Exhibit]:
        return [_chart(value, "The ROC curve. Guessing would follow the diagonal.")]

    def contrast(
        self, item: Item, given: Coordinates, expected: Rates
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        return [_chart(theirs) for theirs in _curves(given)][:1], [_chart(expected)]


def _curves(given: Coordinates) -> Iterator[Rates]:
    """Each pair of columns that can be read as a curve. Headings, if there are any, decide."""
    shares = [share for column in given if (share := _as_share(column))]
    across = [c for c in shares if _FALSE.search(c.name)]
    across += [Coordinate("", 1 - c.values) for c in shares if c.name.startswith("spec")]
    up = [c for c in shares if _TRUE.search(c.name)]
    pairs = [(across[0], up[0])] if across and up else list(permutations(shares[:4], 2))
    for false, true in pairs:
        if len(false.values) != len(true.values):
            continue
        order = np.argsort(false.values + true.values)
        x, y = (np.concatenate([[0], c.values[order], [1]]) for c in (false, true))
        if min(np.diff(x).min(), np.diff(y).min()) >= -1e-9:
            yield Rates(x, y, max(false.rounding, true.rounding))


def _as_share(column: Coordinate) -> Coordinate | None:
    if np.isclose(column.values.max(), 100):
        column = Coordinate(column.name, column.values / 100)
    return column if 0 <= column.values.min() <= column.values.max() <= 1 else None


def _chart(rates: Rates, caption: str = "") -> Chart:
    kept = np.unique(np.linspace(0, len(rates.true) - 1, 400).astype(int))
    curve = Series("line", tuple(rates.true[kept]), tuple(rates.false[kept]), "Model")
    series = (curve, Series("line", (0, 1), (0, 1), "Guessing"))
    return Chart((Panel("", series, "False positive rate", "True positive rate"),), caption=caption)
