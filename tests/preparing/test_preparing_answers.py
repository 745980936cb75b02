"""Answers as tools save them, right answers that are not ours, and near misses."""

import numpy as np
import pandas as pd
import pytest
from preparing.one_step import assignment, outcome
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import KBinsDiscretizer

from grader.engine.answer_files import answer_files
from grader.model.findings import Verdict
from grader.render.pdf import html_to_pdf
from support.assignments import bundled, mark


@pytest.fixture(scope="module")
def filled():
    return bundled("preparing").reference("members.filled").frame


def verdict(step, answer, name=""):
    text = answer if isinstance(answer, str) else answer.to_csv(index=False)
    finding = mark(bundled("preparing"), {name or f"{step}.csv": text})[f"members.{step}"]
    return finding.mistakes[0] if finding.mistakes else finding.verdict.value


def test_any_of_tied_modes_but_no_other_level():
    data = pd.DataFrame({"n": range(12), "level": [*"aabbccd", None, None, *"efg"], "y": "k"})
    step = assignment(data, "fill_missing")
    assert [outcome(step, data.fillna(level)) for level in "abcd"] == [*["correct"] * 3, "wrong"]
    assert outcome(step, data.fillna("b")[::-1]) == "review"


def test_any_of_tied_neighbours():
    data = pd.DataFrame({"n": [0, 1, 2, 9], "x": [10, None, 20, 70], "y": "k"})
    step = assignment(data, "fill_missing", 'method = "neighbours"\nk = 1')
    assert [outcome(step, data.fillna(x)) for x in (10, 20, 70)] == ["correct", "correct", "wrong"]


def test_one_hot_may_drop_any_one_level(filled):
    step = assignment(filled, "one_hot")
    coded = pd.get_dummies(filled, columns=["plan", "fitness"])
    assert outcome(step, coded) == "correct"
    assert outcome(step, coded.drop(columns=["plan_premium", "fitness_medium"])) == "correct"
    assert (
        outcome(step, coded.drop(columns="fitness_low").sample(frac=1, random_state=0)) == "correct"
    )
    assert (
        outcome(step, coded.drop(columns="plan_premium").assign(**{"(Intercept)": 1})) == "correct"
    )
    assert outcome(step, coded.drop(columns=["plan_premium", "plan_standard"])) == "wrong"
    assert outcome(step, coded.assign(plan_premium=~coded["plan_premium"])) != "correct"
    strict = assignment(filled, "one_hot", 'accept.levels = ["all"]')
    assert outcome(strict, coded.drop(columns="plan_premium")) == "convention_not_accepted"


def test_a_chain_of_free_choices_and_one_mistake_is_charged_once(filled):
    logged = filled.assign(income=np.log2(filled["income"]), commute=np.log2(filled["commute"]))
    ordinal = logged.assign(fitness=logged["fitness"].astype("category").cat.codes)
    coded = pd.get_dummies(ordinal, columns=["plan"]).drop(columns="plan_premium")
    numbers = coded.iloc[:, :6]
    scaled = coded.assign(**((numbers - numbers[:180].mean()) / numbers[:180].std()))
    tables = {"logged": logged, "ordinal": ordinal, "one_hot": coded, "scaled": scaled}
    found = mark(bundled("preparing"), {f"{n}.csv": t.round(4).to_csv() for n, t in tables.items()})
    verdicts = [found[f"members.{name}"].verdict.value for name in tables]
    assert verdicts == ["correct", "wrong", "follow_through", "follow_through"]


def test_logarithms_added_beside_the_originals(filled):
    added = filled.assign(log_income=np.log(filled["income"]), log_km=np.log(filled["commute"]))
    assert verdict("logged", added) == "correct"


def test_training_and_test_rows_in_a_file_each_go_to_review():
    scaled = bundled("preparing").reference("members.scaled").frame
    assert verdict("scaled", scaled[:180]) == "review"


