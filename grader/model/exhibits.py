"""Things to show: a step describes its value with these, and `render` draws them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Grid:
    """A small table, with its cells already formatted."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    caption: str = ""
    type: Literal["grid"] = "grid"


@dataclass(frozen=True)
class Series:
    """One set of marks in a panel.

    For `bins`, x holds the edges, one more than y. For `bars`, y has one height for each of the
    panel's categories. For `box`, y is whisker, quartile, median, quartile, whisker, outliers.
    """

    mark: Literal["bins", "bars", "points", "line", "box"]
    y: tuple[float, ...]
    x: tuple[float, ...] = ()
    label: str = ""


@dataclass(frozen=True)
class Panel:
    title: str
    series: tuple[Series, ...]
    x_label: str = ""
    y_label: str = ""
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Chart:
    panels: tuple[Panel, ...]
    columns: int = 1
    caption: str = ""
    type: Literal["chart"] = "chart"


@dataclass(frozen=True)
class Passage:
    """Prose, or with `verbatim` a listing such as a printed tree."""

    text: str
    verbatim: bool = False
    caption: str = ""
    type: Literal["passage"] = "passage"


Exhibit = Grid | Chart | Passage
