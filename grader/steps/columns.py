"""Taking a field's numbers out of a table, with a remedy when a statistic cannot use them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader_reference.quality import corrections

FieldName = int | str  # a name, or a number from 1

_MOST_SPELLINGS = 1000


def numeric_fields(table: Table, fields: Sequence[FieldName] | None) -> list[str]:
    """The names of these fields or, given none, of every numeric one."""
    if fields is not None:
        return list(dict.fromkeys(name_of(table, field) for field in fields))
    names = [str(name) for name in table.fields.select_dtypes("number")]
    if not names:
        raise CannotApply("no column holds numbers: code one as numbers first")
    return names


def name_of(table: Table, field: FieldName) -> str:
    return str(table.column(field).name)


def with_gaps(table: Table, field: FieldName) -> NDArray[np.float64]:
    """One number for each row, NaN where it is missing."""
    column = table.column(field)
    if not pd.api.types.is_numeric_dtype(column):
        raise CannotApply(f"column {column.name!r} holds text: choose a numeric field")
    values = column.to_numpy(np.float64, na_value=np.nan)
    if np.isinf(values).any():
        raise CannotApply(f"column {column.name!r} has infinite values: drop those rows first")
    return values


def sample(
    table: Table, field: FieldName, rows: Any = slice(None), *, least: int = 2, varied: bool = True
) -> NDArray[np.float64]:
    """A field's known values in some rows. There must be `least`, and if `varied` not all equal."""
    values: NDArray[np.float64] = with_gaps(table, field)[rows]
    values = values[~np.isnan(values)]
    name = name_of(table, field)
    if len(values) < least:
        raise CannotApply(
            f"column {name!r} gives {len(values)} values where {least} are needed: "
            "use more rows or another field"
        )
    if varied and values.min() == values.max():
        raise CannotApply(f"column {name!r} is constant: choose a field that varies")
    return values


def category_names(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Categories as people write them: 1 for the number 1.0. Gaps stay gaps."""
    return column.map({value: category_name(value) for value in column.dropna().unique()})


def category_name(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def rows_in(table: Table, by: FieldName | None, group: str | float) -> NDArray[np.bool_]:
    """Which rows have this value of the class, or of the field `by`."""
    column = table.classes if by is None else table.column(by)
    names = category_names(column)
    rows = (names == category_name(group)).to_numpy(bool)
    if not rows.any():
        known = ", ".join(sorted(names.dropna().unique())[:12])
        raise CannotApply(f"column {column.name!r} has no {group!r}: use one of {known}")
    return rows


def corrected_spellings(
    table: Table, field: FieldName, categories: Sequence[str]
) -> dict[str, str]:
    """Each misspelling in a field, with the category that was meant."""
    column = table.column(field)
    if pd.api.types.is_numeric_dtype(column):
        raise CannotApply(f"column {column.name!r} holds numbers: choose a nominal field")
    if column.nunique() > _MOST_SPELLINGS:
        raise CannotApply(f"column {column.name!r} is free text: choose a field of categories")
    meant = {}
    for spelling, category in corrections(column, categories).items():
        if category is None:
            raise CannotApply(
                f"{spelling!r} in column {column.name!r} is not clearly a misspelling of one "
                "category: add it to `categories`, or correct it in the data"
            )
        meant[spelling] = category
    return meant
