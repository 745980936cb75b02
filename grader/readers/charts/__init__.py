"""Measures the bar charts in a figure.

Drawings are rendered to pixels, so that one path serves every source: `colours` separates the
fills from the backdrop, `baselines` finds the plots, `series` takes their colours apart, and
`bins` measures the bars.
"""

import io
from math import sqrt

import pypdfium2 as pdfium
from PIL import Image, ImageFile, ImageOps

from grader.model import limits
from grader.model.charts import Figure
from grader.model.errors import Unreadable
from grader.model.report import Box
from grader.readers.charts.labels import Label, joined, read_labels
from grader.readers.charts.pictures import WORKING_PIXELS, fit_to_measure, measure_picture
from grader.readers.report.pdf_pages import to_display

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
DRAWING_SCALE = 2.5  # pixels to a point
MOST_LABELS = 1000


def measure_file(data: bytes, *, ocr: bool = False) -> Figure:
    """The plots in an image file. With `ocr` its titles and legend are read too, if they can be."""
    # WeasyPrint turns this on for the whole process, and half a figure must not pass for all.
    lenient, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        limits.check(image.width * image.height, limits.PIXELS, "pixels")
        ImageOps.exif_transpose(image, in_place=True)
        picture = fit_to_measure(image)
    except Image.DecompressionBombError as error:
        raise Unreadable(f"it has more than {limits.PIXELS:,} pixels") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise Unreadable("it is damaged, or not a kind of picture that can be read") from error
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = lenient
    return measure_picture(picture, read_labels(picture) if ocr else ())


def measure_in_pdf(
    data: bytes, page: int, box: Box, *, is_picture: bool = False, ocr: bool = False
) -> Figure:
    """The plots in part of a page of a PDF that the report reader has accepted.

    `page` counts from 1, and `box` is in points from its top left corner as displayed.
    """
    with pdfium.PdfDocument(data) as document:
        picture, labels = _drawn(document[page - 1], box, is_picture)
    return measure_picture(picture, read_labels(picture) if ocr and not labels else labels)


def _drawn(page: pdfium.PdfPage, box: Box, is_picture: bool) -> tuple[Image.Image, list[Label]]:
    width, height = page.get_size()
    left, top, right, bottom = box
    if not is_picture:  # the margin shows the colour of the paper
        left, top, right, bottom = left - 3, top - 3, right + 3, bottom + 3
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    if min(right - left, bottom - top) < 10:
        return Image.new("RGB", (1, 1)), []
    scale = _picture_scale(page, box) if is_picture else DRAWING_SCALE
    room = sqrt(WORKING_PIXELS / ((right - left) * (bottom - top)))
    picture = page.render(
        scale=(scale := min(scale, room)),
        crop=(left, height - bottom, width - right, top),
        may_draw_forms=False,
        rev_byteorder=True,
        no_smoothimage=is_picture and scale < room,
    )
    if is_picture:
        return fit_to_measure(picture.to_pil().copy()), []
    labels = [
        Label(text, (scale * (a - left), scale * (b - top), scale * (c - left), scale * (d - top)))
        for text, (a, b, c, d) in _texts(page)
        if left <= a and top <= b and c <= right and d <= bottom
    ]
    return picture.to_pil().copy(), joined(labels)


def _picture_scale(page: pdfium.PdfPage, box: Box) -> float:
    """The scale that keeps the picture's own pixels, which is the quickest and the sharpest."""
    width, height = box[2] - box[0], box[3] - box[1]
    sizes = [image.get_px_size() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    across, _ = min(sizes, key=lambda size: abs(size[1] - size[0] * height / width), default=(0, 0))
    return float(across / width) if across >= width else DRAWING_SCALE


def _texts(page: pdfium.PdfPage) -> list[tuple[str, Box]]:
    text, display = page.get_textpage(), to_display(page)
    rectangles = map(text.get_rect, range(min(text.count_rects(), MOST_LABELS)))
    return [(text.get_text_bounded(*each).strip(), display.on_rect(*each)) for each in rectangles]
