import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any, ClassVar

import numpy as np

from grader.model.findings import Note
from grader.model.table import Table
from grader.readers.answers.figures import Printed
from grader.steps.base import Answer, Context, Item, Match, Mistake, Way
from grader.steps.locating.figure_search import numbers_of_kind
from grader.steps.locating.vocabulary import with_synonyms
from grader.steps.shapes.percentage import Percentage, PercentageStep, Span, overlaps
from grader.steps.ties import OTHER_KS, QUICK_RULES, RULES, Experiment, experiment
from grader_reference.nearest import Matrix
from grader_reference.scaling import normalise

_ROUNDINGS = ("none", "6 digits", "6 decimals", "5 decimals", "4 decimals", "3 decimals")
_ROUNDING_REACH = 3  # points beyond the tie range, past which rounding is not worth replaying
_HEAVY_TIES = 5  # points between the lowest and highest accuracy that ties allow
_MOST_ROWS_SWAYED = 8  # by the loss of one row, ties apart
_FEWEST_PADDED = 4  # different figures that all end in 0, before that is taken to be no chance


class Accuracy(PercentageStep):
    """Leave-one-out accuracy of the nearest neighbour by Euclidean distance."""

    conventions: ClassVar = {"ties": RULES, "rounding": _ROUNDINGS}
    usual_names = with_synonyms("accuracy")
    mistakes = (
        Mistake("error_rate", slip="error"),
        Mistake("self_neighbour", slip="self"),
        Mistake("class_in_distance", slip="class"),
        Mistake("wrong_k", k=5),
        Mistake("tool_normalised", slip="rescaled"),
        Mistake("self_neighbour", slip="self, other ties", rare=True),
        Mistake("first_row_lost", slip="first row", rare=True),
        *(Mistake("wrong_k", k=k, rare=True) for k in OTHER_KS),
    )

    def ways(self) -> Iterable[Way]:
        rules = [rule for rule in self.accepted("ties") if rule in QUICK_RULES]
        return [
            self._way(rule, self.accepted("rounding")[0]) for rule in rules or self.accepted("ties")
        ]

    def costly_ways(self) -> Iterable[Way]:
        # Searches and refits take seconds, so on rounded data only the default search is run.
        first = self.accepted("rounding")[0]
        every = product(self.accepted("rounding"), self.accepted("ties"))
        usual = (*QUICK_RULES, "scikit-learn")
        ways = [self._way(rule, way) for way, rule in every if way == first or rule in usual]
        quick = list(self.ways())
        ways.sort(key=lambda way: way["ties"] == "refit")
        return [way for way in ways if way not in quick]

    def ways_to_slip(self) -> Iterable[Way]:
        return [{}]

    def search(self, item: Item, context: Context) -> Sequence[Answer[Printed]]:
        """92.0 among 85.0, 70.0 and 83.0 was rounded to a whole per cent, and then padded."""
        answers = super().search(item, context)
        if not any(a.value and _unpadded(a.value) != a.value for a in answers):
            return answers
        numbers = numbers_of_kind(self.kind, context)
        if len({number.value for number in numbers}) < _FEWEST_PADDED:
            return answers
        unit = min(_unpadded(number).unit for number in numbers)
        return [
            replace(a, value=replace(a.value, unit=max(a.value.unit, unit))) if a.value else a
            for a in answers
        ]

    def match(self, given: Printed, expected: Percentage) -> Match | None:
        found = super().match(given, expected)
        if found is None or found.flaw or expected.possible is None:
            return found
        if overlaps(self._meant(given), expected.possible()):
            return found
        note = Note("needs_rounded_data", {"value": given.text})
        return replace(found, notes=(note,), long_shot=True)

    def doubt(self, given: Printed, expected: Percentage) -> Note | None:
        if note := super().doubt(given, expected):
            return note
        cut_off = replace(given, value=given.value + given.unit / 2)
        readings = [_unpadded(given), replace(given, percent=False)]
        for reading in [*readings, cut_off] if given.value > 1 or given.unit < 0.1 else ():
            if reading != given and expected.gives(self._meant(reading)):
                return Note("loosely_printed", {"value": given.text})
        return None

    def cautions(self, value: Percentage, inputs: Sequence[Any]) -> Sequence[str]:
        run = experiment(inputs[0].numbers, inputs[0].classes)
        low, high = run.bounds
        if high - low <= _HEAVY_TIES:
            return ()
        return [
            f"{run.nearest.tied.mean():.0%} of the rows have tied neighbours, so any accuracy from "
            f"{low:.1f}% to {high:.1f}% is possible, and those that no known tool gives go to "
            "review. Use more fields, or narrow `accept.ties`."
        ]

    def _way(self, ties: str, rounding: str) -> Way:
        return {"ties": ties} | ({} if rounding == "none" else {"rounding": rounding})

    def compute(
        self,
        table: Table,
        *,
        ties: str = "first",
        rounding: str = "none",
        slip: str = "",
        k: int = 1,
    ) -> Percentage:
        exact = experiment(table.numbers, table.classes)
        if slip or k != 1:
            return _mistaken(table, exact, slip, k)

        @cache
        def run() -> Experiment:
            if rounding == "none":
                return exact
            return experiment(_rounded(table.numbers, rounding), table.classes)

        def gives(wanted: Span) -> bool:
            reach = _widened(exact.bounds, _ROUNDING_REACH)
            return overlaps(wanted, reach) and run().gives(ties, wanted)

        def possible() -> Span:
            return exact.reach(ties) if rounding == "none" else exact.bounds

        return Percentage(lambda: run().typical(ties), gives, possible)


