"""Read a Word file's own structure. Pages and boxes come later, from its layout."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import docx
from docx.oxml.ns import qn
from lxml import etree
from PIL import Image

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.report import Block, Cell, Report, Role
from grader.readers.report.text import (
    LONGEST_CAPTION,
    PLAIN_LEVEL,
    is_caption,
    is_monospaced,
    is_number,
    is_title,
)
from grader.readers.report.word_text import Run, Styles, visible_runs, within

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF")
_EMU_A_POINT = 12_700
_MOST_XML = 30 * limits.MB
_MOST_COLUMNS = 63  # Word's own limit


def read_word(path: str, data: bytes) -> Report:
    """A picture's `box` gives only its size until the report is placed on pages."""
    if data.startswith(_COMPOUND_FILE):
        raise Unreadable("it is encrypted, or in Word's old format")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = package.infolist()
            limits.check(len(parts), limits.FILES, "parts")
            limits.check_size(sum(part.file_size for part in parts), limits.FILE_BYTES)
            markup = (p.file_size for p in parts if p.filename.endswith((".xml", ".rels")))
            limits.check_size(sum(markup), _MOST_XML)
            saved_pages = _saved_pages(package)
        document = docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, KeyError, ValueError, etree.LxmlError) as error:
        raise Unreadable("it is not a whole Word document") from error
    reader = _Reader(document)
    blocks = tuple(_with_typed_tables(reader.blocks(document.element.body)))
    embedded = document.element.body.find(qn("w:altChunk")) is not None
    doubt = "part of it is embedded in another format" if embedded else ""
    return Report(path, blocks, doubt=doubt, from_word=True, saved_pages=saved_pages)


def _saved_pages(package: zipfile.ZipFile) -> int | None:
    """The page count that the word processor noted. Scripts leave a count of 0 words."""
    if "docProps/app.xml" not in package.namelist():
        return None
    notes = package.read("docProps/app.xml")
    pages = re.search(rb"<Pages>(\d{1,6})<", notes)
    return int(pages[1]) if pages and re.search(rb"<Words>[1-9]", notes) else None


