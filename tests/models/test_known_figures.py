"""Figures from R 4.2 (with e1071, class and arules) and Weka 3.6."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from grader.model.handin import File
from grader.model.table import Table
from grader.readers.tables.sheets import read_sheets
from grader.steps.registry import load_kind
from grader_reference.scaling import normalise
from grader_reference.validation import cross_validated, knn
from support import shared
from support.assignments import bundled


def run(kind, *inputs, way=None, **parameters):
    return load_kind(kind)(id="step", kind=kind, **parameters).compute(*inputs, **(way or {}))


def arff(name):
    (sheet,) = read_sheets(File(name, shared(f"data/arff/{name}.arff").read_bytes()))
    frame = sheet.frame.set_axis(sheet.header, axis=1)
    return Table(frame.iloc[:, :-1], frame.iloc[:, -1])


@pytest.fixture(scope="module")
def wdbc():
    frame = pd.read_csv(shared("data/uci/wdbc.data"), header=None)
    return Table(frame[[2, 3]].set_axis(["radius", "texture"], axis=1), frame[1].rename("class"))


def test_kmeans_on_wine():
    frame = pd.read_csv(shared("data/uci/wine.data"), header=None).iloc[:, 1:]
    table = Table(frame).with_numbers(normalise(frame.to_numpy(float), "z-score", ddof=1))
    clustering = run("kmeans", table, k=3)
    assert run("wcss", clustering)["WCSS"] == pytest.approx(1270.749, abs=5e-4)
    assert sorted(np.bincount(clustering.clusters)) == [51, 62, 65]
    assert run("elbow", table).span(1) == pytest.approx((2301, 2301))


def test_linear_regression_on_red_wine():
    frame = pd.read_csv(shared("data/uci/winequality-red.csv"), sep=None, engine="python")
    table = Table(frame.iloc[:, [10, 1]].set_axis(["alcohol", "acid"], axis=1), frame.iloc[:, -1])
    fit = run("linear_regression", table)
    found = [fit[name] for name in ("intercept", "alcohol", "acid", "R²")]
    assert found == pytest.approx([3.09547, 0.31381, -1.38364, 0.31700], abs=5e-6)


def test_logistic_regression_and_auc_as_in_r(wdbc):
    fit = run("logistic_regression", wdbc, positive="M")
    found = [fit[name] for name in ("intercept", "radius", "texture")]
    assert found == pytest.approx([-19.8494, 1.0571, 0.2181], abs=5e-5)
    assert run("odds_ratios", fit)["radius"] == pytest.approx(np.exp(1.0571), abs=5e-4)
    assert run("auc", run("probabilities", fit))["AUC"] == pytest.approx(0.95168, abs=5e-6)


def test_logistic_regression_as_in_scikit_learn(wdbc):
    fit = run("logistic_regression", wdbc, positive="M", way={"penalty": "l2"})
    assert [fit["radius"], fit["texture"]] == pytest.approx([1.046, 0.217], abs=5e-4)
    # Its default solver stops at -19.672, just short of the optimum, but well short of R's figure.
    low, high = fit.cells["intercept", ""].span
    assert -19.8494 < low < -19.672 < high
    assert fit["intercept"] == pytest.approx(-19.672, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "right"), [("vote", 393), ("iris", 144), ("credit-g", 772), ("soybean", 640)]
)
def test_naive_bayes_as_in_weka(name, right):
    predictions = run("naive_bayes", arff(name), way={"spread": "weka"})
    assert np.trace(run("confusion_matrix", predictions).counts) == right


def test_entropy_of_the_weather():
    gains = run("entropy", arff("weather.nominal"))
    found = [gains[name] for name in ("entropy", "outlook", "humidity", "windy", "temperature")]
    assert found == pytest.approx([0.9403, 0.2467, 0.1518, 0.0481, 0.0292], abs=1e-4)


def test_id3_on_the_weather():
    assert run("decision_tree", arff("weather.nominal")).text.splitlines() == [
        "outlook = overcast: yes (4)",
        "outlook = rainy",
        "|   windy = FALSE: yes (3)",
        "|   windy = TRUE: no (2)",
        "outlook = sunny",
        "|   humidity = high: no (3)",
        "|   humidity = normal: yes (2)",
    ]


def test_apriori_on_the_weather_as_in_weka():
    found = run("frequent_itemsets", arff("weather.nominal"), support=0.2)
    assert np.bincount([len(items) for items, _ in found.required]).tolist() == [0, 12, 26, 4]
    rules = run("association_rules", arff("weather.nominal"), support=0.2, confidence=0.9)
    by_name = {rules.name(key): measures for key, measures in rules.required.items()}
    measures = by_name["{outlook=overcast} => {play=yes}"]
    assert list(measures.values()) == pytest.approx([4 / 14, 1, 1.56, 0.10], abs=0.005)


def test_the_bundled_data_as_in_r():
    reference = bundled("models").reference
    assert len(reference("baskets.itemsets").required) == 26
    assert reference("flats.regression")["district=suburbs"] == pytest.approx(-235.2128, abs=1e-4)
    assert reference("loans.auc")["AUC"] == pytest.approx(0.9035, abs=5e-5)
    assert reference("loans.confusion").counts.tolist() == [[74, 1], [13, 12]]
    assert reference("loans.gains")["housing"] == pytest.approx(0.06151074, abs=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_any_settling_of_ties_is_possible_and_nothing_else(seed):
    random = np.random.default_rng(seed)
    train, test = random.integers(0, 6, (60, 2)) * 1.0, random.integers(0, 6, (25, 2)) * 1.0
    y, k = random.integers(0, 3, 60), 1 + seed
    votes = knn(train, y, test, k, 3)
    distances = ((test[:, None] - train) ** 2).sum(axis=2)
    for row, lengths in enumerate(distances):
        reach = np.sort(lengths)[k - 1]
        sure, tied = (
            np.bincount(y[rows], minlength=3) for rows in (lengths < reach, lengths == reach)
        )
        picks = [pick for pick in product(*map(range, tied + 1)) if sure.sum() + sum(pick) == k]
        polls = np.array([*picks, tied]) + sure  # in the last, all the tied rows vote
        winners = (polls == polls.max(axis=1, keepdims=True)).any(axis=0)
        assert votes.possible[row].tolist() == winners.tolist()


def test_leave_one_out_on_wdbc():
    frame = pd.read_csv(shared("data/uci/wdbc.data"), header=None).iloc[:120]
    points, y = frame.iloc[:, 2:].to_numpy(), (frame[1] == "M").to_numpy().astype(int)
    distances = ((points[:, None] - points) ** 2).sum(axis=2) + np.diag([np.inf] * len(y))
    votes = cross_validated(points, y, np.arange(len(y)), 1)
    assert (votes.winners == y[distances.argmin(axis=1)]).all()
