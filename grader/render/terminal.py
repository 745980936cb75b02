"""A result on the terminal. Work in progress reads as a to-do list, not as failures."""

import shutil
import textwrap
from collections.abc import Iterator

import click

from grader.model.findings import Result, Verdict
from grader.render.outline import Outline, Section, outline
from grader.render.text import one_line
from grader.render.wording import Wording

_HEADINGS = {
    "correct": ("Correct", "green"),
    "found": ("Found", "green"),
    "follow_through": ("Right for your own earlier results", "green"),
    "review": ("For a person to mark", "blue"),
    "missing": ("Left to do", "yellow"),
    "wrong": ("To fix", "red"),
}


def terminal_summary(result: Result, wording: Wording) -> str:
    """Styled text for `click.echo`, with what matters most at the bottom, beside the prompt."""
    shown = outline(result, wording)
    lines = [_wrapped(f"{wording.assignment.title}: {result.id}", bold=True)]
    sections = {section.key: section for section in shown.sections}
    for key, (heading, colour) in _HEADINGS.items():
        if key in sections:
            lines += ["", click.style(heading, fg=colour, bold=True), *_section(sections[key])]
    if closing := list(_closing(shown, wording.visible(result), wording)):
        lines += ["", *closing]
    lines += ["", _wrapped(shown.total, bold=True), _wrapped(shown.caveat)]
    return "\n".join(lines).rstrip()


def _section(section: Section) -> Iterator[str]:
    for line in section.lines:
        score = f" ({line.score})" if section.key in ("correct", "follow_through") else ""
        names = "; ".join(line.names)
        if line.whole:
            names = "not started" if section.key == "missing" else "every item"
        yield _wrapped(f"{line.dataset or 'Overall'}{score}: {names}", 2, 4)
    for entry in section.entries:
        score = "" if section.key == "found" else f" ({entry.score})"
        yield _wrapped(f"{entry.title}{score}", 2, bold=True)
        yield _wrapped(entry.what, 4)
        for case in entry.cases:
            place = f"({case.place})" if case.place else ""
            title = f"- {case.title}." if case.title else ""
            if said := " ".join(filter(None, (title, case.evidence, place))):
                yield _wrapped(said, 4, 6 if title else 4)
        if entry.fix:
            yield _wrapped(f"Try: {entry.fix}", 4, 9)


def _closing(shown: Outline, result: Result, wording: Wording) -> Iterator[str]:
    for note in shown.notes:
        yield _wrapped(str(note))
    if shown.unused:
        more = f" and {len(shown.unused) - 10} more" if shown.unused[10:] else ""
        yield _wrapped(f"Not used: {', '.join(shown.unused[:10])}{more}", 0, 2, dim=True)
    if todo := next((one for one in result.items if one.verdict is Verdict.MISSING), None):
        item = wording.assignment.item(todo.id)
        how = wording.explain(todo)[0].fix
        yield _wrapped(f"Next: {item.title}. {wording.task(item)} {how}", 0, 2)


def _wrapped(
    text: str, indent: int = 0, hanging: int = 0, *, bold: bool = False, dim: bool = False
) -> str:
    filled = textwrap.fill(
        one_line(text),
        min(shutil.get_terminal_size().columns, 100),
        initial_indent=" " * indent,
        subsequent_indent=" " * (hanging or indent),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return click.style(filled, bold=bold, dim=dim) if bold or dim else filled
