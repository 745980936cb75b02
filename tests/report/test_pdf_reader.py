"""What is read from a PDF: only what can be seen, in reading order, with its place."""

import base64
import io

import pypdf
import pypdfium2
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.report import Role
from grader.readers.report.pdf import read_pdf
from support.reports import BREAK, pdf, table

SENTENCE = "The values of this field are spread over the whole of its range in both classes. "


def blocks(body, css=""):
    return read_pdf("r.pdf", pdf(body, css)).blocks


def text(body, css=""):
    return " ".join(block.text for block in blocks(body, css))


def grid(body, css=""):
    (found,) = (block for block in blocks(body, css) if block.rows)
    return [[cell.text for cell in row] for row in found.rows]


@pytest.mark.parametrize(
    "style",
    [
        "color: white",
        "color: #fafafa",
        "color: transparent",
        "opacity: 0.02",
        "font-size: 2pt",
        "position: absolute; left: -900pt",
        "background: #123; color: #123",
        "height: 0; overflow: hidden",
        "position: absolute; top: 0; color: white",  # over the visible words
    ],
)
def test_unseen_text_is_not_read(style):
    assert text(f'<p>Plain words.</p><p style="{style}">Secret 84.6%</p>') == "Plain words."


def test_covered_text_is_not_read():
    cover = (
        '<div style="position: absolute; top: 30pt; width: 9cm; height: 3cm; background: white">'
    )
    assert (
        text(f'<p>Plain words.</p><p style="margin-top: 40pt">Secret</p>{cover}') == "Plain words."
    )


def unpainted(body):
    """A page whose text is in the render mode that draws nothing."""
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(body)))
    content = writer.pages[0].get_contents()
    content.set_data(content.get_data().replace(b"BT", b"BT 3 Tr"))
    writer.pages[0].replace_contents(content)
    return writer.pages[0]


def test_unpainted_text_counts_only_as_ocr_and_only_over_a_scans_ink():
    seen, unseen = f"<p>{SENTENCE}</p>", '<p style="margin-top: 5cm">Secret words.</p>'
    writer = pypdf.PdfWriter()
    writer.add_page(unpainted(seen))
    writer.write(plain := io.BytesIO())
    assert not read_pdf("r.pdf", plain.getvalue()).blocks

    picture = pypdfium2.PdfDocument(pdf(seen))[0].render(2, grayscale=True).to_pil()
    picture.save(scan := io.BytesIO(), "PDF", resolution=144)
    writer = pypdf.PdfWriter(clone_from=scan)
    writer.pages[0].merge_page(unpainted(seen + unseen))
    writer.write(layered := io.BytesIO())
    report = read_pdf("r.pdf", layered.getvalue())
    assert [(block.text, block.scanned) for block in report.blocks] == [(SENTENCE.strip(), True)]
    assert not report.confident


def test_white_on_dark_is_read():
    rows = [["Data", "Raw"], ["Yeast", "69.8"]]
    assert grid(table(rows), "tr:first-child { background: #234; color: white }") == rows


def test_text_is_mended():
    body = "<p>The \ufb01eld was normal-<br>ised to 8\u200b4.6%<sup>1</sup> by min-<br>max."
    assert text(body) == "The field was normalised to 84.6% by min-max."


def test_each_bullet_is_a_paragraph():
    found = blocks(f"<ul><li>{SENTENCE[:-2]}<li>Field 2 is flat</ul>")
    assert [(block.role, block.text[0]) for block in found] == [(Role.PARAGRAPH, "•")] * 2


def test_running_headers_and_page_numbers_are_dropped():
    css = '@page { @top-left { content: "Student A" } @bottom-center { content: counter(page) } }'
    pages = [f"Page {word} says this." for word in ("one", "two", "three")]
    assert text(BREAK.join(f"<p>{page}</p>" for page in pages), css) == " ".join(pages)


def test_two_columns_are_read_one_after_the_other():
    left, right = SENTENCE * 4, SENTENCE.replace("values", "numbers") * 4
    body = f'<h1>Title</h1><div style="display: flex; gap: 1cm"><p>{left}</p><p>{right}</p></div>'
    assert [block.text for block in blocks(body)] == ["Title", left.strip(), right.strip()]


