import json

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.demo.students import CLASS
from support import ROOT
from support.assignments import bundled, evaluator_for


def grader(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


@pytest.mark.parametrize(
    ("sample", "mistakes"),
    [("all-correct", []), ("other-habits", []), ("one-mistake", ["divided_by_max"])],
)
def test_the_sample_hand_ins_are_as_described(sample, mistakes):
    folder = bundled("starter").assignment.folder
    done = grader("check", folder, ROOT / "submissions" / sample, "--json")
    items = json.loads(done.stdout)["items"]
    found = [item for item in items if item["id"].startswith("wine.")]
    lost = [item for item in found if not item["marks"] and "discussion" not in item["id"]]
    assert [item["mistake"] for item in lost] == mistakes
    assert done.exit_code == 1


def test_answer_check_and_brief_on_an_assignment_with_no_report_rules(tmp_path):
    toml = """
    title = "Scaling"
    steps = [{ id = "scaled", kind = "normalise" }]
    datasets.small.file = "small.csv"
    """
    folder = evaluator_for(toml, small="a,b,c\n1,9,x\n2,4,y\n5,7,x\n").assignment.folder
    (tmp_path / "empty").mkdir()
    begun = grader("check", folder, tmp_path / "empty")
    assert begun.exit_code == 1 and "Left to do" in begun.stdout and "Next:" in begun.stdout
    assert grader("answer", folder, "-o", tmp_path / "answer").exit_code == 0
    done = grader("check", folder, tmp_path / "answer", "-o", tmp_path / "out")
    assert done.exit_code == 0 and "1 out of 1." in done.stdout
    assert grader("brief", folder, "-o", tmp_path / "out").exit_code == 0
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {"brief.pdf", "feedback.html", "feedback.pdf"}


def test_commands_refuse_to_write_among_their_inputs(tmp_path, monkeypatch):
    monkeypatch.delenv("GRADER_DEBUG")
    folder = bundled("starter").assignment.folder
    (tmp_path / "submissions").mkdir()
    for arguments in (
        ("check", folder, tmp_path / "absent"),
        ("check", folder, tmp_path, "-o", tmp_path / "feedback"),
        ("answer", folder, "-o", folder),
        ("demo", "-o", tmp_path),
    ):
        done = grader(*arguments)
        assert done.exit_code == 2 and "internal" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["submissions"]


def test_the_demo_finds_just_what_was_planted_and_can_be_run_again(tmp_path):
    (tmp_path / "mine.txt").write_text("kept")
    assert grader("demo", "-o", tmp_path).exit_code == 0
    results = json.loads((tmp_path / "results.json").read_text())["students"]
    for student, result in zip(CLASS, results, strict=True):
        wrong = {item["mistake"] for item in result["items"] if item["verdict"] == "wrong"}
        assert wrong == set(student.slips.values())
        waiting = [item["id"] for item in result["items"] if item["verdict"] == "review"]
        assert all(id.endswith(("discussion", "comment")) for id in waiting)
        assert (tmp_path / "feedback" / f"{student.id}.pdf").is_file()
    assert grader("demo", "-o", tmp_path).exit_code == 0
    assert (tmp_path / "mine.txt").read_text() == "kept"
