"""Sorts a picture's pixels into backdrop, the fill colours of bars, and lines or text."""

from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from grader.readers.charts.masks import Mask, closed, components, opened, over_windows

Plane = NDArray[np.uint8]
Colour = NDArray[np.float64]  # Y, Cb, Cr

MOST_COLOURS = 24
SAME_COLOUR = 9  # flat areas this close are one colour
STRAY = 22  # a pixel this far from every flat colour is part of a line
CHROMA_WEIGHT = 0.6  # JPEG keeps brightness far better than hue
LINE = 4  # the thickest line, in pixels, that may cross a fill
OUTLINE_CONTRAST = 90  # above that of grid lines
LEGEND_OPACITY = 0.8  # Matplotlib's


@dataclass(frozen=True)
class Canvas:
    brightness: Plane
    backdrop: Mask
    fills: Plane  # the number of each pixel's fill colour, or 0
    blends: dict[int, tuple[int, int]] = field(default_factory=dict)  # and what each is made of


def paint(image: Image.Image) -> Canvas:
    planes = [np.asarray(band) for band in image.convert("YCbCr").split()]
    y, cb, cr = planes
    keys = (y >> 2).astype(np.uint16) << 10 | (cb >> 3).astype(np.uint16) << 5 | cr >> 3
    palette = _flat_colours(planes, keys)
    numbers = _nearest(palette).take(keys)
    backdrops = _backdrops(numbers, palette)
    backdrop = np.zeros(y.shape, bool)
    veiled = np.zeros(y.shape, bool)
    fills = np.zeros_like(numbers)
    for number, colour in palette.items():
        if number in backdrops:
            backdrop |= numbers == number
            continue
        # Axes, grid lines and text are grey, so a grey fill must be thicker than they are.
        size = 3 if _is_grey(colour) else 2
        fill = _unveiled(number, palette, backdrops)
        own = opened(numbers == number, size, size)
        fills += own.view(np.uint8) * np.uint8(fill)
        if fill != number:
            veiled |= own
    if veiled.any():
        _erase_keys(fills, veiled)
    return Canvas(y, backdrop, fills, _blends(palette, backdrops))


def fill_outlines(canvas: Canvas) -> Canvas:
    """The picture with a fill in the bars that were drawn as outlines only."""
    if not canvas.backdrop.any():
        return canvas
    paper = int(np.median(canvas.brightness[canvas.backdrop][::16]))
    lines = np.abs(canvas.brightness.astype(np.int16) - paper) > OUTLINE_CONTRAST
    numbers, spans = components(~lines)
    is_bar = np.zeros(len(spans) + 1, bool)
    for number, span in enumerate(spans, 1):
        region = numbers[span] == number
        width = region.shape[1]
        # The space round the bars is a box with pieces cut out.
        surrounds = width > 30 and region[: 2 * LINE].any(axis=0).mean() > 0.9
        is_bar[number] = width > 3 and (not surrounds or region[1:-1, 1:-1].all())
    for border in (numbers[0], numbers[-1], numbers[:, 0], numbers[:, -1]):
        is_bar[border] = False
    inside = is_bar.take(numbers)
    return Canvas(canvas.brightness, ~lines & ~inside, opened(inside, 2, 2).astype(np.uint8))


