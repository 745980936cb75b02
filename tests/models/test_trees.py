import numpy as np
import pandas as pd
import pytest
from models.single import assignment, outcome, table
from sklearn.tree import DecisionTreeClassifier, export_text

from support import shared
from support.assignments import mark, plant_everything

TREE = 'id = "tree", kind = "decision_tree"'
ID3 = """\
outlook = sunny
|  humidity = high: no
|  humidity = normal: yes
outlook = overcast: yes
outlook = rainy
|  windy = TRUE: no
|  windy = FALSE: yes
"""
J48 = """\
Options: -C 0.25

=== Classifier model (full training set) ===

J48 pruned tree
------------------

petalwidth <= 0.6: Iris-setosa (50.0)
petalwidth > 0.6
|   petalwidth <= 1.7
|   |   petallength <= 4.9: Iris-versicolor (48.0/1.0)
|   |   petallength > 4.9
|   |   |   petalwidth <= 1.5: Iris-virginica (3.0)
|   |   |   petalwidth > 1.5: Iris-versicolor (3.0/1.0)
|   petalwidth > 1.7: Iris-virginica (46.0/1.0)

Number of Leaves  : 	5

  a  b  c   <-- classified as
 50  0  0 |  a = Iris-setosa
"""
RPART = """\
n= 300

node), split, n, loss, yval, (yprob)
      * denotes terminal node

 1) root 300 73 no (0.75666667 0.24333333)
   2) income>=29.5 229 32 no (0.86026201 0.13973799)
     4) debt< 13.1 184 16 no (0.91304348 0.08695652) *
     5) debt>=13.1 45 16 no (0.64444444 0.35555556)
      10) income>=47.2 14  0 no (1.00000000 0.00000000) *
      11) income< 47.2 31 15 yes (0.48387097 0.51612903)
        22) housing=owns 13  3 no (0.76923077 0.23076923) *
        23) housing=family,rents 18  5 yes (0.27777778 0.72222222) *
   3) income< 29.5 71 30 yes (0.42253521 0.57746479)
     6) debt< 7.65 21  3 no (0.85714286 0.14285714) *
     7) debt>=7.65 50 12 yes (0.24000000 0.76000000) *
"""


def on_arff(name, step=TREE):
    return assignment(shared(f"data/arff/{name}.arff").read_text(), step)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ID3, "correct"),
        (ID3.replace("\n", "\r\n").replace("|  ", "    ").title(), "correct"),
        ("My tree\nrows = 14\n\n" + ID3, "correct"),
        (ID3.replace("high: no", "high: yes"), "wrong wrong_leaf"),
        (ID3.replace("outlook = overcast: yes\n", ""), "wrong not_best_split"),
        ("windy = TRUE: no\nwindy = FALSE: yes", "wrong not_best_split"),
        (
            "outlook = sunny: no\noutlook = overcast: yes\noutlook = rainy: yes",
            "wrong stopped_early",
        ),
        (ID3.replace("outlook", "V1"), "review unknown_field"),
        ("It splits on the outlook first.", "review unreadable"),
    ],
)
def test_id3_on_the_weather(text, expected):
    assert outcome(on_arff("weather.nominal"), "d.tree", text) == expected


def test_j48_and_a_split_of_equal_gain():
    iris = on_arff("iris")
    assert outcome(iris, "d.tree", J48) == "correct"
    twin = J48.replace("petalwidth <= 0.6", "petallength <= 1.9")
    assert (
        outcome(iris, "d.tree", twin.replace("petalwidth > 0.6", "petallength > 1.9")) == "correct"
    )
    assert outcome(iris, "d.tree", J48.replace("1.7", "1.2")) == "wrong not_best_split"
    assert outcome(on_arff("iris", TREE + ", max_depth = 2"), "d.tree", J48) == "wrong too_deep"


def test_rpart():
    loans = assignment(table("loans"), TREE)
    assert outcome(loans, "d.tree", RPART) == "correct"
    assert outcome(loans, "d.tree", "".join(f"## {s}\n" for s in RPART.split("\n"))) == "correct"
    assert outcome(loans, "d.tree", RPART.partition("   2)")[0]) == "review pruned_further"
    assert outcome(loans, "d.tree", RPART.replace("47.2", "40.2")) == "review lower_split"
    assert outcome(loans, "d.tree", {"notes.txt": "Some words.\n" * 90 + RPART}) == "correct"
    (note,) = mark(loans, {"d_tree.txt": RPART.replace("29.5", "40")})["d.tree"].notes
    assert note.expected == {"best": "income at 29.5"}
    held_out = assignment(table("loans"), TREE + ", train_rows = 200")
    assert outcome(held_out, "d.tree", RPART) == "wrong trained_on_test"
    assert plant_everything(held_out) == {("decision_tree", "trained_on_test")}


def test_a_tree_of_standardised_fields_is_the_same_tree():
    x = table("loans")[["income", "debt"]]
    tree = DecisionTreeClassifier(random_state=0).fit(
        (x - x.mean()) / x.std(), table("loans").arrears
    )
    loans = assignment(table("loans"), TREE + ', fields = ["income", "debt"]')
    assert (
        outcome(loans, "d.tree", export_text(tree, feature_names=list(x), max_depth=40))
        == "correct"
    )


@pytest.mark.parametrize("seed", range(6))
def test_whatever_scikit_learn_grows_is_credited(seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "fine": random.normal(0, 0.02, 70),  # thresholds that two decimals cannot tell apart
            "tied up": random.integers(0, 4, 70),
            "colour": random.choice(["red", "dark red", "blue"], 70),
        }
    )
    y = (data["tied up"] + (data.colour == "red") + random.integers(0, 2, 70)) % 3
    x = pd.get_dummies(data, drop_first=seed % 3 == 1)
    if seed % 3 == 2:
        x = data.assign(colour=data.colour.astype("category").cat.codes)
    tree = DecisionTreeClassifier(criterion=["gini", "entropy"][seed % 2], random_state=seed)
    text = export_text(tree.fit(x, y), feature_names=list(x) if seed < 3 else None, max_depth=40)
    evaluator = assignment(data.assign(kind=y.map(dict(enumerate("abc")))), TREE)
    assert outcome(evaluator, "d.tree", text) == "correct"