@pytest.mark.parametrize("rules", ["", "td { border: 1px solid }", "td { padding: 4pt }"])
@pytest.mark.parametrize("align", ["top", "middle", "bottom"])
def test_wrapped_cells(rules, align):
    rows = [
        ["Data", "Before<br>scaling", "After<br>scaling"],
        ["Yeast", "69.81 %", "70.42 %"],
        ["Communities<br>and Crime", "84.65 %", "84.85 %"],
        ["Spambase", "83.05 %", "91.22 %"],
    ]
    css = f"td {{ vertical-align: {align}; padding: 4pt 9pt }} {rules}"
    assert grid(table(rows), css) == [[cell.replace("<br>", " ") for cell in row] for row in rows]


@pytest.mark.parametrize("rules", ["", "td { border: 1px solid }"])
@pytest.mark.parametrize("align", ["top", "middle", "bottom"])
def test_a_per_cent_sign_may_wrap(rules, align):
    rows = [
        ["Version", "Communities<br>and Crime", "Spam", "Yeast"],
        ["Raw", "84.65 %", "83.05<br>%", "69.81 %"],
        ["Scaled", "84.85 %", "91.22<br>%", "70.42 %"],
    ]
    css = f"td {{ vertical-align: {align}; padding: 4pt 9pt }} {rules}"
    assert grid(table(rows), css) == [[cell.replace("<br>", " ") for cell in row] for row in rows]


@pytest.mark.parametrize("align", ["left", "center"])
def test_spanning_headers_are_repeated(align):
    rows = [
        ["", "<td colspan=2>All fields", "<td colspan=2>Two fields"],
        ["Data", "Raw", "Scaled", "Raw", "Scaled"],
        ["Yeast", "69.8", "70.4", "65.3", "65.2"],
    ]
    top = ["", "All fields", "All fields", "Two fields", "Two fields"]
    assert grid(table(rows), f"td {{ text-align: {align} }}") == [top, *rows[1:]]


def test_a_label_between_two_rows_spans_both():
    rows = [
        ["Data", "Version", "Score"],
        ["<td rowspan=2>Yeast", "raw", "69.8"],
        ["scaled", "70.4"],
    ]
    assert grid(table(rows))[1:] == [["Yeast", "raw", "69.8"], ["Yeast", "scaled", "70.4"]]


def test_a_table_cut_by_a_page_keeps_its_header():
    rows = [["Data", "Raw"], ["a1", "1.5"], ["b2", "2.5"], ["c3", "3.5"], ["d4", "4.5"]]
    _, rest = blocks(table(rows), "tr:nth-child(4) { break-before: page }")
    assert [[cell.text for cell in row] for row in rest.rows] == [rows[0], *rows[3:]]


def test_a_chart_keeps_its_axis_text_and_leaves_the_rest():
    chart = Figure(figsize=(5, 2.5), layout="constrained")
    for axes in chart.subplots(1, 2):
        axes.bar([1, 2, 3], [30, 10, 20])
        axes.set(title="Field one", xlabel="value of the field", ylabel="rows")
    with rc_context({"svg.fonttype": "none"}):
        chart.savefig(svg := io.BytesIO(), format="svg")
    image = f'<img src="data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}">'
    found = blocks(f"<h2>Yeast</h2>{image}<p>Figure 1: Bars</p><p>{SENTENCE * 2}</p>")
    assert [b.role for b in found] == [Role.HEADING, Role.DRAWING, Role.CAPTION, Role.PARAGRAPH]
    assert "value of the field" in found[1].text


def test_boxes_are_as_displayed_on_a_turned_page():
    plain = pdf(f"<p>{SENTENCE}</p>")
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(plain))
    writer.pages[0].rotate(90).transfer_rotation_to_content()
    writer.pages[0].rotate(270)
    writer.write(turned := io.BytesIO())
    (before,), (after,) = (read_pdf("r.pdf", data).blocks for data in (plain, turned.getvalue()))
    assert after.box == pytest.approx(before.box, abs=0.1)
    assert before.box[0] == pytest.approx(2 / 2.54 * 72 + 6, abs=0.1)  # the margins


def test_limits(monkeypatch):
    Image.new("L", (200, 200)).save(png := io.BytesIO(), "PNG")
    image = f'<img src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
    data = pdf(f"<p>{SENTENCE}</p>{BREAK}{image}")
    for name in ("PAGES", "PIXELS", "PAGE_CHARACTERS", "PAGE_AREA"):
        with monkeypatch.context() as patch, pytest.raises(Unreadable, match="it has"):
            patch.setattr(limits, name, 1)
            read_pdf("r.pdf", data)
