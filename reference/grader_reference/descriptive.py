"""Statistics that describe one field, or the relation between two."""

from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Estimator = Literal["population", "sample", "sample_sd"]
QuartileRule = Literal["linear", "hinges", "halves", "weibull", "hazen", "averaged", "nearest_rank"]

QUARTILE_RULES: tuple[QuartileRule, ...] = get_args(QuartileRule)
_NUMPY_RULES = {"averaged": "averaged_inverted_cdf", "nearest_rank": "inverted_cdf"}


def modes(values: Values) -> Values:
    """Every most frequent value, in ascending order."""
    distinct, counts = np.unique(values, return_counts=True)
    return np.asarray(distinct[counts == counts.max()])


def central_moment(values: Values, order: int) -> float:
    from scipy.stats import moment

    return float(moment(values, order))


def skewness(values: Values, estimator: Estimator = "population") -> float:
    """Joanes and Gill's g1 (SciPy), G1 (`sample`: pandas, Excel) or b1 (`sample_sd`: R's e1071)."""
    from scipy.stats import skew

    shrink = (1 - 1 / len(values)) ** 1.5 if estimator == "sample_sd" else 1
    return float(skew(values, bias=estimator != "sample") * shrink)


def excess_kurtosis(values: Values, estimator: Estimator = "population") -> float:
    """Their g2, G2 or b2, as for `skewness`. Add 3 for Pearson's kurtosis."""
    from scipy.stats import kurtosis

    shrink = (1 - 1 / len(values)) ** 2 if estimator == "sample_sd" else 1
    return float(kurtosis(values, fisher=False, bias=estimator != "sample") * shrink - 3)


def quartiles(values: Values, rule: QuartileRule = "linear") -> tuple[float, float]:
    """The lower and upper quartile.

    `hinges` (R's `fivenum`) and `halves` take the median of each half of the values, with and
    without the middle one. The rest are R's types 7 (`linear`), 6, 5, 2 and 1.
    """
    if rule in ("hinges", "halves"):
        ordered = np.sort(values)
        half = max(1, (len(values) + (rule == "hinges")) // 2)
        return float(np.median(ordered[:half])), float(np.median(ordered[-half:]))
    method = _NUMPY_RULES.get(rule, rule)
    lower, upper = np.quantile(values, [0.25, 0.75], method=method)  # type: ignore[call-overload]
    return float(lower), float(upper)


def fences(
    values: Values, rule: QuartileRule = "linear", reach: float = 1.5
) -> tuple[float, float]:
    """The limits `reach` interquartile ranges beyond the quartiles."""
    lower, upper = quartiles(values, rule)
    return lower - reach * (upper - lower), upper + reach * (upper - lower)


def beyond(values: Values, low: float, high: float, on_limit: bool = False) -> NDArray[np.bool_]:
    """Which values lie outside the limits. `on_limit` is the verdict for one that is on a limit.

    A fence such as 2.2 + 1.5 * 0.4 is not exactly 2.8 in binary, hence the slack.
    """
    slack = 1e-12 * max(abs(low), abs(high)) * (-1 if on_limit else 1)
    return (values < low - slack) | (values > high + slack)


class Box(NamedTuple):
    """What a box plot draws. A whisker ends at the last value inside its fence."""

    lower_whisker: float
    lower_quartile: float
    median: float
    upper_quartile: float
    upper_whisker: float
    outliers: Values


def box(values: Values, rule: QuartileRule = "linear", reach: float = 1.5) -> Box:
    lower, upper = quartiles(values, rule)
    outside = beyond(values, *fences(values, rule, reach))
    inside = values[~outside]
    median = float(np.median(values))
    return Box(inside.min(), lower, median, upper, inside.max(), np.sort(values[outside]))


def correlations(columns: Values, method: Literal["pearson", "spearman"] = "pearson") -> Values:
    """The correlation of every pair of columns."""
    if method == "spearman":
        from scipy.stats import rankdata

        columns = rankdata(columns, axis=0)
    return np.asarray(np.corrcoef(columns, rowvar=False), dtype=np.float64)
