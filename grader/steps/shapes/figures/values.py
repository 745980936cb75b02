"""The value of a figures step: named numbers, or a labelled matrix of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

Key = tuple[str, str]  # a figure's row and column; the column is "" outside a matrix


@dataclass(frozen=True)
class Figure:
    """One expected number, and the latitude that an answer to it has."""

    value: float
    also: tuple[float, ...] = ()  # other right values, such as further modes
    span: tuple[float, float] | None = None  # anything in this range is right
    optional: bool = False  # need not be given, but must be right if it is
    share: bool = False  # a fraction that may be given as a percentage
    either_sign: bool = False
    exact: bool = False  # a count or an imposed value, so rounding does not apply
    p_value: bool = False  # may be a true bound such as `< 0.001`, or round to 0
    convention: str = ""  # names the `choices`; see `by`
    choices: Mapping[str, "Figure"] = field(default_factory=dict)

    @classmethod
    def by(cls, convention: str, choices: Mapping[str, "float | Figure"]) -> "Figure":
        """A figure with a convention of its own, one of the step's `presentations`.

        Such figures are judged one by one, so their conventions need not be multiplied out.
        The first choice is the model answer's.
        """
        figures = {name: _as_figure(value) for name, value in choices.items()}
        return replace(next(iter(figures.values())), convention=convention, choices=figures)


@dataclass(frozen=True, eq=False)
class Figures:
    """Figures by row and column, in the order that the model answer shows them.

    `aliases` gives other words for a row or column name; common statistics have theirs already.
    In a `symmetric` matrix either of two mirrored cells answers for both. `source` is whatever
    the kind needs later, such as the points of its plot or a fitted model.
    """

    cells: Mapping[Key, Figure]
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    symmetric: bool = False
    source: Any = None
    lone: Sequence[str] = ()  # if only one figure is required, words that label it on their own

    @classmethod
    def named(cls, values: Mapping[Any, float | Figure], **options: Any) -> Self:
        """A set of named numbers: `Figures.named({"mean": 1.8, "sd": 0.12})`."""
        cells = {(str(name), ""): _as_figure(value) for name, value in values.items()}
        return cls(cells, **options)

    @classmethod
    def matrix(
        cls, rows: Mapping[Any, Mapping[Any, float | Figure]] | pd.DataFrame, **options: Any
    ) -> Self:
        """A labelled matrix, from a frame or from `{row: {column: value}}`."""
        table: Any = rows.to_dict("index") if isinstance(rows, pd.DataFrame) else rows
        cells = {
            (str(row), str(column)): _as_figure(value)
            for row, values in table.items()
            for column, value in values.items()
        }
        return cls(cells, **options)

    def each(self, **latitude: Any) -> Self:
        """The same figures, all with this latitude: `figures.each(share=True)`."""
        cells = {key: replace(figure, **latitude) for key, figure in self.cells.items()}
        return replace(self, cells=cells)

    def __getitem__(self, key: str | Key) -> float:
        return self.cells[(key, "") if isinstance(key, str) else key].value

    @cached_property
    def rows(self) -> tuple[str, ...]:
        return _distinct(row for row, _ in self.cells)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Empty for a set of named numbers."""
        return _distinct(column for _, column in self.cells if column)

    @cached_property
    def required(self) -> tuple[Key, ...]:
        keys = (key for key, figure in self.cells.items() if not figure.optional)
        return tuple(key for key in keys if key == self.canonical(key))

    @cached_property
    def largest(self) -> float:
        return max(abs(figure.value) for figure in self.cells.values())

    def canonical(self, key: Key) -> Key:
        """The cell above the diagonal, for either of a symmetric pair."""
        mirrored = self.symmetric and self.rows.index(key[0]) > self.rows.index(key[1])
        return (key[1], key[0]) if mirrored else key


def _as_figure(value: float | Figure) -> Figure:
    return value if isinstance(value, Figure) else Figure(float(value))


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
