"""Divides the skyline of one series into evenly spaced bins."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from grader.model.charts import Bars
from grader.readers.charts.masks import runs

Heights = NDArray[np.int64]

MOST_BINS = 50
NARROWEST = 4  # pixels
UNSEEN = 2  # pixels of fill that may go unnoticed
LEVEL = 1  # pixels by which the top of one bar may waver
FRAYED = 7


@dataclass(frozen=True)
class Skyline:
    """The height of a series in each column of pixels.

    Where it is 0, another series of height `cover` may hide the bar. `lift` is what outlines and
    the axis take from a bar's fill, and `spare` how much more may have been lost.
    """

    heights: Heights
    cover: Heights
    lift: float
    error: float
    spare: float


@dataclass(frozen=True)
class Spacing:
    left: float
    pitch: float
    width: float
    count: int

    def columns(self, index: int) -> slice:
        """The middle of a bar, clear of its outline and of rounding."""
        start = self.left + index * self.pitch
        margin = min(2.0, self.width / 4)
        return slice(max(ceil(start + margin), 0), max(floor(start + self.width - margin), 0))

    def gap_after(self, index: int) -> slice:
        start = self.left + index * self.pitch
        return slice(max(ceil(start + self.width + 2), 0), max(floor(start + self.pitch - 2), 0))


def spacings(heights: Heights, cover: Heights) -> list[Spacing]:
    """The coarsest spacing that explains the skyline, then others that might be meant."""
    used = np.flatnonzero(heights)
    if not len(used):
        return []
    values = _in_view(heights, cover)
    near: list[tuple[float, Spacing]] = []
    frayed: list[Spacing] = []
    for spacing in _candidates(heights, int(used[0]), int(used[-1]) + 1):
        share = _misfit(values, spacing, LEVEL) / len(used)
        if share <= 0.02:
            others = (*_finer(spacing), *(each for _, each in near[-2:]), *frayed)
            return list(dict.fromkeys([spacing, *others]))
        # A legend may have spoilt one bar, and a curve or hatching the tops of several.
        if share <= 0.18 and (not near or share < near[-1][0] - 0.03):
            near.append((share, spacing))
        if not frayed and share < 0.5 and _misfit(values, spacing, FRAYED) <= 0.06 * len(used):
            frayed.append(spacing)
    return list(dict.fromkeys([*(each for _, each in near[:3]), *frayed]))


def spacing_behind(heights: Heights, cover: Heights) -> list[Spacing]:
    """The spacing of bars that others partly hide, going by the widest, which is taken as whole."""
    steps = np.abs(np.diff(heights, prepend=0)) > 2 * LEVEL
    tops = [(max(start - 1, 0), stop) for start, stop in runs((heights > 0) & ~steps)]
    if not 2 <= len(tops) <= 12:
        return []
    left, right = max(tops, key=lambda top: top[1] - top[0])
    width, values = right - left, _in_view(heights, cover)
    distances = {abs(way) for start, stop in tops for way in (start - left, stop - right)}
    for pitch in sorted({d / parts for d in distances for parts in range(1, 5)}, reverse=True):
        if pitch < max(width - 1, NARROWEST):
            break
        before, after = (
            ceil((left - tops[0][0] - 2) / pitch),
            ceil((tops[-1][1] - right - 2) / pitch),
        )
        spacing = Spacing(left - before * pitch, pitch, min(width, pitch), before + after + 1)
        if not _misfit(values, spacing, LEVEL):
            return [spacing]
    return []


def _in_view(heights: Heights, cover: Heights) -> list[int]:
    """The heights, with -1 where a bar may be hidden."""
    values: list[int] = np.where((cover > 0) & (heights == 0), -1, heights).tolist()
    return values


def _candidates(heights: Heights, left: int, right: int) -> Iterator[Spacing]:
    blocks = sorted(stop - start for start, stop in runs(heights > 0))
    widths = {blocks[0], blocks[len(blocks) // 2]} if len(blocks) > 1 else set()
    for count in range(1, min(MOST_BINS, (right - left) // NARROWEST) + 1):
        for width in sorted(widths if count > 1 else ()):
            pitch = (right - left - width) / (count - 1)
            if pitch > width >= NARROWEST - 1:
                yield Spacing(left, pitch, width, count)
        yield Spacing(left, (right - left) / count, (right - left) / count, count)


def _misfit(values: list[int], spacing: Spacing, slack: int) -> int:
    """How many columns differ from their bar, or are filled between bars."""
    total = 0
    for index in range(spacing.count):
        seen = sorted(value for value in values[spacing.columns(index)] if value >= 0)
        total += len(seen) - _level(seen, slack)[1] if seen else 0
        total += sum(value > 0 for value in values[spacing.gap_after(index)])
    return total


def _level(ordered: list[int], slack: int) -> tuple[int, int]:
    """The median, and how many values agree with it."""
    middle = ordered[len(ordered) // 2]
    return middle, bisect_right(ordered, middle + slack) - bisect_left(ordered, middle - slack)


def _finer(spacing: Spacing) -> Iterator[Spacing]:
    """A few bars far apart may have empty bins between them, and one bar may be two equal ones."""
    if spacing.width == spacing.pitch:
        if spacing.count <= 2 and spacing.width >= 2 * NARROWEST:
            yield Spacing(spacing.left, spacing.pitch / 2, spacing.width / 2, spacing.count * 2)
    elif spacing.count <= 3:
        for parts in range(2, min(int(spacing.pitch / (spacing.width - 1)), 12) + 1):
            count = (spacing.count - 1) * parts + 1
            yield replace(spacing, pitch=spacing.pitch / parts, count=count)


def measure(skyline: Skyline, spacing: Spacing) -> Bars:
    """The height of every bin, including those at the ends that another series may hide."""
    lift, error = skyline.lift, skyline.error
    lowest = UNSEEN + lift + error + skyline.spare
    first, last = 0, spacing.count - 1
    while skyline.cover[spacing.columns(first - 1)].any():
        first -= 1
    while skyline.cover[spacing.columns(last + 1)].any():
        last += 1
    bins, obscured = [], 0.0
    for index in range(first, last + 1):
        columns = spacing.columns(index)
        heights, cover = skyline.heights[columns], skyline.cover[columns]
        seen = sorted(heights[(heights > 0) | (cover == 0)].tolist())
        if not seen:
            hiding = int(cover.min()) if len(cover) else 0
            bins.append((0.0, 0.0, hiding + lowest))
            obscured += hiding if hiding > lowest else 0
            continue
        middle, agreeing = _level(seen, LEVEL)
        low, high = (middle, middle) if agreeing >= 0.7 * len(seen) else (seen[0], seen[-1])
        obscured += high - low if high - low > 3 * error else 0
        # A renderer may fill every pixel that a bar touches, so fills err on the high side.
        least = low + lift - error - 0.5 if low > UNSEEN else 0.0
        most = high + lift + error + skyline.spare
        bins.append((middle + lift if middle else 0.0, max(least, 0.0), max(most, lowest)))
    best, lows, highs = zip(*bins, strict=True)
    return Bars(best, lows, highs, lowest, error, spacing.width, obscured / (sum(best) or 1))