def _mistaken(table: Table, exact: Experiment, slip: str, k: int) -> Percentage:
    """A slip may come with any tie rule, so each gives several figures."""

    @cache
    def run() -> Experiment:
        if slip == "class":
            return experiment(np.column_stack([exact.values, exact.codes]), table.classes)
        if slip == "first row":
            return experiment(exact.values[1:], table.classes[1:])
        if slip == "rescaled":
            return experiment(normalise(exact.values, "min-max"), table.classes)
        return exact

    def with_self() -> list[float]:
        first, *others = exact.nearest.including_self()
        return [first, 100] if slip == "self" else others

    def gives(wanted: Span) -> bool:
        if k != 1:
            return k < len(exact.codes) and overlaps(wanted, (exact.with_k(k),) * 2)
        if slip.startswith("self"):
            return overlaps(wanted, *((figure, figure) for figure in with_self()))
        swayed = 100 * _MOST_ROWS_SWAYED / len(exact.codes)
        if slip == "first row" and not overlaps(wanted, _widened(exact.bounds, swayed)):
            return False
        if slip == "error":
            wanted = 100 - wanted[1], 100 - wanted[0]
        return any(run().gives(rule, wanted) for rule in (*QUICK_RULES, "scikit-learn"))

    def model() -> float:
        if k != 1:
            return exact.with_k(k)
        if slip.startswith("self"):
            return with_self()[0]
        return abs(100 * (slip == "error") - run().typical("first"))

    return Percentage(model, gives)


def _unpadded(number: Printed) -> Printed:
    """Without the zeros, or the floating-point noise, that may follow the last real digit."""
    units = (10.0**-places for places in range(7))
    unit = next((u for u in units if abs(math.remainder(number.value, u)) < 1e-12), 0)
    return replace(number, unit=unit) if unit > 2 * number.unit else number


def _widened(span: Span, points: float) -> Span:
    return span[0] - points, span[1] + points


def _rounded(values: Matrix, rounding: str) -> Matrix:
    places, unit = rounding.split()
    if unit == "decimals":
        return values.round(int(places))
    magnitude = np.floor(np.log10(np.abs(values), out=np.zeros_like(values), where=values != 0))
    scale = 10.0 ** np.clip(int(places) - 1 - magnitude, -20, 20)
    return np.asarray(np.rint(values * scale) / scale)
