"""The shape of a step whose answer is a classifier's prediction for each test row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.readers.answers.row_lists import Listed
from grader.steps.base import Item, Match
from grader.steps.modelling import Classes, decode
from grader.steps.shapes.row_list import Lists, RowListStep
from grader_reference.columns import Codes, Floats

ROWS_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a classifier makes of the test rows, whose true classes are in `truth`.

    `scores` and `possible` have a column for each class. Several are possible where ties decide.
    """

    truth: Classes
    predicted: Codes
    possible: NDArray[np.bool_]
    scores: Floats
    first_row: int = 0

    @classmethod
    def by_score(cls, classes: Classes, rows: slice, scores: Floats) -> "Predictions":
        possible = scores >= scores.max(axis=1, keepdims=True) - 1e-9
        truth = Classes(classes.names, classes.codes[rows])
        return cls(truth, scores.argmax(axis=1), possible, scores, rows.start or 0)


class PredictionsStep(RowListStep[Predictions]):
    """A kind adds `compute`, which returns `Predictions`."""

    flaws = ("true_classes_given",)
    headings = "pred|hat|guess"

    def length(self, expected: Predictions) -> int:
        return len(expected.predicted)

    def plausible(self, listed: Listed, expected: Predictions) -> bool:
        return not listed.values.hasnans and listed.values.nunique() <= len(expected.truth.names)

    def readings(self, given: Lists, expected: Predictions) -> list[Codes]:
        """The candidate lists as classes. A copy of the true classes counts only if it is alone."""
        found = (
            decode(one.values, expected.truth.names, expected.possible)
            for one in self.candidates(given, expected)
        )
        codes = [one for one in found if one is not None]
        return [one for one in codes if (one != expected.truth.codes).any()] or codes

    def match(self, given: Lists, expected: Predictions) -> Match | None:
        readings = self.readings(given, expected)
        if any(not len(_wrong_rows(codes, expected)) for codes in readings):
            return Match()
        copied = readings and (readings[0] == expected.truth.codes).all()
        # With only a few errors to make, a slightly different model could get them all right.
        if copied and len(_wrong_rows(readings[0], expected)) > 3:
            return Match(flaw="true_classes_given")
        return None

    def differences(self, given: Lists, expected: Predictions) -> Sequence[Note]:
        for codes in self.readings(given, expected)[:1]:
            rows = (_wrong_rows(codes, expected) + expected.first_row + 1).tolist()
            facts = {"count": len(rows), "of": len(codes)}
            return [Note("predictions_differ", facts, {"rows": rows[:3]})] if rows else []
        return super().differences(given, expected)

    def adopt(self, given: Lists, expected: Predictions, matched: bool) -> Predictions | None:
        readings = self.readings(given, expected)
        if not readings:
            return None
        codes = min(readings, key=lambda codes: len(_wrong_rows(codes, expected)))
        chosen = np.eye(len(expected.truth.names), dtype=bool)[codes]
        return replace(expected, predicted=codes, possible=chosen)

    def write(self, item: Item, value: Predictions) -> pd.DataFrame:
        rows = np.arange(len(value.predicted)) + value.first_row + 1
        return pd.DataFrame(
            {"row": rows, "predicted": np.array(value.truth.names)[value.predicted]}
        )

    def exhibit(self, item: Item, value: Predictions) -> Sequence[Exhibit]:
        names, truth = value.truth.names, value.truth.codes
        rows = tuple(
            (
                str(value.first_row + row + 1),
                names[truth[row]],
                names[guess],
                f"{value.scores[row, guess]:.3f}",
            )
            for row, guess in enumerate(value.predicted[:ROWS_SHOWN])
        )
        right = int((value.predicted == truth).sum())
        caption = f"The first predictions. In all, {right:,} of {len(truth):,} are right."
        return [Grid(("Row", "Actual", "Predicted", "Its probability"), rows, caption)]


def _wrong_rows(codes: Codes, expected: Predictions) -> Codes:
    return np.flatnonzero(~expected.possible[np.arange(len(codes)), codes])
