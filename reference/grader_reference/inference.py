"""Normal ranges, the sampling distribution of the mean, confidence intervals and t-tests."""

from math import sqrt
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Alternative = Literal["two-sided", "less", "greater"]

RULE_OF_THUMB = {0.68: 1, 0.95: 2, 0.997: 3}  # coverage: standard deviations


def normal_multiplier(coverage: float) -> float:
    """How many standard deviations either side of the mean hold this share of a normal."""
    return NormalDist().inv_cdf((1 + coverage) / 2)


def t_multiplier(coverage: float, df: float) -> float:
    from scipy.stats import t

    return float(t.ppf((1 + coverage) / 2, df))


def around(centre: float, spread: float, multiplier: float) -> tuple[float, float]:
    return centre - multiplier * spread, centre + multiplier * spread


def standard_error(values: Values, ddof: int = 1) -> float:
    return float(values.std(ddof=ddof)) / sqrt(len(values))


class TTest(NamedTuple):
    """`low` and `high` are the confidence interval of the mean, or of the difference of means."""

    t: float
    df: float
    p: float
    low: float
    high: float


def t_test(
    first: Values,
    second: Values | float,
    design: Literal["welch", "pooled", "paired"] = "welch",
    alternative: Alternative = "two-sided",
    coverage: float = 0.95,
) -> TTest:
    """Test a sample against another, or against a supposed mean."""
    from scipy import stats

    if not isinstance(second, np.ndarray):
        result = stats.ttest_1samp(first, second, alternative=alternative)
    elif design == "paired":
        result = stats.ttest_rel(first, second, alternative=alternative)
    else:
        pooled = design == "pooled"
        result = stats.ttest_ind(first, second, equal_var=pooled, alternative=alternative)
    figures = (result.statistic, result.df, result.pvalue, *result.confidence_interval(coverage))
    return TTest(*map(float, figures))


class SampleMeans(NamedTuple):
    """What the mean and the sd of many sample means should be, and how far chance moves each."""

    mean: float
    mean_error: float
    sd: float
    sd_error: float


def sample_means(values: Values, size: int, samples: int, replace: bool = True) -> SampleMeans:
    """The properties of `samples` means, each of `size` values drawn at random."""
    variance = float(values.var())
    sd = sqrt(variance / size * (1 if replace else (len(values) - size) / (len(values) - 1)))
    # Heavy tails survive averaging in part, and make the observed sd less steady.
    excess = max(0.0, float(np.mean((values - values.mean()) ** 4)) / variance**2 - 3) / size
    sd_error = sd / 2 * sqrt(2 / (samples - 1) + excess / samples)
    return SampleMeans(float(values.mean()), sd / sqrt(samples), sd, sd_error)


def draw_means(
    values: Values, size: int, samples: int, replace: bool = True, seed: int = 0
) -> Values:
    """The means of random samples."""
    random = np.random.default_rng(seed)
    if replace:
        return np.asarray(random.choice(values, (samples, size)).mean(axis=1))
    return np.array([random.choice(values, size, replace=False).mean() for _ in range(samples)])
