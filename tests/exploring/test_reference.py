"""The statistics against lecture figures and R 4.2."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from grader_reference import descriptive, inference, quality

WINE = load_wine(as_frame=True).frame
ALCOHOL, MALIC = WINE["alcohol"].to_numpy(), WINE["malic_acid"].to_numpy()
FIRST, THIRD = ALCOHOL[WINE["target"] == 0], ALCOHOL[WINE["target"] == 2]
LECTURE = np.array([6, 7, 15, 36, 39, 40, 41, 42, 43, 47, 49.0])
TEN = np.array([1, 3, 4, 8, 13, 21, 22, 30, 41, 55.0])
EIGHT = np.array([2, 3, 5, 7, 11, 13, 17, 19.0])


def test_modes_and_moments():
    assert descriptive.modes(ALCOHOL).tolist() == [12.37, 13.05]
    assert descriptive.central_moment(MALIC, 3) == pytest.approx(1.4251596046)
    assert descriptive.central_moment(MALIC, 4) == pytest.approx(5.0166131987)


@pytest.mark.parametrize(
    ("estimator", "skewness", "kurtosis"),
    [
        ("population", 1.0308694978, 0.2573482858),
        ("sample", 1.0396511926, 0.2992066799),
        ("sample_sd", 1.0221946077, 0.2208516742),
    ],
)
def test_shape(estimator, skewness, kurtosis):
    assert descriptive.skewness(MALIC, estimator) == pytest.approx(skewness)
    assert descriptive.excess_kurtosis(MALIC, estimator) == pytest.approx(kurtosis)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("halves", [(15, 43), (4, 30), (4, 15)]),
        ("hinges", [(25.5, 42.5), (4, 30), (4, 15)]),
        ("linear", [(25.5, 42.5), (5, 28), (4.5, 14)]),
        ("weibull", [(15, 43), (3.75, 32.75), (3.5, 16)]),
        ("hazen", [(20.25, 42.75), (4, 30), (4, 15)]),
        ("averaged", [(15, 43), (4, 30), (4, 15)]),
        ("nearest_rank", [(15, 43), (4, 30), (3, 13)]),
    ],
)
def test_quartile_rules(rule, expected):
    assert [descriptive.quartiles(values, rule) for values in (LECTURE, TEN, EIGHT)] == expected


def test_box_is_rs_boxplot_stats():
    box = descriptive.box(MALIC, "hinges")
    assert box[:5] == pytest.approx((0.74, 1.6, 1.865, 3.1, 5.19))
    assert box.outliers.tolist() == [5.51, 5.65, 5.8]


def test_a_value_on_a_fence_is_inside_whatever_the_rounding():
    values = np.array([0.1, 0.1, 0.2, 0.3, 0.6])
    assert descriptive.box(values).outliers.size == 0
    assert descriptive.beyond(values, *descriptive.fences(values), on_limit=True).sum() == 1


def test_correlations():
    pair = WINE[["alcohol", "proline"]].to_numpy()
    assert descriptive.correlations(pair)[0, 1] == pytest.approx(0.6437200372)
    assert descriptive.correlations(pair, "spearman")[0, 1] == pytest.approx(0.6335798586)


def test_normal_range():
    assert inference.around(1.8, 0.12, inference.RULE_OF_THUMB[0.997]) == pytest.approx(
        (1.44, 2.16)
    )
    assert inference.normal_multiplier(0.95) == pytest.approx(1.959964)


def test_two_sample_tests():
    welch = inference.t_test(FIRST, THIRD)
    expected = (6.0708189, 93.960401, 2.671989e-08, 0.3977034888, 0.7842880366)
    assert welch == pytest.approx(expected, rel=1e-6, abs=0)
    assert inference.t_test(FIRST, THIRD, "pooled")[:2] == pytest.approx((6.1575368, 105))
    paired = inference.t_test(*WINE[["total_phenols", "flavanoids"]].to_numpy().T, "paired")
    assert paired == pytest.approx((6.3860178, 177, 1.452052e-09, 0.1836899055, 0.3479954877))


def test_one_sample_test_and_intervals():
    below = inference.t_test(ALCOHOL, 13.2, alternative="less")
    assert below == pytest.approx((-3.2766704, 177, 0.0006320334, -np.inf, 13.10123224))
    error, multiplier = inference.standard_error(ALCOHOL), inference.t_multiplier(0.95, 177)
    interval = inference.around(ALCOHOL.mean(), error, multiplier)
    assert interval == pytest.approx((12.8805, 13.1207), abs=5e-5)


def test_simulated_sample_means_scatter_as_predicted():
    theory = inference.sample_means(MALIC, 10, 200)
    runs = np.array([inference.draw_means(MALIC, 10, 200, seed=seed) for seed in range(400)])
    means, sds = runs.mean(axis=1), runs.std(axis=1, ddof=1)
    assert (means.mean(), sds.mean()) == pytest.approx((theory.mean, theory.sd), rel=0.01)
    assert (means.std(), sds.std()) == pytest.approx((theory.mean_error, theory.sd_error), rel=0.1)


def test_outliers_by_standard_deviations():
    ash = WINE["ash"].to_numpy()
    far = descriptive.beyond(ash, *inference.around(ash.mean(), ash.std(ddof=1), 3))
    assert (np.flatnonzero(far) + 1).tolist() == [26, 60, 122]


@pytest.mark.parametrize(
    ("copies", "rows"), [("later", [2, 4]), ("earlier", [0, 1]), ("all", [0, 1, 2, 4])]
)
def test_duplicates_count_equal_gaps_as_equal(copies, rows):
    frame = pd.DataFrame({"a": [1, np.nan, 1, 1, np.nan], "b": list("xyxzy")})
    assert np.flatnonzero(quality.duplicates(frame, copies)).tolist() == rows


def test_corrections():
    values = pd.Series(["red", "Red", "rde", "blue", "bleu", None, "bed"])
    found = quality.corrections(values, ["red", "blue", "bad"])
    assert found == {"Red": "red", "rde": "red", "bleu": "blue", "bed": None}
