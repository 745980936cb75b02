"""Clusters, coefficients, predictions, matrices and curves, in the layouts that tools give."""

import numpy as np
import pandas as pd
import pytest
from models.single import assignment, outcome, table
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from grader.engine.answer_files import answer_files
from grader_reference.clustering import misplaced
from support.assignments import bundled, mark


@pytest.fixture(scope="module")
def models():
    return bundled("models")


def lines(values):
    return "\n".join(map(str, values))


def test_clusters_in_any_layout(models):
    clusters = models.reference("wine.clusters").clusters
    renamed = pd.Series(np.array(["cluster2", "cluster0", "cluster1"])[clusters])
    as_r_prints = "\n".join(
        f"[{start + 1}] " + " ".join(map(str, clusters[start : start + 37] + 1))
        for start in range(0, 178, 37)
    )
    wide = models.assignment.tables["wine"].frame.assign(cluster=clusters)
    layouts = [
        *(lines(clusters), lines(renamed), str(clusters), repr(clusters), str(clusters.tolist())),
        *(as_r_prints, renamed.to_csv(), renamed.sort_values().to_csv(), wide.to_csv(index=False)),
    ]
    for text in layouts:
        assert outcome(models, "wine.clusters", text) == "correct", text


def test_faulty_clusters(models):
    right = models.reference("wine.clusters")
    moved = right.clusters.copy()
    moved[:3] = 2
    assert outcome(models, "wine.clusters", lines(moved)) == "wrong misplaced"
    assert outcome(models, "wine.clusters", lines(right.classes)) == "wrong classes_as_clusters"
    assert outcome(models, "wine.clusters", lines(right.clusters[1:])) == "wrong list_length"
    assert outcome(models, "wine.clusters", "0.5,1.5\n2.5,0.1\n1.1,3.3") == "review no_list"
    own = sum(right.points[moved == c].var(axis=0).sum() * (moved == c).sum() for c in range(3))
    files = {"wine_clusters.csv": lines(moved), "answers.txt": f"WCSS: {own:.1f}"}
    assert outcome(models, "wine.wcss", files) == "follow_through follow_through"


def test_a_poor_optimum_goes_to_review():
    corners = pd.DataFrame({"x": [0, 0, 9, 9] * 4, "y": [0, 1, 0, 1] * 4})
    step = 'id = "c", kind = "kmeans", k = 2'
    evaluator = assignment(corners, step, dataset="class = false")
    assert outcome(evaluator, "d.c", lines(corners.x)) == "correct"
    assert outcome(evaluator, "d.c", lines(corners.y)) == "review poor_optimum"
    assert outcome(evaluator, "d.c", lines(corners.x + corners.y)) == "wrong wrong_k"


def test_scikit_learn_stopping_a_row_or_two_early_is_credited():
    x = np.random.default_rng(1).normal(size=(600, 1)).round(3)
    step = 'id = "c", kind = "kmeans", k = 4, slack = 0.2'
    evaluator = assignment(pd.DataFrame({"x": x[:, 0]}), step, dataset="class = false")
    runs = [KMeans(4, random_state=seed).fit(x).labels_ for seed in range(25)]
    assert any(len(misplaced(x, labels)) for labels in runs)
    assert {outcome(evaluator, "d.c", lines(labels)) for labels in runs} == {"correct"}