BINNINGS = {
    "intervals": lambda x: pd.qcut(x, 4),
    "words": lambda x: pd.qcut(x, 4, labels=["low", "fair", "high", "top"]),
    "means": lambda x: x.groupby(pd.qcut(x, 4)).transform("mean"),
    "ties shared out": lambda x: pd.qcut(x.rank(method="first"), 4, labels=False),
    "scikit-learn": lambda x: KBinsDiscretizer(4, encode="ordinal").fit_transform(x.to_frame()),
}


@pytest.mark.parametrize("bins", BINNINGS.values(), ids=BINNINGS)
def test_bins_may_have_any_labels_and_stand_anywhere(filled, bins):
    age, commute = bins(filled["age"]), bins(filled["commute"])
    replaced = filled.assign(age=age, commute=commute)
    for table in (replaced, filled.assign(a=age, b=commute), replaced[["commute", "age"]]):
        assert verdict("equal_frequency", table) == "correct"


def test_bins_in_sorted_rows(filled):
    binned = filled.assign(age=pd.qcut(filled["age"], 4), commute=pd.qcut(filled["commute"], 4))
    assert verdict("equal_frequency", binned.sort_values("income")) == "correct"
    beside = filled.assign(age_bin=binned["age"], commute_bin=binned["commute"])
    assert verdict("equal_frequency", beside.sort_values("age")) == "review"


def test_rounding_error_may_put_a_value_on_a_cut_to_either_side(filled):
    binned = filled.assign(age=pd.cut(filled["age"], 4), commute=pd.cut(filled["commute"], 4))
    assert verdict("equal_width", binned) == "correct"  # 4.8 goes down, but 13.4 goes up


def test_bins_of_the_right_sizes_with_the_wrong_rows_are_wrong(filled):
    binned = bundled("preparing").reference("members.equal_frequency").frame
    swapped = binned.copy()
    swapped.loc[[0, 3], "age"] = binned.loc[[3, 0], "age"].to_numpy()
    assert verdict("equal_frequency", swapped) == "wrong"
    assert verdict("equal_frequency", swapped[["age", "commute"]]) == "wrong"
    assert verdict("equal_frequency", binned.assign(age=np.arange(240) % 4)) == "wrong"


