"""Ties the text in a figure to its plots and colours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grader.model.report import Box
from grader.readers.charts.baselines import Area
from grader.readers.charts.colours import Canvas


@dataclass(frozen=True)
class Label:
    text: str
    box: Box  # in pixels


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
