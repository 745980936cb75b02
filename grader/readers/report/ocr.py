"""Read the text in a picture with Tesseract. It is slow, so it is a last resort."""

import csv
import io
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
from grader.readers.report.text import clean

_SECONDS = 30
_SCALE = 3.5  # pixels a point, which is about 250 dots an inch
_LONGEST_SIDE = 3200
_UNKNOWN_WIDTH = 450.0  # points, for a picture that is not on a page


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def read_picture(report: Report, picture: Block) -> list[Block] | None:
    """The headings, text and tables in a picture, or None if it could not be read."""
    if not is_installed() or (image := _pixels(report, picture)) is None:
        return None
    ImageOps.invert(_ink(image)).save(file := io.BytesIO(), "PPM")
    command = ["tesseract", "stdin", "stdout", "--psm", "6", "--dpi", "250", "tsv"]
    if (printed := output_of(command, _SECONDS, file.getvalue())) is None:
        return None
    width = picture.box[2] - picture.box[0] if picture.box else _UNKNOWN_WIDTH
    scale = image.width / width
    small = image.resize((max(1, round(width)), max(1, round(image.height / scale))))
    words = _words(printed.decode(), scale)
    content = PageContent(width, small.height, words, np.asarray(small), scanned=True)
    return [_moved(block, picture) for block in arrange([content]) if not block.is_figure]


def _pixels(report: Report, picture: Block) -> Image.Image | None:
    if report.pdf and picture.page and picture.box:
        left, top, right, bottom = picture.box
        with pdfium.PdfDocument(report.pdf) as document:
            page = document[picture.page - 1]
            margins = (left, page.get_height() - bottom, page.get_width() - right, top)
            scale = min(_SCALE, _LONGEST_SIDE / max(right - left, bottom - top))
            drawn = page.render(scale, crop=[max(0, m) for m in margins], grayscale=True)
            return Image.fromarray(np.array(drawn.to_pil()))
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
    ground = ndimage.uniform_filter(grey, 21)
    light, dark = ndimage.grey_closing(grey, 13), ndimage.grey_opening(grey, 13)
    # Strokes are thinner than their ground, so the local mean lies nearer to the ground.
    on_dark = (
        ndimage.uniform_filter((ground - dark.astype(int)) - (light - ground.astype(int)), 9) < 0
    )
    ink = np.where(on_dark & (dark < 150), grey - dark, light - grey)
    rules = np.maximum(ndimage.grey_opening(ink, (1, 90)), ndimage.grey_opening(ink, (60, 1)))
    ink[ndimage.maximum_filter(rules, 3) > np.maximum(ink // 2, 10)] = 0
    return ImageOps.autocontrast(Image.fromarray(ink))


def _words(table: str, scale: float) -> list[Word]:
    """Tesseract's boxes hug the ink, so every word takes the height of its line."""
    lines: dict[tuple[str, ...], list[tuple[str, list[float]]]] = {}
    for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
        if text := clean(row["text"] or "").strip(" |_"):
            box = [float(row[key]) / scale for key in ("left", "top", "width", "height")]
            key = row["block_num"], row["par_num"], row["line_num"]
            lines.setdefault(key, []).append((text, box))
    heights = [box[3] for line in lines.values() for _, box in line]
    usual = 1.3 * median(heights) if heights else 0
    words = []
    for line in lines.values():
        own = 1.3 * median(box[3] for _, box in line)
        size = round(own if own > 1.4 * usual else usual, 1) or 1
        top = median(box[1] + box[3] / 2 for _, box in line) - 0.45 * size
        words += [Word(text, (x, top, x + w, top + size), size) for text, (x, _, w, _) in line]
    return words


def _moved(block: Block, picture: Block) -> Block:
    def on_page(box: Box | None) -> Box | None:
        if box is None or picture.box is None:
            return None
        left, top = picture.box[:2]
        return box[0] + left, box[1] + top, box[2] + left, box[3] + top

    rows = tuple(tuple(Cell(cell.text, on_page(cell.box)) for cell in row) for row in block.rows)
    return replace(block, page=picture.page, box=on_page(block.box), rows=rows)
