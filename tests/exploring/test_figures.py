"""Named numbers in many layouts. The figures are R 4.2's, on the wine data."""
# ruff: noqa: E501

from functools import cache

import pytest

from grader.assignment.loading import load
from grader.engine.evaluator import Evaluator
from grader.model.findings import Correction
from support.assignments import evaluator_for, mark


@cache
def wine():
    return evaluator_for("""
        title = "Wine"
        datasets.wine.sklearn = "wine"
        steps = [
          { id = "spread", kind = "summary_statistics", fields = ["alcohol", "malic_acid"], statistics = ["mean", "sd"] },
          { id = "box", kind = "five_numbers", fields = ["malic_acid"] },
          { id = "link", kind = "correlation", fields = ["alcohol", "proline"] },
          { id = "interval", kind = "confidence_interval", field = "alcohol" },
          { id = "cultivars", kind = "t_test", field = "alcohol", groups = ["class_0", "class_2"] },
          { id = "paired", kind = "t_test", field = "total_phenols", paired_with = "flavanoids" },
          { id = "heights", kind = "normal_range", mean = 1.8, sd = 0.12, coverage = 0.997 },
        ]""")


@cache
def numbered():
    table = "x,kind\n" + "".join(f"{n},{k}\n" for n, k in enumerate([1] * 5 + [2] * 12 + [3] * 3))
    toml = 'title = "T"\ndatasets.t.file = "t.csv"\nsteps = [{ id = "balance", kind = "class_balance" }]'
    return evaluator_for(toml, t=table)


def outcome(step, text, name=None):
    finding = mark(wine(), {name or f"{step}.txt": text})[f"wine.{step}"]
    return (*finding.mistakes, finding.verdict)[0]


R_WELCH = """
	Welch Two Sample t-test

data:  a[cl == 1] and a[cl == 3]
t = 6.0708, df = 93.96, p-value = 2.672e-08
alternative hypothesis: true difference in means is not equal to 0
95 percent confidence interval:
 0.3977035 0.7842880
sample estimates:
mean of x mean of y
 13.74475  13.15375
"""
R_ONE_SAMPLE = """
	One Sample t-test

data:  a
t = 213.65, df = 177, p-value < 2.2e-16
alternative hypothesis: true mean is not equal to 0
95 percent confidence interval:
 12.88053 13.12070
sample estimates:
mean of x
 13.00062
"""
R_SUMMARY = """\
    alcohol        malic_acid
 Min.   :11.03   Min.   :0.740
 1st Qu.:12.36   1st Qu.:1.603
 Median :13.05   Median :1.865
 Mean   :13.00   Mean   :2.336
 3rd Qu.:13.68   3rd Qu.:3.083
 Max.   :14.83   Max.   :5.800
"""
DESCRIBE = """\
          alcohol  malic_acid
count  178.000000  178.000000
mean    13.000618    2.336348
std      0.811827    1.117146
min     11.030000    0.740000
25%     12.362500    1.602500
50%     13.050000    1.865000
75%     13.677500    3.082500
max     14.830000    5.800000
"""

