"""results.json and grades.csv, written from the store."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from grader.assignment.loading import Assignment
from grader.batch import folder
from grader.batch.summary import Summary, summarise
from grader.lms.grades import grade, write_grades_csv
from grader.model.findings import Finding, Result
from grader.store import Marks
from grader.store.codec import to_json

FORMAT_VERSION = 1


def write_outputs(marks: Marks, assignment: Assignment) -> Summary:
    scratch = marks.out / folder.SCRATCH
    scratch.mkdir(exist_ok=True)
    deadline = assignment.spec.deadline
    grades = []
    flagged: dict[str, Sequence[str]] = {}
    for record in marks.records():
        grades.append(grade(_marks_only(record.result), record.submission, deadline))
        if record.flagged:
            flagged[record.id] = list(record.flagged)
    write_grades_csv(scratch / folder.GRADES, grades, marks.intake.absent)
    _write_results(scratch / folder.RESULTS, marks, assignment.title)

    kept = _keep_if_edited(marks)
    # Either sheet is ours, should the run stop between these lines.
    ours = folder.content_digest(scratch / folder.GRADES)
    marks.remember(grades_written=[ours, folder.content_digest(marks.out / folder.GRADES)])
    for name in (folder.GRADES, folder.RESULTS):
        (scratch / name).replace(marks.out / name)
    return replace(summarise(marks, grades, flagged), kept_grades=kept)


def _marks_only(result: Result) -> Result:
    items = (Finding(i.id, i.kind, i.verdict, i.marks, i.out_of) for i in result.items)
    return Result(result.id, tuple(items))


def _write_results(path: Path, marks: Marks, title: str) -> None:
    """A student a line, straight from the store, so the class is never all in memory."""
    intake = marks.intake
    heading = {
        "version": FORMAT_VERSION,
        "assignment": title,
        "absent": [{"id": each.id, "name": each.name} for each in intake.absent],
        "set_aside": intake.set_aside,
        "notices": intake.notices,
    }
    with path.open("w", encoding="utf-8") as file:
        file.write(to_json(heading).removesuffix("}") + ',"students":[')
        for position, entry in enumerate(marks.entries()):
            file.write(("," if position else "") + "\n" + entry)
        file.write("\n]}\n")
        file.flush()
        os.fsync(file.fileno())


def _keep_if_edited(marks: Marks) -> str:
    """Marks typed into grades.csv are not read back, but they must not be lost."""
    sheet = marks.out / folder.GRADES
    found = folder.content_digest(sheet)
    if not found or found in (marks.setting("grades_written") or ()):
        return ""
    return sheet.rename(sheet.with_stem(f"grades-edited-{datetime.now():%Y%m%d-%H%M%S}")).name
