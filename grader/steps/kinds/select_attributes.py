from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.merits import CONVENTIONS, FieldScore, Scored, SubsetScore, Wrapper, ways_for
from grader.steps.shapes.selection import Selection
from grader.steps.shapes.subset import Standard, SubsetStep
from grader_reference import subset_search as searches
from grader_reference.attribute_scores import consistency
from grader_reference.subset_search import Merit, Subset

_EQUAL = 1e-9
_MOST_FIELDS = {"cfs": 200, "consistency": 60, "wrapper": 30}
_RUNS = 6  # with ties settled otherwise, or from other seeds


class SelectAttributes(Scored, SubsetStep):
    """Search for a set of fields with a high merit. Any set of equal merit is right.

    For a genetic search, any set within `margin` of the best is. A better set than the search
    gives, or one that tied neighbours or other folds might have led to, goes to review.
    """

    conventions: ClassVar = {name: c for each in CONVENTIONS.values() for name, c in each.items()}
    mistakes = (
        Mistake("stopped_after_one", slip="one"),
        Mistake("every_field_kept", slip="all"),
        Mistake("worst_fields_chosen", slip="worst"),
    )
    usual_names = ("selected", "selection", "subset")

    score: SubsetScore | FieldScore = "cfs"
    """How a set is scored. The wrapper is k-NN. Gain and Relief score single fields."""
    method: Literal[
        "forward", "backward", "bidirectional", "best-first", "beam", "genetic", "ranking"
    ] = "best-first"
    """How to search. `ranking` takes the `count` best by gain or by Relief."""
    count: int = Field(default=3, ge=1)
    """For a ranking: how many fields to keep."""
    width: int = Field(default=3, ge=1, le=20)
    """For a beam search: how many sets of each size are kept."""
    margin: float = Field(default=0.05, ge=0, lt=1)
    """For a genetic search: the share of the best merit's lead over no fields that may be lost."""
    folds: int | None = Field(default=None, ge=2)
    """For the wrapper: any so many random folds, in place of leave-one-out."""

    @model_validator(mode="after")
    def _score_suits_search(self) -> Self:
        if (self.method == "ranking") == (self.score in _MOST_FIELDS):
            raise ValueError(
                'method = "ranking" goes with information-gain or relief, and only those'
            )
        return self

    def ways(self) -> Iterable[Way]:
        return ways_for([self.score, f"{self.score} search"], super().ways())

    def slips(self) -> Iterable[Mistake]:
        return [
            s for s in self.mistakes if (s.way["slip"] == "worst") == (self.method == "ranking")
        ]

    def compute(
        self, table: Table, *, extras: str = "none", slip: str = "", **way: str
    ) -> Selection:
        names = self.chosen_fields(table).names
        if self.method == "ranking":
            chosen, standard = self._ranked(table, slip, way)
        elif len(names) > (most := _MOST_FIELDS[self.score]):
            raise CannotApply(
                f"{len(names)} fields are too many to search: name {most} in `fields`"
            )
        else:
            chosen, standard = self._searched(table, len(names), extras, slip, way)
        return Selection(chosen, among=tuple(names), numbered=not self.fields, source=standard)

    def _ranked(self, table: Table, slip: str, way: Way) -> tuple[Subset, Standard]:
        found = (self.weights if self.score == "relief" else self.gains)(table, **way)
        if self.count >= len(found):
            raise CannotApply(f"there are only {len(found)} fields to choose from: lower `count`")
        value, low, high = (-found[:, [0, 2, 1]] if slip == "worst" else found).T

        def is_right(subset: Subset) -> bool:
            rest = np.delete(low, [*subset])
            return len(subset) == self.count and bool(high[[*subset]].min() >= rest.max() - _EQUAL)

        def doubtful(subset: Subset) -> str | None:
            return "whole_ranking" if len(subset) == len(found) else None

        chosen = frozenset(np.argsort(-value, kind="stable")[: self.count].tolist())
        return chosen, Standard(
            lambda subset: float(found[[*subset], 0].mean()), is_right, doubtful
        )

    def _searched(
        self, table: Table, count: int, extras: str, slip: str, way: Way
    ) -> tuple[Subset, Standard]:
        wrapper = Wrapper(self, table) if self.score == "wrapper" else None
        if wrapper:
            exact: Merit = lambda subset: wrapper.accuracy(subset)[0]  # noqa: E731
        elif self.score == "cfs":
            exact = (cfs := self.cfs(table, **way)).merit
        else:
            levels, y = self.levels(table, way["cut_places"])
            exact = lambda subset: consistency([levels[n] for n in subset], y)  # noqa: E731
        merit = cache(lambda subset: round(exact(subset), 12))
        if slip:
            best = max(range(count), key=lambda field: merit(frozenset([field])))
            chosen = frozenset([best] if slip == "one" else range(count))
            return chosen, Standard(merit, chosen.__eq__)
        found = list(filter(None, self._runs(merit, count)))
        if wrapper:  # scikit-learn takes a first field even if guessing the majority does as well
            found += filter(None, self._runs(lambda subset: merit(subset) if subset else -1, count))
        if not found:
            raise CannotApply(
                f"no single field says anything of column {table.classes.name!r}: "
                "use another `score` or `method`"
            )
        if self.method == "genetic":
            found.sort(key=merit, reverse=True)
        if extras != "none":
            found = list(map(cfs.with_locally_predictive, found))
        return found[0], self._standard(merit, found, count, wrapper)

    def _runs(self, merit: Merit, count: int) -> Iterator[Subset]:
        """What each honest form of the search finds, the model answer's first."""
        random = np.random.RandomState(0)
        fields = [*range(count)]
        orders = [
            fields,
            fields[::-1],
            *(random.permutation(count).tolist() for _ in range(_RUNS - 2)),
        ]
        for seed, order in enumerate(orders):
            match self.method:
                case "forward":
                    yield searches.forward(merit, order)
                case "backward":
                    yield from (
                        searches.backward(merit, order, drop_on_tie=t) for t in (True, False)
                    )
                case "best-first":
                    yield searches.best_first(merit, order)
                case "beam":
                    yield from (
                        searches.beam(merit, order, self.width, to_the_end=t) for t in (False, True)
                    )
                case "bidirectional":
                    yield searches.stepwise(merit, order)
                    yield searches.stepwise(merit, order, frozenset(order))
                    yield searches.best_first(merit, order, both_ways=True)
                    yield searches.converging(merit, order)
                case _:
                    yield searches.genetic(merit, count, 20, 20, seed)

    def _standard(
        self, merit: Merit, found: list[Subset], count: int, wrapper: Wrapper | None
    ) -> Standard:
        worst, best = min(map(merit, found)), max(map(merit, found))
        error = float(np.sqrt(best * (1 - best) / len(wrapper.y))) if wrapper else 0
        luck = error if self.folds else 0
        if self.method == "genetic":
            worst = min(worst, best - self.margin * (best - merit(frozenset())))

        def is_right(subset: Subset) -> bool:
            if self.method == "genetic" or luck:
                most = count - 1 if self.method == "genetic" else max(map(len, found)) + 1
                return subset in found or (len(subset) <= most and merit(subset) >= worst - luck)
            # A field that adds nothing does not belong, unless the search itself keeps as many.
            is_lean = all(merit(subset - {field}) < merit(subset) for field in subset)
            equal = [each for each in found if abs(merit(each) - merit(subset)) <= _EQUAL]
            return any(is_lean or len(subset) <= len(each) for each in equal)

        def doubtful(subset: Subset) -> str | None:
            if merit(subset) > best + _EQUAL:
                return "better_subset"
            if wrapper is None or len(subset) == count:
                return None
            high = wrapper.accuracy(subset)[2]
            moves = [
                subset ^ {f} for f in range(count) if (f in subset) == (self.method == "backward")
            ]
            is_stuck = all(wrapper.accuracy(move)[1] <= high + 2 * luck for move in moves)
            return "other_path" if is_stuck and high >= worst - 3 * error else None

        return Standard(merit, is_right, doubtful)

    def cautions(self, value: Selection, inputs: Sequence[Any]) -> Sequence[str]:
        if len(value.chosen) == len(value.among):
            return ["The search keeps every field, so doing nothing earns the marks. Try another."]
        return ()
