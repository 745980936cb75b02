"""Exhibits as HTML, for feedback, the model answer and the review page alike.

The style sheet that goes with them is `exhibits.css`.
"""

import re
from base64 import b64encode

from markupsafe import Markup

from grader.model.exhibits import Chart, Exhibit, Grid
from grader.render.charts import draw
from grader.render.text import printable

FULL_WIDTH = 493.0  # points between the margins of an A4 page
_NUMERIC = re.compile(r"[-−+<≤]?\s?[\d.,]+(e[-+]?\d+)?\s?%?|[-–—]?")


def to_html(exhibit: Exhibit, width: float = FULL_WIDTH, squeeze: float = 1) -> Markup:
    """`width`, in points, and `squeeze` size a chart, which is an SVG image in a `data:` URL."""
    if isinstance(exhibit, Chart):
        body = _chart(exhibit, width, squeeze)
    elif isinstance(exhibit, Grid):
        body = _grid(exhibit)
    elif exhibit.verbatim:
        body = Markup("<pre>{}</pre>").format(exhibit.text)
    else:
        body = _each("<p>{}</p>", re.split(r"\n\s*\n", exhibit.text.strip()))
    caption = Markup("<figcaption>{}</figcaption>").format(exhibit.caption)
    parts = [caption, body] if exhibit.caption else [body]
    figure = Markup('<figure class="{}">{}</figure>').format(exhibit.type, Markup().join(parts))
    return Markup(printable(str(figure)))


def _chart(chart: Chart, width: float, squeeze: float) -> Markup:
    image = b64encode(printable(draw(chart, width, squeeze)).encode()).decode()
    titles = "; ".join(panel.title for panel in chart.panels)
    return Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(titles, image)


def _grid(grid: Grid) -> Markup:
    widest = max(map(len, (grid.header, *grid.rows)))
    numeric = [
        all(_NUMERIC.fullmatch(str(row[column])) for row in grid.rows if column < len(row))
        for column in range(widest)
    ]

    def line(tag: str, cells: tuple[str, ...]) -> Markup:
        made = (
            Markup(f"<{tag}{' class=n' if right else ''}>{{}}</{tag}>").format(cell)
            for cell, right in zip(cells, numeric, strict=False)
        )
        return Markup("<tr>{}</tr>").format(Markup().join(made))

    head = Markup("<thead>{}</thead>").format(line("th", grid.header)) if grid.header else ""
    return Markup("<table{}>{}<tbody>{}</tbody></table>").format(
        " class=wide" if widest > 9 else "",
        head,
        Markup().join(line("td", row) for row in grid.rows),
    )


def _each(pattern: str, values: list[str]) -> Markup:
    return Markup().join(Markup(pattern).format(value) for value in values)