RIGHT = [
    ("spread", "field,mean,sd\nalcohol,13.0,0.812\nmalic_acid,2.34,1.12"),
    ("spread", ";Alcohol;Malic acid\nAverage;13,00;2,34\nStandard deviation;0,81;1,12"),
    ("spread", "alcohol: mean = 13.001, sd = 0.8095\nmalic_acid: mean = 2.336, sd = 1.114"),
    ("spread", "Alcohol\nmean: 13\nsd: 0.81\n\nMalic acid\nmean: 2.34\nsd: 1.12"),
    ("spread", "mean alcohol = 13.00\nsd alcohol = .81\nmean malic acid = 2.34\nsd malic acid = 1.12"),
    ("spread", "| | mean | std |\n|---|---|---|\n| alcohol | 13.00 | 0.81 |\n| malic_acid | 2.34 | 1.12 |"),
    ("spread", "field,statistic,value\nalcohol,mean,13\nalcohol,sd,0.81\nmalic_acid,mean,2.34\nmalic_acid,sd,1.12"),
    ("spread", "mean  13.0006\nstd  0.8118\nName: alcohol, dtype: float64\nmean  2.3363\nstd  1.1171\nName: malic_acid, dtype: float64"),
    ("spread", DESCRIBE),
    ("box", DESCRIBE),
    ("box", R_SUMMARY),
    ("box", "[1] 0.740 1.600 1.865 3.100 5.800"),
    ("box", "0.74, 1.6, 1.865, 3.1, 5.8"),
    ("box", "    0%    25%    50%    75%   100% \n0.7400 1.6025 1.8650 3.0825 5.8000"),
    ("box", "0.00    0.7400\n0.25    1.6025\n0.50    1.8650\n0.75    3.0825\n1.00    5.8000\nName: malic_acid, dtype: float64"),
    ("box", "Minimum: 0.74\nQ1: 1.60\nQ2: 1.87\nQ3: 3.08\nMaximum: 5.8\nIQR: 1.48"),
    ("box", "min 0.74, Q1 1.6, median 1.865, Q3 3.1, max 5.8"),
    ("link", "0.6437"),
    ("link", "r = 0.64"),
    ("link", "PearsonRResult(statistic=np.float64(0.6437200371782137), pvalue=np.float64(3.3e-22))"),
    ("link", "[[1.         0.64372004]\n [0.64372004 1.        ]]"),
    ("link", "alcohol vs proline: 0.644"),
    ("link", "          alcohol   proline\nalcohol   1.00000\nproline   0.64372   1.00000"),
    ("link", "Pearson's product-moment correlation\n\ndata:  a and b\nt = 11.159, df = 176, p-value < 2.2e-16\nsample estimates:\n    cor \n0.64372"),
    ("interval", R_ONE_SAMPLE),
    ("interval", "12.8805 to 13.1207"),
    ("interval", "95% CI: [12.88, 13.12]"),
    ("interval", "13.0006 ± 0.1201"),
    ("interval", "mean = 13.0, 95% CI = (12.88, 13.12)"),
    ("interval", "The 95% interval for the mean runs from 12.879 to 13.122."),
    ("interval", "ConfidenceInterval(low=np.float64(12.880535), high=np.float64(13.120701))"),
    ("interval", "Lower limit of the mean: 12.8814\nUpper limit of the mean: 13.1199"),
    ("cultivars", R_WELCH),
    ("cultivars", "\n".join(f"## {line}" for line in R_WELCH.splitlines())),
    ("cultivars", "TtestResult(statistic=-6.157536, pvalue=1.3761e-08, df=105.0)"),
    ("cultivars", "t(93.96) = 6.07, p < .001"),
    ("cultivars", "t-statistic: 6.0708\np-value: 0.0000"),
    ("cultivars", "t = 6.07, p = 2.67 x 10^-8, so p < 0.05"),
    ("cultivars", "t,df,p\n6.07,93,< 0.0001"),
    ("cultivars", "t = 6.07, p = 2.67 × 10⁻⁸"),
    ("interval", "lower: 12.88%\nupper: 13.12%"),
    ("paired", "t = 6.386, df = 177, p-value = 1.452e-09"),
    ("heights", "1.44 - 2.16"),
    ("heights", "between 1.444 and 2.156"),
]  # fmt: skip


@pytest.mark.parametrize(("step", "text"), RIGHT)
def test_right_answers(step, text):
    assert outcome(step, text) == "correct"


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("spread", "field,mean,sd\nalcohol,13.0,0.92\nmalic_acid,2.34,1.12", "wrong"),
        ("spread", "field,sd,mean\nalcohol,13.0,0.812\nmalic_acid,2.34,1.12", "wrong"),
        ("spread", "field,mean,sd\nalcohol,13.00,0.812\nmalic_acid,2,1", "rounded_too_coarsely"),
        ("spread", "field,mean\nalcohol,13.0\nmalic_acid,2.34", "figures_left_out"),
        ("spread", "field,mean,wobble\nalcohol,13.0,0.812\nmalic_acid,2.34,1.12", "review"),
        ("spread", "field,mean,sd\nalcohol,13,0.659\nmalic_acid,2.34,1.248", "variance_and_sd_confused"),
        ("spread", "field,mean,sd\nalcohol,13.0,0.811\nmalic_acid,2.34,1.12", "review"),
        ("spread", "field,mean,sd\nalcohol,about 13,0.812\nmalic_acid,2.34,1.12", "review"),
        ("cultivars", "t: roughly 6.07\np: 2.67e-8", "review"),
        ("link", "0.6336", "other_method"),
        ("link", "r = -0.64", "wrong"),
        ("link", "r = 0.64\nr = 0.31", "review"),
        ("link", "They are quite strongly related.", "review"),
        ("interval", "lower: 11.40\nupper: 14.60", "sd_for_standard_error"),
        ("interval", "lower: 13.12\nupper: 12.88", "wrong"),
        ("cultivars", "t = 6.0708, p = 1.336e-08", "one_tail"),
        ("cultivars", "t = 6.07, p < 0.05", "rounded_too_coarsely"),
        ("cultivars", "t = 6.07, p < 2.2e-16", "wrong"),
        ("cultivars", "t = 6.07, df = 12, p = 2.67e-8", "wrong"),
        ("cultivars", "t = 6.07, p = 2.67e-7", "wrong"),
        ("heights", "1.56 to 2.04", "one_sd_fewer"),
    ],
)  # fmt: skip
def test_other_answers(step, text, expected):
    assert outcome(step, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "kind,count\n2,12\n1,5\n3,3",
        '"","Var1","Freq"\n"1","1",5\n"2","2",12\n"3","3",3',
        "\n 1  2  3 \n 5 12  3",
        "1: 5 (25%)\n2: 12 (60%)\n3: 3 (15%)",
        "Counter({2: 12, 1: 5, 3: 3})",
        "class 1: 25\nclass 2: 60\nclass 3: 15",
        "kind\n2.0    0.60\n1.0    0.25\n3.0    0.15\nName: proportion, dtype: float64",
        "class,rows,share\n1,5,0.25\n2,12,0.6\n3,3,0.15\ntotal,20,1",
    ],
)
@pytest.mark.parametrize("name", ["balance.txt", "balance.csv"])
def test_classes_that_are_numbers(name, text):
    assert mark(numbered(), {name: text})["t.balance"].verdict == "correct"