def test_elbows(models):
    sums = [2301, 1650, 1271, 1175, 1110, 1050, 990, 950]
    across = "k," + ",".join(map(str, range(1, 9))) + "\nwcss," + ",".join(map(str, sums))
    labelled = lines(f"k={k}: {value}" for k, value in enumerate(sums, 1))
    for text in (lines(sums), lines(sums[1:]), across, labelled, str(sums)):
        assert outcome(models, "wine.elbow", text) == "correct", text
    assert outcome(models, "wine.elbow", labelled.rpartition("\n")[0]) == "wrong too_few_k"
    assert outcome(models, "wine.elbow", lines([*sums[:7], 500])) == "wrong sum_differs"
    unlucky = [*sums[:3], 1505, *sums[4:]]  # R's single start gives this now and then
    assert outcome(models, "wine.elbow", lines(unlucky)) == "review poor_optimum"


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (
            "const 355.15\nC(district)[T.riverside] -62.45\nC(district)[T.suburbs] -235.21",
            "correct",
        ),
        ("Intercept 119.94\ndistrict_centre 235.21\ndistrict_riverside 172.76", "correct"),
        ("Intercept 292.70\ncentre 62.45\nriverside 0\nsuburbs -172.76", "correct"),
        ("Intercept 255.93\ncentre 99.22\nriverside 36.77\nsuburbs -135.99", "correct"),
        ("Intercept 355.15\ncentre 235.21\nriverside 172.76", "wrong figure_wrong"),
    ],
)
def test_any_base_level(models, terms, expected):
    text = f"{terms}\narea 9.839\nwalk -7.561\nR-squared 0.875".replace(" ", ": ")
    assert outcome(models, "flats.regression", text) == expected


def test_a_penalty_is_credited_unless_it_is_ruled_out():
    loans = table("loans").drop(columns="housing")
    x = loans.iloc[:, :3].assign(contract=(loans.contract == "permanent") * 1)
    fit = LogisticRegression().fit(x, loans.arrears)
    text = pd.Series([*fit.intercept_, *fit.coef_[0]], ["intercept", *x]).to_csv()
    step = 'id = "fit", kind = "logistic_regression"'
    assert outcome(assignment(loans, step), "d.fit", {"d_fit.csv": text}) == "correct"
    strict = assignment(loans, step + ', accept.penalty = ["none"]')
    assert outcome(strict, "d.fit", {"d_fit.csv": text}) == "wrong convention_not_accepted"


def test_later_steps_follow_from_wrong_coefficients(models):
    test = table("loans")[200:]
    chances = 1 / (1 + np.exp(0.1 * test.income - 0.3 * test.debt - (test.housing == "rents")))
    terms = "intercept,0\nincome,-0.1\ndebt,0.3\nhousingowns,0\nhousingrents,1\ncontracttemporary,0"
    files = {"loans_logistic.csv": terms, "loans_probabilities.csv": chances.round(3).to_csv()}
    found = mark(models, files)
    assert found["loans.logistic"].verdict == "wrong"
    assert found["loans.probabilities"].verdict == "follow_through"


def test_predictions_in_any_layout(models):
    bayes, knn = (models.reference(f"loans.{step}") for step in ("bayes", "knn"))
    names = ["1:no", "2:yes"]
    weka = " inst#     actual  predicted error prediction\n" + lines(
        f"{row:6} {names[a]:>10} {names[p]:>10} {'+' if a != p else ' ':>3}   0.871 "
        for row, (a, p) in enumerate(zip(bayes.truth.codes, bayes.predicted, strict=True), 1)
    )
    words = np.array(["No", "Yes"])[bayes.predicted]
    for text in (weka, lines(words), str(words), lines(bayes.predicted + 1), lines(words == "Yes")):
        assert outcome(models, "loans.bayes", text) == "correct", text
    assert outcome(models, "loans.bayes", lines(bayes.truth.codes)) == "wrong true_classes_given"
    assert outcome(models, "loans.bayes", lines(words[::-1])) == "wrong predictions_differ"
    both = pd.DataFrame({"actual": knn.truth.codes, "knn": knn.predicted, "bayes": words})
    for item in ("loans.bayes", "loans.knn"):
        assert outcome(models, item, {"predictions.csv": both.to_csv()}) == "correct"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[74  1]\n [13 12]]", "correct"),
        ("12 1\n13 74", "correct"),
        ("7.400e+01 1.000e+00\n1.300e+01 1.200e+01", "correct"),
        ("  a  b   <-- classified as\n 12 13 |  a = yes\n  1 74 |  b = no", "correct"),
        (",0,1,All\n0,74,1,75\n1,13,12,25\nAll,87,13,100", "correct"),
        ("Var1,Var2,Freq\nno,no,74\nyes,no,13\nno,yes,1\nyes,yes,12", "correct"),
        ("TN: 74\nFP: 1\nFN: 13\nTP: 12", "correct"),
        ("TP = 12, FP = 1, TN = 74, FN = 13", "correct"),
        (",yes,no\nyes,74,1\nno,13,12", "wrong labels_misplaced"),
        ("60 15\n13 12", "wrong count_differs"),
        ("140 12\n20 28", "wrong total"),
        ("0.74 0.01\n0.13 0.12", "review unreadable"),
    ],
)
def test_confusion_matrices(models, text, expected):
    assert outcome(models, "loans.confusion", text) == expected


