"""Charts as small SVG drawings: solid shapes and real text, readable in greyscale.

Matplotlib would add a second to start-up, and its SVG is slow for WeasyPrint to draw.
"""

import math
from dataclasses import replace
from html import escape

from grader.model.exhibits import Chart, Panel, Series
from grader.render.axes import Scale
from grader.render.text import number, shortened

SHADES = ("#9dbbd8", "#1f3f66", "#d9822b", "#d9dee4", "#4f8f6b", "#111111", "#b07aa1", "#8a8f98")
LINE_SHADES = ("#1f3f66", "#d9822b", "#6f9cc6", "#111111", "#4f8f6b", "#b07aa1", "#8a8f98")
DASHES = ("none", "4 2", "1 2", "6 2 1 2")
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
SIZE = 7.0
_MOST_HEIGHT = 530  # leaves room on the page for a heading and 200 words
LETTER = 0.53 * SIZE  # a typical character's width


def draw(chart: Chart, width: float, squeeze: float = 1) -> str:
    """One SVG for all the panels, at most `width` points across. `squeeze` scales its height."""
    columns = max(1, min(chart.columns, len(chart.panels)))
    rows = math.ceil(len(chart.panels) / columns) or 1
    crowded = any(len(one.categories) * len(one.series) > 10 for one in chart.panels)
    across = min(width / columns, width if crowded else 340)
    natural = 145 if across > 340 else min(max(across * 0.62, 105), 190)
    down = max(min(natural, _MOST_HEIGHT / rows) * squeeze, 70)
    labels = list(dict.fromkeys(one.label for panel in chart.panels for one in panel.series))
    parts: list[str] = []
    for place, panel in enumerate(chart.panels):
        left, top = place % columns * across, place // columns * down
        parts += _Plot(panel, labels, left, top, across, down).parts
    wide, high = across * columns, down * rows
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide:.1f}pt" height="{high:.1f}pt" '
        f'viewBox="0 0 {wide:.1f} {high:.1f}" font-family="{FONT}" font-size="{SIZE}" '
        f'fill="#222">{"".join(parts)}</svg>'
    )


