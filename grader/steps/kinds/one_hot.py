from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from grader.compare.cells import sheet_cells, table_cells
from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Item, Mistake, Way
from grader.steps.locating.vocabulary import squash
from grader.steps.modelling import OnFields, nominal
from grader.steps.shapes.open_table import OpenTableStep, as_sheet, with_columns

_DROPPED = {"first dropped": 0, "last dropped": -1}


@dataclass(frozen=True, eq=False)
class Reduced(Table):
    """A coding that lacks a level of each field. Any of a field's `indicators` may be the one."""

    full: Table | None = None
    indicators: Mapping[str, Sequence[str]] = field(default_factory=dict)


class OneHot(OnFields, OpenTableStep):
    """Replace each nominal field with a column of 0 and 1 for each of its levels.

    Names, order and True or False do not matter. Without `fields`, every text field is coded.
    """

    conventions: ClassVar = {
        "levels": ("all", *_DROPPED, "any one dropped"),
        "original": ("replaced", "kept"),
    }
    mistakes = (Mistake("levels_numbered", slip="numbered"), Mistake("class_coded", slip="class"))
    usual_names = ("one hot", "dummies", "indicators", "encoded")

    def ways_to_slip(self) -> Iterable[Way]:
        original = self.accepted("original")[0]
        return [{"levels": levels, "original": original} for levels in self.accepted("levels")[:2]]

    def compute(
        self, table: Table, *, levels: str = "all", original: str = "replaced", slip: str = ""
    ) -> Table:
        chosen = self.chosen_fields(table).fields
        names = list(map(str, chosen if self.fields else chosen.select_dtypes(exclude="number")))
        if not names:
            raise CannotApply("no column holds text: name the nominal ones in `fields`")
        if slip == "class":
            table, names = Table(table.frame), [*names, str(table.classes.name)]
        coded = {}
        for name in names:
            column = nominal(table.fields[name])
            if (column.values < 0).any():
                raise CannotApply(f"column {name!r} has missing values: drop or fill them first")
            flags = np.eye(len(column.levels), dtype=np.int8)[column.values]
            coded[name] = pd.DataFrame(flags, columns=[f"{name}={n}" for n in column.levels])
            if slip == "numbered":
                coded[name] = pd.DataFrame({name: column.values})
        full = with_columns(table, coded, original)
        if (titles := full.fields.columns).has_duplicates:
            twice = titles[titles.duplicated()][0]
            raise CannotApply(f"column {twice!r} has the name of a new column: rename it")
        if levels == "all" or slip == "numbered":
            return full
        indicators = {name: list(frame.columns) for name, frame in coded.items()}
        dropped = [columns[_DROPPED.get(levels, 0)] for columns in indicators.values()]
        kept = Table(full.fields.drop(columns=dropped), full.labels)
        return kept if levels in _DROPPED else Reduced(kept.fields, kept.labels, full, indicators)

    def settle(self, given: Sheet, expected: Table) -> tuple[Sheet, Table]:
        if given.header and "(Intercept)" in given.header:  # from R's model.matrix
            wanted = [name != "(Intercept)" for name in given.header]
            header = tuple(name for name in given.header if name != "(Intercept)")
            given = as_sheet(given, given.frame.loc[:, wanted], header)
        if not isinstance(expected, Reduced) or expected.full is None:
            return given, expected
        full, cells = expected.full, sheet_cells(given, table_cells(expected))
        theirs = cells.matrix[:, np.isin(cells.matrix, (0, 1)).all(axis=0)]
        written = set(map(squash, cells.header or ()))

        def presence(name: str) -> tuple[bool, bool, bool]:
            """By its rows or, since those may be in another order, by its total and its name."""
            ours = full.fields[name].to_numpy()
            same_rows = (theirs == ours[:, None]).all(axis=0).any()
            return bool(same_rows), ours.sum() in theirs.sum(axis=0), squash(name) in written

        dropped = []
        for names in expected.indicators.values():
            evidence = {name: presence(name) for name in names}
            if len(set(evidence.values())) > 1 or not any(evidence[names[0]]):
                dropped.append(min(names, key=evidence.__getitem__))
        nearest = replace(full, fields=full.fields.drop(columns=dropped))
        return given, nearest if dropped else expected

    def exhibit(self, item: Item, value: Table) -> Sequence[Exhibit]:
        flags = [n for n, name in enumerate(value.names) if "=" in name]
        return super().exhibit(item, value.keep_fields(flags))
