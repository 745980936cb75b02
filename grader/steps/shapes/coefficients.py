"""The shape of a step whose answer is a regression's terms, under any choice of base level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.steps.base import Item, Match
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep, Stated
from grader_reference.columns import Column
from grader_reference.regression import Model, redundant

INTERCEPT = "intercept"
_INTERCEPTS = ("const", "constant", "bias", "b0", "beta0")


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model of `columns`. `slack` is how far from each term a solver may stop, and `others`
    are the figures that come with it. `about` is whatever later steps need."""

    model: Model
    columns: Sequence[Column]
    slack: Model | None = None
    others: Mapping[str, Figure] | None = None
    about: Any = None


def require_independent(columns: Sequence[Column]) -> None:
    if len(columns[0].values) <= sum(max(len(c.levels) - 1, 1) for c in columns) + 1:
        raise CannotApply("there are too few rows for so many terms: choose fewer `fields`")
    lone = (column.name for column in columns if np.ptp(column.values) == 0)
    if name := next(lone, None) or redundant(columns):
        raise CannotApply(
            f"column {name!r} is constant, follows from other fields, or has a level that no "
            "training row has: leave it out of `fields`"
        )


class CoefficientsStep(FiguresStep):
    """A kind's `compute` returns `self.figures(fitted)`.

    Those figures name every level of a nominal field. The levels that an answer gives show its
    base level, and the model is restated on that base before the two are compared.
    """

    def shown(self, term: float) -> float:
        """A term as the step reports it."""
        return term

    def term(self, shown: float) -> float:
        return shown

    def figures(
        self, fitted: Fitted, aliases: Mapping[str, Sequence[str]] | None = None
    ) -> Figures:
        cells = self._cells(fitted, fitted.model, {})
        spellings: dict[str, Sequence[str]] = {INTERCEPT: _INTERCEPTS, **(aliases or {})}
        levels = [level for column in fitted.columns for level in column.levels]
        for column in fitted.columns:
            if column.levels:  # the field's own name is what a numbered field is reported under
                cells[column.name] = Figure(np.nan, optional=True)
            for level in column.levels:
                name = _level_name(column, level)
                cells[name] = replace(cells[name], optional=True)
                bare = [level] if levels.count(level) == 1 else []
                spellings[name] = (f"{column.name} T {level}", *bare)
        return Figures.named(self.reported(cells), aliases=spellings, source=fitted)

    def _cells(self, fitted: Fitted, model: Model, bases: Mapping[str, int]) -> dict[str, Figure]:
        def figure(term: float, slack: float) -> Figure:
            span = (self.shown(term - slack), self.shown(term + slack)) if slack else None
            return Figure(self.shown(term), span=span)

        slack = fitted.slack or Model(0, {name: 0 * e for name, e in model.effects.items()})
        cells = {INTERCEPT: figure(model.intercept, slack.intercept)}
        for column in fitted.columns:
            names = [_level_name(column, level) for level in column.levels] or [column.name]
            for code, name in enumerate(names):
                if bases.get(column.name) != code:
                    spare = slack.effects[column.name].max()
                    cells[name] = figure(model.effects[column.name][code], spare)
        return {**cells, **(fitted.others or {})}

    def _restated(self, given: Stated | None, expected: Figures) -> Figures:
        """The expected figures, on the base levels that the answer uses."""
        fitted: Fitted = expected.source
        stated = self._stated(given, expected) if given else {}
        shifts, bases, renamed = {}, {}, {}
        rounding = 0.0
        for column in (column for column in fitted.columns if column.levels):
            effect = fitted.model.effects[column.name]
            names = [_level_name(column, level) for level in column.levels]
            absent = [code for code, name in enumerate(names) if not stated.get(name, (0, 0))[0]]
            if len(absent) == len(names) == 2 and column.name in stated:  # coded as 0 and 1
                absent = [int(stated[column.name][0] * (effect[1] - effect[0]) < 0)]
                renamed[names[1 - absent[0]]] = column.name
            if absent:
                shifts[column.name], bases[column.name] = effect[absent[0]], absent[0]
            else:  # with every level kept, only the differences between them are determined
                shifts[column.name] = np.mean(effect - [stated[name][0] for name in names])
                rounding += max(stated[name][1] for name in names) / 2
        if rounding:
            fitted = replace(fitted, slack=_widened(fitted, rounding))
        cells = self._cells(fitted, fitted.model.shifted(shifts), bases)
        cells = {renamed.get(name, name): figure for name, figure in cells.items()}
        for column in fitted.columns if given else ():  # a base level may be listed, as zero
            if column.name in bases:
                name = _level_name(column, column.levels[bases[column.name]])
                cells[name] = Figure(self.shown(0), optional=True)
        return Figures.named(self.reported(cells), aliases=expected.aliases, source=fitted)

    def reported(self, cells: dict[str, Figure]) -> dict[str, Figure]:
        return cells

    def _stated(self, given: Stated, expected: Figures) -> dict[str, tuple[float, float]]:
        """Each term that the answer gives, and the worth of its last digit."""
        found = self.look_up(given, expected)
        return {name: (self.term(ns[0].value), ns[0].unit) for (name, _), ns in found.items()}

    def match(self, given: Stated, expected: Figures) -> Match | None:
        if self._numbered(given, expected):
            return None
        return super().match(given, self._restated(given, expected))

    def doubt(self, given: Stated, expected: Figures) -> Note | None:
        if self._numbered(given, expected):
            return None
        return super().doubt(given, self._restated(given, expected))

    def _numbered(self, given: Stated, expected: Figures) -> bool:
        """Whether a field of three levels or more has one term, as if it were a quantity."""
        stated = self._stated(given, expected)
        return any(
            len(c.levels) > 2
            and c.name in stated
            and not any(_level_name(c, v) in stated for v in c.levels)
            for c in expected.source.columns
        )

    def differences(self, given: Stated, expected: Figures) -> Sequence[Note]:
        return super().differences(given, self._restated(given, expected))

    def adopt(self, given: Stated, expected: Figures, matched: bool) -> Figures | None:
        fitted: Fitted = expected.source
        stated = {name: term for name, (term, _) in self._stated(given, expected).items()}
        if given.placed(self._restated(given, expected)).absent or any(
            column.levels and column.name in stated for column in fitted.columns
        ):
            return None
        effects = {
            c.name: np.array(
                [stated.get(_level_name(c, v), 0) for v in c.levels] or [stated[c.name]]
            )
            for c in fitted.columns
        }
        return self.figures(replace(fitted, model=Model(stated.get(INTERCEPT, 0), effects)))

    def write(self, item: Item, value: Figures) -> pd.DataFrame:
        return super().write(item, self._restated(None, value))

    def blank(self, item: Item, value: Figures) -> pd.DataFrame | None:
        return super().blank(item, self._restated(None, value))

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        cells = self._restated(None, value).cells
        rows = tuple(
            (name, f"{figure.value:.5g}") for (name, _), figure in list(cells.items())[:40]
        )
        bases = [_level_name(c, c.levels[0]) for c in value.source.columns if c.levels]
        caption = f"The base is {' and '.join(bases)}." if bases else ""
        return [Grid(("Term", "Value"), rows, caption)]

    def contrast(
        self, item: Item, given: Stated, expected: Figures
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        return super().contrast(item, given, self._restated(given, expected))


def _level_name(column: Column, level: str) -> str:
    return f"{column.name}={level}"


def _widened(fitted: Fitted, by: float) -> Model:
    slack = fitted.slack or Model(0, {name: 0 * e for name, e in fitted.model.effects.items()})
    nominal = {column.name for column in fitted.columns if column.levels}
    effects = {name: effect + by * (name in nominal) for name, effect in slack.effects.items()}
    return Model(slack.intercept + by, effects)
