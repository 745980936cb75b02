"""What a reader can see on a PDF page.

Text is visible if drawing the page without it changes the picture. That one test covers text that
is off the page, clipped away, covered up or the colour of what lies behind it.
"""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.report import Box
from grader.readers.report.lines import PageContent, Word, area, overlap, pixels
from grader.readers.report.text import LEAST_CONTRAST, SMALLEST_LEGIBLE, clean, grey_of

_LINE_END_HYPHEN = 2  # what PDFium returns in place of one
_BOLD = re.compile(r"(?i)bold|black|demi|heavy|cmbx|cmb\d|sfbx|ssbx|sfsx|-medi$")
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_ADDED_CONTENT = (
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_WIDGET,
)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


@dataclass(frozen=True)
class _Style:
    size: float
    font: str
    bold: bool
    upright: bool
    grey: float
    opacity: float


def to_display(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """From the page's own space to points from its top left corner as displayed."""
    left, bottom, right, top = page.get_bbox()
    return pdfium.PdfMatrix(
        *{
            0: (1, 0, 0, -1, -left, top),
            90: (0, 1, 1, 0, -bottom, -left),
            180: (-1, 0, 0, 1, right, -bottom),
            270: (0, -1, -1, 0, top, right),
        }[page.get_rotation()]
    )


def read_page(page: pdfium.PdfPage) -> PageContent:
    """Leaves some of the page's objects switched off, so close the page afterwards."""
    width, height = page.get_size()
    if not 1 <= width * height <= limits.PAGE_AREA:
        raise Unreadable(f"it has a page of {width / 72:.0f} by {height / 72:.0f} inches")
    whole, display = (0.0, 0.0, width, height), to_display(page)
    pieces, garbled = _pieces(page.get_textpage(), display)
    lettered = np.zeros((math.ceil(height), math.ceil(width)), bool)
    for word, _ in pieces:
        lettered[pixels(word.box)] = True
    texts, pictures = [], []
    for thing, kind, matrix in _objects(page, display):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts.append(thing)
            continue
        box = overlap(matrix.on_rect(*_read(raw.FPDFPageObj_GetBounds, thing, count=4)), whole)
        size = _read(raw.FPDFImageObj_GetImagePixelSize, thing, count=2, kind=ctypes.c_uint)
        limits.check(math.prod(size), limits.PIXELS, "pixels in one picture")
        if min(box[2] - box[0], box[3] - box[1]) < 3:
            continue  # old TeX drivers draw rules as images
        pictures.append(box)
        # Decoding pictures is the slow part of drawing a page, and few have text on them.
        is_scan = area(box) > 0.8 * area(whole)
        if not is_scan and not lettered[pixels(box)].any():
            raw.FPDFPageObj_SetIsActive(thing, False)
    shown = _draw(page)
    for thing in texts:
        raw.FPDFPageObj_SetIsActive(thing, False)
    content = PageContent(width, height, [], _draw(page), pictures)
    change = np.abs(shown.astype(np.int16) - content.backdrop)
    hidden = []
    for word, style in pieces:
        if not _is_visible(word, style, change, content):
            hidden.append(word)
        else:
            (content.words if style.upright else content.turned).append(word)
    if len(content.words) < 20 and sum(map(area, pictures)) > 0.8 * area(whole):
        # A scanner puts its OCR reading, unseen, over the ink that it read.
        layer = [word for word in hidden if word.size >= SMALLEST_LEGIBLE]
        content.take_reading([word for word in layer if _spread(content.patch(word.box)) > 60])
        content.scanned, content.doubt = True, "is a scan"
    elif garbled > 20:
        content.doubt = "is set in a font whose letters cannot be identified"
    elif _has_added_content(page):
        content.doubt = "has text or pictures that were added as comments or form fields"
    return content


def _has_added_content(page: pdfium.PdfPage) -> bool:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in _ADDED_CONTENT:
            return True
    return False


def _draw(page: pdfium.PdfPage) -> NDArray[np.uint8]:
    picture = page.render(grayscale=True, draw_annots=False, may_draw_forms=False)
    return np.array(picture.to_pil())


def _spread(patch: NDArray[np.uint8]) -> int:
    return int(np.ptp(patch)) if patch.size else 0


def _is_visible(word: Word, style: _Style, change: NDArray[np.int16], page: PageContent) -> bool:
    left, top, right, bottom = word.box
    region = pixels((left - 0.5, top, right + 0.5, bottom))
    if (
        word.size < SMALLEST_LEGIBLE
        or not change[region].size
        or change[region].max() < LEAST_CONTRAST / 2
    ):
        return False
    if style.upright and right - left < 0.1 * word.size * len(word.text):
        return False  # squeezed flat
    # The change may be due to other text in the same place, so the colour is checked as well.
    behind = page.backdrop[region]
    return bool(abs(style.grey - behind.mean()) * style.opacity >= LEAST_CONTRAST)


def _read(function: Any, *arguments: Any, count: int, kind: Any = ctypes.c_float) -> list[Any]:
    """Call a PDFium function that returns its results through its last arguments."""
    results = [kind() for _ in range(count)]
    function(*arguments, *results)
    return [result.value for result in results]


def _objects(
    page: pdfium.PdfPage, display: pdfium.PdfMatrix
) -> Iterator[tuple[Any, int, pdfium.PdfMatrix]]:
    """Each text and image object, with the matrix from its container's space to the display."""
    count = raw.FPDFPage_CountObjects(page)
    pending = [((raw.FPDFPage_GetObject(page, at) for at in range(count)), display)]
    while pending:
        things, matrix = pending.pop()
        for thing in things:
            kind = raw.FPDFPageObj_GetType(thing)
            if kind in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE):
                yield thing, kind, matrix
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                own = raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(thing, own)
                inner = range(raw.FPDFFormObj_CountObjects(thing))
                children = [raw.FPDFFormObj_GetObject(thing, at) for at in inner]
                placed = pdfium.PdfMatrix.from_raw(own).multiply(matrix)
                pending.append(((child for child in children), placed))