class _Plot:
    """One panel, drawn into `parts`."""

    def __init__(
        self, panel: Panel, labels: list[str], x: float, y: float, width: float, height: float
    ) -> None:
        self.panel, self.labels = panel, labels
        self.parts: list[str] = []
        self.columns = [one for one in panel.series if one.mark in ("bins", "bars")]
        self.boxes = [one for one in panel.series if one.mark == "box"]
        self.categories = panel.categories or tuple(one.label for one in self.boxes)
        keyed = [one for one in panel.series if one.label and one.mark != "box"]
        key = self._key_lines(keyed, width - 45) if len(panel.series) > 1 else []

        longest = max(map(len, self.categories), default=0) * LETTER
        self.slanted = longest > (width - 45) / max(len(self.categories), 1)
        below = 14 + (10 if panel.x_label else 0) + (min(longest, 66) * 0.7 if self.slanted else 0)
        self.top = y + 17 + 9 * len(key)
        self.bottom = max(y + height - below - 3, self.top + 20)
        self.ys = self._vertical_scale()
        tick_width = max((len(label) for _, label in self.ys.ticks), default=1) * 3.9
        self.left = x + (12 if panel.y_label else 2) + max(tick_width, 15.6) + 5
        self.right = x + width - 10
        self.xs = self._horizontal_scale()

        title = shortened(panel.title, int((width - 8) / (LETTER * 1.12)))
        half = len(title) * LETTER * 0.56
        middle = min((self.left + self.right) / 2, x + width - 4 - half)
        self._text(middle, y + 13, title, extra=' font-weight="bold" font-size="7.5"')
        self._key(key, y + 23)
        for one in panel.series:
            getattr(self, f"_{one.mark}")(one)
        self._axes(x, y + height - 6)

    def _vertical_scale(self) -> Scale:
        values = [value for one in self.panel.series for value in one.y if math.isfinite(value)]
        ticks = max(2, min(5, int((self.bottom - self.top) / 18)))
        whole = all(value == int(value) for value in values)
        if not self.columns:
            return Scale.over(values, ticks, whole=whole)
        scale = Scale.over([0, *values], ticks, whole=whole, margin=0.15)
        return replace(scale, low=0) if min(values, default=0) >= 0 else scale

    def _horizontal_scale(self) -> Scale:
        values = [value for one in self.panel.series for value in one.x]
        if self.categories or not values:
            slots = [len(one.y) for one in self.panel.series if one.mark != "box"]
            return Scale(-0.5, max(1, len(self.categories), *slots) - 0.5, 1)
        return Scale.over(values, max(2, min(6, int((self.right - self.left) / 30))), margin=0.02)

    def _x(self, value: float) -> float:
        return self.left + self.xs.share(value) * (self.right - self.left)

    def _y(self, value: float) -> float:
        return self.bottom - self.ys.share(value) * (self.bottom - self.top)

    def _style(self, series: Series) -> int:
        """The same label has the same look in every panel."""
        if series.label:
            return self.labels.index(series.label)
        return _place(series, list(self.panel.series))

    def _shade(self, series: Series) -> str:
        shades = LINE_SHADES if series.mark in ("line", "points") else SHADES
        return shades[self._style(series) % len(shades)]

    # Marks

    def _bins(self, series: Series) -> None:
        self._columns(series, list(zip(series.x, series.x[1:], strict=False)))

    def _bars(self, series: Series) -> None:
        self._columns(series, [(slot - 0.38, slot + 0.38) for slot in range(len(series.y))])

    def _columns(self, series: Series, spans: list[tuple[float, float]]) -> None:
        place, count = _place(series, self.columns), len(self.columns)
        for (start, end), value in zip(spans, series.y, strict=False):
            if not math.isfinite(start + end + value):
                continue
            wide = (self._x(end) - self._x(start)) / count
            left, label = self._x(start) + wide * place, number(float(value), 3)
            top, bottom = sorted((self._y(value), self._y(0)))
            if value:
                gap = min(0.3, wide / 8)
                self._rect(left + gap, top, wide - 2 * gap, bottom - top, self._shade(series))
            if value and len(series.y) * count <= 12 and len(label) * 3.5 < wide:
                self._text(left + wide / 2, top - 2, label, extra=' font-size="6" fill="#555"')

    def _places(self, series: Series) -> list[tuple[float, float]]:
        pairs = zip(series.x or range(len(series.y)), series.y, strict=False)
        return [(self._x(x), self._y(y)) for x, y in pairs if math.isfinite(x + y)]

    def _points(self, series: Series) -> None:
        self._dots(self._places(series), series)

    def _dots(self, places: list[tuple[float, float]], series: Series) -> None:
        # Points that print on the same spot are drawn once, which bounds the size of a big plot.
        grain = 0.1 if len(places) < 2000 else 1.5
        spots = dict.fromkeys((round(x / grain), round(y / grain)) for x, y in places)
        path = "".join(f"M{x * grain:.1f} {y * grain:.1f}h.01" for x, y in spots)
        cap = ("round", "square")[self._style(series) % 2]
        shade = "#222" if series.mark == "box" else self._shade(series)
        self._path(path, shade, 3 if len(places) < 150 else 2, f' stroke-linecap="{cap}"')

    def _line(self, series: Series) -> None:
        self._stroke(self._places(series), series)

    def _stroke(self, places: list[tuple[float, float]], series: Series) -> None:
        lines = [one for one in self.panel.series if one.mark == "line"]
        dash = DASHES[_place(series, lines) % len(DASHES)]
        if path := "L".join(f"{x:.1f} {y:.1f}" for x, y in places):
            self._path(f"M{path}", self._shade(series), 1.2, f' stroke-dasharray="{dash}"')

    def _box(self, series: Series) -> None:
        if len(series.y) < 5 or not math.isfinite(sum(series.y)):
            return
        x = self._x(_place(series, self.boxes))
        half = min(18.0, (self._x(1) - self._x(0)) * 0.3)
        low, lower, median, upper, high, *outliers = map(self._y, series.y)
        self._rect(x - half, upper, 2 * half, lower - upper, SHADES[0])
        path = f"M{x:.1f} {low:.1f}V{lower:.1f}M{x:.1f} {upper:.1f}V{high:.1f}"
        for level, reach in ((low, half / 2), (median, half), (high, half / 2)):
            path += f"M{x - reach:.1f} {level:.1f}h{2 * reach:.1f}"
        self._path(path, "#222", 0.9)
        self._dots([(x, y) for y in outliers], series)

    # Axes and key

    def _axes(self, edge: float, base: float) -> None:
        path = f"M{self.left:.2f} {self.top:.2f}V{self.bottom:.2f}H{self.right:.2f}"
        for value, label in self.ys.ticks:
            path += f"M{self.left:.2f} {self._y(value):.2f}h-2.5"
            self._text(self.left - 4, self._y(value) + 2.45, label, "end")
        every = math.ceil(len(self.categories) * 8 / (self.right - self.left)) or 1
        for value, label in list(enumerate(self.categories))[::every] or self.xs.ticks:
            x = self._x(value)
            path += f"M{x:.2f} {self.bottom:.2f}v2.5"
            if self.slanted:
                self._text(x + 2, self.bottom + 8, shortened(label, 18), "end", turn=-45)
            else:
                self._text(x, self.bottom + 10, label)
        self._path(path, "#444", 0.5)
        room = int((self.right - self.left) / LETTER)
        self._text((self.left + self.right) / 2, base, shortened(self.panel.x_label, room))
        label = shortened(self.panel.y_label, int((self.bottom - self.top + 30) / LETTER))
        self._text(edge + 8, (self.top + self.bottom) / 2, label, turn=-90)

    @staticmethod
    def _key_lines(series: list[Series], room: float) -> list[list[tuple[float, Series]]]:
        lines: list[list[tuple[float, Series]]] = []
        used = room
        for one in series:
            needed = 22 + len(shortened(one.label, 40)) * LETTER
            if used + needed > room:
                lines.append([])
                used = 0
            lines[-1].append((used, one))
            used += needed
        return lines

    def _key(self, lines: list[list[tuple[float, Series]]], top: float) -> None:
        for row, line in enumerate(lines):
            for offset, one in line:
                x, y = self.left + offset, top + 9 * row
                if one.mark == "line":
                    self._stroke([(x, y - 2.5), (x + 11, y - 2.5)], one)
                elif one.mark == "points":
                    self._dots([(x + 7, y - 2.5)], one)
                else:
                    self._rect(x + 3, y - 5, 8, 5, self._shade(one))
                self._text(x + 14, y, shortened(one.label, 40), "start")

    # SVG

    def _rect(self, x: float, y: float, width: float, height: float, shade: str) -> None:
        self.parts.append(
            f'<rect x="{x:.2f}" y="{y:.3f}" width="{width:.2f}" height="{height:.3f}" '
            f'fill="{shade}"/>'
        )

    def _path(self, path: str, shade: str, width: float, extra: str = "") -> None:
        if path:
            self.parts.append(
                f'<path d="{path}" fill="none" stroke="{shade}" stroke-width="{width}"{extra}/>'
            )

    def _text(
        self, x: float, y: float, text: str, anchor: str = "middle", extra: str = "", turn: int = 0
    ) -> None:
        if turn:
            extra += f' transform="rotate({turn} {x:.2f} {y:.2f})"'
        if text:
            self.parts.append(
                f'<text x="{x:.2f}" y="{y:.2f}" text-anchor="{anchor}"{extra}>{escape(text)}</text>'
            )


def _place(series: Series, among: list[Series]) -> int:
    """By identity, since two series may hold equal values."""
    return next(place for place, one in enumerate(among) if one is series)
