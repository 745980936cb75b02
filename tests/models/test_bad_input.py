import random

import numpy as np
import pandas as pd
import pytest
from models.single import FROM_R, assignment, table
from models.test_rules import LISTS
from models.test_trees import ID3, J48

from grader.engine.answer_files import answer_files
from grader.model.errors import GraderError
from support.assignments import bundled, mark

DENSE = pd.DataFrame(np.random.default_rng(0).random((60, 40)) < 0.9).add_prefix("item ")
CHANGES = {
    "as it is": lambda d: d,
    "one class": lambda d: d.assign(arrears="no"),
    "gaps": lambda d: d.assign(debt=d.debt.where(d.index > 0)),
    "copy": lambda d: d.assign(contract=d.income * 2),
    "ids": lambda d: d.assign(housing=[f"h{n}" for n in d.index]),
    "separable": lambda d: d.assign(arrears=np.where(d.debt > 10, "yes", "no")),
    "dense": lambda _: DENSE,
}


@pytest.mark.parametrize(
    ("kind", "parameters", "change", "message"),
    [
        ("kmeans", "k = 3", "as it is", "'housing' holds text: drop it"),
        ("knn", "k = 3", "as it is", "'housing' holds text: drop it"),
        ("knn", "fields = [1], k = 9, train_rows = 8", "as it is", "lower `k`"),
        ("elbow", 'fields = ["debt"]', "gaps", "'debt' has missing values: drop or fill"),
        ("naive_bayes", "", "one class", "'arrears' has one class only: use rows"),
        ("naive_bayes", "train_rows = 300", "as it is", "lower `train_rows`"),
        ("decision_tree", "", "gaps", "'debt' has missing values"),
        ("decision_tree", "", "ids", "'housing' has 300 different values.*drop it"),
        ("linear_regression", "", "as it is", "'arrears' holds text: make a numeric"),
        ("logistic_regression", "", "copy", "'contract'.*leave it out"),
        ("logistic_regression", "", "separable", "'arrears', the fields separate.*fewer"),
        ("logistic_regression", 'positive = "maybe"', "as it is", "one of the classes: no, yes"),
        ("association_rules", "support = 0.1", "as it is", "'income' is numeric: drop it or bin"),
        ("association_rules", "support = 0.01", "dense", "more than 5,000.*raise `support`"),
        ("frequent_itemsets", "support = 1", "dense", "lower `support`"),
    ],
)
def test_a_step_that_cannot_apply_is_refused_on_loading(kind, parameters, change, message):
    step = f'id = "step", kind = "{kind}", {parameters}'.rstrip(", ")
    with pytest.raises(GraderError, match=message):
        assignment(CHANGES[change](table("loans")), step)


def mangled(text, chance):
    pieces = [
        "|",
        "\n",
        " ",
        "{",
        "}",
        "(",
        ")",
        "=>",
        "<",
        ":",
        ",",
        '"',
        "-",
        "0",
        "1e999",
        "nan",
    ]
    for _ in range(chance.choice([1, 1, 3, 12])):
        at, length = chance.randrange(len(text) + 1), chance.choice([0, 1, 1, 5, 60, 5000])
        start = chance.randrange(len(text) + 1)
        text = (
            text[:at] + chance.choice([*pieces, "", text[start : start + 40]]) + text[at + length :]
        )
    return text


def fuzz(seed):
    """Marking raises if a step does, as GRADER_DEBUG is set."""
    evaluator, chance = bundled("models"), random.Random(seed)
    from_r = {path.name: path.read_text() for path in FROM_R.glob("*_*")}
    files = dict(chance.choice([from_r, answer_files(evaluator)]))
    files.pop("wine_scaled.csv", None)
    for name in files:
        other = chance.choice([*LISTS, ID3, J48, *files.values()])
        files[name] = mangled(files[name] if chance.random() < 0.8 else other, chance)
    return mark(evaluator, files)


@pytest.mark.parametrize("seed", range(8))
def test_mangled_answers_are_marked_or_reviewed(seed):
    for finding in fuzz(seed).values():
        assert (finding.marks is None) == (finding.verdict == "review")