def _pieces(
    textpage: pdfium.PdfTextPage, display: pdfium.PdfMatrix
) -> tuple[list[tuple[Word, _Style]], int]:
    """Runs of characters with no space or change of style, and how many have no known meaning."""
    text, count = textpage.raw, textpage.count_chars()
    limits.check(count, limits.PAGE_CHARACTERS, "characters on one page")
    runs: list[tuple[int, _Style, list[str]]] = []
    styles: dict[int, _Style] = {}
    previous, garbled = None, 0
    for at in range(count):
        code = raw.FPDFText_GetUnicode(text, at)
        letter = "-" if code == _LINE_END_HYPHEN else chr(min(code, 0x10FFFF))
        if letter.isspace() or not (thing := raw.FPDFText_GetTextObject(text, at)):
            previous = None
            continue
        address = ctypes.addressof(thing.contents)
        if address not in styles:
            styles[address] = _style(text, at, thing, display)
        if address != previous:
            runs.append((at, styles[address], []))
        previous = None if code == _LINE_END_HYPHEN else address
        if not (letter.isprintable() or clean(letter).isprintable()):
            garbled += 1
            letter = _TEX_LIGATURES.get(code, "")
        runs[-1][2].append(letter)
    pieces = [_piece(textpage, display, *run) for run in runs]
    found = [(word, style) for word, style in pieces if word.text]
    return found, garbled if garbled > count / 10 else 0


# TeX's bitmap fonts have no Unicode tables, and keep their ligatures at these codes.
_TEX_LIGATURES = {0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi", 0x1F: "ffl"}


def _piece(
    textpage: pdfium.PdfTextPage,
    display: pdfium.PdfMatrix,
    start: int,
    style: _Style,
    letters: list[str],
) -> tuple[Word, _Style]:
    first = textpage.get_charbox(start, loose=True)
    last = textpage.get_charbox(start + len(letters) - 1, loose=True)
    own = (*map(min, first[:2], last[:2]), *map(max, first[2:], last[2:]))
    box: Box = display.on_rect(*own)
    if style.size < SMALLEST_LEGIBLE and style.upright and not style.font:
        # The size of a Type 3 font says nothing about how large its glyphs are.
        style = replace(style, size=box[3] - box[1])
    if style.upright:
        origin = _read(raw.FPDFText_GetCharOrigin, textpage, start, count=2, kind=ctypes.c_double)
        x, baseline = display.on_point(*origin)
        box = (x, baseline - 0.8 * style.size, box[2], baseline + 0.2 * style.size)
    return Word(clean("".join(letters)), box, style.size, style.font, style.bold), style


def _style(text: Any, at: int, thing: Any, display: pdfium.PdfMatrix) -> _Style:
    own = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, at, own)
    matrix = pdfium.PdfMatrix.from_raw(own).multiply(display)
    run = math.hypot(matrix.a, matrix.b) or 1.0
    height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / run
    name = ctypes.create_string_buffer(200)
    raw.FPDFText_GetFontInfo(text, at, name, len(name), None)
    font = name.value.decode("latin-1").rpartition("+")[2]
    mode = raw.FPDFTextObj_GetTextRenderMode(thing)
    paint = raw.FPDFText_GetStrokeColor if mode in _OUTLINED else raw.FPDFText_GetFillColor
    red, green, blue, alpha = _read(paint, text, at, count=4, kind=ctypes.c_uint)
    return _Style(
        size=round(abs(raw.FPDFText_GetFontSize(text, at)) * height, 1),
        font=font,
        bold=bool(_BOLD.search(font)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
        upright=matrix.a > 0.99 * run,
        grey=grey_of(red, green, blue),
        opacity=0.0 if mode in _UNPAINTED else alpha / 255,
    )
