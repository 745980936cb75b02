from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from grader.compare.cells import table_cells
from grader.compare.numbers import Array
from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.shapes.table import TableStep
from grader_reference.scaling import normalise

Labels: TypeAlias = "pd.Series[Any]"

_COLUMNS_COMPARED = 8


class Combine(TableStep):
    """Join the fields of one table to the class of another."""

    takes = ("the table with the fields", "the table with the class")

    def compute(self, with_fields: Table, with_class: Table) -> Table:
        counts = len(with_fields.fields), len(with_class.fields)
        if abs(counts[0] - counts[1]) > 1:
            raise CannotApply(
                f"the tables have {counts[0]} and {counts[1]} rows: use the same rows"
            )
        if counts[0] != counts[1]:  # one of the student's tables lost its first row
            last = slice(-min(counts), None)
            with_fields, with_class = with_fields.keep_rows(last), with_class.keep_rows(last)
        if _out_of_step(with_fields, with_class):
            return with_fields.with_labels(_classes_in_step(with_fields, with_class))
        return replace(with_fields, labels=with_class.classes)


def _out_of_step(one: Table, other: Table) -> bool:
    """Whether two tables hold the same fields, on any scale, in different orders of rows."""
    if one.names != other.names or one.labels is None:
        return False
    first, second = _standardised(one, _COLUMNS_COMPARED), _standardised(other, _COLUMNS_COMPARED)
    is_alike = (np.sort(first, axis=0) * np.sort(second, axis=0)).sum() > 2 * (first * second).sum()
    return bool(is_alike and (_usual(other.classes, one.labels) != other.classes).mean() > 0.05)


def _classes_in_step(one: Table, other: Table) -> Labels:
    """Pair the rows by nearness. Their old class then corrects the few that are paired wrongly."""
    from scipy.spatial import KDTree

    partners = KDTree(_standardised(other)).query(_standardised(one), eps=0.5)[1]
    return _usual(other.classes.iloc[partners].reset_index(drop=True), one.classes)


def _usual(labels: Labels, groups: Labels) -> Labels:
    """For each row, the commonest label in its group."""
    old, (new, names) = pd.factorize(groups)[0], pd.factorize(labels, use_na_sentinel=False)
    return pd.Series(names[pd.crosstab(old, new).idxmax(axis=1)[old].to_numpy()])


def _standardised(table: Table, columns: int | None = None) -> Array:
    return normalise(table_cells(table).matrix[:, : len(table.names)][:, :columns], "z-score")
