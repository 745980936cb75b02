"""The self-test: every convention and mistake of these kinds, planted in generated data."""

import numpy as np
import pandas as pd
import pytest
from preparing.one_step import assignment

from grader.engine.answer_files import answer_files
from grader.model.findings import Verdict
from support.assignments import all_mistakes, bundled, mark, plant_everything


def generated(*, gaps, rows=90):
    random = np.random.default_rng(7)
    level, size = random.integers(3, size=rows), random.uniform(5, 60, rows).round(1)
    reach = random.lognormal(2, 0.6, rows).round(2)
    chance = np.where((size > 20) & (size < 44), 0.85, 0.1) + 0.1 * (reach > 8) * (level > 0)
    frame = pd.DataFrame(
        {
            "size": size,
            "reach": reach,
            "echo": (size + random.normal(0, 3, rows) + 20).round(1),
            "site": random.integers(1, 4, rows),
            "grade": np.array(["low", "medium", "high"])[level],
            "kind": np.where(random.random(rows) < chance, "yes", "no"),
        }
    )
    for name in ("size", "reach", "grade") if gaps else ():
        frame.loc[random.choice(rows, 6, replace=False), name] = np.nan
    return frame


STEPS = [
    ("fill_missing", 'method = "constant"\nnumber = -1'),
    ("fill_missing", "train_rows = 60"),
    ("fill_missing", 'method = "median"'),
    ("fill_missing", 'method = "class-mean"'),
    ("fill_missing", 'method = "neighbours"\nk = 3'),
    ("arff", 'nominal = ["site"]'),
    ("one_hot", 'fields = ["grade", "site"]'),
    ("ordinal", 'levels.grade = ["low", "medium", "high"]'),
    ("ordinal", 'levels.grade = ["medium", "high", "low"]'),
    ("log_transform", 'fields = ["reach"]'),
    ("log_transform", "offset = 1"),
    ("distances", "rows = [1, 2, 5, 9]"),
    ("distances", 'metric = "gower"\nscale = "z-score"\nrows = [1, 2, 5, 9]'),
    ("bins", 'fields = ["size", "reach"]'),
    ("bins", 'fields = ["reach"]\nmethod = "equal-frequency"\nbins = 7'),
    ("cut_points", ""),
    ("cut_points", 'method = "1r"\nbucket = 3'),
    ("cut_points", 'method = "chi-squared"\nsignificance = 0.02\nfields = ["reach"]'),
    ("cut_points", 'method = "chi-squared"\nfields = ["echo"]'),
    ("cut_points", 'method = "chi-squared"\nbins = 3\nfields = ["size"]'),
    ("cut_points", 'method = "optimal"\nbins = 4'),
    ("attribute_scores", "decimals = 3"),
    ("attribute_scores", 'score = "relief"\ndecimals = 3'),
    ("subset_merit", 'scores = ["cfs", "consistency", "wrapper"]\nfields = [1, 3]'),
    ("subset_merit", 'scores = ["wrapper"]\nfields = [1]\nfolds = 5\nk = 5'),
    *(
        ("select_attributes", f'method = "{method}"')
        for method in ("forward", "backward", "bidirectional", "best-first", "beam", "genetic")
    ),
    ("select_attributes", 'score = "wrapper"\nmethod = "forward"'),
    ("select_attributes", 'score = "consistency"\nmethod = "beam"'),
    ("select_attributes", 'score = "relief"\nmethod = "ranking"\ncount = 2'),
    ("select_attributes", 'score = "information-gain"\nmethod = "ranking"\ncount = 2'),
]


@pytest.mark.parametrize("kind", sorted({kind for kind, _ in STEPS}))
def test_conventions_are_credited_and_mistakes_named(kind):
    data = generated(gaps=kind in ("fill_missing", "arff"))
    evaluators = [assignment(data, kind, settings) for each, settings in STEPS if each == kind]
    named = set().union(*map(plant_everything, evaluators))
    step = type(evaluators[0].assignment.items[0].step)
    assert named == {(kind, mistake.code) for mistake in step.mistakes}


def test_scaling_by_the_training_rows():
    data = generated(gaps=False).drop(columns="grade")
    settings = 'method = "z-score"\nfields = [1, 2, 3]\ntrain_rows = 60'
    evaluator = assignment(data.assign(kind=(data["kind"] == "yes") * 1), "normalise", settings)
    assert plant_everything(evaluator) == all_mistakes(evaluator)


def test_the_model_answer_loses_no_automatic_mark():
    evaluator = bundled("preparing")
    findings = mark(evaluator, answer_files(evaluator)).values()
    assert {f.verdict for f in findings if f.kind != "prose"} == {Verdict.CORRECT}
    assert {f.kind for f in findings} == {kind for kind, _ in STEPS} | {"normalise", "prose"}
