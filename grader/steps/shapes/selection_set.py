"""The value of a selection step, and the ways in which a student's list may stand for one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from grader.model.table import Table
from grader.readers.answers.figures import printed
from grader.readers.answers.listings import Column, Listing
from grader.steps.locating.vocabulary import named, squash

FIRST_ROW = {"from 1": 1, "from 0": 0, "as in a spreadsheet": 2}
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


@dataclass(frozen=True, eq=False)
class Selection:
    """Some of a table's rows, or some of a list of names, as positions from 0.

    A row may be given by its value of `field`. Names may be given by number if `numbered`.
    """

    chosen: frozenset[int]
    table: Table | None = None
    field: str | None = None
    among: tuple[str, ...] = ()
    numbered: bool = False
    source: Any = None  # whatever the kind needs later

    @classmethod
    def of_rows(cls, rows: Any, table: Table, **options: Any) -> Self:
        """`rows` is a mask, or positions."""
        positions = np.flatnonzero(rows) if np.asarray(rows).dtype == bool else rows
        return cls(frozenset(map(int, positions)), table, **options)

    @classmethod
    def of_names(cls, chosen: Iterable[str], among: Sequence[str], **options: Any) -> Self:
        return cls(frozenset(map(list(among).index, chosen)), among=tuple(among), **options)

    @property
    def names(self) -> list[str]:
        return [self.among[position] for position in sorted(self.chosen)]


@dataclass(frozen=True)
class Reading:
    """One way to take a list. An entry that is no row at all has a negative position."""

    positions: frozenset[int]
    numbering: str = ""


def readings(listing: Listing, expected: Selection) -> Iterator[Reading]:
    if listing.empty:
        yield Reading(frozenset())
    elif expected.table is None:
        yield from _of_names(listing, expected)
    else:
        yield from _of_rows(listing, expected, expected.table.frame)


def _of_names(listing: Listing, expected: Selection) -> Iterator[Reading]:
    exact = {name: position for position, name in enumerate(expected.among)}
    loose = {position: [name] for name, position in exact.items()}
    distinct = len(set(map(squash, exact))) == len(exact)
    if exact.keys() & set(listing.header):  # so the first entry was mistaken for a header
        return
    for column in listing.columns:
        found: set[int] = set()
        for entry in column[:2000]:
            if entry in exact:
                found.add(exact[entry])
            elif distinct and not printed(entry):
                found.update(named(entry[:300], loose))
            else:
                found.update(
                    exact[word.strip(".'")] for word in entry.split() if word.strip(".'") in exact
                )
        if found:
            yield Reading(frozenset(found))
        elif expected.numbered and (numbers := _whole_numbers(column)):
            for numbering in ("from 1", "from 0"):
                yield Reading(frozenset(n - FIRST_ROW[numbering] for n in numbers), numbering)


def _of_rows(listing: Listing, expected: Selection, frame: pd.DataFrame) -> Iterator[Reading]:
    fields = {squash(str(name)): name for name in frame.columns}
    entries = {squash(entry) for column in listing.columns for entry in column[:100]}
    if entries and entries <= fields.keys():  # a header with no rows under it
        yield Reading(frozenset())
        return
    header = listing.header or ("",) * len(listing.columns)
    pairs = list(zip(header, listing.columns, strict=True))
    content = {fields[squash(name)]: column for name, column in pairs if squash(name) in fields}
    if listing.header and not content and len(pairs) - frame.shape[1] in (0, 1):
        content = dict(zip(frame.columns, listing.columns[-frame.shape[1] :], strict=True))
    whole = bool(listing.header) and len(listing.columns[0]) == len(frame)
    if content and not whole:
        yield _by_content(content, expected)
    for name, column in pairs:
        if squash(name) in fields:
            continue
        if len(column) == len(frame) and {cell.lower() for cell in column} <= set(_FLAGS):
            yield Reading(frozenset(n for n, cell in enumerate(column) if _FLAGS[cell.lower()]))
            continue
        if numbers := _whole_numbers(column):
            if len(pairs) > 1 and numbers in (
                list(range(len(numbers))),
                list(range(1, len(numbers) + 1)),
            ):
                continue  # the list's own index
            for numbering, first in FIRST_ROW.items():
                yield Reading(frozenset(number - first for number in numbers), numbering)
        values = tuple(word for entry in column for word in entry.split() if printed(word))
        if expected.field and values and not content:
            yield _by_content({expected.field: values}, expected)


def _by_content(content: dict[Any, Column], expected: Selection) -> Reading:
    """Among equal rows, an expected one is taken first."""
    rows, places = _places(expected.table, tuple(content.items()))
    left = {row: sorted(equal, key=expected.chosen.__contains__) for row, equal in places.items()}
    return Reading(frozenset((left.get(row) or [-n]).pop() for n, row in enumerate(rows, 1)))


@lru_cache(maxsize=4)  # one list is tried against every convention and mistake
def _places(
    table: Table, content: tuple[tuple[Any, Column], ...]
) -> tuple[list[str], dict[str, list[int]]]:
    """A key for each given row, and where the rows with each key are in the table."""
    given = pd.DataFrame({name: list(column) for name, column in content})
    ours = table.frame[list(given.columns)].reset_index(drop=True)
    near = np.ones(len(ours), dtype=bool)
    for name, _ in content:
        if pd.api.types.is_numeric_dtype(ours[name]):
            typed = given[name].str.replace(",", ".")
            given[name] = pd.to_numeric(typed, errors="coerce").astype(float).round(6)
            ours[name] = ours[name].astype(float).round(6)
        else:
            ours[name] = ours[name].fillna("")
        near &= ours[name].isin(given[name]).to_numpy()
    places: dict[str, list[int]] = {}
    for position, *cells in ours[near].itertuples():
        places.setdefault(repr(cells), []).append(position)
    return [repr(list(row)) for row in given.itertuples(index=False)], places


def _whole_numbers(column: Column) -> list[int]:
    numbers = re.findall(r"(?<![\w.-])-?\d[\d.]*", " ".join(column))
    whole = [re.fullmatch(r"(\d{1,9})(\.0*)?", number) for number in numbers]
    return [int(number[1]) for number in whole if number] if all(whole) else []
