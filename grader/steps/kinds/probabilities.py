from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from grader.compare.numbers import differing
from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.readers.answers.row_lists import Listed
from grader.steps.base import Item, Match, Mistake
from grader.steps.kinds.logistic_regression import Setting
from grader.steps.modelling import Classes
from grader.steps.shapes.figures.step import Figures
from grader.steps.shapes.predictions import ROWS_SHOWN, Predictions
from grader.steps.shapes.row_list import Lists, RowListStep
from grader_reference.columns import Floats
from grader_reference.regression import probability

_SOLVER_SLACK = 0.003  # scikit-learn stops a little short of the best fit


@dataclass(frozen=True, eq=False)
class Scored(Predictions):
    """Predictions of one class against the rest. `listed` is what is handed in for each row."""

    positive: int = 1
    listed: Floats | None = None

    @property
    def values(self) -> Floats:
        return self.scores[:, self.positive] if self.listed is None else self.listed


def _scored(truth: Classes, positive: int, chances: Floats, first_row: int) -> Scored:
    scores = np.column_stack([1 - chances, chances][:: 1 if positive else -1])
    plain = Predictions.by_score(truth, slice(None), scores)
    close = np.abs(chances - 0.5) <= _SOLVER_SLACK
    possible = plain.possible | close[:, None]
    return Scored(truth, plain.predicted, possible, scores, first_row, positive)


class Probabilities(RowListStep[Scored]):
    """Each test row's probability of the positive class, under a logistic regression."""

    takes = ("logistic regression",)
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("log_odds_given", "odds_given", "wrong_class_scored", "hard_labels")
    )
    usual_names = ("probabilities", "probability", "proba", "probs", "scores")
    headings = "$^"

    def compute(self, coefficients: Figures, *, slip: str = "") -> Scored:
        setting: Setting = coefficients.source.about
        columns = [column.take(setting.testing) for column in setting.columns]
        log_odds = coefficients.source.model.predict(columns) * (-1) ** setting.modelled_other
        chances = probability(log_odds)
        truth = Classes(setting.classes.names, setting.classes.codes[setting.testing])
        positive = setting.positive
        if len(truth.names) > 2:
            names = (f"not {truth.names[positive]}", truth.names[positive])
            truth, positive = Classes(names, (truth.codes == positive).astype(np.intp)), 1
        listed = {
            "log_odds_given": log_odds,
            "odds_given": np.exp(np.minimum(log_odds, 700)),
            "wrong_class_scored": 1 - chances,
            "hard_labels": (chances > 0.5) * 1.0,
        }.get(slip)
        return replace(_scored(truth, positive, chances, setting.testing.start or 0), listed=listed)

    def length(self, expected: Scored) -> int:
        return len(expected.predicted)

    def plausible(self, listed: Listed, expected: Scored) -> bool:
        return listed.numbers is not None and bool(np.isfinite(listed.numbers).all())

    def _readings(self, given: Lists, expected: Scored) -> list[Floats]:
        """Each numeric list, as it is and as percentages, the nearest to the expected first."""
        found = [one.numbers for one in self.candidates(given, expected)]
        lists = [numbers for numbers in found if numbers is not None]
        lists += [numbers / 100 for numbers in lists if 1 < numbers.max() <= 100]
        return sorted(lists, key=lambda numbers: np.abs(numbers - expected.values).mean())

    def _wrong_rows(self, numbers: Floats, expected: Scored) -> list[int]:
        values = expected.values
        if expected.listed is not None and not 0 <= values.min() <= values.max() <= 1:
            scale = np.maximum(np.abs(values), 1) * 20  # odds and their logarithms stray further
            numbers, values = numbers / scale, values / scale
        rows = np.flatnonzero(differing(numbers, values, 2, self.tolerance + _SOLVER_SLACK))
        return [int(row) for row in rows]

    def match(self, given: Lists, expected: Scored) -> Match | None:
        readings = self._readings(given, expected)
        return Match() if readings and not self._wrong_rows(readings[0], expected) else None

    def differences(self, given: Lists, expected: Scored) -> Sequence[Note]:
        for numbers in self._readings(given, expected)[:1]:
            for row in self._wrong_rows(numbers, expected)[:1]:
                facts = {"row": expected.first_row + row + 1, "value": float(numbers[row])}
                return [Note("probability_differs", facts, {"right": float(expected.values[row])})]
            return ()
        return super().differences(given, expected)

    def adopt(self, given: Lists, expected: Scored, matched: bool) -> Scored | None:
        for numbers in self._readings(given, expected)[:1]:
            return _scored(expected.truth, expected.positive, numbers, expected.first_row)
        return None

    def write(self, item: Item, value: Scored) -> pd.DataFrame:
        rows = np.arange(len(value.values)) + value.first_row + 1
        return pd.DataFrame({"row": rows, "probability": value.values.round(9)})

    def exhibit(self, item: Item, value: Scored) -> Sequence[Exhibit]:
        names = value.truth.names
        rows = tuple(
            (
                str(value.first_row + row + 1),
                names[actual],
                f"{p / max(1 - p, 1e-12):.3g}",
                f"{p:.3f}",
            )
            for row, (actual, p) in enumerate(
                zip(value.truth.codes[:ROWS_SHOWN], value.values, strict=False)
            )
        )
        caption = f"The odds and probability of “{names[value.positive]}” for the first test rows."
        return [Grid(("Row", "Actual", "Odds", "Probability"), rows, caption)]
