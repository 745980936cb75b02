"""Measures the bar charts in a figure.

Drawings are rendered to pixels, so that one path serves every source: `colours` separates the
fills from the backdrop, `baselines` finds the plots, `series` takes their colours apart, and
`bins` measures the bars.
"""

import io
from math import sqrt

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from grader.model import limits
from grader.model.charts import Figure
from grader.model.errors import Unreadable
from grader.model.report import Box
from grader.readers.charts.labels import Label
from grader.readers.charts.pictures import WORKING_PIXELS, fit_to_measure, measure_picture
from grader.readers.report.pdf_pages import to_display

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
DRAWING_SCALE = 2.5  # pixels to a point
MOST_LABELS = 1000


def measure_file(data: bytes) -> Figure:
    """The plots in an image file."""
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        limits.check(image.width * image.height, limits.PIXELS, "pixels")
        ImageOps.exif_transpose(image, in_place=True)
        picture = fit_to_measure(image)
    except Image.DecompressionBombError as error:
        raise Unreadable(f"it has more than {limits.PIXELS:,} pixels") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise Unreadable("it is damaged, or not a kind of picture that can be read") from error
    return measure_picture(picture)


def measure_in_pdf(data: bytes, page: int, box: Box, *, is_picture: bool = False) -> Figure:
    """The plots in part of a page of a PDF that the report reader has accepted.

    `page` counts from 1, and `box` is in points from its top left corner as displayed.
    """
    with pdfium.PdfDocument(data) as document:
        return _measure_region(document[page - 1], box, is_picture)


def _measure_region(page: pdfium.PdfPage, box: Box, is_picture: bool) -> Figure:
    width, height = page.get_size()
    left, top, right, bottom = box
    if not is_picture:  # the margin shows the colour of the paper
        left, top, right, bottom = left - 3, top - 3, right + 3, bottom + 3
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    if min(right - left, bottom - top) < 10:
        return Figure()
    scale = _picture_scale(page, box) if is_picture else DRAWING_SCALE
    room = sqrt(WORKING_PIXELS / ((right - left) * (bottom - top)))
    picture = page.render(
        scale=(scale := min(scale, room)),
        crop=(left, height - bottom, width - right, top),
        may_draw_forms=False,
        rev_byteorder=True,
    )
    if is_picture:
        return measure_picture(fit_to_measure(picture.to_pil()))
    labels = [
        Label(text, (scale * (a - left), scale * (b - top), scale * (c - left), scale * (d - top)))
        for text, (a, b, c, d) in _texts(page)
        if left <= a and top <= b and c <= right and d <= bottom
    ]
    return measure_picture(picture.to_pil(), labels)


def _picture_scale(page: pdfium.PdfPage, box: Box) -> float:
    """The scale that keeps the picture's own pixels, which is the quickest and the sharpest."""
    width, height = box[2] - box[0], box[3] - box[1]
    sizes = [image.get_px_size() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    across, _ = min(sizes, key=lambda size: abs(size[1] - size[0] * height / width), default=(0, 0))
    return float(across / width) if across >= width else DRAWING_SCALE


def _texts(page: pdfium.PdfPage) -> list[tuple[str, Box]]:
    """The runs of text on a page, joined where they continue one another."""
    text, display = page.get_textpage(), to_display(page)
    found: list[tuple[str, Box]] = []
    for index in range(min(text.count_rects(), MOST_LABELS)):
        rectangle = text.get_rect(index)
        words, box = text.get_text_bounded(*rectangle).strip(), display.on_rect(*rectangle)
        if found:
            before, (left, top, right, bottom) = found[-1]
            if -1 <= box[0] - right < bottom - top and box[1] < bottom and box[3] > top:
                words = f"{before} {words}"
                box = (left, min(top, box[1]), box[2], max(bottom, box[3]))
                found.pop()
        found.append((words, box))
    return found
