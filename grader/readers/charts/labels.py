"""Ties the text in a figure to its plots and colours."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from grader.model.report import Box, enclosing
from grader.readers.charts.baselines import Area
from grader.readers.charts.colours import Canvas
from grader.readers.report.ocr import is_installed
from grader.readers.report.programs import output_of

_OCR_SECONDS = 20
_OCR_ZOOM = 2  # titles are smaller than the text that Tesseract was trained on


@dataclass(frozen=True)
class Label:
    text: str
    box: Box  # in pixels


def read_labels(picture: Image.Image) -> list[Label]:
    """The scattered text in a picture, by OCR."""
    ImageOps.scale(picture.convert("L"), _OCR_ZOOM).save(file := io.BytesIO(), "PPM")
    command = ["tesseract", "stdin", "stdout", "--psm", "11", "--dpi", "250", "tsv"]
    printed = output_of(command, _OCR_SECONDS, file.getvalue()) if is_installed() else None
    table = io.StringIO((printed or b"").decode(errors="replace"))
    labels: list[Label] = []
    for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
        if text := (row["text"] or "").strip():
            x, y, width, height = (
                int(row[k]) / _OCR_ZOOM for k in ("left", "top", "width", "height")
            )
            labels.append(Label("0" if text in "Oo" else text, (x, y, x + width, y + height)))
    return joined(labels)


def joined(pieces: Sequence[Label]) -> list[Label]:
    """Pieces of text, put together where one continues another."""
    labels: list[Label] = []
    for piece in pieces:
        _, top, right, bottom = labels[-1].box if labels else (0, 0, 0, 0)
        gap = piece.box[0] - right
        if -2 <= gap < bottom - top and piece.box[1] < bottom and piece.box[3] > top:
            before = labels.pop()
            piece = Label(f"{before.text} {piece.text}", enclosing([before.box, piece.box]))
        labels.append(piece)
    return labels


def legend_and_titles(
    canvas: Canvas, areas: Sequence[Area], labels: Sequence[Label]
) -> tuple[dict[int, str], list[str]]:
    """What the legend calls each colour, and the words above each plot."""
    keys = canvas.fills.copy() if labels else canvas.fills[:0]
    for area in areas if labels else ():
        keys[area.top : area.bottom, area.left : area.right][area.mask] = 0
    names: dict[int, set[str]] = {}
    titles: list[list[str]] = [[] for _ in areas]
    for label in labels:
        left, top, right, bottom = (max(round(side), 0) for side in label.box)
        beside = keys[(top + bottom) // 2 :][:1, max(left - 2 * (bottom - top), 0) : left]
        if beside.any():
            names.setdefault(int(beside[np.nonzero(beside)][-1]), set()).add(label.text)
        elif any(map(str.isalpha, label.text)):
            middle = (left + right) / 2
            below = [
                (area.top, abs(middle - area.left), at)
                for at, area in enumerate(areas)
                if area.axis[0] <= middle <= area.axis[1] and bottom <= area.top
            ]
            # Farther up than the plot is high, it is the label of something else.
            if below and min(below)[0] - bottom < len(areas[min(below)[2]].mask):
                titles[min(below)[2]].append(label.text)
    legend = {colour: texts.pop() for colour, texts in names.items() if len(texts) == 1}
    return legend, ["; ".join(texts) for texts in titles]
