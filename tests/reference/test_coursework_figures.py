"""The figures in coursework1.md, which come from the lecture, R, Weka and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut as Folds
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from grader.steps.ties import RULES, experiment
from grader_reference.histograms import count, equal_edges
from grader_reference.nearest import nearest_pairs
from grader_reference.neighbours import LeaveOneOut
from grader_reference.scaling import normalise
from grader_reference.separation import separation
from support.assignments import bundled

WIDE, NARROW = range(19, 30), [5, 6]  # fields 20 to 30, and 6 and 7


def communities(fields):
    """The original and the z-scored table."""
    names = ("communities.twoclass", "communities.twoclass_normalised")
    return [bundled("coursework1").reference(name).keep_fields(fields) for name in names]


def runs(fields):
    return [experiment(table.numbers, table.classes) for table in communities(fields)]


@pytest.mark.parametrize(
    ("dataset", "shape", "positives", "accuracies"),
    [
        ("communities", (1994, 99), 374, (84.65, 84.85)),
        ("yeast", (1484, 8), 463, (69.81, 70.42)),
        ("spambase", (4601, 57), 1813, (83.05, 91.22)),
        ("wdbc", (569, 30), 212, (91.56, 95.25)),
    ],
)
def test_all_fields(dataset, shape, positives, accuracies):
    reference = bundled("coursework1").reference
    table = reference(f"{dataset}.twoclass")
    assert (table.fields.shape, table.classes.sum()) == (shape, positives)
    found = [reference(f"{dataset}.accuracy_{v}").typical for v in ("original", "normalised")]
    assert found == pytest.approx(accuracies, abs=0.005)


@pytest.mark.parametrize(("fields", "lecture"), [(WIDE, (81.1, 81.5)), (NARROW, (70.8, 70.9))])
def test_the_lecture(fields, lecture):
    assert [run.typical("first") for run in runs(fields)] == pytest.approx(lecture, abs=0.11)


def test_exact_ties_bounds_and_baseline():
    wide, narrow = runs(WIDE), runs(NARROW)
    exact = [run.nearest.in_order(exact=True) for run in (*wide, *narrow)]
    assert exact == pytest.approx([81.19, 81.54, 70.76, 70.86], abs=0.005)
    assert wide[0].bounds == pytest.approx((81.09, 81.29), abs=0.005)
    assert [*narrow[0].bounds, *narrow[1].bounds] == pytest.approx(
        [45.6, 85.1, 47.6, 83.8], abs=0.05
    )
    assert wide[0].nearest.baseline == pytest.approx(81.24, abs=0.005)


@pytest.mark.parametrize(
    ("rule", "figures"),
    [
        ("first", (70.81, 70.96)),
        ("R vote", (75.2, 74.8)),
        ("R vote", (76.4, 76.0)),
        ("Weka vote", (77.08, 76.68)),
    ],
)
def test_each_tool_is_credited(rule, figures):
    for run, figure in zip(runs(NARROW), figures, strict=True):
        assert run.gives(rule, (figure - 0.005, figure + 0.005))


def test_scikit_learn_is_credited():
    original, scaled = runs(NARROW)
    assert original.typical("refit") == pytest.approx(70.81, abs=0.005)
    # The other figures move with the last bit of each z-score, and with the BLAS in use.
    for run, figure in ((original, 70.86), (scaled, 70.76), (scaled, 71.36)):
        assert any(run.gives(rule, (figure - 0.005, figure + 0.005)) for rule in RULES)


@pytest.mark.parametrize("invented", [50, 60, 80, 84])
def test_no_tool_gives_an_invented_figure(invented):
    assert not any(
        runs(NARROW)[0].gives(rule, (invented - 0.05, invented + 0.05)) for rule in RULES
    )


def test_refitting_is_what_cross_val_score_gives():
    rng = np.random.default_rng(4)
    values, labels = rng.integers(0, 4, (150, 2)).astype(float), rng.integers(0, 2, 150)
    figure = 100 * cross_val_score(KNeighborsClassifier(1), values, labels, cv=Folds()).mean()
    assert experiment(values, pd.Series(labels)).spans("refit")[0][0] == pytest.approx(figure)


@pytest.mark.parametrize("seed", range(12))
def test_neighbours_agree_with_the_full_distance_matrix(seed):
    rng = np.random.default_rng(seed)
    offset = rng.choice([0, 1e9]) * (rng.random((300, 1)) < 0.5)  # defeats the dot-product shortcut
    values = rng.integers(0, 6, (300, rng.integers(1, 7))) * rng.choice([1, 0.25]) + offset
    labels = rng.integers(0, 3, 300)
    distances = cdist(values, values, "sqeuclidean") + np.diag(np.full(300, np.inf))
    near, same = distances == distances.min(1, keepdims=True), labels[:, None] == labels
    found = LeaveOneOut(values, labels)
    assert found.in_order() == pytest.approx(100 * np.mean(labels[distances.argmin(1)] == labels))
    last = 299 - distances[:, ::-1].argmin(1)
    assert found.in_order(last=True) == pytest.approx(100 * np.mean(labels[last] == labels))
    assert found.chances == pytest.approx((near & same).sum(1) / near.sum(1))


def test_the_tree_search_finds_the_same_neighbours():
    points = np.unique(np.random.default_rng(0).integers(0, 120, (7000, 2)), axis=0).astype(float)
    padded = np.pad(points, ((0, 0), (0, 12)))  # too wide for the tree
    by_tree, by_products = (set(zip(*nearest_pairs(p), strict=True)) for p in (points, padded))
    assert len(points) > 5000
    assert by_tree == by_products


def test_bin_edges():
    values = np.arange(101) / 100
    edges = equal_edges(values, 5)
    assert count(values, edges, exact=False).tolist() == [20, 20, 21, 19, 21]
    assert count(values, edges, "right", exact=False).tolist() == [21, 20, 20, 20, 20]
    assert count(values, edges).tolist() == [20, 20, 20, 20, 21]


@pytest.mark.parametrize("method", ["min-max", "z-score"])
def test_a_constant_column_becomes_zero(method):
    scaled = normalise(np.array([[0.1, 1], [0.1, 2], [0.1, 3]]), method, ddof=1)
    assert scaled[:, 0].tolist() == [0, 0, 0]
    assert scaled[:, 1].tolist() == ([0, 0.5, 1] if method == "min-max" else [-1, 0, 1])


def test_separation_is_the_area_under_the_roc_curve():
    table = bundled("coursework1").reference("yeast.twoclass")
    areas = np.array([roc_auc_score(table.classes, column) for column in table.numbers.T])
    assert separation(table.numbers, table.classes) == pytest.approx(np.maximum(areas, 1 - areas))
