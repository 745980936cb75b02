"""Frequent itemsets and association rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Itemset = frozenset[int]


class TooMany(ValueError):
    """The thresholds let through more than the limit."""


@dataclass(frozen=True)
class Rule:
    """`both`, `with_left` and `with_right` count rows, out of `rows`."""

    left: Itemset
    right: Itemset
    both: int
    with_left: int
    with_right: int
    rows: int

    @property
    def support(self) -> float:
        return self.both / self.rows

    @property
    def confidence(self) -> float:
        return self.both / self.with_left

    @property
    def lift(self) -> float:
        return self.both * self.rows / (self.with_left * self.with_right)

    @property
    def leverage(self) -> float:
        return (self.both * self.rows - self.with_left * self.with_right) / self.rows**2


def frequent_itemsets(
    present: NDArray[np.bool_], least: int, limit: int, max_size: int | None = None
) -> dict[Itemset, int]:
    """Every set of columns that at least `least` rows hold, with its count.

    Sizes are mined one at a time, so that an explosion is noticed before it fills the memory.
    """
    from mlxtend.frequent_patterns import apriori

    rows, items = present.shape
    frame = pd.DataFrame(np.asfortranarray(present))
    found: dict[Itemset, int] = {}
    for size in range(1, (max_size or items) + 1):
        mined = apriori(frame, (max(least, 1) - 0.5) / rows, max_len=size, low_memory=True)
        if len(mined) > limit:
            raise TooMany(f"more than {limit:,} itemsets")
        if len(mined) == len(found):
            break
        found = {
            frozenset(map(int, itemset)): round(support * rows)
            for itemset, support in zip(mined["itemsets"], mined["support"], strict=True)
        }
    return found


def candidate_rules(counts: Mapping[Itemset, int], rows: int, limit: int) -> Iterator[Rule]:
    """Every way to split a frequent itemset in two. Counts stay whole, so thresholds are exact."""
    if sum(2 ** len(itemset) - 2 for itemset in counts) > limit:
        raise TooMany(f"more than {limit:,} candidate rules")
    for itemset, both in counts.items():
        for size in range(1, len(itemset)):
            for right in map(frozenset, combinations(sorted(itemset), size)):
                left = itemset - right
                yield Rule(left, right, both, counts[left], counts[right], rows)
