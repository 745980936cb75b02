"""Runs inside Gradescope: `python -m grader.student.autograder ROOT ID_KEY`."""

import json
import sys
from pathlib import Path
from typing import Any

from grader.model.findings import Finding, Hints, Result, Verdict, add_marks
from grader.readers.handins import open_hand_in
from grader.render.output import write_atomically
from grader.render.text import counted
from grader.render.wording import Wording
from grader.student.session import Session


def run(root: Path, id_from: str) -> None:
    session = Session(root / "source/assignment", run_code=True)
    student = "submission"
    if session.assignment.has_variants:
        users = json.loads((root / "submission_metadata.json").read_text("utf-8"))["users"]
        student = str(users[0][id_from])
    result = session.evaluator.mark(open_hand_in(root / "submission", student))
    write_atomically(root / "results/results.json", json.dumps(results(result, session.wording)))


def results(result: Result, wording: Wording) -> dict[str, Any]:
    hidden = {item.id for item in wording.assignment.marked if item.step.hidden}
    public = [finding for finding in result.items if finding.id not in hidden]
    lines = [str(wording.note(note)) for note in result.notes]
    if wording.hints is Hints.FORMAT:  # the tests are withheld, as their scores give verdicts away
        seen = wording.visible(Result(result.id, tuple(public))).items
        faults = (f for f in seen if f.verdict in (Verdict.MISSING, Verdict.WRONG))
        lines += [f"{wording.title(f.id)}: {wording.message(f)}" for f in faults]
    elif left := [finding.out_of for finding in public if finding.marks is None]:
        lines.append(
            f"Left for the marker, and not yet in the score: {counted(len(left), 'item')}, "
            f"worth {counted(add_marks(left), 'mark')}."
        )
    if hidden:
        lines.append("Some steps are checked but not shown.")
    return {
        "score": result.total,
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [_test(finding, wording, finding.id in hidden) for finding in result.items],
    }


def _test(finding: Finding, wording: Wording, hidden: bool) -> dict[str, Any]:
    withheld = "after_published" if wording.hints is Hints.FORMAT else "visible"
    test = {
        "name": wording.title(finding.id),
        "output": wording.message(finding),
        "visibility": "hidden" if hidden else withheld,
        "extra_data": {"id": finding.id, "verdict": finding.verdict.value},
    }
    if finding.marks is None:  # no score at all, since 0 would read as a mark
        name = f"{test['name']} (for the marker: {counted(finding.out_of, 'mark')})"
        return {**test, "name": name, "tags": ["review"]}
    status = "passed" if finding.verdict.credited else "failed"
    return {**test, "score": finding.marks, "max_score": finding.out_of, "status": status}


if __name__ == "__main__":
    run(Path(sys.argv[1]), sys.argv[2])
