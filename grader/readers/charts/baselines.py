"""Finds the plots in a picture: filled shapes that stand on one baseline."""

from dataclasses import dataclass, replace

import numpy as np

from grader.readers.charts.colours import LINE, Canvas
from grader.readers.charts.masks import Mask, closed, components, opened, over_windows, runs

SHORTEST = 12  # pixels: a plot whose tallest bar is lower says too little
MOST_SHAPES = 1000
EDGE_CONTRAST = 6


@dataclass(frozen=True)
class Area:
    """The pixels of some bars. `mask` covers the box, and `bottom` is the row below them."""

    left: int
    top: int
    mask: Mask
    axis: tuple[int, int] = (0, 0)  # where the baseline starts and stops

    @property
    def right(self) -> int:
        return self.left + int(self.mask.shape[1])

    @property
    def bottom(self) -> int:
        return self.top + int(self.mask.shape[0])

    def overlaps(self, other: "Area") -> bool:
        """Whether two plots claim the same axes."""
        across = self.axis[0] < other.axis[1] and other.axis[0] < self.axis[1]
        return across and self.top - SHORTEST < other.bottom and other.top - SHORTEST < self.bottom


def find_plots(canvas: Canvas) -> tuple[list[Area], bool]:
    """The plots in reading order, and whether any sizeable shape was left out."""
    bodies = opened(closed(canvas.fills > 0, LINE + 1, LINE + 1), 2, 3)
    numbers, spans = components(bodies)
    if len(spans) > MOST_SHAPES:
        return [], True
    shapes = [_shape(numbers[span] == n, *span) for n, span in enumerate(spans, 1)]
    plots, leftovers = [], False
    for row in _rows(shapes):
        base = _baseline(canvas, max(row, key=lambda shape: shape.mask.size).bottom)
        areas = [area for area in _neighbours(canvas, row, base) if len(area.mask) >= SHORTEST]
        found = [_with_axis(area, base) for area in areas if _is_plot(area, base)]
        plots += found
        leftovers |= len(found) < len(areas)
    return _with_raised_shapes(plots, shapes), leftovers


def _with_raised_shapes(plots: list[Area], shapes: list[Area]) -> list[Area]:
    """A bar seems to float if it stands on another that is too low to show its fill."""

    def is_over(shape: Area, plot: Area) -> bool:
        within = plot.axis[0] <= shape.left and shape.right <= plot.axis[1]
        return within and 1 < plot.bottom - shape.bottom <= 2 * LINE + 2

    found = []
    for plot in plots:
        if not any(is_over(plot, other) for other in plots):
            group = [plot, *(shape for shape in shapes if is_over(shape, plot))]
            found.append(replace(_joined(group, plot.bottom), axis=plot.axis))
    return found


def _shape(mask: Mask, rows: slice, columns: slice) -> Area:
    """Cut off whatever hangs below the row on which most of the shape stands."""
    bottoms = len(mask) - mask[::-1].argmax(axis=0)
    return Area(columns.start, rows.start, mask[: np.bincount(bottoms).argmax()])


def _rows(shapes: list[Area]) -> list[list[Area]]:
    rows: list[list[Area]] = []
    for shape in sorted(shapes, key=lambda shape: shape.bottom):
        if not rows or shape.bottom - rows[-1][-1].bottom > 1:
            rows.append([])
        rows[-1].append(shape)
    return [
        sorted(row, key=lambda shape: shape.left)
        for row in rows
        if any(len(shape.mask) >= SHORTEST for shape in row)
    ]


def _baseline(canvas: Canvas, bottom: int) -> Mask:
    """The columns in which there is a horizontal edge at about this row."""
    band = canvas.brightness[max(bottom - 2, 0) : bottom + LINE]
    crossed = np.ptp(band, axis=0, keepdims=True) > EDGE_CONTRAST
    edges: Mask = closed(crossed, 1, LINE)[0]  # grid lines may cross it
    return edges


