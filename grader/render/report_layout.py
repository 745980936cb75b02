"""Lays a report's contents out on pages. It computes nothing, so they can be anyone's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from grader.model.exhibits import Exhibit
from grader.render.output import write_atomically
from grader.render.pages import render
from grader.render.pdf import html_without_pango, lay_out

if TYPE_CHECKING:
    from grader.assignment.loading import Assignment

# Shares of their usual height at which a page's charts are tried, until the page fits.
_SQUEEZES = (1.0, 0.85, 0.67)


@dataclass(frozen=True)
class Block:
    """Exhibits, then a paragraph in Markdown, under an optional heading."""

    heading: str = ""
    exhibits: tuple[Exhibit, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Written:
    pages: int
    warnings: tuple[str, ...]  # sentences, such as which page overflows


def write_report(
    assignment: "Assignment", sections: Sequence[Section], path: Path, *, author: str
) -> Written:
    """Write the PDF. Under a page limit, each section has one page to itself.

    Without Pango the report is written as HTML beside `path`, and `NoPango` is raised.
    """
    rules = assignment.spec.report
    paged = bool(rules.max_pages) and len(sections) <= (rules.max_pages or 0)
    squeezes = [_SQUEEZES[0]] * len(sections)
    for smaller in (*_SQUEEZES[1:], None):
        html = render(
            assignment,
            "report.html",
            title=assignment.title,
            author=author,
            sections=list(zip(sections, squeezes, strict=True)),
            paper=rules.paper,
            paged=paged,
        )
        with html_without_pango(html, path):
            document = lay_out(html)
        # A section's anchor is on each of its pages; going backwards leaves the first.
        backwards = reversed(list(enumerate(document.pages)))
        starts = {name: at for at, page in backwards for name in page.anchors}
        firsts = [starts.get(f"section-{place}", 0) for place in range(len(sections))]
        spans = list(pairwise([*firsts, len(document.pages)]))
        long = [place for place, (first, end) in enumerate(spans) if paged and end - first > 1]
        if not long or smaller is None:
            break
        squeezes = [smaller if place in long else old for place, old in enumerate(squeezes)]

    write_atomically(path, document.write_pdf())
    overflows = [
        f'Page {spans[place][0] + 1} ("{sections[place].title}") overflows: shorten its text.'
        for place in long
    ]
    if rules.max_pages and len(document.pages) > rules.max_pages:
        overflows.append(
            f"The report has {len(document.pages)} pages; {rules.max_pages} is the limit."
        )
    return Written(len(document.pages), tuple(overflows))
