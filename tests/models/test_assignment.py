"""The bundled assignment: its model answer, the self-test, and real tools' answers."""

import pytest
from click.testing import CliRunner
from models.single import FROM_R
from models.with_scikit_learn import solve

from grader.cli import main
from grader.engine.answer_files import answer_files
from grader.model.findings import Verdict
from support.assignments import all_mistakes, bundled, mark, plant_everything


def uncredited(files):
    findings = mark(bundled("models"), files).values()
    return [f for f in findings if f.kind != "prose" and f.verdict is not Verdict.CORRECT]


def test_the_model_answer_loses_no_automatic_mark():
    assert uncredited(answer_files(bundled("models"))) == []


def test_the_model_report_can_be_read_back(tmp_path):
    folder = str(bundled("models").assignment.folder)
    assert CliRunner().invoke(main, ["answer", folder, "-o", str(tmp_path)]).exit_code == 0
    found = mark(bundled("models"), {"report.pdf": (tmp_path / "report.pdf").read_bytes()})
    listed = ["wine.tree", "baskets.itemsets", "baskets.rules", "loans.logistic", "loans.confusion"]
    assert [found[item].verdict for item in listed] == [Verdict.CORRECT] * len(listed)
    assert found["loans.roc"].verdict is Verdict.REVIEW  # a picture, and so not missing
    assert Verdict.WRONG not in {finding.verdict for finding in found.values()}


def test_r_with_default_settings_loses_no_automatic_mark():
    files = {path.name: path.read_bytes() for path in FROM_R.iterdir() if path.suffix != ".R"}
    scaled = {"wine_scaled.csv": answer_files(bundled("models"))["wine_scaled.csv"]}
    assert uncredited(scaled | files) == []


@pytest.mark.parametrize("seed", [0, 1])
def test_scikit_learn_with_default_settings_loses_no_automatic_mark(seed):
    assert uncredited(solve(bundled("models").assignment.folder / "data", seed)) == []


def test_conventions_are_credited_and_mistakes_named_once():
    evaluator = bundled("models")
    kinds = {item.step.kind for item in evaluator.assignment.marked} - {"normalise", "prose"}
    named = set().union(*(plant_everything(evaluator, kind) for kind in kinds))
    unnamed = {pair for pair in all_mistakes(evaluator) - named if pair[0] in kinds}
    # No itemset here is exactly on the threshold, so test_rules.py plants that mistake.
    assert {code for _, code in unnamed} == {"strict_support"}
