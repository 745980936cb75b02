"""Steps whose answer is one percentage, given in a shared table or in the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import pandas as pd
from pydantic import Field

from grader.compare.numbers import within
from grader.model.errors import Unreadable
from grader.model.exhibits import Exhibit, Grid, Passage
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.readers.answers.figures import Labelled, Printed, figures_in_grid, printed
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.locating.figure_search import figures_for, why_not_missing

Span = tuple[float, float]


@dataclass(frozen=True)
class Percentage:
    """The figures that one way of working can give. Each part is worked out only if needed."""

    model: Callable[[], float]
    gives: Callable[[Span], bool]  # whether this way gives any figure in a range
    possible: Callable[[], Span] | None = None  # what anything that might be honest could give

    @cached_property
    def typical(self) -> float:
        return self.model()


def overlaps(wanted: Span, *spans: Span) -> bool:
    return any(within(low, wanted[0] - (high - low), wanted[1], 0) for low, high in spans)


class PercentageStep(Step[Percentage, Printed]):
    single = True
    in_report = True
    flaws = ("rounded_too_coarsely",)
    presentations: ClassVar = {"unit": ("per cent", "fraction")}

    precision: float = Field(default=1, gt=0)
    """The coarsest rounding that is accepted, in percentage points."""

    def stem(self, item: Item) -> str:
        return self.id

    def read(self, item: Item, sheet: Sheet, context: Context) -> Printed:
        numbers = [figure.number for figure in figures_in_grid(sheet.grid, sheet.location)]
        if number := printed(sheet.text) or (numbers[0] if len(numbers) == 1 else None):
            return number
        raise Unreadable(f"it should give one number, not {len(numbers)}")

    def search(self, item: Item, context: Context) -> Sequence[Answer[Printed]]:
        answers = list(map(_answer, figures_for(item, context)))
        doubt = None if answers else why_not_missing(item, context)
        return [Answer(None, *doubt)] if doubt else answers

    def match(self, given: Printed, expected: Percentage) -> Match | None:
        unit = "fraction" if _is_fraction(given) else "per cent"
        if unit not in self.accepted("unit"):
            return None
        if expected.gives(self._meant(given)):
            return Match({"unit": unit})
        loosely = self._meant(given, coarse=True)
        if (
            loosely != self._meant(given)
            and given.value != 1
            and overlaps(loosely, (expected.typical,) * 2)
        ):
            return Match(flaw="rounded_too_coarsely")
        return None

    def doubt(self, given: Printed, expected: Percentage) -> Note | None:
        if expected.possible and overlaps(self._meant(given), possible := expected.possible()):
            return Note(
                "freak_ties", {"value": given.text}, {"low": possible[0], "high": possible[1]}
            )
        return None

    def differences(self, given: Printed, expected: Percentage) -> Sequence[Note]:
        return [
            Note("figure_differs", {"value": given.text}, {"right": f"{expected.typical:.2f}%"})
        ]

    def _meant(self, given: Printed, *, coarse: bool = False) -> Span:
        """The percentages that the printed number may stand for."""
        scale = 100 if _is_fraction(given) else 1
        unit = given.unit * scale
        allowed = (unit if coarse else min(unit, self.precision)) / 2 + self.tolerance
        allowed += 1e-5  # single precision, and Weka's own rounding
        return given.value * scale - allowed, given.value * scale + allowed

    def write(self, item: Item, value: Percentage) -> pd.DataFrame:
        return self._frame(item, self._printed(value))

    def blank(self, item: Item, value: Percentage) -> pd.DataFrame:
        return self._frame(item, "")

    def exhibit(self, item: Item, value: Percentage) -> Sequence[Exhibit]:
        return [self._row(item, self._printed(value))]

    def show(self, item: Item, given: Printed) -> Sequence[Exhibit]:
        return [self._row(item, given.text)]

    def _printed(self, value: Percentage) -> str:
        share = self.accepted("unit")[0] == "fraction"
        return f"{value.typical / 100:.4f}" if share else f"{value.typical:.2f}%"

    def _frame(self, item: Item, figure: str) -> pd.DataFrame:
        dataset = pd.Index([item.dataset.id if item.dataset else ""], name="dataset")
        return pd.DataFrame({item.version or self.id: figure}, index=dataset)

    def _row(self, item: Item, figure: str) -> Grid:
        heading = (item.version or self.heading).capitalize()
        return Grid(("Dataset", heading), ((item.dataset.title if item.dataset else "", figure),))

    def contrast(
        self, item: Item, given: Printed, expected: Percentage
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        return [Passage(given.text)], [Passage(f"{expected.typical:.2f}%")]


def _answer(figure: Labelled) -> Answer[Printed]:
    number = figure.number
    if number.vague or not 0 <= number.value <= 100:
        return Answer(None, figure.where, Note("figure_unclear", {"value": number.text}))
    return Answer(number, figure.where, figure.doubt, digest=f"{number.value:g}")


def _is_fraction(given: Printed) -> bool:
    return not given.percent and given.value <= 1
