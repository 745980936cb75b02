"""Read the text in a picture with Tesseract. It is slow, so it is a last resort."""

import csv
import io
import re
import shutil
from dataclasses import replace
from statistics import median

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps

from grader.model.report import Block, Box, Cell, Report
from grader.readers.report.layout import arrange
from grader.readers.report.lines import PageContent, Word
from grader.readers.report.programs import output_of
from grader.readers.report.text import clean, is_number

_SECONDS = 30
_MOST_SCANS = 12  # pages
_SCALE = 3.5  # pixels a point, which is about 250 dots an inch
_LONGEST_SIDE = 3200
_UNKNOWN_WIDTH = 450.0  # points, for a picture that is not on a page


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def read_picture(report: Report, picture: Block) -> list[Block] | None:
    """The headings, text and tables in a picture, or None if it could not be read."""
    if not is_installed() or (image := _pixels(report, picture)) is None:
        return None
    width = picture.box[2] - picture.box[0] if picture.box else _UNKNOWN_WIDTH
    small = image.resize((max(1, round(width)), max(1, round(image.height * width / image.width))))
    content = PageContent(width, small.height, [], np.array(small), scanned=True)
    content.take_reading(_words_in(image, width))
    return [_moved(block, picture) for block in arrange([content]) if not block.is_figure]


def read_scans(pdf: bytes, pages: list[PageContent]) -> None:
    """Give words to the scanned pages that came without any."""
    blank = [(at, page) for at, page in enumerate(pages, 1) if page.scanned and page.pictures]
    for number, page in blank[:_MOST_SCANS] if is_installed() else ():
        page.words = []  # a stamp or a page number, which OCR will read again
        image = _drawn(pdf, number, (0, 0, page.width, page.height))
        page.take_reading(_words_in(image, page.width))


def _words_in(image: Image.Image, width: float) -> list[Word]:
    ImageOps.invert(_ink(image)).save(file := io.BytesIO(), "PPM")
    command = ["tesseract", "stdin", "stdout", "--psm", "6", "--dpi", "250", "tsv"]
    printed = output_of(command, _SECONDS, file.getvalue()) or b""
    return _words(printed.decode(errors="replace"), image.width / width)


def _drawn(pdf: bytes, number: int, box: Box) -> Image.Image:
    left, top, right, bottom = box
    with pdfium.PdfDocument(pdf) as document:
        page = document[number - 1]
        margins = (left, page.get_height() - bottom, page.get_width() - right, top)
        scale = min(_SCALE, _LONGEST_SIDE / max(right - left, bottom - top))
        drawn = page.render(scale, crop=[max(0, m) for m in margins], grayscale=True)
        return Image.fromarray(np.array(drawn.to_pil()))


def _pixels(report: Report, picture: Block) -> Image.Image | None:
    if report.pdf and picture.page and picture.box:
        return _drawn(report.pdf, picture.page, picture.box)
    try:
        image = Image.open(io.BytesIO(picture.image)).convert("RGBA")
    except OSError:
        return None
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    size = (round(_UNKNOWN_WIDTH * _SCALE), _LONGEST_SIDE)
    return ImageOps.contain(flat, size, Image.Resampling.LANCZOS)


def _ink(image: Image.Image) -> Image.Image:
    """Light strokes on black, whatever their colour and ground, and with no rules to misread."""
    from scipy import ndimage

    grey = np.asarray(image)
    ground = ndimage.median_filter(np.asarray(image.reduce(6)), 9)
    on_dark = np.asarray(Image.fromarray(ground).resize(image.size)) < 128
    ink = ndimage.black_tophat(grey, 13)
    if on_dark.any():
        ink = np.where(on_dark, ndimage.white_tophat(grey, 13), ink)
    rules = np.maximum(ndimage.grey_opening(ink, (1, 90)), ndimage.grey_opening(ink, (60, 1)))
    ink[ndimage.maximum_filter(rules, 3) > np.maximum(ink // 2, 10)] = 0
    return ImageOps.autocontrast(Image.fromarray(ink))


def _words(table: str, scale: float) -> list[Word]:
    """Tesseract's boxes hug the ink, so every word takes the height of its line."""
    lines: dict[tuple[str, ...], list[tuple[str, list[float]]]] = {}
    for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
        text = re.sub(r"(?<=\d):(?=\d)", ".", clean(row["text"] or "").strip(" |_"))
        if re.search(r"[\w%&]", text) and (float(row["conf"]) > 30 or is_number(text)):
            box = [float(row[key]) / scale for key in ("left", "top", "width", "height")]
            key = row["block_num"], row["par_num"], row["line_num"]
            lines.setdefault(key, []).append((text, box))
    heights = [box[3] for line in lines.values() for _, box in line]
    usual = 1.3 * median(heights) if heights else 0
    words = []
    for line in lines.values():
        own = 1.3 * median(box[3] for _, box in line)
        size = round(own if own > 1.6 * usual else usual, 1) or 1
        level = median(box[1] + box[3] / 2 for _, box in line)
        for text, (x, y, width, height) in line:
            # Tesseract sweeps the lines of wrapped cells into that of their neighbours.
            middle = level if abs(y + height / 2 - level) < 0.35 * size else y + height / 2
            words.append(
                Word(text, (x, middle - 0.45 * size, x + width, middle + 0.55 * size), size)
            )
    return words


def _moved(block: Block, picture: Block) -> Block:
    def on_page(box: Box | None) -> Box | None:
        if box is None or picture.box is None:
            return None
        left, top = picture.box[:2]
        return box[0] + left, box[1] + top, box[2] + left, box[3] + top

    rows = tuple(tuple(Cell(cell.text, on_page(cell.box)) for cell in row) for row in block.rows)
    return replace(block, page=picture.page, box=on_page(block.box), rows=rows)
