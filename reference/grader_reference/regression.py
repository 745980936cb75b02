"""Linear and logistic regression, with indicator variables for nominal fields."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from grader_reference.columns import Codes, Column, Floats

Penalty = Literal["none", "l2", "l2 with intercept"]

_GRADIENT_LEFT = 1e-4


class NoSolution(ValueError):
    """The data does not determine the coefficients."""


@dataclass(frozen=True, eq=False)
class Model:
    """`effects` has one slope for a numeric field, and one term a level for a nominal one."""

    intercept: float
    effects: Mapping[str, Floats]

    def predict(self, columns: Sequence[Column]) -> Floats:
        """The linear predictor: a value, or the logarithm of the odds."""
        total = np.full(len(columns[0].values), self.intercept)
        for column in columns:
            effect = self.effects[column.name]
            total += effect[column.values] if column.levels else effect[0] * column.values
        return total

    def shifted(self, shifts: Mapping[str, float]) -> "Model":
        """The same model with an amount moved from a nominal field's terms to the intercept."""
        effects = {name: effect - shifts.get(name, 0) for name, effect in self.effects.items()}
        return Model(self.intercept + sum(shifts.values()), effects)


def linear(columns: Sequence[Column], target: Floats) -> Model:
    """Least squares, with each nominal field's first level as its base."""
    design, kept = _design(columns, 0)
    centre, level = design.mean(axis=0), target.mean()
    scale = np.abs(design - centre).max(axis=0)
    slopes = np.linalg.lstsq((design - centre) / scale, target - level)[0] / scale
    return _model(columns, kept, float(level - centre @ slopes), slopes)


def logistic(
    columns: Sequence[Column], positive: Codes, penalty: Penalty = "none", base: int | None = 0
) -> Model:
    """Maximum likelihood as in R, or with scikit-learn's default penalty.

    A penalised fit depends on the base level: 0 is the first, -1 the last, None keeps them all.
    """
    from sklearn.linear_model import LogisticRegression

    design, kept = _design(columns, base)
    free = penalty == "none"
    centre = design.mean(axis=0) * (penalty != "l2 with intercept")
    scale = design.std(axis=0) if free else np.ones(len(kept))
    scaled = (design - centre) / scale
    solver = "liblinear" if penalty == "l2 with intercept" else "newton-cholesky"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about separation, which is tested for below
        fit = LogisticRegression(C=np.inf if free else 1, solver=solver, tol=1e-11, random_state=0)
        fit.fit(scaled, positive)
    if free and _separated(scaled, fit.decision_function(scaled)):
        raise NoSolution("the fields separate the classes, so the coefficients are infinite")
    slopes = fit.coef_[0] / scale
    return _model(columns, kept, float(fit.intercept_[0] - centre @ slopes), slopes)


def _separated(design: Floats, log_odds: Floats) -> bool:
    """Whether the likelihood is flat in some direction, as it is on the way to infinity."""
    p = probability(log_odds)
    basis = np.linalg.qr(np.column_stack([np.ones(len(design)), design]))[0]
    return bool(np.linalg.eigvalsh((basis.T * (p * (1 - p))) @ basis)[0] < 1e-7)


def solver_slack(
    columns: Sequence[Column], model: Model, base: int | None, *, penalised: bool
) -> Model:
    """How far from each term of a logistic fit scikit-learn's default solver may stop.

    It stops once the mean gradient is small, which the inverse curvature turns into a distance.
    """
    design, kept = _design(columns, base)
    full = np.column_stack([np.ones(len(design)), design])
    p = probability(model.predict(columns))
    curvature = (full.T * (p * (1 - p))) @ full + np.diag([0, *[penalised] * len(kept)])
    reach = _GRADIENT_LEFT * len(design) * np.abs(np.linalg.pinv(curvature)).sum(axis=1)
    terms = [model.intercept, *(model.effects[columns[i].name][level] for i, level in kept)]
    reach = np.minimum(reach, 0.03 + 0.002 * np.abs(terms))  # it is never as bad as the worst case
    return _model(columns, kept, float(reach[0]), reach[1:])


def converges_by_default(columns: Sequence[Column], positive: Codes) -> bool:
    """Whether scikit-learn's default solver finishes with iterations to spare."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return bool(LogisticRegression().fit(_design(columns, 0)[0], positive).n_iter_[0] < 90)


def probability(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def r_squared(target: Floats, fitted: Floats) -> float:
    return float(1 - ((target - fitted) ** 2).sum() / ((target - target.mean()) ** 2).sum())


def redundant(columns: Sequence[Column]) -> str | None:
    """The first field that is constant, or that the earlier ones already determine."""
    design, kept = _design(columns, 0)
    centred = design - design.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    diagonal = np.abs(np.diag(np.linalg.qr(centred / np.where(lengths, lengths, 1), mode="r")))
    lost = [*np.flatnonzero(diagonal < 1e-7), *range(len(diagonal), len(kept))]
    return columns[kept[lost[0]][0]].name if lost else None


def _design(columns: Sequence[Column], base: int | None) -> tuple[Floats, list[tuple[int, int]]]:
    """The matrix of predictors, and the field and level that each of its columns stands for."""
    kept = [
        (index, level)
        for index, column in enumerate(columns)
        for level in range(len(column.levels) or 1)
        if not column.levels or base is None or level != base % len(column.levels)
    ]
    parts = [
        columns[index].values == level if columns[index].levels else columns[index].values
        for index, level in kept
    ]
    return np.column_stack(parts).astype(np.float64), kept


def _model(
    columns: Sequence[Column], kept: Sequence[tuple[int, int]], intercept: float, slopes: Floats
) -> Model:
    effects = {column.name: np.zeros(len(column.levels) or 1) for column in columns}
    for (index, level), slope in zip(kept, slopes, strict=True):
        effects[columns[index].name][level] = slope
    return Model(intercept, effects)
