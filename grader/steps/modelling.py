"""Taking a table apart for a learner: its fields, its classes, and the rows that train and test."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from cachetools import LRUCache
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.columns import FieldName, category_name, with_gaps
from grader_reference.columns import Codes, Column, Floats
from grader_reference.scaling import Method, shift_and_scale

Made = TypeVar("Made")

_made: WeakKeyDictionary[Table, LRUCache[Hashable, Any]] = WeakKeyDictionary()

MOST_LEVELS = 100
TRAINED_ON_TEST = Mistake("trained_on_test", all_rows=True)
SCALINGS: dict[str, tuple[Method, int]] = {
    "z-score": ("z-score", 0),
    "sample z-score": ("z-score", 1),
    "min-max": ("min-max", 0),
}
STANDARDISED = tuple(Mistake("fields_standardised", scaling=name) for name in list(SCALINGS)[:2])


class OnFields(BaseModel):
    """For a kind that may use only some of a table's fields."""

    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)

    fields: list[FieldName] | None = Field(default=None, min_length=1)
    """The fields to use, by name or by number from 1, if not all."""

    def chosen_fields(self, table: Table) -> Table:
        if self.fields is None:
            return table
        return table.keep_fields(dict.fromkeys(map(table.position, self.fields)))


class Trained(OnFields):
    """For a kind that learns from some rows and may be tested on the rest."""

    train_rows: int | None = Field(default=None, ge=2)
    """How many rows, from the top, train the model. The rest test it. By default all do both."""

    def training(self, table: Table, all_rows: bool = False) -> slice:
        if self.train_rows and self.train_rows >= len(table.fields):
            raise CannotApply(f"{len(table.fields)} rows leave none to test: lower `train_rows`")
        return slice(None if all_rows else self.train_rows)

    @property
    def testing(self) -> slice:
        return slice(self.train_rows, None)

    def given_split(self, slips: Iterable[Mistake]) -> list[Mistake]:
        return [slip for slip in slips if self.train_rows or slip is not TRAINED_ON_TEST]


@dataclass(frozen=True, eq=False)
class Classes:
    """The names of the classes in sorted order, and each row's place among them."""

    names: tuple[str, ...]
    codes: Codes

    def position(self, positive: str | float | None) -> int:
        """The positive class, which by default is the later of two."""
        if positive is None and len(self.names) == 2:
            return 1
        if category_name(positive) not in self.names:
            raise CannotApply(f"set `positive` to one of the classes: {', '.join(self.names[:12])}")
        return self.names.index(category_name(positive))


def classes_of(table: Table, training: slice = slice(None)) -> Classes:
    column = nominal(table.classes)
    if (column.values < 0).any():
        raise CannotApply(f"column {column.name!r} has missing classes: drop those rows first")
    if len(np.unique(column.values[training])) < 2:
        where = "" if training.stop is None else " in the training rows"
        raise CannotApply(f"column {column.name!r} has one class only{where}: use rows of several")
    return Classes(column.levels, column.values)


def nominal(series: "pd.Series[Any]") -> Column:
    codes, levels = pd.factorize(series, sort=True)
    if len(levels) > MOST_LEVELS:
        raise CannotApply(
            f"column {series.name!r} has {len(levels):,} different values, too many for "
            "categories: drop it or bin it first"
        )
    return Column(str(series.name), codes, tuple(map(category_name, levels)))


def columns_of(table: Table, *, gaps: bool = False) -> list[Column]:
    """Every field, with text as levels. Missing values are refused unless `gaps` are allowed."""
    columns = []
    for name in table.names:
        series = table.fields[name]
        if series.isna().all() if gaps else series.isna().any():
            raise CannotApply(f"column {name!r} has missing values: drop or fill them first")
        numeric = pd.api.types.is_numeric_dtype(series)
        columns.append(Column(name, with_gaps(table, name)) if numeric else nominal(series))
    if not columns:
        raise CannotApply("the table has no fields besides its class: keep at least one")
    return columns


def once(table: Table, key: Hashable, make: Callable[[], Made]) -> Made:
    """Slow work on a table, which several conventions and mistakes have in common."""
    known = _made.setdefault(table, LRUCache(16))
    if key not in known:
        known[key] = make()
    made: Made = known[key]
    return made


def rescaled(points: Floats, method: Method, rows: Any = slice(None)) -> Floats:
    """The points, scaled by the statistics of some of them."""
    shift, scale = shift_and_scale(points[rows], method)
    return np.asarray((points - shift) / scale)


def in_units(columns: Sequence[Column], scaling: str, rows: slice = slice(None)) -> list[Column]:
    """The numeric fields under one of `SCALINGS`, fitted on `rows`. With "" they are unchanged."""

    def scaled(values: Floats) -> Floats:
        method, ddof = SCALINGS[scaling]
        shift, scale = shift_and_scale(values[rows], method, ddof=ddof)
        return (values - shift) / scale

    return [c if c.levels or not scaling else Column(c.name, scaled(c.values)) for c in columns]


def decode(labels: Any, names: Sequence[str], right: NDArray[np.bool_]) -> Codes | None:
    """Which class each of a student's labels means, or None if they cannot be classes.

    Labels other than the classes' names, such as 0 and 1, are paired with the classes in the way
    that agrees best with `right`, which marks the classes that each row may have.
    """
    codes, used = pd.factorize(pd.Series(labels), use_na_sentinel=False)
    if len(used) > len(names):
        return None
    known = {_plain(name): position for position, name in enumerate(names)}
    meanings = [known.get(_plain(category_name(label))) for label in used]
    if None not in meanings and len(known) == len(names):
        return np.asarray(np.array(meanings)[codes])
    from scipy.optimize import linear_sum_assignment

    agreement = np.zeros((len(used), len(names)))
    np.add.at(agreement, codes, right)
    return np.asarray(linear_sum_assignment(agreement, maximize=True)[1][codes])


def _plain(label: str) -> str:
    return label.strip("'\" ").casefold().removesuffix(".0")


def numbered(columns: Sequence[Column]) -> list[Column]:
    """Nominal fields as the numbers 0, 1, 2, which is what a label encoder makes of them."""
    if not any(len(column.levels) > 2 for column in columns):
        raise CannotApply("no field has three levels")
    return [Column(c.name, c.values * 1.0) if len(c.levels) > 2 else c for c in columns]
