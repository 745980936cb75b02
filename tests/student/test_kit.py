"""From the instructor's folder to a packed hand-in, as a student goes."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from itertools import takewhile

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from click.testing import CliRunner

import grader
from grader.cli import main
from grader.engine.answer_files import answer_files
from support.small import generated, small_coursework

SECRETS = ("SECRET-NOTE", "SECRET-PROSE", "SECRET-COMMENT", "SECRET-STUDENT", "surprise")
PRIVATE = """
accuracy.marker_notes = "SECRET-NOTE"
surprise.marks = 5  # SECRET-COMMENT

[report.paragraphs]
"cells.discussion" = "SECRET-PROSE"

[deadline]
due = 2027-03-01T17:00:00
time_zone = "UTC"
waived = ["SECRET-STUDENT"]
"""
HIDDEN = '{ id = "surprise", kind = "normalise", from = "prepared", hidden = true },\n'
OWN_KIND = '''
from pathlib import Path

from grader.steps.shapes.table import TableStep

Path(MARKER).touch()


class Doubled(TableStep):
    """Double every field."""

    def compute(self, table):
        return table.with_numbers(2 * table.numbers)
'''


def run(*words):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GRADER_DEBUG")
        return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    shutil.copytree(small_coursework().assignment.folder, folder, dirs_exist_ok=True)
    toml = (folder / "assignment.toml").read_text()
    toml = toml.replace('  { id = "twoclass",', HIDDEN + '  { id = "twoclass",', 1)
    (folder / "assignment.toml").write_text(toml + PRIVATE)
    return folder


@pytest.fixture(scope="module")
def pristine(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    assert run("kit", course, "-o", folder).exit_code == 0
    return folder


@pytest.fixture
def kit(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "kit")


def do_the_tables(kit):
    for name, text in answer_files(small_coursework()).items():
        (kit / "my-work" / name).write_text(text)
    return kit / "my-work"


def wrongly_scaled():
    table = generated(0).drop(columns=["id", "gaps"])
    fields = table.drop(columns="target")
    return ((fields - fields.mean()) / fields.var(ddof=0)).assign(target=table.target)


def text_of(path):
    if path.suffix != ".pdf":
        return path.read_text()
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def test_the_kit_holds_nothing_private(kit):
    paths = [path for path in kit.rglob("*") if path.is_file()]
    assert {"brief.pdf", "towns.csv", "accuracy.csv", "report.md"} <= {path.name for path in paths}
    everything = " ".join(f"{path.name} {text_of(path)}" for path in paths).casefold()
    assert [secret for secret in SECRETS if secret.casefold() in everything] == []


def test_an_untouched_kit_is_all_left_to_do(kit):
    student = json.loads(run("check", kit, kit / "my-work", "--json").stdout)
    assert {item["verdict"] for item in student["items"]} == {"missing"}
    assert "only after you hand in: 6 marks" in student["summary"]


def test_from_a_wrong_normalisation_to_a_packed_hand_in(kit, course):
    work = kit / "my-work"
    wrongly_scaled().to_csv(work / "towns_normalised.csv", index=False)
    first = run("check", kit, work)
    assert (first.exit_code, "dividing by the variance" in first.output) == (1, True)
    assert run("check", kit, work).output == first.output
    assert "towns" in run("pack", kit, work).output.casefold().partition("missing:")[2]

    do_the_tables(kit)
    filler = "The classes overlap in the middle bins, and differ most at the top. " * 9
    chosen = {name: small_coursework().reference(f"{name}.fields") for name in ("towns", "cells")}

    def written(heading):
        fields = chosen.get(heading[1].partition(":")[0])
        return f"{heading[0]}\n\n{filler}" + (
            "I choose fields {} and {}.".format(*fields) if fields else ""
        )

    (work / "report.md").write_text(re.sub(r"## (.*)", written, (work / "report.md").read_text()))
    assert "counts once `grader report`" in run("check", kit, work).output
    laid_out = run("report", kit, work)
    assert "grader report" not in run("check", kit, work).output
    assert "4 pages" in laid_out.output
    assert "towns: Discussion: 123 words" in laid_out.output
    assert run("pack", kit, work).exit_code == 0

    for hand_in in (kit / "my-work.zip", work / "report.pdf"):
        items = json.loads(run("check", course, hand_in, "--json").stdout)["items"]
        found = {item["id"]: item["verdict"] for item in items}
        assert found["towns.histograms"] == found["cells.reduced_accuracy_original"] == "correct"
        assert "wrong" not in found.values()

    os.utime(work / "report.pdf", (0, 0))
    assert "report.pdf is older than report.md" in run("pack", kit, work).output


def test_the_report_shows_only_what_the_student_gave(kit):
    work = kit / "my-work"
    (work / "accuracy.csv").write_text("dataset,original,normalised\ntowns,12.3,\ncells,,\n")
    (work / "report.md").write_text("## towns: Discussion\n\n" + "<b>word</b> " * 2500)
    output = run("report", kit, work).output
    assert 'Page 2 ("towns") overflows' in output
    assert "over the 200 allowed" in output
    text = text_of(work / "report.pdf")
    assert re.findall(r"\d+\.\d+", text) == ["12.3"]
    assert "<b>word</b>" in text
    (work / "report.pdf").write_text("my own")
    assert run("report", kit, work).exit_code == 2


@pytest.mark.parametrize("level", ["format", "verdicts", "mistakes", "everything"])
def test_no_expected_value_appears_below_the_last_level(kit, tmp_path, level):
    toml = (kit / "assignment.toml").read_text()
    (kit / "assignment.toml").write_text(toml.replace('"mistakes"', f'"{level}"'))
    work, reference = do_the_tables(kit), small_coursework().reference
    table = reference("cells.normalised").frame
    right = f"{table.iat[3, 2]:.6g}"
    table.assign(c=table.c.mask(table.index == 3, 0.5)).to_csv(
        work / "cells_normalised.csv", index=False
    )
    (work / "accuracy.csv").write_text("dataset,original,normalised\ntowns,3.21%,3.21%\n")
    counts = pd.read_csv(work / "towns_histograms.csv")
    counts.iloc[:, 2:] = [901, 905, 903, 902, 904]
    counts.to_csv(work / "towns_histograms.csv", index=False)
    answers = [right, f"{reference('towns.accuracy_original').typical:.2f}"]
    answers += [", ".join(map(str, one.counts)) for one in reference("towns.histograms")]

    out = tmp_path / "feedback"
    shown = [run("check", kit, work, *flag).output for flag in (["-o", out], ["--json"])]
    shown += map(text_of, out.iterdir())
    checker = grader.Checker(kit, work)
    for checked in (checker.check_all(), checker.check("towns.accuracy_original", 3.21)):
        shown += [repr(checked), checked._repr_html_(), repr(checked.result)]
    leaked = {answer for answer in answers for text in shown if answer in text}
    assert len(leaked) >= 3 if level == "everything" else not leaked


def test_a_notebook_checks_frames_and_numbers_and_follows_through(kit):
    checker = grader.Checker(kit)
    wrong = checker.check("towns.normalised", wrongly_scaled())
    assert (wrong.verdict, wrong.as_dict()["mistake"]) == ("wrong", "divided_by_variance")
    assert "dividing by the variance" in wrong._repr_html_()
    later = wrongly_scaled().assign(target=lambda table: table.target > 0.4).to_numpy(float)
    assert checker.check("towns.twoclass_normalised", later).verdict == "follow_through"
    share = np.float64(small_coursework().reference("towns.accuracy_original").typical / 100)
    assert checker.check("towns.accuracy_original", share).verdict == "correct"
    assert checker.check("towns.fields", [2, 7]).verdict == "correct"
    with pytest.raises(grader.GraderError, match=r'mean "towns\.normalised"'):
        checker.check("towns.normalized", 1)


def test_pytest_runs_each_item(kit):
    (do_the_tables(kit) / "cells_prepared.csv").unlink()
    command = [sys.executable, "-m", "pytest", "--grader-kit", ".", "-k", "prepared", "-v"]
    output = subprocess.run(command, cwd=kit, capture_output=True, text=True).stdout
    assert "FAILED grader::cells.prepared" in output
    assert "1 failed, 1 passed" in output


def test_watching_checks_again_after_a_save(kit):
    command = [sys.executable, "-m", "grader", "check", kit, kit / "my-work", "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(["timeout", "60", *command], **pipes) as watcher:

        def next_check():
            return "".join(takewhile(lambda line: "Watching" not in line, watcher.stdout))

        try:
            assert "not started" in next_check()
            (kit / "my-work/towns_prepared.xlsx").write_bytes(b"PK\x03\x04 half")
            assert "towns_prepared.xlsx could not be read" in " ".join(next_check().split())
            wrongly_scaled().to_csv(kit / "my-work/towns_normalised.csv", index=False)
            assert "variance" in next_check()
        finally:
            watcher.send_signal(signal.SIGTERM)


def test_bad_input_gets_one_line(kit, tmp_path):
    (other := tmp_path / "holiday").mkdir()
    for name in ("a.txt", "b.txt"):
        (other / name).write_text("hello")
    outputs = [run("check", *pair).output for pair in ((other, kit), (kit, kit), (kit, other))]
    toml = (kit / "assignment.toml").read_text()
    (kit / "assignment.toml").write_text(re.sub('grader = ".*"', 'grader = "99.0"\nnew = 1', toml))
    outputs.append(run("check", kit, other).output)
    assert [len(output.splitlines()) for output in outputs] == [1] * 4
    assert "needs grader 99.0" in outputs[-1]


def test_code_in_a_kit_runs_only_when_the_student_says(tmp_path, monkeypatch):
    (course := tmp_path / "course/kinds").mkdir(parents=True)
    (course / "doubled.py").write_text(
        OWN_KIND.replace("MARKER", repr(str(ran := tmp_path / "ran")))
    )
    course = course.parent
    (course / "d.csv").write_text("a,y\n1,p\n2,q\n")
    toml = 'title = "t"\ndatasets.d.file = "d.csv"\nsteps = [{ id = "twice", kind = "doubled" }]'
    (course / "assignment.toml").write_text(toml)
    (work := tmp_path / "twice.csv").write_text("a,y\n2,p\n4,q\n")
    assert run("kit", course, "-o", kit := tmp_path / "kit").exit_code == 0
    assert run("check", course, work).exit_code == 0
    ran.unlink()

    assert "--run-code" in run("check", kit, work).output
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a student's machine"))
    assert "--run-code" in run("check", course, work).output  # a kit that hides being one
    assert not ran.exists()
    assert run("check", kit, work, "--run-code").exit_code == 0


def test_a_variants_kit_has_only_that_students_rows(tmp_path):
    (tmp_path / "assignment.toml").write_text(
        'title = "t"\nvariant_secret = "not a real secret"\n'
        'datasets.wine = { sklearn = "wine", variant.rows = 30 }\n'
        'steps = [{ id = "scaled", kind = "normalise" }]'
    )
    kit = tmp_path / "kit"
    assert run("kit", tmp_path, "-o", kit).exit_code == 2
    assert run("kit", tmp_path, "-o", kit, "--student", "s01").exit_code == 0
    assert "secret" not in (kit / "assignment.toml").read_text()
    table = pd.read_csv(kit / "data/wine.csv", index_col="class")
    assert len(table) == 30
    ((table - table.min()) / (table.max() - table.min())).to_csv(work := tmp_path / "scaled.csv")
    assert run("check", kit, work).exit_code == 0
    assert run("check", tmp_path, work, "--student", "s01").exit_code == 0
    assert run("check", tmp_path, work, "--student", "s02").exit_code == 1


def test_the_gradescope_zip_runs_in_its_folder_layout(course, tmp_path):
    """setup.sh needs the package index, so this Python stands in for the one that it installs."""
    packed = tmp_path / "a.zip"
    assert run("gradescope", course, "-o", packed).exit_code == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    with zipfile.ZipFile(next((root / "source").glob("*.whl"))) as wheel:
        assert "grader_templates/wording/common.toml" in wheel.namelist()

    def results():
        environment = {**os.environ, "AUTOGRADER": str(root)}
        subprocess.run(["bash", root / "source/run_autograder"], env=environment, check=True)
        return json.loads((root / "results/results.json").read_text())

    assert "left for the marker" in results()["output"]  # nothing is installed yet
    (root / "source/venv").symlink_to(sys.prefix)
    (root / "submission").mkdir()
    for name, text in answer_files(small_coursework()).items():
        (root / "submission" / name).write_text("" if name == "towns_prepared.csv" else text)
    found = results()
    tests = {test["extra_data"]["id"]: test for test in found["tests"]}
    assert found["score"] == sum(test.get("score", 0) for test in found["tests"]) >= 33
    assert "score" not in tests["towns.prepared"]
    assert tests["towns.surprise"]["visibility"] == "hidden"
    assert (
        tests["towns.normalised"] | {"score": 2, "visibility": "visible"}
        == tests["towns.normalised"]
    )
