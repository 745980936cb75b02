"""Bars of known heights are drawn in many styles and measured again."""

import io

import matplotlib.style
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from grader.model import limits
from grader.model.errors import Unreadable
from grader.readers.charts import measure_file, measure_in_pdf

ONE, OTHER = [30, 100, 100, 0, 12], [80, 20, 55, 41, 26]
X = np.arange(5)


def picture(draw, style="default", suffix="png", plots=1, **saving):
    with matplotlib.style.context(style):
        figure = Figure(figsize=(3.2 * plots, 2.6))
        for axes in figure.subplots(1, plots, squeeze=False).flat:
            draw(axes)
            axes.set_title("Field 1")
        figure.savefig(out := io.BytesIO(), format=suffix, **saving)
    return out.getvalue()


def shows(series, counts):
    """Whether, at some scale, every count lies within the measurement's stated bounds."""
    counts = np.array(counts, float)
    return any(
        len(bars.low) == len(counts)
        and not np.any(np.array(bars.low)[counts == 0])
        and max(np.array(bars.low)[counts > 0] / counts[counts > 0])
        <= min(np.array(bars.high)[counts > 0] / counts[counts > 0])
        for bars in series.readings
    )


@pytest.mark.parametrize(
    ("style", "bars", "saving"),
    [
        ("default", {"width": 1}, {}),
        ("default", {"width": 0.35}, {"transparent": True}),
        ("default", {"width": 1, "edgecolor": "k"}, {"dpi": 300}),
        ("default", {"width": 1, "color": "w", "edgecolor": "k"}, {}),
        ("default", {"width": 1, "color": "lightgrey", "edgecolor": "k"}, {"dpi": 60}),
        ("default", {"hatch": "//", "edgecolor": "k"}, {}),
        ("default", {"color": "red"}, {"suffix": "jpg", "pil_kwargs": {"quality": 60}}),
        ("default", {"color": ["C0", "C1", "C2", "C3", "C4"]}, {}),
        ("ggplot", {"width": 1, "edgecolor": "w"}, {}),
        ("seaborn-v0_8", {}, {}),
        ("dark_background", {"width": 1}, {}),
    ],
)
def test_every_style_gives_the_same_bars(style, bars, saving):
    data = picture(lambda axes: axes.bar(X, ONE, **bars), style, plots=2, **saving)
    plots = measure_file(data).plots
    assert [len(plot.series) for plot in plots] == [1, 1]
    assert plots[0].box[2] < 0.55 < plots[1].box[2]
    assert all(shows(plot.series[0], ONE) for plot in plots)
    assert not shows(plots[0].series[0], [40, 100, 100, 0, 12])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"x": X - 0.2, "width": 0.4}, {"x": X + 0.2, "width": 0.4}),
        ({"x": X, "width": 1, "alpha": 0.5}, {"x": X, "width": 1, "alpha": 0.5}),
        ({"x": X, "width": 1, "alpha": 0.5}, {"x": 0.7 * X + 1.3, "width": 0.7, "alpha": 0.5}),
        ({"x": X}, {"x": X, "bottom": ONE}),
    ],
    ids=["beside", "translucent", "own bins", "stacked"],
)
def test_two_classes_in_one_plot_are_told_apart(first, second):
    def draw(axes):
        axes.bar(height=ONE, **first)
        axes.bar(height=OTHER, **second)

    (plot,) = measure_file(picture(draw)).plots
    found = sorted((shows(series, ONE), shows(series, OTHER)) for series in plot.series)
    assert found == [(False, True), (True, False)]


def test_grid_lines_and_a_legend_over_the_bars_change_nothing():
    def draw(axes):
        axes.bar(X, ONE, 1, label="class 0")
        axes.grid()
        axes.legend(loc="center")

    (plot,) = measure_file(picture(draw, dpi=130)).plots
    assert shows(plot.series[0], ONE)


def test_one_plot_may_be_filled_and_another_only_outlined():
    colours = iter(["w", "grey"])
    data = picture(lambda axes: axes.bar(X, OTHER, 1, color=next(colours), edgecolor="k"), plots=2)
    assert [shows(plot.series[0], OTHER) for plot in measure_file(data).plots] == [True, True]


def test_bars_under_a_pixel_are_bounded_and_not_invented():
    (plot,) = measure_file(picture(lambda axes: axes.bar(X, [2788, 3, 1, 0, 2], 1))).plots
    bars = plot.series[0].readings[0]
    assert len(bars.heights) == 1
    assert 3 / 2788 < bars.floor / bars.heights[0] < 0.04


def test_a_drawing_gives_its_titles_and_legend():
    def draw(axes):
        axes.bar(X - 0.2, ONE, 0.4, label="class 0")
        axes.bar(X + 0.2, OTHER, 0.4, label="class 1")
        axes.legend()

    (plot,) = measure_in_pdf(picture(draw, suffix="pdf"), 1, (0, 0, 230, 187)).plots
    by_label = {series.label: series for series in plot.series}
    assert plot.title == "Field 1"
    assert shows(by_label["class 0"], ONE)
    assert shows(by_label["class 1"], OTHER)


def test_lines_and_noise_hold_no_plot():
    assert not measure_file(picture(lambda axes: axes.plot(X, ONE))).plots
    noise = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
    Image.fromarray(noise).save(out := io.BytesIO(), "png")
    assert not measure_file(out.getvalue()).plots


def test_bad_pictures_are_refused_with_the_cause(monkeypatch):
    data = picture(lambda axes: axes.bar(X, ONE))
    for bad in (b"", b"not a picture", data[: len(data) // 2]):
        with pytest.raises(Unreadable, match="damaged"):
            measure_file(bad)
    monkeypatch.setattr(limits, "PIXELS", 1000)
    with pytest.raises(Unreadable, match="1,000 pixels"):
        measure_file(data)