def _neighbours(canvas: Canvas, row: list[Area], base: Mask) -> list[Area]:
    groups = [[row[0]]]
    for shape in row[1:]:
        if not _share_axes(canvas, groups[-1], shape, base):
            groups.append([])
        groups[-1].append(shape)
    return [
        _joined(group, max(group, key=lambda shape: shape.mask.size).bottom) for group in groups
    ]


def _share_axes(canvas: Canvas, group: list[Area], shape: Area, base: Mask) -> bool:
    start, stop = max(before.right for before in group), shape.left
    gap = slice(start + LINE + 1, max(stop - LINE - 1, 0))  # clear of the outlines
    between = canvas.brightness[max(shape.bottom - 3 * SHORTEST, 0) : max(shape.bottom - 3, 0), gap]
    contrasts = np.ptp(between, axis=1) if between.size else np.zeros(1)
    if contrasts.min() > 140:  # a frame divides plots that touch
        return False
    bare = [end - begin for begin, end in runs(~base[start:stop])]
    if not bare:
        return True
    # With no axis line, bars belong together if they are close and nothing stands between.
    if contrasts[-SHORTEST + 3 :].max() > 40:
        return False
    widest = max(part.mask.shape[1] for part in (*group, shape))
    line_at_both_ends = base[start : start + LINE + 1].all() and base[stop - LINE - 1 : stop].all()
    return not line_at_both_ends and max(bare) <= 2.5 * widest


def _joined(group: list[Area], bottom: int) -> Area:
    left, top = min(shape.left for shape in group), min(shape.top for shape in group)
    mask = np.zeros((bottom - top, max(shape.right for shape in group) - left), bool)
    for shape in group:
        target = mask[shape.top - top : shape.bottom - top, shape.left - left : shape.right - left]
        target |= shape.mask[: len(target)]
    return Area(left, top, mask)


def _with_axis(area: Area, base: Mask) -> Area:
    line = base.copy()
    line[area.left : area.right] = True
    return replace(area, axis=next(run for run in runs(line) if run[1] >= area.right))


def _is_plot(area: Area, base: Mask) -> bool:
    """Tell bars from a legend's key, a shaded heading or a logo."""
    used = area.mask.any(axis=0)
    heights = (len(area.mask) - area.mask.argmax(axis=0))[used]
    if area.mask.sum() < 0.75 * heights.sum() or used.sum() < 4:
        return False
    width = area.right - area.left
    if max(area.mask.shape) < 2 * SHORTEST:
        return False
    if width >= 20 and np.mean(heights < heights.max() - 3) > 0.1:
        return True
    if len(area.mask) >= max(1.5 * width, 4 * SHORTEST):
        return True
    # A squat block is a bar only if the baseline goes on, where the empty bins are.
    sides = base[area.right : area.right + 3 * width], base[: area.left][::-1][: 3 * width]
    lines = [b - a for side in sides for a, b in runs(side) if b - a >= max(0.7 * width, 8)]
    return sum(lines) >= 1.5 * width and len(area.mask) > 0.4 * width


def has_empty_axes(canvas: Canvas, plots: list[Area]) -> bool:
    """Whether something as wide as a plot has no bars, which may only be too small to see."""
    width = min(plot.axis[1] - plot.axis[0] for plot in plots)
    paper = int(canvas.brightness[0, 0])
    marks = (canvas.brightness > paper + EDGE_CONTRAST) | (
        canvas.brightness < paper - EDGE_CONTRAST
    )
    for rows, columns in components(over_windows(np.maximum, marks, 2, 2)[::2, ::2])[1]:
        top, bottom, left, right = 2 * np.array(
            [rows.start, rows.stop, columns.start, columns.stop]
        )
        if right - left < 0.7 * width or _is_text(marks[top : bottom + 1, left:right]):
            continue
        # An axis may be drawn a little below its bars, and grid lines above them.
        if not any(
            left < plot.right
            and plot.left < right
            and top - 2 * SHORTEST < plot.bottom
            and plot.top - len(plot.mask) < bottom
            for plot in plots
        ):
            return True
    return False


def _is_text(marks: Mask) -> bool:
    """Letters may run together, but unlike a line they fill no row."""
    return len(marks) < 2 * SHORTEST and bool(marks.mean(axis=1).max() < 0.95)
