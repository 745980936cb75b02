"""The value of a step that bins fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from grader.model.table import Table
from grader.steps.columns import numeric_fields, with_gaps
from grader.steps.modelling import OnFields
from grader.steps.shapes.open_table import with_columns
from grader_reference.binning import Side, bin_of
from grader_reference.columns import Floats


@dataclass(frozen=True, eq=False)
class Binned(Table):
    """The `source` table with some fields' bin numbers, from 1, in place of their values."""

    source: Table = field(default_factory=lambda: Table(pd.DataFrame()))
    cuts: Mapping[str, Floats] = field(default_factory=dict)


def fields_to_bin(step: OnFields, table: Table) -> list[str]:
    return numeric_fields(table, step.chosen_fields(table).names if step.fields else None)


def binned(table: Table, cuts: Mapping[str, Floats], closed: Side = "right") -> Binned:
    numbers = {}
    for name, points in cuts.items():
        values = with_gaps(table, name)
        bins = bin_of(values, points, closed) + 1
        numbers[name] = np.where(gaps, np.nan, bins) if (gaps := np.isnan(values)).any() else bins
    return Binned(with_columns(table, numbers).fields, table.labels, table, cuts)