def test_one_file_answers_every_step_and_a_slip_costs_one():
    text = (
        f"# Spread\n{DESCRIBE}\n# Box\n{R_SUMMARY}\n# Link\nr: 0.64\n# Interval\n{R_ONE_SAMPLE}\n"
        f"# Cultivars\n{R_WELCH}\n# Paired\nt = 6.386, p = 1.45e-9\n# Heights\n1.44 to 2.61\n"
    )
    verdicts = {name: each.verdict for name, each in mark(wine(), {"a.md": text}).items()}
    assert verdicts == dict.fromkeys(verdicts, "correct") | {"wine.heights": "wrong"}


def test_an_unnamed_answer_earns_its_own_mark_and_loses_no_other():
    found = mark(wine(), {"q5.txt": R_WELCH})
    assert found["wine.cultivars"].verdict == "correct"
    assert found["wine.paired"].verdict == "review"
    assert found["wine.interval"].verdict == found["wine.box"].verdict == "missing"


def test_right_figures_under_unknown_words_are_not_missing():
    assert outcome("interval", "unten: 12.8805\noben: 13.1207", "a.txt") == "review"


def test_files_that_disagree_go_to_review():
    files = {"link.txt": "0.64", "answers.txt": "correlation: 0.11"}
    assert mark(wine(), files)["wine.link"].verdict == "review"


def test_a_marker_can_retype_an_answer():
    typed = {"wine.cultivars": Correction(typed="t = 6.07, p = 2.7e-8")}
    assert mark(wine(), {"a.txt": "none"}, **typed)["wine.cultivars"].verdict == "correct"


@pytest.mark.parametrize("piece", ["1,", "1 ", "a: ", "(", " ", "1.", "x = 1, ", "|", "c(", "\t"])
def test_long_repetitive_lines_are_not_credited(piece):
    assert outcome("spread", f"{piece * 2000}\n" * 3 + "x") != "correct"


OWN_KIND = """
from grader.steps.base import Mistake
from grader.steps.shapes.figures.step import Figures, FiguresStep


class Variation(FiguresStep):
    '''The coefficient of variation of a field.'''

    conventions = {"ddof": (1, 0)}
    mistakes = (Mistake("upside_down", power=-1),)
    field: str

    def compute(self, table, *, ddof, power=1):
        values = table.column(self.field)
        ratio = (values.std(ddof=ddof) / values.mean()) ** power
        return Figures.named({"cv": ratio}).each(share=True)
"""


def test_an_instructors_own_kind(tmp_path):
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds/variation.py").write_text(OWN_KIND)
    (tmp_path / "assignment.toml").write_text("""
        title = "Wine"
        datasets.wine.sklearn = "wine"
        steps = [{ id = "variation", kind = "variation", field = "alcohol" }]""")
    evaluator = Evaluator(load(tmp_path))
    assert mark(evaluator, {"a.txt": "CV = 6.24%"})["wine.variation"].verdict == "correct"
    assert mark(evaluator, {"a.txt": "CV = 16.01"})["wine.variation"].mistakes == ("upside_down",)


@pytest.mark.parametrize("evaluator", [wine, numbered])
def test_a_form_that_was_not_filled_in_is_missing(evaluator):
    items, reference = evaluator().assignment.marked, evaluator().reference
    forms = {
        f"{item.stem}.csv": item.step.blank(item, reference(item.id)).to_csv(index=False)
        for item in items
    }
    assert {finding.verdict for finding in mark(evaluator(), forms).values()} == {"missing"}
