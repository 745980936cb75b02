"""A run over a class, as the terminal shows it."""

import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean, median
from typing import Any

import click

from grader.batch import Progress, Summary
from grader.render.text import counted, marks


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """The bar appears with the first report, so a run with nothing to do never loads rich."""
    bar: Any = None

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            from rich import console, progress

            bar = progress.Progress(
                progress.TextColumn(label),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                auto_refresh=False,  # its thread would make it unsafe to fork the workers
                transient=True,
            )
            bar.add_task(label, total=total)
            stack.enter_context(bar)
        bar.update(bar.task_ids[0], completed=done, refresh=True)

    with ExitStack() as stack:
        yield show if sys.stderr.isatty() else None


def print_summary(summary: Summary, out: Path) -> None:
    totals, students = summary.totals, counted(len(summary.totals), "hand-in")
    unchanged = len(totals) - summary.marked
    if not summary.marked:
        _say(f"{students}, with nothing new to mark.", bold=True)
    elif unchanged:
        _say(f"Marked {summary.marked} of {students}; {unchanged} had not changed.", bold=True)
    else:
        _say(f"Marked {students}.", bold=True)
    _say(
        f"Totals{' so far' if summary.unmarked else ''}, out of {marks(summary.out_of)}: "
        f"lowest {marks(min(totals))}, median {marks(median(totals))}, "
        f"mean {mean(totals):.1f}, highest {marks(max(totals))}."
    )
    if summary.late:
        _say(f"{counted(summary.late, 'hand-in')} lost marks for lateness.")

    _list(
        "Totals that moved",
        (f"{who}: {marks(before)} -> {marks(after)}" for who, before, after in summary.moved),
    )
    _list("Handed nothing in", summary.absent)
    _list("In the download, but not marked", (f"{name}: {why}" for name, why in summary.set_aside))
    _list("No longer in the download (their marks are kept, in case they return)", summary.departed)
    _list("Notes", summary.notices)
    _list("Lateness is not known", _by_cause(summary.late_doubts), "yellow")
    _list(
        "Manual marks whose evidence has changed (kept; confirm them in review)",
        (f"{student}: {', '.join(items)}" for student, items in summary.flagged.items()),
        "yellow",
    )
    _list(
        "Could not be marked (sent to review; the next run tries again)",
        _by_cause(summary.failures),
        "red",
    )
    _list("Marked, but the feedback is incomplete", _by_cause(summary.unwritten), "red")
    if summary.kept_grades:
        _say(
            f"\ngrades.csv had been edited, and is kept as {summary.kept_grades}. Marks typed "
            "there do not count: enter them in review.",
            fg="yellow",
        )

    _say(f"\nResults are in {out}: grades.csv, results.json and feedback/.")
    if summary.unmarked:
        _say(
            f"Waiting for a person: {counted(summary.unmarked, 'item')} "
            f"in {counted(summary.waiting, 'hand-in')}."
        )
    next_step = "review" if summary.unmarked or summary.flagged else "export"
    _say(f"Next: grader {next_step} {shlex.quote(str(out))}", bold=True)


def _by_cause(causes: dict[str, str]) -> Iterator[str]:
    students: dict[str, list[str]] = {}
    for student, cause in causes.items():
        students.setdefault(cause, []).append(student)
    return (f"{', '.join(who)}: {cause}" for cause, who in students.items())


def _list(title: str, lines: Iterable[str], colour: str | None = None) -> None:
    if lines := list(lines):
        _say(f"\n{title}:", bold=True, fg=colour)
        for line in lines:
            _say(f"  {line}")


def _say(text: str, **style: Any) -> None:
    # A file name may hold terminal escapes, or bytes that are no text at all.
    click.secho("".join(c if c.isprintable() or c == "\n" else "?" for c in text), **style)