def test_measures_follow_from_a_wrong_matrix(models):
    figures = "accuracy: 72%\nprecision: 0.444\nrecall: 0.48"
    files = {"loans_confusion.csv": "60,13\n15,12", "loans_performance.txt": figures}
    assert outcome(models, "loans.performance", files) == "follow_through follow_through"


def test_roc_curves(models):
    scored = models.reference("loans.probabilities")
    above = scored.values >= np.linspace(0, 1, 11)[:, None]
    actual = scored.truth.codes == 1
    grid = pd.DataFrame({"FPR": above[:, ~actual].mean(1), "TPR": above[:, actual].mean(1)})
    curve = models.reference("loans.roc")
    layouts = [
        grid.round(3).to_csv(),
        pd.DataFrame(np.column_stack([curve.true, curve.false])).to_csv(index=False, header=False),
        pd.DataFrame({"sensitivity": curve.true, "specificity": 1 - curve.false}).mul(100).to_csv(),
    ]
    assert [outcome(models, "loans.roc", text) for text in layouts] == ["correct"] * 3
    assert outcome(models, "loans.roc", "fpr,tpr\n0,0\n.1,.9\n.2,1\n1,1") == "wrong area"


def test_cross_validation_needs_the_students_own_folds(models):
    files = answer_files(models)
    given = {name: files[name] for name in ("wine_folds.csv", "wine_cross_validation.csv")}
    assert outcome(models, "wine.cross_validation", given) == "correct"
    invented = given | {"wine_cross_validation.csv": "accuracy,0.913"}
    assert outcome(models, "wine.cross_validation", invented) == "wrong figure_wrong"
    del given["wine_folds.csv"]
    assert outcome(models, "wine.cross_validation", given) == "review input_unknown"
    assert outcome(models, "wine.folds", lines(np.arange(178) % 5)) == "wrong wrong_fold_count"
    assert outcome(models, "wine.folds", lines(np.arange(178).clip(0, 9))) == "wrong uneven_folds"


def test_random_folds_and_scikit_learns_unshuffled_ones():
    loans = table("loans").sort_values("income")[["income", "debt", "arrears"]]
    evaluator = assignment(loans, 'id = "cv", kind = "random_validation", folds = 3')
    in_order = cross_val_score(
        KNeighborsClassifier(), loans.iloc[:, :2], loans.arrears, cv=3
    ).mean()
    assert in_order < 0.7
    for figure, expected in [(0.8, "correct"), (in_order, "correct"), (0.9, "wrong figure_wrong")]:
        assert outcome(evaluator, "d.cv", f"accuracy: {figure:.4f}") == expected


def test_a_figure_that_only_freak_ties_give_goes_to_review():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": random.integers(0, 3, 400), "y": random.choice(["a", "b"], 400)})
    validation = 'id = "cv", kind = "cross_validation", from = ["data", "folds"], k = 1'
    evaluator = assignment(data, 'id = "folds", kind = "folds"', validation)
    folds = {"d_folds.csv": lines(np.arange(400) % 10)}
    assert outcome(evaluator, "d.cv", folds | {"d_cv.txt": "0.515"}) == "correct"
    assert outcome(evaluator, "d.cv", folds | {"d_cv.txt": "0.915"}) == "review unlikely_ties"
