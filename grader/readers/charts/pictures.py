"""Measures the plots in a picture."""

from collections.abc import Sequence
from math import ceil, sqrt

import numpy as np
from PIL import Image

from grader.model.charts import Figure, Plot, Series
from grader.readers.charts.baselines import find_plots, has_empty_axes
from grader.readers.charts.colours import LINE, fill_outlines, paint
from grader.readers.charts.labels import Label, legend_and_titles
from grader.readers.charts.masks import runs
from grader.readers.charts.series import series_in

WORKING_PIXELS = 2_000_000  # more only makes lines thick and the work slow
SMALLEST_SIDE = 32


def fit_to_measure(image: Image.Image) -> Image.Image:
    """The picture on white paper, at a size that suits `measure_picture`."""
    if image.has_transparency_data:
        seen = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(seen, mask=seen)
    shrink = ceil(sqrt(image.width * image.height / WORKING_PIXELS))
    image = image if image.mode == "RGB" else image.convert("RGB")
    shrink = max(shrink, _stroke_width(image) // (LINE // 2))
    return image.reduce(shrink) if shrink > 1 else image


def _stroke_width(image: Image.Image) -> int:
    """The usual thickness of lines and letters, which grows with the resolution."""
    sample = image.resize((image.width, min(image.height, 100)), Image.Resampling.NEAREST)
    rows = np.asarray(sample.convert("L"), np.int16)
    ink = np.abs(rows - np.median(rows)) > 100
    widths = [stop - start for start, stop in runs(ink.ravel()) if stop - start <= 3 * LINE]
    return int(np.percentile(widths, 40)) if widths else 0


def measure_picture(image: Image.Image, labels: Sequence[Label] = ()) -> Figure:
    if min(image.size) < SMALLEST_SIDE:
        return Figure()
    canvas = paint(image)
    areas, leftovers = find_plots(canvas)
    found = [(canvas, area) for area in areas]
    if is_incomplete := not areas or has_empty_axes(canvas, areas):
        outlined = fill_outlines(canvas)
        more, left_out = find_plots(outlined)
        found += [(outlined, one) for one in more if not any(map(one.overlaps, areas))]
        found.sort(key=lambda pair: (pair[1].bottom // SMALLEST_SIDE, pair[1].left))
        areas = [area for _, area in found]
        is_incomplete = left_out or (bool(areas) and has_empty_axes(canvas, areas))
    legend, titles = legend_and_titles(canvas, areas, labels)
    plots = []
    for (own, area), title in zip(found, titles, strict=True):
        series = tuple(
            Series(readings, legend.get(colour, "") if own is canvas else "")
            for colour, readings in series_in(own, area).items()
        )
        left, right = (side / image.width for side in area.axis)
        box = (left, area.top / image.height, right, area.bottom / image.height)
        plots.append(Plot(box, series, title))
    return Figure(tuple(plots), leftovers or is_incomplete)
