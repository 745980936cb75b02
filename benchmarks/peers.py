"""Run the plain checks in nbgrader and otter-grader. Usage: peers.py FUNCTION WORK_FOLDER.

Each marks the whole class in one process, and reads the hand-ins where they lie.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

WORK = Path(sys.argv[2])
PLAN = json.loads((WORK / "plan.json").read_text())
STEMS = sorted({stem for checks in PLAN.values() for stem in checks})
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
QUIET = {"check": True, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def students_cell(student: str) -> str:
    return (
        f"import sys; sys.path.append({str(Path(__file__).resolve().parent)!r})\n"
        f"from plain_checks import passes\nchecks = {PLAN[student]!r}"
    )


def nbgrader_cell(name: str, source: str, **flags: object) -> object:
    settings = {"grade": False, "solution": False, "locked": False, "schema_version": 3, **flags}
    return new_code_cell(source, metadata={"nbgrader": {"grade_id": name, **settings}})


def prepare_nbgrader() -> None:
    def write(folder: Path, answer: str) -> None:
        cells = [nbgrader_cell("answer", answer, solution=True)]
        cells += [
            nbgrader_cell(stem, f"assert passes(checks, {stem!r})", grade=True, points=1)
            for stem in STEMS
        ]
        folder.mkdir(parents=True)
        nbformat.write(new_notebook(cells=cells, metadata=KERNEL), folder / "work.ipynb")

    write(WORK / "nbgrader/source/cw1", "### BEGIN SOLUTION\npass\n### END SOLUTION")
    subprocess.run(["nbgrader", "generate_assignment", "cw1"], cwd=WORK / "nbgrader", **QUIET)
    for student in PLAN:
        write(WORK / "nbgrader/submitted" / student / "cw1", students_cell(student))


def run_nbgrader() -> None:
    for command in ("autograde", "generate_feedback"):
        subprocess.run(["nbgrader", command, "cw1"], cwd=WORK / "nbgrader", **QUIET)


def confirm_nbgrader() -> None:
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{WORK}/nbgrader/gradebook.db") as book:
        assert all(book.find_submission("cw1", student).score > 0 for student in PLAN)


def prepare_otter() -> None:
    (tests := WORK / "otter/tests").mkdir(parents=True)
    for stem in STEMS:
        (tests / f"{stem}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {stem!r}\n"
            f"@test_case(points=1)\ndef test(passes, checks):\n"
            f"    assert passes(checks, {stem!r})\n"
        )
    subprocess.run(["otter", "generate"], cwd=WORK / "otter", **QUIET)
    for student in PLAN:
        notebook = new_notebook(cells=[new_code_cell(students_cell(student))], metadata=KERNEL)
        nbformat.write(notebook, WORK / "otter" / f"{student}.ipynb")


def run_otter() -> None:
    from otter.api import grade_submission

    os.chdir(WORK / "otter")
    totals = [grade_submission(f"{student}.ipynb", quiet=True).total for student in PLAN]
    Path("totals.json").write_text(json.dumps(totals))


def confirm_otter() -> None:
    assert all(json.loads((WORK / "otter/totals.json").read_text()))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
