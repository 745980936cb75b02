"""The review page's work on hand-ins. It runs in a worker process, one task at a time: hand-ins
are untrusted, and pdfium is not thread-safe."""

import io
import re
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
from cachetools import LRUCache, cached
from PIL import Image, ImageDraw, ImageOps

from grader.batch.worker import Inputs, mark
from grader.lms.intake import open_submission
from grader.model.errors import GraderError
from grader.model.exhibits import Grid
from grader.model.findings import Location
from grader.model.handin import File, HandIn
from grader.model.people import Submission
from grader.readers.sheets import read_sheets
from grader.render.text import number
from grader.store import Record

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp")
LONGEST_SIDE = 2000  # pixels
SCALE = 2  # pixels a point
MARGIN = 8  # points around a crop
PREVIEW = (8, 8)  # rows and columns


@dataclass(frozen=True)
class Look:
    """A place in a hand-in. Text that matches `conceal` is blacked out."""

    submission: Submission
    place: Location
    conceal: str = ""


def ready(_: None) -> None:
    """Calling this starts the worker, and has it import this module."""


def mark_again(inputs: Inputs) -> Record:
    return mark(inputs, _hand_in(inputs.submission))


def picture(look: Look) -> bytes:
    """A PNG of part of a report page, of a whole one, or of a picture file."""
    if look.place.page is None:
        image: Image.Image = Image.open(io.BytesIO(_file(look.submission, look.place.file).data))
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        image = ImageOps.exif_transpose(image).convert("RGBA")
    else:
        with pdfium.PdfDocument(_pdf(look.submission, look.place.file)) as document:
            image = _drawn(document[look.place.page - 1], look)
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=1)
    return saved.getvalue()


def page_count(look: Look) -> int:
    with pdfium.PdfDocument(_pdf(look.submission, look.place.file)) as document:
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
        for sheet in read_sheets(_file(look.submission, look.place.file))[:5]
    ]


def contents(look: Look) -> bytes:
    return _file(look.submission, look.place.file).data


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


def _file(submission: Submission, path: str) -> File:
    for file in _hand_in(submission).files:
        if file.path == path:
            return file
    raise GraderError("This file cannot be opened. Has the download been moved or changed?")


@cached(
    LRUCache(300_000_000, getsizeof=len),
    key=lambda submission, path: (submission.id, submission.fingerprint, path),
)
def _pdf(submission: Submission, path: str) -> bytes:
    file = _file(submission, path)
    if file.suffix == ".pdf":
        return file.data
    from grader.readers.report import find_report  # slow to import, and PDFs do without

    laid_out: bytes | None = getattr(find_report(HandIn(submission.id, (file,))), "pdf", None)
    if not laid_out:
        raise GraderError("This file has no pages to show. Word files need LibreOffice.")
    return laid_out
