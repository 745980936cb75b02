"""What each real tool's way of settling ties gives as leave-one-out 1-NN accuracy."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import xxhash
from cachetools import LRUCache

from grader.model.errors import CannotApply
from grader.steps.shapes.percentage import Span, overlaps
from grader_reference.nearest import Indices, Matrix
from grader_reference.neighbours import LeaveOneOut

QUICK_RULES = ("first", "last", "random", "R vote", "Weka vote")
SEARCHES = {
    "scikit-learn": "auto",
    "brute force": "brute",
    "k-d tree": "kd_tree",
    "ball tree": "ball_tree",
}
RULES = (*QUICK_RULES, *SEARCHES, "second neighbour", "refit")
OTHER_KS = (2, 3, 4, 7, 9, 10, 11)

_MOST_CLASSES = 200
_FIRST_SAMPLE = 40
_MOST_REFIT_CELLS = 100_000_000  # rows refitted times rows in each fit: about half a minute


class Experiment:
    """One table's accuracy under every rule. Each is run once, and only when asked for."""

    def __init__(self, values: Matrix, codes: Indices) -> None:
        self.values, self.codes = values, codes
        self._spans: dict[str, Sequence[Span]] = {}
        self._refitted: list[bool] = []

    @cached_property
    def nearest(self) -> LeaveOneOut:
        return LeaveOneOut(self.values, self.codes)

    @cached_property
    def bounds(self) -> Span:
        return self.nearest.bounds()

    def reach(self, rule: str) -> Span:
        """The figures that a rule could give, however the ties fall."""
        low, high = self.bounds
        if rule == "second neighbour":  # among duplicates, the second may be the row itself
            high += 0.5 * (low < high)
        return low, high

    def gives(self, rule: str, wanted: Span) -> bool:
        low, high = self.reach(rule)
        if not overlaps(wanted, (low, high)):
            return False
        if rule == "refit" and low < high and not self._refit_may_give(wanted):
            return False
        return overlaps(wanted, *self.spans(rule))

    def spans(self, rule: str) -> Sequence[Span]:
        if rule not in self._spans:
            self._spans[rule] = self._run(rule)
        return self._spans[rule]

    def typical(self, rule: str) -> float:
        if rule in ("first", "last"):
            return self.nearest.in_order(last=rule == "last")
        return self.nearest.vote() if rule == "Weka vote" else sum(self.spans(rule)[0]) / 2

    def with_k(self, k: int) -> float:
        return self._five if k == 5 else self._other_ks[OTHER_KS.index(k)]

    def _run(self, rule: str) -> Sequence[Span]:
        nearest = self.nearest
        if self.bounds[0] == self.bounds[1]:
            return [self.bounds]
        if rule in ("first", "last"):
            return [nearest.in_order_span(last=rule == "last")]
        if rule == "random":
            return [nearest.at_random()]
        if rule == "R vote":
            return [nearest.vote_with_coin()]
        if rule == "Weka vote":  # which class takes a draw depends on the order in the ARFF header
            return [nearest.vote_span(), nearest.vote_span(last=True)]
        from grader_reference import searches

        if rule == "second neighbour":
            figure = searches.by_second_neighbour(self.values, self.codes)
        elif rule == "refit":
            figure = self.bounds[0] + 100 * self._refit(len(self._undecided)) / len(self.codes)
        else:
            (figure,) = searches.by_query(self.values, self.codes, SEARCHES[rule], [1])
        return [(figure, figure)]

    @cached_property
    def _undecided(self) -> Indices:
        """The rows that ties decide, shuffled, so that the first few are a fair sample."""
        chances = self.nearest.chances
        return np.random.default_rng(0).permutation(np.flatnonzero((chances > 0) & (chances < 1)))

    def _refit(self, count: int) -> int:
        """How many of the first `count` undecided rows are right after refitting."""
        from grader_reference.searches import right_after_refit

        rows = self._undecided[len(self._refitted) : count]
        self._refitted += right_after_refit(self.values, self.codes, rows)
        return sum(self._refitted[:count])

    def _refit_may_give(self, wanted: Span) -> bool:
        """Refitting for every row takes seconds, so growing samples first try to rule it out."""
        from grader_reference.searches import MOST_FIELDS_FOR_A_TREE

        total, (rows, fields) = len(self._undecided), self.values.shape
        if total * rows > _MOST_REFIT_CELLS or fields > MOST_FIELDS_FOR_A_TREE:
            return False
        low, high = self.bounds
        count = _FIRST_SAMPLE
        while count < total:
            share = self._refit(count) / count
            reach = 2 * (1 / count - 1 / total) ** 0.5  # four standard errors at least
            if not overlaps(
                wanted, (low + (high - low) * (share - reach), low + (high - low) * (share + reach))
            ):
                return False
            count = count * 3 // 2
        return True

    @cached_property
    def _five(self) -> float:
        from grader_reference.searches import by_query

        return by_query(self.values, self.codes, "auto", [5])[0]

    @cached_property
    def _other_ks(self) -> list[float]:
        from grader_reference.searches import by_query

        return by_query(self.values, self.codes, "auto", OTHER_KS)


# Keyed by content, since a table often comes back under another name or rounding.
_experiments: LRUCache[bytes, Experiment] = LRUCache(
    12_000_000, getsizeof=lambda found: min(found.values.size + 12 * len(found.codes), 3_000_000)
)


def experiment(values: Matrix, labels: "pd.Series[float]") -> Experiment:
    codes, classes = pd.factorize(labels, sort=True, use_na_sentinel=False)
    if not 2 <= len(classes) <= _MOST_CLASSES or len(codes) < 3:
        raise CannotApply(
            f"the class {labels.name!r} has {len(classes)} values in {len(codes)} rows: "
            "make it a few classes first, with a two_class step"
        )
    key = xxhash.xxh3_128(np.asfortranarray(values).T.data)  # frames hold their values by column
    key.update(codes.tobytes())
    return _experiments.setdefault(key.digest(), Experiment(values, codes))
