"""Figures from the lectures, from Weka 3.6.14 and from scikit-learn."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from preparing.one_step import assignment, outcome, value
from sklearn.impute import KNNImputer

from grader_reference import binning
from grader_reference import supervised_binning as supervised


def column(*values):
    return pd.DataFrame({"x": values, "y": [*"ab"] * (len(values) // 2)})


def test_scaling_by_the_training_rows():
    scaled = value(column(12000, 98000, 73600, 200000), "normalise", "train_rows = 2")
    assert scaled.fields["x"][2] == pytest.approx(0.716, abs=5e-4)
    settings = 'train_rows = 2\nmethod = "z-score"'
    assert value(column(38000, 70000, 73600, 0), "normalise", settings).fields["x"][2] == 1.225


def test_three_equal_widths():
    binned = value(column(0, 4, 12, 16, 18, 24, 26, 28), "bins")
    assert list(binned.fields["x"]) == [1, 1, 2, 2, 2, 3, 3, 3]


def test_equal_frequency_as_weka_cuts_it():
    table = assignment("credit-g.arff", "bins").reference("d.data")
    for name, cuts in {
        "duration": [11.5, 14.5, 21.5, 29],
        "credit_amount": [1263, 1910.5, 2860.5, 4741],
        "age": [25.5, 30.5, 35.5, 44.5],
    }.items():
        assert list(binning.equal_shares_of_the_rest(table.fields[name].to_numpy(), 5)) == cuts


def test_mdl():
    cuts = np.array(list(value("iris.arff", "cut_points").cuts.values()))
    assert cuts.ravel() == pytest.approx([5.55, 6.15, 2.95, 3.35, 2.45, 4.75, 0.8, 1.75])
    assert len(value("weather.numeric.arff", "cut_points").cuts["temperature"]) == 0


def test_one_r_on_humidity():
    found = value("weather.numeric.arff", "cut_points", 'method = "1r"\nbucket = 3')
    assert list(found.cuts["humidity"]) == [82.5, 95.5]
    assert pd.crosstab(found.fields["humidity"], found.classes).max(axis=1).sum() == 11


@pytest.mark.parametrize(
    ("data", "field", "bucket", "cuts"),
    [
        ("iris.arff", 1, 3, "5.45 6.25 6.55 6.75"),
        ("iris.arff", 2, 3, "2.75 2.85 2.95 3.05 3.25 3.35"),
        ("credit-g.arff", 2, 6, "43.5 51 66"),
        ("credit-g.arff", 13, 6, "none"),
    ],
)
def test_one_r_credits_wekas_order_of_equal_values(data, field, bucket, cuts):
    step = assignment(data, "cut_points", f'method = "1r"\nbucket = {bucket}\nfields = [{field}]')
    assert outcome(step, cuts) == "correct"
    assert outcome(step, "4.35 20") == "wrong"


def test_chi_merge_gives_kerbers_intervals():
    settings = 'method = "chi-squared"\nsignificance = 0.1\nfields = [1]'
    assert value("iris.arff", "cut_points", settings).cuts["sepallength"] == pytest.approx(
        [4.85, 4.95, 5.45, 5.75, 6.25, 7.05]
    )


@pytest.mark.parametrize("measure", ["entropy", "errors"])
def test_the_optimal_split_equals_trying_every_one(measure):
    random = np.random.default_rng(1)
    for _ in range(20):
        _, counts = supervised.tally(
            random.integers(10, size=30) * 1.0, random.integers(3, size=30)
        )

        def total(cuts, counts=counts):
            return supervised.cost(supervised.per_bin(counts, cuts), measure).sum()

        least = min(map(total, combinations(range(1, len(counts)), 3)))
        assert total(supervised.optimal(counts, 4, measure)) == pytest.approx(least)


def test_information_gain():
    gains = value("weather.nominal.arff", "attribute_scores")
    found = [gains[name] for name in ("outlook", "humidity", "windy", "temperature")]
    assert found == pytest.approx([0.2467, 0.1518, 0.0481, 0.0292], abs=5e-5)
    with_gaps = value("vote.arff", "attribute_scores")
    assert with_gaps["physician-fee-freeze"] == pytest.approx(0.7078541, abs=1e-7)


def test_relief():
    step = assignment("iris.arff", "attribute_scores", 'score = "relief"\ndecimals = 3')
    weka = "petalwidth,0.376\npetallength,0.359\nsepallength,0.14\nsepalwidth,0.122\n"
    assert outcome(step, weka) == "correct"
    assert outcome(step, weka.replace("0.376", "0.386")) == "wrong"
    mixed = value("credit-g.arff", "attribute_scores", 'score = "relief"')
    assert [mixed["checking_status"], mixed["purpose"]] == pytest.approx([0.1533, 0.0467], abs=5e-5)


@pytest.mark.parametrize(
    ("data", "settings", "fields", "merit"),
    [
        ("iris.arff", "", [3, 4], 0.887),
        ("vote.arff", "", [4], 0.729),
        ("credit-g.arff", "", [1, 2, 3], 0.076),
        ("labor.arff", "", [2, 3, 11, 13], 0.363),
        ("credit-g.arff", 'method = "backward"', [1, 2, 3], 0.076),
        ("iris.arff", 'score = "consistency"', [3, 4], 0.973),
    ],
)
def test_subsets_as_weka_selects_them(data, settings, fields, merit):
    found = value(data, "select_attributes", settings)
    assert sorted(n + 1 for n in found.chosen) == fields
    assert found.source.merit(found.chosen) == pytest.approx(merit, abs=5e-4)


@pytest.mark.parametrize(
    ("data", "settings", "fields"),
    [
        ("vote.arff", "", "3,4,10,11"),  # with Weka's locally predictive extras
        ("credit-g.arff", 'method = "genetic"', "1,2,3"),
        ("soybean.arff", "", "1,3,4,7,11,12,13,15,17,18,19,22,23,24,26,28,30,35"),
        (
            "credit-g.arff",
            'score = "consistency"\nmethod = "forward"',
            "1,2,3,4,5,6,7,9,10,12,13,14,17,19",
        ),
    ],
)
def test_wekas_selection_is_credited(data, settings, fields):
    step = assignment(data, "select_attributes", settings)
    assert outcome(step, f"Selected attributes: {fields} : 4\n", "answer.txt") == "correct"


def test_neighbours_fill_as_scikit_learn_does():
    random = np.random.default_rng(2)
    points = np.where(random.random((60, 5)) < 0.1, np.nan, random.normal(size=(60, 5)))
    frame = pd.DataFrame(points, columns=[*"abcde"]).assign(y="k")
    filled = value(frame, "fill_missing", 'method = "neighbours"\nscale = "none"\nk = 3')
    assert filled.numbers == pytest.approx(KNNImputer(n_neighbors=3).fit_transform(points))


def test_a_nominal_field_adds_nothing_or_one():
    data = "x,colour,y\n0,red,a\n3,blue,b\n4,red,a\n"
    found = value(data, "distances", "rows = [1, 2, 3]")
    assert [found["row 1", "row 2"], found["row 1", "row 3"]] == [1.25, 1]
