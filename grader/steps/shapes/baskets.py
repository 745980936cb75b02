"""A table as baskets of items, and the names that tools give those items."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.modelling import nominal
from grader_reference.association import Itemset

_YES, _NO = ("1", "t", "true", "y", "yes"), ("0", "f", "false", "n", "no", "")
_TOKEN = re.compile(r"[<>]=?|[+]|[^\W_]+")
_FILLERS = ("frozenset", "set", "and", "if", "then", "+")
_MOST_NUMBERS = 10  # more different numbers than this are measurements, not categories

Words = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Baskets:
    """`present` has a column for each item. An item is a column's name, and its value if any."""

    items: tuple[tuple[str, str], ...]
    present: NDArray[np.bool_]

    def name(self, itemset: Itemset) -> str:
        names = ("=".join(filter(None, self.items[item])) for item in sorted(itemset))
        return "{" + ", ".join(names) + "}"

    @cached_property
    def itemset(self) -> Callable[[str], Itemset | None]:
        """The items that a text lists, or None if it holds anything else."""
        return lru_cache(maxsize=10_000)(self._listed_in)

    def _listed_in(self, text: str) -> Itemset | None:
        words, found = _words(text), set()
        longest = max(map(len, self._spellings))
        while words:
            sizes = range(min(longest, len(words)), 0, -1)
            size = next((n for n in sizes if words[:n] in self._spellings), 0)
            if size:
                found.add(self._spellings[words[:size]])
            elif words[0] not in _FILLERS:
                return None
            words = words[size or 1 :]
        return frozenset(found)

    @cached_property
    def _spellings(self) -> dict[Words, int]:
        values = [_words(value) for _, value in self.items]
        spellings = {v: item for item, v in enumerate(values) if v and values.count(v) == 1}
        for item, (column, value) in enumerate(self.items):
            for ending in (value,) if value else ("", *_YES):
                spellings[_words(f"{column} {ending}")] = item
        return spellings


def baskets_of(table: Table, *, absences: bool = False) -> Baskets:
    """If every column is yes or no, the columns are the items. Otherwise each value is one."""
    frame = table.frame
    for name in frame.select_dtypes("number"):
        if frame[name].nunique() > _MOST_NUMBERS:
            raise CannotApply(f"column {name!r} is numeric: drop it or bin it first")
    columns = [nominal(frame[name]) for name in frame]
    flags = all(level.casefold() in _YES + _NO for column in columns for level in column.levels)

    def found() -> Iterator[tuple[tuple[str, str], NDArray[np.bool_]]]:
        for column in columns:
            if flags:
                yes = [code for code, level in enumerate(column.levels) if level.casefold() in _YES]
                yield (column.name, ""), np.isin(column.values, yes)
            for code, level in enumerate(column.levels):
                if not flags or (absences and level.casefold() in _NO):
                    yield (column.name, level), column.values == code

    items, present = zip(*found(), strict=True)
    return Baskets(items, np.column_stack(present))


def _words(text: str) -> Words:
    return tuple(_TOKEN.findall(text.casefold()))
