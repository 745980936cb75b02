"""The exploring kinds: the self-test, data that does not suit, and the bundled assignment."""
# ruff: noqa: E501

import io

import numpy as np
import pandas as pd
import pytest

from grader.engine.answer_files import answer_files, files_for
from grader.engine.simulation import work_through
from grader.model.errors import GraderError
from support.assignments import all_mistakes, bundled, evaluator_for, mark, plant_everything


def assignment(*steps, table):
    listed = ",\n".join(f'{{ id = "s{chr(97 + n)}", {step} }}' for n, step in enumerate(steps))
    return evaluator_for(f'title = "T"\ndatasets.t.file = "t.csv"\nsteps = [{listed}]', t=table)


def test_every_mistake_in_the_bundled_assignment_is_named():
    evaluator = bundled("exploring")
    unseen = {("duplicates", "class_ignored")}  # no two apples differ in variety alone
    assert plant_everything(evaluator) == all_mistakes(evaluator) - unseen


def test_every_mistake_under_the_other_parameters_is_named():
    random = np.random.default_rng(4)
    before = random.normal(50, 9, 150).round(1)
    before[:2] = 95, 3
    after = (before + random.normal(0.8, 4, 150)).round(1)
    table = pd.DataFrame({"before": before, "after": after, "kind": random.integers(1, 3, 150)})
    copies = table.iloc[[5, 9, 20]].assign(kind=lambda rows: [*rows.kind[:2], 7])
    table = pd.concat([table[:6], copies, table[6:]]).reset_index(drop=True).reset_index(names="id")
    evaluator = assignment(
        'kind = "duplicates", ignore = ["id"]',
        'kind = "outliers", field = "before", rule = "sd"',
        'kind = "summary_statistics", statistics = ["count", "min", "third moment", "fourth moment"]',
        'kind = "five_numbers", fields = ["before", "after"]',
        'kind = "t_test", field = "before", paired_with = "after", alternative = "less"',
        'kind = "t_test", field = "after", against = 50',
        'kind = "confidence_interval", field = "after", group = 2, level = 0.99',
        'kind = "normal_range", mean = 1.8, sd = 0.12, coverage = 0.997',
        table=table,
    )
    unseen = {("outliers", "other_rule")}
    assert plant_everything(evaluator) >= all_mistakes(evaluator) - unseen


def test_figures_from_a_wrongly_cleaned_table_follow_through():
    evaluator = bundled("exploring")
    values = work_through(evaluator, {"apples.cleaned": {"copies": "all"}})
    found = mark(
        evaluator, files_for((item, values[item.id]) for item in evaluator.assignment.marked)
    )
    assert found["apples.cleaned"].mistakes == ("every_copy_dropped",)
    for step in ("balance", "summary", "correlation", "confidence_interval", "t_test"):
        assert found[f"apples.{step}"].verdict == "follow_through"


def test_the_lectures_five_numbers_and_rs_are_both_right():
    table = "x,c\n" + "".join(f"{x},a\n" for x in (6, 7, 15, 36, 39, 40, 41, 42, 43, 47, 49))
    free = assignment('kind = "five_numbers"', table=table)
    narrowed = assignment('kind = "five_numbers", accept.quartiles = ["halves"]', table=table)
    for text, refused in (("6 15 40 43 49", False), ("6 25.5 40 42.5 49", True)):
        assert mark(free, {"sa.txt": text})["t.sa"].verdict == "correct"
        found = mark(narrowed, {"sa.txt": text})["t.sa"]
        assert found.mistakes == (("convention_not_accepted",) if refused else ())


@pytest.mark.parametrize("replace", [True, False])
def test_any_honest_simulation_is_right_and_an_unlikely_one_is_not(replace):
    evaluator = bundled("exploring")
    days = pd.read_csv(io.StringIO(answer_files(evaluator)["apples_cleaned.csv"])).days.to_numpy()

    def verdict(mean, sd):
        text = f"mean of means: {mean:.2f}\nsd of means: {sd:.2f}\nstandard error: 2.546"
        return mark(evaluator, {"sample_means.txt": text})["apples.sample_means"].verdict

    for seed in range(10):
        random = np.random.default_rng(seed)
        means = [random.choice(days, 30, replace=replace).mean() for _ in range(1000)]
        assert verdict(np.mean(means), np.std(means)) == "correct"
    assert verdict(21.2, 2.5) == verdict(20.4, 3.1) == "wrong"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('kind = "summary_statistics", fields = ["colour"]', "'colour' holds text: choose"),
        ('kind = "summary_statistics", statistics = ["skewness"]', "'flat' is constant: choose"),
        ('kind = "five_numbers", by_class = true', "takes one field: set"),
        ('kind = "class_balance"', "'kind' has 1 different values: choose"),
        ('kind = "correlation", fields = ["x", "gappy"]', "'gappy' has missing values: drop"),
        ('kind = "correlation", fields = ["x", "flat"]', "'flat' is constant: choose"),
        ('kind = "outliers", field = "y"', "no field 'y': use"),
        ('kind = "duplicates", ignore = [1, 2, 3, 4, "kind"]', "shorten `ignore`"),
        ('kind = "misspellings", field = "colour", categories = ["red"]', "'blue' in column 'colour'"),
        ('kind = "clean", categories.x = ["a"]', "'x' holds numbers: choose"),
        ('kind = "sample_means", field = "x"', "'x' has 5 values: make `size` smaller"),
        ('kind = "confidence_interval", field = "x", group = "b"', "'kind' has no 'b': use one of a"),
        ('kind = "t_test", field = "x", by = "colour", groups = ["red", "blue"]', "'x' gives 1 values"),
        ('kind = "t_test", field = "x", paired_with = "x"', "by a constant: pair"),
    ],
)  # fmt: skip
def test_unsuitable_data_is_refused_with_dataset_column_and_remedy(step, message):
    table = pd.DataFrame(
        {
            "x": [1, 2, 4, 8, 9],
            "flat": 3,
            "gappy": [1, None, 2, 5, 4],
            "colour": ["red"] * 4 + ["blue"],
            "kind": "a",
        }
    )
    with pytest.raises(GraderError, match=f"cannot apply to t: .*{message}"):
        assignment(step, table=table)


@pytest.mark.parametrize("step", ['"t_test", field = "x"', '"normal_range", mean = 1'])
def test_incomplete_parameters_are_refused(step):
    with pytest.raises(GraderError, match="give e"):
        assignment(f"kind = {step}", table="x,c\n1,a\n2,b\n")


def test_working_from_the_raw_data_is_charged_once():
    evaluator = bundled("exploring")
    values = work_through(evaluator, {"apples.cleaned": {"copies": "none", "misspelt": "keep"}})
    values["apples.cleaned"] = evaluator.reference("apples.cleaned")
    found = mark(evaluator, files_for((i, values[i.id]) for i in evaluator.assignment.marked))
    lost = [finding.mistakes for finding in found.values() if finding.verdict == "wrong"]
    assert lost == [("not_cleaned",)]
    assert found["apples.t_test"].verdict == "follow_through"
