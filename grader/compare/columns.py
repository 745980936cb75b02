"""Tables that would be right, but for columns too many or too few."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from grader.compare.tables import Comparison, profile_distances
from grader.model.table import Table

COLUMN_FLAWS = ("constant_fields_changed", "class_left_out", "columns_kept")


def column_flaw(found: Comparison) -> str | None:
    """Which of `COLUMN_FLAWS` is all that parts a sheet from a table that it does not match."""
    given, table = found.given, found.table
    if len(given.frame) != len(table.fields):
        return None
    varying = ~found.expected.constant[: found.width]
    if not varying.any() or not found.has_field[varying].all():
        return None
    if not varying.all() and not given.constant.all():
        rest = table.keep_fields(np.flatnonzero(varying))
        if _agrees_on(found, np.flatnonzero(~given.constant), rest):
            return "constant_fields_changed"
    if table.labels is not None and replace(found, table=Table(table.fields)).agrees:
        return "class_left_out"
    if given.frame.shape[1] > found.expected.frame.shape[1] and _has_all_columns(found):
        return "columns_kept"
    return None


def _has_all_columns(found: Comparison) -> bool:
    from scipy.optimize import linear_sum_assignment

    unlike = profile_distances(found.expected.profile[: found.width], found.given.profile)
    fields = linear_sum_assignment(np.minimum(unlike, 1))[1].tolist()
    if found.table.labels is None:
        return _agrees_on(found, fields, found.table)
    others = [column for column in range(unlike.shape[1]) if column not in fields]
    classes = dict.fromkeys([*others[:-3:-1], others[0]])
    return any(_agrees_on(found, [*fields, column], found.table) for column in classes)


def _agrees_on(found: Comparison, columns: Iterable[int], table: Table) -> bool:
    sheet = replace(found.sheet, frame=found.given.frame.iloc[:, list(columns)], header=None)
    return Comparison(sheet, table, found.leeway).agrees
