"""Synthetic students, whose work is made by the steps themselves, slips included."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from typing import Any

import pandas as pd

from grader.engine.answer_files import files_for
from grader.engine.evaluator import Evaluator
from grader.engine.simulation import work_through
from grader.steps.base import Item


@dataclass(frozen=True)
class Student:
    id: str
    story: str
    habits: Mapping[str, Any] = field(default_factory=dict)  # conventions, by name
    slips: Mapping[str, str] = field(default_factory=dict)  # a mistake's code, by item id pattern
    fields: tuple[int, ...] = ()  # their own choice, if it is not the model answer's
    saving: Mapping[str, Any] = field(default_factory=dict)  # how they call `DataFrame.to_csv`
    naming: str = "{}.csv"
    skips: str = ""  # a pattern for the items that they never got to
    report: bool = True


CLASS = (
    Student("s01", "does everything as the brief suggests"),
    Student(
        "s02",
        "is right in other ways: other fields, tie rule, bins and file layout",
        habits={"sd": "sample", "ties": "last", "range": "each class", "closed": "right"},
        fields=(2, 5),
        saving={"header": False, "sep": " ", "float_format": "%.8g"},
        naming="coursework/{}.txt",
    ),
    Student(
        "s03",
        "divides by the maximum in Wine, and keeps the marks for every later step",
        slips={"wine.normalised": "divided_by_max"},
        saving={"index": True},
    ),
    Student(
        "s04",
        "draws the wrong fields for Wine, and reports two error rates as accuracies",
        slips={"wine.histograms": "wrong_fields", "cancer.accuracy_*": "error_rate"},
        saving={"sep": ";"},
    ),
    Student(
        "s05",
        "swaps the labels in one dataset, normalises rows in another, and has no report",
        slips={"cancer.twoclass": "labels_swapped", "diabetes.normalised": "row_wise"},
        report=False,
    ),
    Student(
        "s06",
        "lets each row be its own neighbour, and stops half way",
        slips={"*.accuracy_*": "self_neighbour"},
        skips="di*",
        report=False,
    ),
)


def worked(student: Student, evaluator: Evaluator) -> dict[str, Any]:
    """The student's value for every item, each made from their own earlier ones."""
    assignment = evaluator.assignment
    if student.fields:
        # With only their own fields to choose among, the step makes the student's choice.
        own = {"among": list(student.fields)}
        items = (
            replace(item, step=item.step.model_copy(update=own))
            if item.step.kind == "fields"
            else item
            for item in assignment.items
        )
        evaluator = Evaluator(replace(assignment, items=tuple(items)))
    return work_through(evaluator, {item.id: _way(student, item) for item in assignment.items})


def saved(student: Student, evaluator: Evaluator, values: Mapping[str, Any]) -> dict[str, str]:
    """The student's files by name, with the data tables saved in their own way."""
    done = [item for item in evaluator.assignment.marked if not fnmatch(item.id, student.skips)]
    tables = {f"{item.stem}.csv" for item in done if item.step.filed and not item.step.in_report}
    files = {}
    for name, text in files_for((item, values[item.id]) for item in done).items():
        if name in tables and student.saving:
            frame = pd.read_csv(io.StringIO(text))
            text = frame.to_csv(**{"index": False, "lineterminator": "\n", **student.saving})
        files[student.naming.format(name.removesuffix(".csv"))] = text
    return files


def _way(student: Student, item: Item) -> dict[str, Any]:
    way = dict(next(iter(item.step.ways())))
    way |= {name: choice for name, choice in student.habits.items() if name in way}
    codes = [code for pattern, code in student.slips.items() if fnmatch(item.id, pattern)]
    return way | next((slip.way for slip in item.step.slips() if slip.code in codes), {})