WEKA_HEADER = r"""# MDL
@attribute age {'\'(-inf-34.5]\'','\'(34.5-inf)\''}
@attribute commute {'\'(-inf-4.75]\'','\'(4.75-inf)\''}
@attribute visits {'\'(-inf-5.35]\'','\'(5.35-10.45]\'','\'(10.45-inf)\''}
@attribute locker {'\'All\''}
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("commute: 4.71\nvisits: 5.39, 10.4\nlocker: none", "correct"),
        ("Commute = 4.75; Visits = 5.35 and 10.45", "correct"),
        ("commute: 4,75\nvisits: 5,35; 10,45\nlocker: no cut", "correct"),
        ("field,cut\ncommute,4.75\nvisits,5.35\nvisits,10.45\n", "correct"),
        (",field,cut\n0,commute,4.75\n1,visits,5.35\n2,visits,10.45\n", "correct"),
        ("commute,visits,locker\n4.75,5.35,\n,10.45,\n", "correct"),
        ("commute,4.75\nvisits,5.35,10.45\nlocker\n", "correct"),
        ("$commute\n[1] 4.75\n\n$visits\n[1]  5.35 10.45\n\n$locker\nNULL\n", "correct"),
        ('{"commute": [4.75], "visits": [5.35, 10.45], "locker": []}', "correct"),
        ("age: 34.5\ncommute: 4.75\nvisits: 5.35, 10.45\nhours: 6.15", "correct"),
        ("commute: [0.5, 4.75, 17.7]\nvisits: [-inf, 5.35, 10.45, inf]", "correct"),
        ("field\tbin\trows\ncommute\t(0, 4.75]\t160\nvisits\t(5.35, 10.45]\t125\n", "correct"),
        (WEKA_HEADER, "correct"),
        ("commute: 4.75\nvisits: 5.35", "split_only_once"),
        ("visits: 5.35, 10.45", "cuts_left_out"),
        ("commute: 4.75\nvisits: 5.55, 10.45", "wrong"),
        ("commute: 4.75\nvisits: 5.35, 10.45\nlocker: 200", "wrong"),
        ("commute: 4.75 with 160 rows below and 8 errors\nvisits: 5.35, 10.45", "review"),
        ("field,cut,gain\ncommute,4.75,0.067\nvisits,5.35,0.6\nvisits,10.45,0.7\n", "correct"),
        ("field,edge,gain\ncommute,4.75,0.067\nvisits,5.35,0.6\nvisits,10.45,0.7\n", "review"),
        ("see my notebook", "review"),
    ],
)
def test_cut_points_as_people_write_them(text, expected):
    assert verdict("mdl", text, "mdl.txt") == expected


def test_negative_cuts_in_wekas_intervals():
    data = pd.DataFrame({"x": np.arange(-30, 0), "y": np.repeat([*"abc"], 10)})
    step = assignment(data, "cut_points")
    assert outcome(step, "(-inf--20.5] (-20.5--10.5] (-10.5-inf)", "answer.txt") == "correct"
    assert outcome(step, "x: 20.5, 10.5", "answer.txt") == "wrong"


def test_a_binned_table_gives_its_cuts(filled):
    binned = filled.assign(visits=np.digitize(filled["visits"], [5.35, 10.45, 16.6]))
    files = {"filled.csv": filled.to_csv(), "chi_merge.csv": binned.to_csv()}
    assert mark(bundled("preparing"), files)["members.chi_merge"].verdict is Verdict.CORRECT


def test_later_steps_follow_from_the_students_cuts(filled):
    later = (
        '[[steps]]\nid = "gains"\nkind = "attribute_scores"\nfrom = "answer"\nfields = ["visits"]'
    )
    step = assignment(filled, "cut_points", 'fields = ["visits"]', later)
    gain = mutual_info_score(filled["visits"] > 7.05, filled["renewed"]) / np.log(2)
    found = mark(step, {"answer.txt": "visits: 7.05", "gains.txt": f"visits: {gain:.4f}"})
    assert found["d.gains"].verdict is Verdict.FOLLOW_THROUGH


def test_one_answers_file_without_headings():
    text = "MDL:\ncommute: 4.75\nvisits: 5.35, 10.45\n1R: 5.35\nchi-squared: 5.35, 10.45, 16.6\n"
    text += "best-first: age, commute, visits, hours\n"
    found = mark(bundled("preparing"), {"answers.txt": text})
    steps = ("mdl", "one_r", "chi_merge", "best_first")
    assert {found[f"members.{step}"].verdict for step in steps} == {Verdict.CORRECT}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1.473 1.510 0.894 1.030 1.506 1.552]", "correct"),
        ("      1     2     3\n2 1.473\n3 1.510 1.030\n4 0.894 1.506 1.552", "correct"),
        (
            "d(1,2) = 1.47\nd(1,3) = 1.51\nd(1,4) = 0.89\nd(2,3) = 1.03\nd(2,4) = 1.51\n"
            "d(3,4) = 1.55",
            "correct",
        ),
        ("i,j,d\n1,2,1.47\n1,3,1.51\n1,4,.89\n2,3,1.03\n2,4,1.51\n3,4,1.55", "correct"),
        ("i,j,d\n0,1,1.47\n0,2,1.51\n0,3,.89\n1,2,1.03\n1,3,1.51\n2,3,1.55", "correct"),
        ("i,j,d\n0,1,1.47\n0,2,1.51\n0,3,.89\n1,2,1.03\n1,3,1.51\n2,3,1.95", "wrong"),
        ("[1.473 1.510 0.894 1.030 1.506 1.952]", "wrong"),
    ],
)
def test_distances_in_any_layout(text, expected):
    assert verdict("distances", text, "distances.txt") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Index(['age', 'commute', 'visits', 'hours'], dtype='object')", "correct"),
        ("[0 2 3 4]", "correct"),
        ("[ True False  True  True  True False False False]", "correct"),
        ("age, commute, visits, hours (merit 0.239)", "correct"),
        ("Selected attributes: 1,3,4,5,7 : 5\n", "correct"),
        ("Selected attributes: 2,4,5,6 : 4\n", "wrong"),
        ("age, commute, visits, hours, locker", "wrong"),
        ("age, commute, visits", "wrong"),
        (
            "Selected: age, commute, visits, hours\nDropped: income, locker, plan, fitness",
            "correct",
        ),
        ("step 1: visits\nstep 2: visits, age\nfinal: visits, age, commute, hours", "correct"),
        ("I kept age, commute, visits and hours, and the search did not want locker.", "review"),
        ("[age, commute, visits, hours, plan, locker]\n[age, commute, visits, hours]", "review"),
        ("visits", "stopped_after_one"),
    ],
)
def test_a_subset_as_people_write_it(text, expected):
    assert verdict("best_first", text, "best_first.txt") == expected


def test_the_table_cut_down_to_the_subset(filled):
    assert (
        verdict("best_first", filled[["age", "commute", "visits", "hours", "renewed"]]) == "correct"
    )


def test_subsets_of_equal_merit_and_better_ones():
    a, b = np.tile([*"ppqq"], 10), np.tile([*"pqpq"], 10)
    y = np.where(a == b, "yes", "no")
    hint = np.where(np.arange(40) % 5, y, "no")
    data = pd.DataFrame({"left": a, "twin": a, "right": b, "hint": hint, "y": y})
    step = assignment(
        data, "select_attributes", 'score = "consistency"\nmethod = "beam"\nwidth = 6'
    )
    answers = ("left, right", "twin, right", "left, twin, right", "hint, left")
    assert [outcome(step, text) for text in answers] == ["correct", "correct", "wrong", "wrong"]
    greedy = assignment(data, "select_attributes", 'score = "consistency"\nmethod = "forward"')
    assert outcome(greedy, "left, right") == "review"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("age numeric", "age REAL", "correct"),
        ("{high,low,medium}", "{low, medium, high, elite}", "correct"),
        ("{high,low,medium}", "{high,low}", "value_not_declared"),
        (",?,", ",NA,", "value_not_declared"),
        ("@relation members", "", "no_relation"),
        ("{no,yes}", "string", "wrong"),
    ],
)
def test_an_arff_file_must_be_one_that_weka_loads(old, new, expected):
    text = answer_files(bundled("preparing"))["members_arff.arff"]
    assert verdict("arff", text.replace(old, new), "members.arff") == expected


def test_the_data_as_it_was_given_is_no_arff_file():
    text = (bundled("preparing").assignment.folder / "data/members.csv").read_text()
    assert verdict("arff", text, "members_arff.arff") == "not_arff"
    assert verdict("arff", text, "members.csv") == "missing"


def test_a_table_of_bins_that_runs_over_a_page():
    rows = "".join(f"<tr><td>visits<td>{cut}" for cut in (5.35, 10.45, 16.6))
    broken = rows.replace("<tr><td>visits<td>16", '<tr style="break-before: page"><td>visits<td>16')
    style = "<style>td, th { border: 1px solid; padding: 4px 20px }</style>"
    html = f"{style}<h1>Cuts by chi-squared</h1><table><tr><th>field<th>cut{broken}</table>"
    finding = mark(bundled("preparing"), {"report.pdf": html_to_pdf(html)})["members.chi_merge"]
    assert finding.verdict in (Verdict.CORRECT, Verdict.REVIEW)