class _Reader:
    def __init__(self, document: Any) -> None:
        self.parts = document.part.related_parts
        self.styles = Styles(document.styles.element)
        self._follows_figure = False

    def blocks(self, container: Any) -> Iterator[Block]:
        for element in within(container, "p", "tbl"):
            if element.tag == qn("w:tbl"):
                yield from self._table(element)
            else:
                yield from self._paragraph(element)

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        """Line breaks and pictures cut a paragraph, since people type captions that way."""
        runs: list[Run] = []
        for run in visible_runs(paragraph, self.styles):
            if run.graphic is None and run.text != "\n":
                runs.append(run)
                continue
            yield from self._text(paragraph, runs)
            runs = []
            if run.graphic is not None:
                yield from self._graphic(run.graphic)
        yield from self._text(paragraph, runs)

    def _text(self, paragraph: Any, runs: list[Run]) -> Iterator[Block]:
        text = "".join(run.text for run in runs).strip()
        if not text:
            return
        inked = [run for run in runs if run.text.strip()]
        style = self.styles.name_of(paragraph)
        rise = min(run.size for run in inked) - self.styles.body_size
        is_bold = all(run.bold for run in inked)
        is_set_off = is_bold or rise >= 2 or style.startswith(("heading", "title"))
        is_centred = bool(paragraph.xpath("w:pPr/w:jc[@w:val='center']"))
        is_apart = is_centred or rise < 0 or "\t" in text or all(run.italic for run in inked)
        is_label = self._follows_figure and is_apart and len(text.split()) <= LONGEST_CAPTION
        is_listed = not is_set_off and (
            style.startswith("list") or paragraph.xpath("w:pPr/w:numPr")
        )
        self._follows_figure = False
        if style == "caption" or is_caption(text) or (is_label and not is_set_off):
            yield Block(Role.CAPTION, text)
        elif all(is_monospaced(run.font) for run in inked) and not self.styles.is_typewritten:
            yield Block(Role.LISTING, text)
        elif not is_listed and is_title(
            text.rstrip(".") if is_set_off else text, 20 if is_set_off else 7
        ):
            outline = re.fullmatch(r"heading (\d)|title", style)
            level = PLAIN_LEVEL - round(2 * rise) - is_bold
            yield Block(Role.HEADING, text, level=1 + int(outline[1] or 0) if outline else level)
        else:
            lead = "".join(run.text for run in next(groupby(runs, lambda run: run.bold))[1]).strip()
            rest = text.removeprefix(lead).lstrip(" :.–—-")
            if runs[0].bold and 0 < len(lead.split()) <= 8 and rest[:1].isupper():
                yield Block(Role.HEADING, lead, level=PLAIN_LEVEL)
                text = rest
            yield Block(Role.PARAGRAPH, text)

    def _graphic(self, graphic: Any) -> Iterator[Block]:
        boxes = list(within(graphic, "txbxContent"))
        pictures = list(within(graphic, "blip", "imagedata", "chart", skip="txbxContent"))
        extent = graphic.find(".//" + qn("wp:extent"))
        sides = [0.0, 0.0] if extent is None else [float(extent.get(s, 0)) for s in ("cx", "cy")]
        width, height = (side / _EMU_A_POINT for side in sides)
        if extent is None or min(width, height) >= 16:
            for picture in pictures:
                image = self._image(picture)
                role = Role.PICTURE if image else Role.DRAWING
                self._follows_figure = True
                yield Block(role, image=image, box=(0, 0, width, height))
        for box in boxes:
            yield from self.blocks(box)

    def _image(self, picture: Any) -> bytes:
        """The raster file as it is cropped on the page. Empty for charts and vector formats."""
        part = self.parts.get(picture.get(qn("r:embed")) or picture.get(qn("r:id")))
        data: bytes = part.blob if part is not None else b""
        try:
            image = Image.open(io.BytesIO(data), formats=_PICTURE_FORMATS)
            limits.check(image.width * image.height, limits.PIXELS, "pixels in one picture")
            crop = picture.getparent().find(qn("a:srcRect"))
            if crop is None or not crop.attrib:
                return data
            left, top, right, bottom = (max(0, float(crop.get(s, 0))) / 100_000 for s in "ltrb")
            width, height = image.size
            shown = (left * width, top * height, (1 - right) * width, (1 - bottom) * height)
            image.crop(shown).convert("RGBA").save(cropped := io.BytesIO(), "PNG", compress_level=1)
        except (OSError, ValueError, Image.DecompressionBombError):
            return b""
        return cropped.getvalue()

    def _table(self, table: Any) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        contents: list[Block] = []
        for row in within(table, "tr"):
            cells = [Cell("")] * _count(row, "w:trPr/w:gridBefore", 0)
            for cell in within(row, "tc"):
                inside = list(self.blocks(cell))
                contents += inside
                value = Cell(" ".join(" ".join(block.text for block in inside).split()))
                merge = cell.find("w:tcPr/w:vMerge", cell.nsmap)
                continues = merge is not None and merge.get(qn("w:val")) != "restart"
                if continues and rows and len(cells) < len(rows[-1]):
                    value = rows[-1][len(cells)]
                cells += [value] * _count(cell, "w:tcPr/w:gridSpan", 1)
            rows.append(cells[:_MOST_COLUMNS])
        # A table that holds pictures, tables or passages is only there to lay them out.
        if max(map(len, rows), default=0) < 2 or any(
            block.is_figure or block.rows or len(block.text) > 400 for block in contents
        ):
            yield from contents
        else:
            yield _table_of(rows)


def _count(element: Any, path: str, default: int) -> int:
    found = element.find(path, element.nsmap)
    value = "" if found is None else found.get(qn("w:val"), "")
    return min(int(value), _MOST_COLUMNS) if value.isdecimal() else default


def _table_of(rows: list[list[Cell]]) -> Block:
    width = max(map(len, rows))
    return Block(Role.TABLE, rows=tuple((*r, *[Cell("")] * (width - len(r))) for r in rows))


def _typed_cells(block: Block) -> list[Cell]:
    if len(block.text) > 200 or block.role is Role.CAPTION:
        return []
    parts = re.split(r"\s*[\t|]\s*|\s{2,}|(?<=[\d%]) (?=\d[\d.,% ]*$)", block.text.strip("| "))
    return [Cell(part) for part in parts] if len(parts) > 1 else []


def _with_typed_tables(blocks: Iterator[Block]) -> Iterator[Block]:
    """Join lines that were set out with tabs or spaces into tables, and lines of code likewise."""
    for is_typed, group in groupby(blocks, lambda block: bool(_typed_cells(block))):
        lines = list(group)
        rows = list(map(_typed_cells, lines))
        figures = [row for row in rows if any(is_number(cell.text) for cell in row[1:])]
        if is_typed and figures and len(rows) > 1:
            width = max(map(len, figures))
            # A header's empty corner was stripped along with the line's leading tab.
            corner = [Cell("")] * (rows[0] not in figures and len(rows[0]) == width - 1)
            yield _table_of([corner + rows[0], *rows[1:]])
            continue
        for is_code, run in groupby(lines, lambda block: block.role is Role.LISTING):
            if is_code:
                yield Block(Role.LISTING, "\n".join(block.text for block in run))
            else:
                yield from (replace(block, text=" ".join(block.text.split())) for block in run)
