"""A dataset, or any table made from one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.model.errors import CannotApply


@dataclass(frozen=True, eq=False)
class Table:
    """Named fields and, if the data has one, the class. Never changed once made."""

    fields: pd.DataFrame
    labels: "pd.Series[Any] | None" = None

    @property
    def names(self) -> list[str]:
        return [str(name) for name in self.fields.columns.tolist()]

    @property
    def frame(self) -> pd.DataFrame:
        """The fields, with the class last."""
        if self.labels is None:
            return self.fields
        return pd.concat([self.fields, self.labels], axis=1)

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """The fields as a matrix, for steps that need every value to be a number."""
        for name, dtype in self.fields.dtypes.items():
            if not pd.api.types.is_numeric_dtype(dtype):
                raise CannotApply(f"column {name!r} holds text: drop it or code it as numbers")
        values = self.fields.to_numpy(np.float64)
        if not (finite := np.isfinite(values)).all():
            name = self.names[int(finite.all(axis=0).argmin())]
            raise CannotApply(f"column {name!r} has missing values: drop or fill them first")
        return values

    @property
    def classes(self) -> "pd.Series[Any]":
        """The class, for steps that need one."""
        if self.labels is None:
            raise CannotApply("the table has no class column: set `class` on the dataset")
        return self.labels

    def position(self, field: int | str) -> int:
        """Where a field stands, from 0, given its name or its number from 1."""
        if isinstance(field, int) and 1 <= field <= len(self.names):
            return field - 1
        if field in self.names:
            return self.names.index(str(field))
        shown = ", ".join(self.names[:12]) + (", ..." if len(self.names) > 12 else "")
        raise CannotApply(f"there is no field {field!r}: use 1 to {len(self.names)} or {shown}")

    def column(self, field: int | str) -> "pd.Series[Any]":
        """A field by name or by number from 1, or the class by name."""
        if self.labels is not None and field == self.labels.name:
            return self.labels
        return self.fields.iloc[:, self.position(field)]

    def with_numbers(self, values: NDArray[np.float64]) -> Self:
        return replace(self, fields=pd.DataFrame(values, columns=self.fields.columns, copy=False))

    def with_labels(self, values: Any) -> Self:
        return replace(self, labels=pd.Series(np.asarray(values), name=self.classes.name))

    def keep_fields(self, positions: Any) -> Self:
        return replace(self, fields=self.fields.iloc[:, list(positions)])

    def keep_rows(self, rows: Any) -> Self:
        """`rows` is a slice, a mask or a list of positions."""
        labels = None if self.labels is None else self.labels.iloc[rows].reset_index(drop=True)
        return replace(self, fields=self.fields.iloc[rows].reset_index(drop=True), labels=labels)
