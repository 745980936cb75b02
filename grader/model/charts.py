"""Bar charts as measured from a figure. Heights are in pixels: the axes' numbers are not read."""

from dataclasses import dataclass

from grader.model.report import Box


@dataclass(frozen=True)
class Bars:
    """One reading of a series, as evenly spaced bins.

    Each bin's true height lies between `low` and `high`. Empty bins at either end leave no trace,
    so there may be more bins on both sides, none of them higher than `floor`.
    """

    heights: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    floor: float
    error: float  # of a bar that is in plain view
    width: float
    obscured: float = 0  # the height that is hidden or has no clear top, over what is seen


@dataclass(frozen=True)
class Series:
    """The bars of one colour. The picture may allow several readings, as stacked bars look like
    overlaid ones. The likeliest is first; there are none if the shape is not a row of bars."""

    readings: tuple[Bars, ...]
    label: str = ""  # from the legend, where that is text


@dataclass(frozen=True)
class Plot:
    """The bars on one baseline. `box` is in fractions of the figure's width and height."""

    box: Box
    series: tuple[Series, ...]
    title: str = ""  # where it is text


@dataclass(frozen=True)
class Figure:
    plots: tuple[Plot, ...] = ()
    leftovers: bool = False  # it has shapes or axes that belong to no plot
