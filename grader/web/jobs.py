"""The review page's work on hand-ins. It runs in a worker process, one task at a time: hand-ins
are untrusted, and pdfium is not thread-safe."""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
from cachetools import LRUCache, cached
from PIL import Image, ImageDraw, ImageOps

from grader.batch.worker import Inputs, content_of, mark
from grader.lms.intake import open_submission
from grader.model.errors import GraderError
from grader.model.exhibits import Grid
from grader.model.findings import Location
from grader.model.handin import File, HandIn
from grader.model.people import Submission
from grader.readers.report import read_report
from grader.readers.tables.sheets import read_sheets
from grader.render.text import number
from grader.store import Record

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp")
LONGEST_SIDE = 2000  # pixels
SCALE = 2  # pixels a point
MARGIN = 8  # points around a crop
PAGE_MARGIN = 20
ONE_LINE = 20
PREVIEW = (8, 8)  # rows and columns


@dataclass(frozen=True)
class Look:
    """A place in a hand-in. Text that matches `conceal` is blacked out."""

    submission: Submission
    content: str  # of the hand-in that was marked
    place: Location
    laid_out: Path | None  # the file as a PDF, if marking kept one
    conceal: str


def ready(_: None) -> None:
    """Calling this starts the worker, and has it import this module."""


def mark_again(inputs: Inputs) -> Record:
    return mark(inputs, _hand_in(inputs.submission))


def picture(look: Look) -> bytes:
    """A PNG of part of a report page, of a whole one, or of a picture file."""
    if look.place.page is None:
        image: Image.Image = Image.open(io.BytesIO(_file(look).data))
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        image = ImageOps.exif_transpose(image).convert("RGBA")
    else:
        with pdfium.PdfDocument(_pdf(look)) as document:
            image = _drawn(document[look.place.page - 1], look)
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=1)
    return saved.getvalue()


def page_count(look: Look) -> int:
    with pdfium.PdfDocument(_pdf(look)) as document:
        return len(document)


def preview(look: Look) -> list[Grid]:
    """The top left corner of each table in a file, as it was read."""
    rows, columns = PREVIEW
    return [
        Grid(
            (sheet.header or ())[:columns],
            tuple(
                tuple(number(v, 6) for v in row)
                for row in sheet.frame.iloc[:rows, :columns].to_numpy()
            ),
            "{} rows, {} columns".format(*sheet.frame.shape),
        )
        for sheet in read_sheets(_file(look))[:5]
    ]


def contents(look: Look) -> bytes:
    return _file(look).data


def _drawn(page: Any, look: Look) -> Image.Image:
    scale = min(SCALE, LONGEST_SIDE / max(page.get_size()))
    bitmap = page.render(scale=scale)
    image: Image.Image = bitmap.to_pil().copy()
    if look.conceal:
        _black_out(page, bitmap, image, look.conceal)
    if look.place.box is None:
        return image
    left, top, right, bottom = look.place.box
    edges = (left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN)
    if bottom - top < ONE_LINE:
        # A figure means nothing without its row, column or sentence, so it is ringed among them.
        ring = [edge * scale for edge in (left - 3, top - 2, right + 3, bottom + 2)]
        ImageDraw.Draw(image).rectangle(ring, outline="#e08a00", width=3)
        edges = (PAGE_MARGIN, top - 100, page.get_width() - PAGE_MARGIN, bottom + 50)
    limits = image.size * 2
    inside = [min(max(edge * scale, 0), limit) for edge, limit in zip(edges, limits, strict=True)]
    return image.crop((inside[0], inside[1], inside[2], inside[3]))


def _black_out(page: Any, bitmap: Any, image: Image.Image, pattern: str) -> None:
    text = page.get_textpage()
    # Character by character, since positions in pdfium's own string can differ from its indices.
    codes = (pdfium.raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
    characters = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    to_pixels, pen = bitmap.get_posconv(page).to_bitmap, ImageDraw.Draw(image)
    for match in re.finditer(pattern, characters):
        for index in range(*match.span()):
            left, bottom, right, top = text.get_charbox(index, loose=True)
            xs, ys = zip(to_pixels(left, top), to_pixels(right, bottom), strict=True)
            pen.rectangle((min(xs) - 1, min(ys), max(xs) + 1, max(ys)), fill="black")


@cached(LRUCache(2), key=lambda submission: (submission.id, submission.fingerprint))
def _hand_in(submission: Submission) -> HandIn:
    return open_submission(submission)


def _file(look: Look) -> File:
    hand_in = _hand_in(look.submission)
    if content_of(hand_in) != look.content:
        raise GraderError("The hand-in has been moved or changed. Run `grader mark` again.")
    for file in hand_in.files:
        if file.path == look.place.file:
            return file
    raise GraderError("This file cannot be opened.")


def _pdf(look: Look) -> bytes:
    if look.laid_out and look.laid_out.is_file():
        return look.laid_out.read_bytes()
    file = _file(look)
    pdf = read_report(file).pdf if file.suffix == ".docx" else None
    if not pdf and file.suffix != ".pdf":
        raise GraderError("This file has no pages to show.")
    return pdf or file.data
