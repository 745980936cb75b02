"""Labelled numbers in tables whose headings may be numbers, and whose cells may hold several."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from grader.model.findings import Location
from grader.readers.answers.figures import Grid, Labelled, figures_in_grid, printed
from grader.readers.answers.statements import (
    Statement,
    bare_values,
    statements,
    unwrapped,
    vague_value,
    value,
)

_HEADING = "§"  # put before a heading with digits in it, so that it reads as a word
_QUANTILES = {0: "min", 0.25: "Q1", 0.5: "median", 0.75: "Q3", 1: "max"}
_INDEX_NAMES = re.compile(r"|x|index|unnamed: 0|\.\.\.1|#|no\.?", re.IGNORECASE)


def figures_in_table(
    grid: Grid,
    where: Location,
    context: Sequence[str] = (),
    categories: Set[float] = frozenset(),
    places: Sequence[Sequence[Location]] | None = None,
) -> Iterator[Labelled]:
    """Every number in a grid. A row or column of just the `categories` is taken as headings."""
    cells = [[unwrapped(cell[:300]).strip() for cell in row] for row in grid]
    _mark_headings(cells, categories)
    # `figures_in_grid` works out the labels, with each cell's numbers standing in as their index.
    contents: list[list[Statement]] = []
    for number, row in enumerate(cells):
        for column, cell in enumerate(row):
            in_body = number and column and not cell.startswith(_HEADING)
            if found := _numbers_in(cell) or (vague_value(cell) if in_body else []):
                row[column] = f"cell: {len(contents)}" if found[0].label else str(len(contents))
                contents.append(found)
            elif any(map(str.isdigit, cell)):
                row[column] = _HEADING + re.sub(r"[:=]|->", " ", cell.removeprefix(_HEADING))
    for figure in figures_in_grid(cells, where, context, places):
        labels = [label.removeprefix(_HEADING) for label in figure.labels if label != "cell"]
        titles = tuple(title.removeprefix(_HEADING) for title in figure.context)
        for each in contents[int(figure.number.value)]:
            own = [each.label.strip()] if each.label else []
            yield replace(figure, number=each.number, labels=(*own, *labels), context=titles)


def quantile_names(cells: Sequence[str]) -> dict[str, str]:
    """What headings such as `25%` and `0.75` mean, if all the numbers among these are such."""
    numbers = {cell: number for cell in cells if (number := printed(cell))}
    shares = {cell: n.value / (100 if n.percent else 1) for cell, n in numbers.items()}
    if {0.25, 0.75} <= set(shares.values()) <= set(_QUANTILES):
        return {cell: _QUANTILES[share] for cell, share in shares.items()}
    return {}


def _numbers_in(cell: str) -> list[Statement]:
    if cell.startswith(_HEADING) or not any(map(str.isdigit, cell)):
        return []
    if re.fullmatch(r"\([\d.,]+\)", cell):  # a negative in accounts, or an aside
        return vague_value(cell)
    if number := value(cell):
        return [Statement("", number)]
    if re.fullmatch(r"\d+\s?(% ?)?(CI|NN|sd|Qu\.?)|\[\d*,\d*\]|\[0\.025|0\.975\]", cell, re.I):
        return []
    return bare_values(cell) or [each for each in statements(cell) if not each.in_prose]


def _mark_headings(cells: list[list[str]], categories: Set[float]) -> None:
    for row in cells[:-1][:3]:
        if names := _headings(row, categories):
            row[:] = [names.get(cell, cell) for cell in row]
            break
    body = [row for row in cells if len(row) > 1 and any(map(_numbers_in, row[1:]))]
    if not body:
        return
    first = [row[0] for row in body]
    above = cells[cells.index(body[0]) - 1] if body[0] is not cells[0] else None
    is_index = bool(above and _INDEX_NAMES.fullmatch(above[0])) and _counts_up(first)
    for column in (1, 0) if is_index and min(map(len, body)) > 2 else (0,):
        names = _headings([row[column] for row in body], categories)
        worded = column == 1 and not any(value(row[1]) for row in body)
        if names or worded:
            for row in body:
                row[column] = names.get(row[column], row[column])
                row[:column] = [""] * column
            return
    if is_index:
        for row in body:
            row[0] = ""


def _headings(line: Sequence[str], categories: Set[float]) -> dict[str, str]:
    numbers = [(cell, number.value) for cell in line if (number := printed(cell))]
    if numbers and sorted(number for _, number in numbers) == sorted(categories):
        return {cell: f"{_HEADING}{number:.15g}" for cell, number in numbers}
    return quantile_names(line)


def _counts_up(cells: Sequence[str]) -> bool:
    return any(list(cells) == [str(n + start) for n in range(len(cells))] for start in (0, 1))
