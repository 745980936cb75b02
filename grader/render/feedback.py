"""A student's feedback, as a page and as a PDF."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from grader.model.exhibits import Chart, Exhibit, Passage
from grader.model.findings import Hints, Result
from grader.model.handin import HandIn
from grader.render.annotated import with_report
from grader.render.outline import outline
from grader.render.output import write_atomically
from grader.render.pages import render
from grader.render.pdf import html_to_pdf
from grader.render.wording import Wording

if TYPE_CHECKING:
    from grader.assignment.loading import Assignment


def write_feedback(
    assignment: "Assignment",
    result: Result,
    hand_in: HandIn | None,
    stem: Path,
    *,
    pdf: bool,
    name: str = "",
    penalty: float = 0,
    remark: str = "",
) -> None:
    """Write `<stem>.html` and, with `pdf`, `<stem>.pdf`, at the assignment's hint level.

    `penalty` is the marks taken off for lateness and `remark` says why. Without Pango the HTML is
    written and then `NoPango` is raised.
    """
    wording = Wording(assignment)
    html = feedback_html(result, wording, name=name, penalty=penalty, remark=remark)
    write_atomically(stem.with_name(f"{stem.name}.html"), html)
    if pdf:
        pages = with_report(html_to_pdf(html), result, hand_in, wording)
        write_atomically(stem.with_name(f"{stem.name}.pdf"), pages)


def feedback_html(
    result: Result, wording: Wording, *, name: str = "", penalty: float = 0, remark: str = ""
) -> str:
    return render(
        wording.assignment,
        "feedback.html",
        title=wording.assignment.title,
        student=name or result.id,
        outline=outline(result, wording, penalty),
        beside=_beside,
        remark="" if wording.hints is Hints.FORMAT else remark,
    )


def _beside(given: Sequence[Exhibit], expected: Sequence[Exhibit]) -> Iterator[list[Exhibit]]:
    """Each of the student's exhibits with the expected one, captioned as such."""
    for pair in zip_longest(given, expected):
        shown: list[Exhibit] = []
        for exhibit, whose in zip(pair, ("Yours", "Expected"), strict=True):
            if exhibit is None or (isinstance(exhibit, Passage) and not exhibit.verbatim):
                continue  # the notes quote single figures, and students know their own prose
            if isinstance(exhibit, Chart) and None not in pair:
                exhibit = replace(exhibit, panels=exhibit.panels[:1])  # half a page fits one
            said = exhibit.caption.startswith(whose.removesuffix("s"))
            parts = (exhibit.caption,) if said else (whose, exhibit.caption)
            shown.append(replace(exhibit, caption=": ".join(filter(None, parts))))
        if shown:
            yield shown
