"""The student's report comes back with the findings on it."""

import pypdfium2
import pytest

from grader.model.findings import Hints
from grader.model.handin import File, HandIn
from grader.readers.report import read_report
from grader.render.annotated import MARGIN, marks_by_page, with_report
from grader.render.feedback import write_feedback
from grader.render.wording import Wording
from support.reports import coursework, figure, pdf, report, results, table


@pytest.fixture(scope="module")
def marked():
    rows = results()
    rows[2][1] = "12.3%"
    hand_in = HandIn("s01", (File("work.pdf", report(table(rows))),))
    return hand_in, coursework().mark(hand_in)


def margin_text(page):
    return " ".join(page.get_textpage().get_text_bounded(left=page.get_width() - MARGIN).split())


def test_feedback_is_the_summary_and_then_the_marked_report(marked, tmp_path):
    hand_in, result = marked
    write_feedback(coursework().assignment, result, hand_in, tmp_path / "s01", pdf=True)
    pages = list(pypdfium2.PdfDocument(tmp_path / "s01.pdf"))
    assert "Feedback for s01" in pages[0].get_textpage().get_text_bounded()
    assert "Part A" in pages[-4].get_textpage().get_text_bounded()
    assert "Accuracy (original) You give 12.3%" in margin_text(pages[-4])
    left, top, _, bottom = next(f for f in result.items if f.verdict == "wrong").where[0].box
    red, green, _ = (
        pages[-4].render(4).to_pil().getpixel((4 * (left - 1.5), 2 * (top + bottom)))[:3]
    )
    assert red > 2 * green


@pytest.mark.parametrize("hints", [Hints.FORMAT, Hints.VERDICTS, Hints.MISTAKES])
def test_lower_hint_levels_do_not_give_the_answer(marked, hints):
    hand_in, result = marked
    data = with_report(pdf("Summary"), result, hand_in, Wording(coursework().assignment, hints))
    assert figure("cells")[:3] not in margin_text(pypdfium2.PdfDocument(data)[1])


def test_right_and_wrong_look_alike_when_verdicts_are_withheld(marked):
    hand_in, result = marked
    wording = Wording(coursework().assignment, Hints.FORMAT)
    assert 1 not in marks_by_page(read_report(hand_in.files[0]), result, wording)
