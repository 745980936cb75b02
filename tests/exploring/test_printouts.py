"""Labels in the output of fitted models."""

import pytest

from grader.model.findings import Location
from grader.readers.answers.printouts import figures_in_text

WEKA = "rent =\n\n      9.8394 * area +\n     -7.5614 * walk +\n    119.9372\n"
WEKA_LOGISTIC = "Variable    no\n====\nhousing=owns    0.7878\nhousing=rents    -0.858\n"
R_LM = """\
             Estimate Std. Error t value Pr(>|t|)
(Intercept)   3.09547    0.18450   16.78  < 2e-16 ***
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WEKA, {"area": 9.8394, "walk": -7.5614, "intercept": 119.9372}),
        ("y = 355.15 + 9.84*area − 7.56 walk", {"intercept": 355.15, "area": 9.84, "walk": -7.56}),
        (WEKA_LOGISTIC, {"no housing=owns": 0.7878, "no housing=rents": -0.858}),
        ("limits = 1.44 - 2.16", {"limits lower": 1.44, "limits upper": 2.16}),
        (
            R_LM,
            {
                "Estimate (Intercept)": 3.09547,
                "Std. Error (Intercept)": 0.1845,
                "t value (Intercept)": 16.78,
                "Pr(>|t|) (Intercept)": 2e-16,
            },
        ),
    ],
)
def test_each_number_gets_its_labels(text, expected):
    found = figures_in_text(text, Location("a.txt"))
    assert {" ".join(figure.labels): figure.number.value for figure in found} == expected
