"""Find the vector graphics on a page, and the text that belongs to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from grader.model.report import Box, enclosing
from grader.readers.report.lines import (
    Line,
    PageContent,
    area,
    distance,
    is_inside,
    lines_of,
    overlap,
    pixels,
)
from grader.readers.report.text import has_word, is_caption

_SMALLEST = 24  # points each way
_REACH = 18  # from a chart to its labels
_CELL = 3  # marks this close together are one shape


@dataclass
class Drawing:
    box: Box
    labels: list[Line] = field(default_factory=list)


def find_drawings(
    page: PageContent, spans: list[Line], is_body: Callable[[Line], bool]
) -> tuple[list[Drawing], int]:
    """The drawings, and the number of stray marks, which may be text drawn as outlines.

    `is_body` tells the document's own text, which a drawing never takes, from a chart's.
    """
    shapes = _shapes(page)
    large = [box for box in shapes if min(box[2] - box[0], box[3] - box[1]) >= _SMALLEST]
    charts = [box for box in large if not _is_frame(box, page, spans, is_body)]
    tables = [box for box in set(large) - set(charts) if area(box) < page.width * page.height / 2]
    tables += _between_rules(shapes, charts, spans)
    body = [span for span in spans if is_body(span)]
    drawings = _merged([Drawing(box) for box in charts], body)
    loose = [span for span in spans if not is_body(span)]
    loose += [Line((word,)) for word in page.turned]
    marks = list(set(shapes) - set(large))
    # Tick labels, then the axis title beyond them, then a legend or overall title beyond that.
    for _ in range(3):
        for drawing in drawings:
            near = [s for s in loose if _belongs(s.box, drawing.box, s.size, tables)]
            close = [box for box in marks if _belongs(box, drawing.box, 0, tables)]
            drawing.labels += near
            drawing.box = enclosing([drawing.box, *close, *(span.box for span in near)])
            loose = [span for span in loose if span not in near]
            marks = list(set(marks) - set(close))
        drawings = _merged(drawings, body)
    for drawing in drawings:
        within = (span for span in body if is_inside(span.box, drawing.box))
        drawing.labels += [
            span for span in within if not span.is_prose and not is_caption(span.text)
        ]
    strays = [box for box in marks if box[3] - box[1] > 2 * _CELL and box[2] - box[0] > 3 * _CELL]
    return drawings, sum(not any(is_inside(s.box, box) for s in spans) for box in strays)


def _shapes(page: PageContent) -> list[Box]:
    """The boxes of connected marks. Edges count as marks, so a tinted page is no mark."""
    grey = page.backdrop.astype(np.int16)
    edges, least = np.zeros(grey.shape, bool), 40 if page.scanned else 8
    edges[1:] = np.abs(np.diff(grey, axis=0)) > least
    edges[:, 1:] |= np.abs(np.diff(grey, axis=1)) > least
    edges[-2:] = edges[:, -2:] = False
    for left, top, right, bottom in page.pictures:
        if area((left, top, right, bottom)) < 0.8 * page.width * page.height or page.scanned:
            edges[pixels((left - 2, top - 2, right + 2, bottom + 2))] = False
    if not edges.any():
        return []
    from scipy import ndimage

    rows, columns = len(edges) // _CELL, len(edges.T) // _CELL
    cells = edges[: rows * _CELL, : columns * _CELL].reshape(rows, _CELL, columns, _CELL)
    labels, _ = ndimage.label(cells.any(axis=(1, 3)), np.ones((3, 3)))
    return [
        (x.start * _CELL, y.start * _CELL, x.stop * _CELL, y.stop * _CELL)
        for y, x in ndimage.find_objects(labels)
    ]


def _is_frame(
    box: Box, page: PageContent, spans: list[Line], is_body: Callable[[Line], bool]
) -> bool:
    """Whether the marks only rule, shade or surround what is inside them."""
    if sum(area(overlap(box, picture)) for picture in page.pictures) > 0.3 * area(box):
        return area(box) > 0 and not any(
            is_inside(box, p) and area(p) > 2 * area(box) for p in page.pictures
        )
    inside = [span for span in spans if is_inside(span.box, box)]
    if sum(span.is_prose and is_body(span) for span in inside) >= 2:
        return True
    rows = lines_of(word for span in inside for word in span.words)
    if sum(row.size for row in rows) < 0.22 * (box[3] - box[1]):
        return False
    # Most rows of text in a chart are bare tick labels, and they differ from its other rows.
    cells = [len(row.spans) for row in rows]
    is_even = min(cells) >= 3 and max(cells) - min(cells) <= 1
    worded = [len(row.spans) for row in rows if has_word(row.text)]
    # Figures that wrap in their cells add short lines, but the labelled rows hold most cells.
    is_wrapped = sum(count >= 3 for count in worded) >= 2 and sum(worded) >= 0.6 * sum(cells)
    return is_even or is_wrapped or len(worded) > 0.6 * len(rows)


def _between_rules(shapes: list[Box], charts: list[Box], spans: list[Line]) -> Iterator[Box]:
    """Text between two equal rules, with no chart there, is a table however near to one it is."""
    rules: dict[tuple[float, float], list[Box]] = {}
    for box in shapes:
        if box[3] - box[1] <= 2 * _CELL and box[2] - box[0] > 2 * _SMALLEST:
            rules.setdefault((box[0], box[2]), []).append(box)
    for equal in rules.values():
        for pair in pairwise(sorted(equal, key=lambda box: box[1])):
            both = enclosing(pair)
            is_clear = not any(area(overlap(both, chart)) for chart in charts)
            if is_clear and sum(is_inside(span.box, both) for span in spans) >= 2:
                yield both


def _belongs(box: Box, drawing: Box, size: float, tables: list[Box]) -> bool:
    if any(is_inside(box, table) and not is_inside(drawing, table) for table in tables):
        return False
    if is_inside(box, drawing):
        return True
    is_rule = not size and box[3] - box[1] <= 2 * _CELL and not drawing[0] - 9 <= box[0]
    return not is_rule and distance(box, drawing) <= max(_REACH, 2.2 * size)


def _merged(drawings: list[Drawing], body: list[Line]) -> list[Drawing]:
    """Join neighbouring panels into one drawing, unless text runs between them."""
    merged: list[Drawing] = []
    for drawing in sorted(drawings, key=lambda drawing: (drawing.box[1], drawing.box[0])):
        for other in merged:
            both = enclosing([drawing.box, other.box])
            if area(overlap(drawing.box, other.box)) or (
                distance(drawing.box, other.box) <= _REACH
                and not any(is_inside(span.box, both) for span in body if len(span.text) > 3)
            ):
                other.box = both
                other.labels += drawing.labels
                break
        else:
            merged.append(drawing)
    return merged
