"""The student's own report, with each finding marked where it occurs, behind the summary."""

import io
from collections import Counter
from dataclasses import dataclass
from itertools import count

import numpy as np
import pypdfium2 as pdfium

from grader.model.errors import Unreadable
from grader.model.findings import Finding, Location, Result, Verdict
from grader.model.handin import HandIn
from grader.model.report import Box, Report
from grader.readers.report import read_report
from grader.readers.report.lines import area, overlap
from grader.readers.report.pdf_pages import to_display
from grader.render.hints import NOT_JUDGED
from grader.render.pages import render
from grader.render.pdf import html_to_pdf
from grader.render.text import shortened
from grader.render.wording import Wording

MARGIN = 170  # points added at the right of each page, for the notes
_NOTE_LETTERS = 1800  # that fit in one margin; the summary has every note in full


@dataclass
class Mark:
    """A box on a page. One with `text` also gets a numbered note in the margin."""

    box: Box | None
    verdict: str
    title: str
    text: str
    number: int = 0

    @property
    def top(self) -> float:
        return self.box[1] if self.box else 0


def with_report(summary: bytes, result: Result, hand_in: HandIn | None, wording: Wording) -> bytes:
    """The summary, followed by the marked report if the hand-in has one that is on pages."""
    cited = Counter(place.file for item in result.items for place in item.where if place.page)
    files = [file for file in hand_in.files if file.path in cited] if hand_in else []
    if not files:
        return summary
    try:
        report = read_report(max(files, key=lambda file: cited[file.path]))
        return annotate(report, result, wording, summary)
    except (Unreadable, pdfium.PdfiumError):
        return summary


def annotate(report: Report, result: Result, wording: Wording, summary: bytes) -> bytes:
    if report.pdf is None:
        return summary
    marks = marks_by_page(report, result, wording)
    sheets = [(report.pages[number - 1], on_page) for number, on_page in marks.items()]
    overlay = html_to_pdf(
        render(wording.assignment, "annotated.html", sheets=sheets, margin=MARGIN)
    )
    with (
        pdfium.PdfDocument(summary) as document,
        pdfium.PdfDocument(report.pdf) as original,
        pdfium.PdfDocument(overlay) as notes,
    ):
        first = len(document) - 1
        document.import_pages(original)
        for number, size in enumerate(report.pages, 1):
            page = document[first + number]
            # Links and form fields can carry scripts, which our feedback should not.
            for at in reversed(range(pdfium.raw.FPDFPage_GetAnnotCount(page))):
                pdfium.raw.FPDFPage_RemoveAnnot(page, at)
            upright = _from_upright(page)
            wider = upright.on_rect(0, 0, size.width + MARGIN, size.height)
            page.set_mediabox(*wider)
            page.set_cropbox(*wider)
            if number in marks:
                layer = notes.page_as_xobject(list(marks).index(number), document).as_pageobject()
                layer.transform(upright)
                page.insert_obj(layer)
                page.gen_content()
        document.save(saved := io.BytesIO())
    return saved.getvalue()


def _from_upright(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """From the space of a plain page of the same size to this one's, however turned or cropped."""
    m = to_display(page).multiply(pdfium.PdfMatrix(1, 0, 0, -1, 0, page.get_height()))
    inverse = np.linalg.inv([[m.a, m.b, 0], [m.c, m.d, 0], [m.e, m.f, 1]])
    return pdfium.PdfMatrix(*inverse[:, :2].ravel().tolist())


def marks_by_page(report: Report, result: Result, wording: Wording) -> dict[int, list[Mark]]:
    """What the hint level lets the student see, in reading order and numbered."""
    pages: dict[int, list[Mark]] = {}
    findings = wording.visible(result).items
    # A passage of the right length must not look as if what it says had been approved.
    unsettled = [p for item in findings if not item.verdict.credited for p in item.where if p.box]
    for finding in findings:
        places = [p for p in finding.where if p.file == report.path and p.page]
        text = _note(finding, wording)
        for place in places[:1] if text or finding.verdict.credited else ():
            is_shown = text or not any(_meet(place, other) for other in unsettled)
            if is_shown and place.page and place.page <= len(report.pages):
                mark = Mark(place.box, finding.verdict.value, wording.title(finding.id), text)
                pages.setdefault(place.page, []).append(mark)
    numbers = count(1)
    for _, marks in sorted(pages.items()):
        marks.sort(key=lambda mark: (round(mark.top), mark.box or ()))
        noted = [mark for mark in marks if mark.text]
        for mark in noted:
            mark.number = next(numbers)
            mark.text = shortened(mark.text, max(40, _NOTE_LETTERS // len(noted) - 60))
    return dict(sorted(pages.items()))


def _meet(one: Location, other: Location) -> bool:
    return bool(
        one.page == other.page and one.box and other.box and area(overlap(one.box, other.box))
    )


def _note(finding: Finding, wording: Wording) -> str:
    parts = [part for part in wording.explain(finding) if part.code != NOT_JUDGED.code]
    lost = finding.verdict is Verdict.WRONG
    return " ".join(str(part) for part in parts if lost or not part.routine)
