"""Separates the series in a plot: side by side, overlaid, translucent or stacked."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from grader.model.charts import Bars
from grader.readers.charts.baselines import Area
from grader.readers.charts.bins import UNSEEN, Heights, Skyline, measure, spacing_behind, spacings
from grader.readers.charts.colours import LINE, Canvas
from grader.readers.charts.masks import Mask, closed, opened, over_windows, runs


def series_in(canvas: Canvas, area: Area) -> dict[int, tuple[Bars, ...]]:
    """The readings of each series, by the number of its colour."""
    tops = _tops(canvas, area)
    if not tops:
        return {}
    whole = _smoothed(np.max(list(tops.values()), axis=0))
    nothing = np.zeros_like(whole)
    outline = float(np.median(_ink(canvas, area, area.bottom - whole - 1, step=-1)[whole > 0]))
    axis = float(np.median(_ink(canvas, area, area.bottom + nothing, step=1)[whole > 0]))
    lift = (outline + axis) / 2  # a bar ends in the middle of the lines that border it
    # An outline or axis in the colour of the backdrop takes from a bar without being seen.
    plain = Skyline(whole, nothing, lift, error=1.5 + lift / 2, spare=0 if outline and axis else 2)

    if blend := _blend(canvas, tops):
        both, parts = tops[blend[0]], blend[1]
        # Where two bars are nearly level, the higher one shows too little of its own colour.
        plain = replace(plain, spare=plain.spare + UNSEEN + outline)
        return {
            part: _readings(replace(plain, heights=_smoothed(np.maximum(tops.get(part, 0), both))))
            for part in parts
        }

    readings = {}
    for colour, heights in tops.items():
        beneath = [other for other in tops.values() if _rises_above(heights, other)]
        own = replace(plain, heights=heights)
        found = () if beneath else _readings(own)
        if len(tops) == 2:  # more could hide anything
            cover = over_windows(np.maximum, np.pad(whole, 3)[None], 1, 7)[0]  # edges are blurred
            behind = replace(own, cover=cover)
            found += _readings(behind) if beneath else ()
            shared = spacings(whole, nothing)[:1] if beneath else []
            found += tuple(measure(behind, s) for s in shared + spacing_behind(heights, cover))
        if beneath:
            below = np.max([np.where(other < heights, other, 0) for other in beneath], axis=0)
            stacked = _smoothed(heights - below)
            found += _readings(replace(plain, heights=stacked, lift=0, error=plain.error + 1.5))
        readings[colour] = tuple(dict.fromkeys(found))

    if len(tops) > 1 and all(_is_one_bar(heights) for heights in tops.values()):
        # Each bin may have a colour of its own.
        first, *others = readings
        if len(others) > 1:
            return {first: _readings(plain)}
        readings[first] += _readings(plain)
    return readings


def _readings(skyline: Skyline) -> tuple[Bars, ...]:
    return tuple(measure(skyline, each) for each in spacings(skyline.heights, skyline.cover))


def _tops(canvas: Canvas, area: Area) -> dict[int, Heights]:
    """How high each fill colour reaches in each column, the leftmost colour first."""
    fills = canvas.fills[area.top : area.bottom, area.left : area.right] * area.mask
    tops, bottoms = {}, {}
    for colour in np.flatnonzero(np.bincount(fills.ravel())[1:] >= 12).tolist():
        own = fills == colour + 1
        tops[colour + 1] = np.where(own.any(axis=0), len(own) - own.argmax(axis=0), 0)
        bottoms[colour + 1] = own[::-1].argmax(axis=0)
    for colour, other in permutations(tops, 2):
        # A patch in the middle of another colour's bar is a legend's key.
        inside = (bottoms[other] < bottoms[colour]) & (tops[other] > tops[colour])
        tops[colour] = np.where(inside, 0, tops[colour])
    for colour, heights in tops.items():
        if np.count_nonzero(fills == colour) < 0.7 * (heights - bottoms[colour]).sum():
            # Hatching frays the top of the fill, so go by the outline.
            ink = _ink(canvas, area, area.bottom - heights - 1, step=-1)
            heights = np.where(heights > 0, heights + np.maximum(ink - 1, 0), 0)
        tops[colour] = _smoothed(heights)
    shown = [colour for colour in tops if tops[colour].any()]
    tops = {colour: tops[colour] for colour in sorted(shown, key=lambda c: (tops[c] > 0).argmax())}
    # JPEG and legends add small patches of colours that are no series.
    sizes = {colour: np.count_nonzero(fills == colour) for colour in tops}
    while len(tops) > 2 and not _blend(canvas, tops) and not all(map(_is_one_bar, tops.values())):
        if sizes[least := min(tops, key=sizes.__getitem__)] > 0.3 * sum(sizes.values()) / len(tops):
            break
        del tops[least]
    return tops


def _smoothed(heights: Heights) -> Heights:
    """Without the notches that lines cut into a skyline, or slivers on top of it."""
    if len(heights) < 3:
        return np.zeros_like(heights)
    smooth: Heights = opened(closed(heights[None], 1, LINE + 1), 1, 3)[0]
    return smooth


def _ink(canvas: Canvas, area: Area, rows: Heights, step: int) -> Heights:
    """In each column, the thickness of the line that starts at this row, going up or down."""
    tried = (rows + step * np.arange(2 * LINE)[:, None]).clip(0, len(canvas.backdrop) - 1)
    thickness: Heights = canvas.backdrop[tried, np.arange(area.left, area.right)].argmax(axis=0)
    return thickness


def _rises_above(one: Heights, other: Heights) -> bool:
    return _is_wide((other > 0) & (one > other))


def _is_wide(columns: Mask) -> bool:
    return any(stop - start > LINE for start, stop in runs(columns))


def _blend(canvas: Canvas, tops: dict[int, Heights]) -> tuple[int, tuple[int, int]] | None:
    """The colour in which two translucent series overlap, and their own colours."""
    for blend, heights in tops.items():
        others = [colour for colour in tops if colour != blend]
        parts = (others[0], others[1]) if len(others) == 2 else canvas.blends.get(blend)
        if parts is None or not set(others) <= set(parts):
            continue
        apart = len(others) < 2 or not _is_wide((tops[parts[0]] > 0) & (tops[parts[1]] > 0))
        beneath = not others or any(_rises_above(tops[colour], heights) for colour in others)
        if apart and (beneath or set(canvas.blends.get(blend, ())) == set(parts)):
            return blend, parts
    return None


def _is_one_bar(heights: Heights) -> bool:
    blocks = runs(heights > 0)
    return len(blocks) == 1 and float(np.std(heights[slice(*blocks[0])])) <= 1
