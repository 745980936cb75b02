"""A small assignment and a synthetic class, for tests of marking, the store and review."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import ClassVar

import numpy as np
import psutil

from grader.assignment.loading import load
from grader.batch import Limits, mark_class
from grader.engine.evaluator import Evaluator
from grader.model.handin import File, HandIn
from grader.store import open_marks

ASSIGNMENT = """
title = "Scaling"
steps = [
  { id = "normalised", kind = "normalise", marks = 2 },
  { id = "accuracy", kind = "accuracy", from = "normalised", marks = 3 },
  { id = "discussion", kind = "prose", marks = 4, marker_notes = "Look for two fields." },
]
[datasets.shells]
title = "Shells"
file = "shells.csv"
"""
NORMALISED, ACCURACY, DISCUSSION = "shells.normalised", "shells.accuracy", "shells.discussion"

_random = np.random.default_rng(5)
LABELS = np.arange(40) % 2
FIELDS = np.round(_random.uniform(2, 9, (40, 3)) * [1, 10, 100] + np.outer(LABELS, [4, 0, 0]), 2)
METHODS = {
    "right": (FIELDS - FIELDS.min(0)) / np.ptp(FIELDS, axis=0),
    "by_max": FIELDS / FIELDS.max(0),
    "logged": np.log(FIELDS) / 10,  # no known mistake gives these two
    "rooted": np.sqrt(FIELDS) / 40,
}


def table(values):
    rows = (
        f"{a:.6f},{b:.6f},{c:.6f},{label}" for (a, b, c), label in zip(values, LABELS, strict=True)
    )
    return "\n".join(["length,width,weight,kind", *rows, ""])


def accuracy(values):
    distances = np.linalg.norm(values[:, None] - values, axis=2) + np.diag([np.inf] * len(values))
    return 100 * np.mean(LABELS[distances.argmin(1)] == LABELS)


def work(method="right", report=None):
    files = {
        "shells_normalised.csv": table(METHODS[method]),
        "accuracy.csv": f"dataset,accuracy\nshells,{accuracy(METHODS[method]):.1f}\n",
    }
    return {name: text.encode() for name, text in files.items()} | (
        {"report.pdf": report} if report else {}
    )


@cache
def report(name, passage):
    """A one-page PDF with the student's name at its head."""
    from grader.render.pdf import html_to_pdf

    return html_to_pdf(f"<p>{escape(name)}</p><h2>Shells</h2><p>{escape(passage)}</p>")


def passage(number):
    return (
        f"This is discussion number {number}. Length separates the two kinds of shell best, "
        "because the longer shells nearly all belong to the second class. Width and weight overlap "
        "a great deal between the classes, so neither of those tells the kinds apart on its own."
    )


@dataclass
class Classroom:
    root: Path
    warm: ClassVar = False

    def __post_init__(self):
        self.assignment, self.submissions, self.out = (
            self.root / name for name in ("assignment", "submissions", "out")
        )
        self.assignment.mkdir(parents=True)
        (self.assignment / "shells.csv").write_text(table(FIELDS))
        self.set_assignment(ASSIGNMENT)
        if not Classroom.warm:  # or every forked worker would import the same libraries again
            files = tuple(File(*file) for file in work("logged").items())
            Evaluator(load(self.assignment)).mark(HandIn("s00", files))
            Classroom.warm = True

    def set_assignment(self, text):
        (self.assignment / "assignment.toml").write_text(text)

    def hand_in(self, student, method="right", report=None):
        (self.submissions / student).mkdir(parents=True, exist_ok=True)
        for name, data in work(method, report).items():
            (self.submissions / student / name).write_bytes(data)

    def mark(self, *, jobs=1, seconds=60, megabytes=3000, pdf=False, **options):
        limits = Limits(jobs, seconds, megabytes)
        return mark_class(
            self.assignment, self.submissions, self.out, pdf=pdf, limits=limits, **options
        )

    def results(self):
        students = json.loads((self.out / "results.json").read_text())["students"]
        return {student["id"]: student for student in students}

    def item(self, student, item):
        return next(each for each in self.results()[student]["items"] if each["id"] == item)

    def finding(self, student, item):
        """As the store has it now, with manual marks."""
        with open_marks(self.out) as marks:
            return next(each for each in marks.record(student).result.items if each.id == item)


def start_grader(*arguments, before="", **options):
    """Run the command in its own process, after the Python in `before`."""
    # A shell has its background jobs ignore Ctrl-C.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    code = f"{listen}\n{before}\nfrom grader.cli import main\nmain()"
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def wait_until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.05)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