def _flat_colours(planes: list[Plane], keys: NDArray[np.uint16]) -> dict[int, Colour]:
    """The colours that cover areas, numbered from 1, the commonest first."""

    def counts(size: int, step: int) -> NDArray[np.int64]:
        flat = np.ones((keys.shape[0] - size + 1, keys.shape[1] - size + 1), bool)
        for plane in planes:
            highest = over_windows(np.maximum, plane, size, size)
            flat &= highest - over_windows(np.minimum, plane, size, size) <= 8
        centres = keys[size // 2 : -(size // 2), size // 2 : -(size // 2)]
        return np.bincount(centres[::step, ::step][flat[::step, ::step]], minlength=1 << 16)

    narrow, broad = counts(3, 2), counts(5, 2)
    common = np.flatnonzero(narrow >= 4)
    common = common[np.argsort(-narrow[common], kind="stable")][:400]
    # A thick line is narrow, but so is a hatched fill, which covers much more.
    hatched = 0.1 * narrow[common[1:]].sum()
    palette: dict[int, Colour] = {}
    for key in common.tolist():
        colour = np.array([(key >> 10) * 4 + 2, (key >> 5 & 31) * 8 + 4, (key & 31) * 8 + 4], float)
        is_new = all(_distance(colour, other) > SAME_COLOUR for other in palette.values())
        if is_new and (broad[key] >= 2 or narrow[key] > hatched) and len(palette) < MOST_COLOURS:
            palette[len(palette) + 1] = colour
    return palette


def _distance(one: Colour, other: Colour) -> float:
    return float(np.linalg.norm((one - other) * (1, CHROMA_WEIGHT, CHROMA_WEIGHT)))


def _is_grey(colour: Colour) -> bool:
    return bool(np.abs(colour[1:] - 128).max() <= 4)


def _nearest(palette: dict[int, Colour]) -> Plane:
    """For each key, the number of the nearest colour, or 0."""
    levels = np.arange(64, dtype=np.float32) * 4 + 2
    hues = np.arange(32, dtype=np.float32) * 8 + 4
    least = np.full(1 << 16, STRAY**2, np.float32)
    numbers = np.zeros(1 << 16, np.uint8)
    for number, colour in palette.items():
        y, cb, cr = colour.tolist()
        chroma = CHROMA_WEIGHT**2 * np.add.outer((hues - cb) ** 2, (hues - cr) ** 2)
        if max(abs(cb - 128), abs(cr - 128)) >= 12:
            chroma[15:17, 15:17] = np.inf  # a grey line is no part of a pale fill
        squares = np.add.outer((levels - y) ** 2, chroma).ravel()
        numbers[squares < least] = number
        least = np.minimum(least, squares)
    return numbers


def _backdrops(numbers: Plane, palette: dict[int, Colour]) -> set[int]:
    """The colour of the page, and any dull one that lines a box with other colours in it."""
    border = np.concatenate([numbers[0], numbers[-1], numbers[:, 0], numbers[:, -1]])
    found = {int(np.bincount(border, minlength=2)[1:].argmax()) + 1}
    coarse = numbers[::2, ::2]
    for number, colour in palette.items():
        own = coarse == number
        if number in found or np.abs(colour[1:] - 128).max() > 20 or own.mean() < 0.02:
            continue
        painted = ~np.isin(coarse, [0, *found], kind="table")
        others = opened(painted & ~own, 3, 2)
        boxes = closed(opened(painted, 2, 2), 5, 5)
        lined = 0
        for span in components(boxes)[1]:
            # Labels and headings may adjoin the box.
            rows, columns = (np.flatnonzero(own[span].mean(axis=axis) > 0.15) for axis in (1, 0))
            if min(len(rows), len(columns)) < 10 or boxes[span].mean() < 0.7:
                continue
            box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
            part = own[span][box]
            if boxes[span][box].mean() < 0.85 or others[span][box].mean() < 0.01:
                continue
            sides = part[:3].any(axis=0), part[:, :3].any(axis=1), part[:, -3:].any(axis=1)
            lined += int(part.sum()) if min(side.mean() for side in sides) > 0.55 else 0
        if lined > 0.5 * own.sum():
            found.add(number)
    return found


def _unveiled(number: int, palette: dict[int, Colour], backdrops: set[int]) -> int:
    """The fill that looks like this colour through a legend, or else the colour itself."""
    misses = {
        other: _distance(palette[number], colour + LEGEND_OPACITY * (palette[backdrop] - colour))
        for other, colour in palette.items()
        for backdrop in backdrops
        if other not in backdrops and other != number and not _is_grey(colour)
    }
    return min((n for n in misses if misses[n] < 5), key=misses.__getitem__, default=number)


def _erase_keys(fills: Plane, veiled: Mask) -> None:
    """Remove the keys of a legend that lies over the bars, since they have the bars' colours."""
    for rows, columns in components((fills > 0) & ~veiled)[1]:
        height, width = rows.stop - rows.start, columns.stop - columns.start
        if 2 * height < width < 5 * height and veiled[rows.stop :][: LINE + 1, columns].any():
            fills[rows, columns] = 0


def _blends(palette: dict[int, Colour], backdrops: set[int]) -> dict[int, tuple[int, int]]:
    """The colours that one translucent fill makes over another: its own, plus a share of what
    the lower fill adds to the backdrop."""
    hues = [n for n, colour in palette.items() if n not in backdrops][:8]
    found = {}
    for blend, lower, upper in permutations(hues, 3):
        if _is_grey(palette[lower]) and _is_grey(palette[upper]):
            continue
        for backdrop in backdrops & palette.keys():
            tint, change = palette[lower] - palette[backdrop], palette[blend] - palette[upper]
            share = float(change @ tint / (tint @ tint))
            if 0.15 < share < 0.85 and _distance(change, share * tint) < 5:
                found[blend] = (lower, upper)
    return found
