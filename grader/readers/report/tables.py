"""Tables from lines of text. Alignment finds them; rules, where there are any, refine them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from grader.model.report import Cell, enclosing
from grader.readers.report.lines import Line, PageContent, centre
from grader.readers.report.text import is_caption, is_monospaced, is_number, join_lines

Rows = tuple[tuple[Cell, ...], ...]
Extent = tuple[float, float]


@dataclass(frozen=True, eq=False)
class _Row:
    """A line of text cut into cells, or `depth` interleaved lines."""

    line: Line
    cells: list[Line]
    depth: int = 1

    @property
    def has_figures(self) -> bool:
        return any(is_number(cell.words[0].text) for cell in self.cells[1:])


def find_tables(lines: list[Line], page: PageContent) -> Iterator[tuple[int, int, Rows]]:
    """Each table among the lines of one column: where it starts and stops, and its rows."""
    rows = list(_banded([_Row(line, _cells(line, page)) for line in lines]))
    starts = [0, *accumulate(row.depth for row in rows)]
    floor = at = 0
    while at < len(rows):
        if not rows[at].has_figures or is_caption(lines[at].text):
            at += 1
            continue
        stop = _end_of_body(rows, at)
        columns = _columns([row for row in rows[at:stop] if row.has_figures])
        margin = [
            _extent(c) for row in rows[at:stop] for c in row.cells if c.box[2] < columns[0][0]
        ]
        if margin:  # labels that span rows may share a line with no figure
            columns.insert(0, (min(left for left, _ in margin), max(right for _, right in margin)))
        start = _start_of_header(rows, at, floor, columns, page)
        if len(columns) > 1 and sum(len(row.cells) > 1 for row in rows[start:stop]) > 1:
            while stop < len(rows) and _wraps_below(rows[stop], rows[stop - 1], columns):
                stop += 1
            at -= at > start and _wraps_above(rows[at - 1], rows[at], columns)
            body = _body(rows[at:stop], columns, page)
            table = [*_header(rows[start:at], columns, page), *body]
            yield starts[start], starts[stop], tuple(tuple(map(_cell, row)) for row in table)
            floor = stop
        at = stop


def _banded(rows: list[_Row]) -> Iterator[_Row]:
    """A wrapped cell that is centred in its row puts its lines between those of its neighbours."""
    bands: list[list[_Row]] = []
    for row in rows:
        last = bands[-1][-1] if bands else None
        is_one = last and (_gap(last, row) < -0.12 or _has_wrapped_sign(last, row))
        if last and is_one and not any(cell.is_prose for cell in last.cells + row.cells):
            bands[-1].append(row)
        else:
            bands.append([row])
    for band in bands:
        cells = [cell for row in band for cell in row.cells]
        columns = _union(list(map(_extent, cells)))
        stacks = [[cell for cell in cells if _under(cell, [column])] for column in columns]
        # Two figures in a column are two rows, with a label between them that spans both.
        if not band[1:] or any(sum(is_number(c.text) for c in stack) > 1 for stack in stacks):
            yield from band
            continue
        joined = [Line(tuple(word for cell in stack for word in cell.words)) for stack in stacks]
        yield _Row(Line(tuple(word for cell in joined for word in cell.words)), joined, len(band))


def _has_wrapped_sign(upper: _Row, lower: _Row) -> bool:
    """In a narrow column, the per cent sign drops below its figure."""
    signs = [_extent(cell) for cell in lower.cells if cell.text == "%"]
    return any(is_number(cell.text) and _under(cell, signs) for cell in upper.cells)


def _cell(parts: list[Line]) -> Cell:
    parts = sorted(parts, key=lambda part: (round(part.baseline), part.box[0]))
    box = enclosing(part.box for part in parts) if parts else None
    return Cell(join_lines([word.text for part in parts for word in part.words]), box)


def _cells(line: Line, page: PageContent) -> list[Line]:
    """Cut at wide gaps, at rules, and between the numbers that end a typed or tight row."""
    starts = {span.words[0] for span in line.spans}
    if line.is_prose and len(starts) == 1:
        return [line]
    figures = []
    for word in reversed(line.words):
        if is_number(word.text) and not word.text.endswith((".", ",")) and word.text[0] != "(":
            figures.append(word)
        elif word.text != "%":
            break
    if len(figures) > 1:
        # Where there are wide gaps, a number before one is part of a label such as "Field 1".
        is_label = figures[-1].text.isdecimal() and figures[-2] in starts
        starts.update(figures[:-1] if is_label else figures)
    top, bottom = line.box[1], line.box[3]
    breaks = [
        after in starts
        or page.is_ruled((before.box[2] - 1, top, after.box[0] + 1, bottom), upright=True)
        for before, after in pairwise(line.words)
    ]
    cells = [cell for cell in line.split(breaks) if cell.text != "|"]
    return cells or [line]


def _gap(upper: _Row, lower: _Row) -> float:
    """The space between two lines, in font sizes."""
    return (lower.line.box[1] - upper.line.box[3]) / min(lower.line.size, upper.line.size)


def _end_of_body(rows: list[_Row], first: int) -> int:
    """Rows of figures go on, with a few lines of labels between them, while their columns do."""
    last, columns = first, _columns([rows[first]])
    for at in range(first + 1, len(rows)):
        row = rows[at]
        if _gap(rows[at - 1], row) > 3 or at - last > 4 or is_caption(row.line.text):
            break
        if not row.has_figures:
            if len(row.cells) > 1 and any(_under(cell, columns[1:]) for cell in row.cells[1:]):
                if at == last + 1 == first + 1 and _gap(rows[at - 1], row) < 0.6:
                    continue  # the line before was a heading that starts with a number
                if not any(len(cell.text) < 4 for cell in row.cells):
                    break  # the header of another table
            elif row.line.is_prose or row.line.size > 1.1 * rows[last].line.size:
                break
            continue
        joined = _union([*columns, *(_extent(cell) for cell in row.cells)])
        if len(joined) < min(len(columns), len(row.cells)) or len(joined) > len(columns) + 2:
            break
        last, columns = at, joined
    return last + 1


def _start_of_header(
    rows: list[_Row], first: int, floor: int, columns: list[Extent], page: PageContent
) -> int:
    start = first
    for at in range(first - 1, max(floor, first - 7) - 1, -1):
        row, below = rows[at], rows[at + 1]
        if _gap(row, below) > 3 or is_caption(row.line.text):
            break
        if len(row.cells) > 1:
            if row.line.size > 1.3 * rows[first].line.size or row.cells[-1].is_prose:
                break
            if _extent(row.cells[-1])[1] > columns[0][1]:
                start = at
            continue
        if row.line.is_prose or row.line.text.endswith((".", ":")):
            break
        if row.line.size > 1.1 * rows[first].line.size:
            break
        # A lone cell is part of the header if it is over the figures, or interleaved with it.
        if (row.line.box[0] > columns[0][1] and _gap(row, below) < 1.5) or _gap(row, below) < 0:
            start = at
        elif start < first and _extent(row.line)[1] > columns[0][1]:
            break
    return start


def _extent(cell: Line) -> Extent:
    return cell.box[0], cell.box[2]


def _union(extents: list[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for left, right in sorted(extents):
        if merged and left < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _columns(rows: list[_Row]) -> list[Extent]:
    """Where the columns lie."""
    if len({len(row.cells) for row in rows}) == 1 and len(rows) > 1:
        # Typed rows need not line up, so equal rows are matched cell by cell.
        by_column = [
            [_extent(cell) for cell in cells]
            for cells in zip(*(r.cells for r in rows), strict=True)
        ]
        return [(min(e[0] for e in column), max(e[1] for e in column)) for column in by_column]
    return _union([_extent(cell) for row in rows for cell in row.cells])


def _under(cell: Line, columns: list[Extent]) -> list[int]:
    left, right = _extent(cell)
    return [at for at, column in enumerate(columns) if left < column[1] and column[0] < right]


def _nearest(cell: Line, columns: list[Extent]) -> int:
    left, right = _extent(cell)
    return min(
        range(len(columns)), key=lambda at: max(columns[at][0] - right, left - columns[at][1])
    )


def _placed(row: _Row, columns: list[Extent]) -> list[list[Line]]:
    if len(row.cells) == len(columns):
        return [[cell] for cell in row.cells]
    placed: list[list[Line]] = [[] for _ in columns]
    for cell in row.cells:
        placed[_nearest(cell, columns)].append(cell)
    return placed


def _is_label(row: _Row, columns: list[Extent]) -> bool:
    return len(row.cells) == 1 and row.line.box[2] < columns[1][0]


def _wraps_below(row: _Row, last: _Row, columns: list[Extent]) -> bool:
    return _is_label(row, columns) and _gap(last, row) < 0.4 and not is_caption(row.line.text)


def _wraps_above(row: _Row, first: _Row, columns: list[Extent]) -> bool:
    return _is_label(row, columns) and _gap(row, first) < 1.2


def _is_ruled_between(upper: Line, lower: Line, column: Extent, page: PageContent) -> bool:
    box = (column[0], upper.baseline + 1, column[1], lower.box[1] + 0.2 * lower.size)
    return page.is_ruled(box, upright=False)


def _body(rows: list[_Row], columns: list[Extent], page: PageContent) -> list[list[list[Line]]]:
    """One table row for each line of figures, with the wrapped lines of its label."""
    anchors = [row for row in rows if row.has_figures]
    if len(columns) > 1 and is_number(anchors[0].cells[0].text):
        anchors = [row for row in rows if row.has_figures or is_number(row.cells[-1].text)]
    placed = {row: _placed(row, columns) for row in rows}
    steps = [lower.line.baseline - upper.line.baseline for upper, lower in pairwise(anchors)]
    fully_ruled = len(anchors) > 1 and all(
        _is_ruled_between(upper.line, lower.line, columns[-1], page)
        for upper, lower in pairwise(anchors)
    )
    for row in rows:
        if row in anchors:
            continue
        above = [anchor for anchor in anchors if anchor.line.baseline < row.line.baseline]
        reach = {}
        for anchor in [*above[-1:], *anchors[len(above) : len(above) + 1]]:
            upper, lower = sorted([anchor.line, row.line], key=lambda line: line.baseline)
            step = lower.baseline - upper.baseline
            if not _is_ruled_between(upper, lower, _extent(row.cells[0]), page) and (
                fully_ruled or step < max(0.92 * min(steps, default=0), row.line.size)
            ):
                reach[anchor] = step
        # A label midway between two rows that have none of their own spans both.
        owners = [anchor for anchor, step in reach.items() if step < min(reach.values()) + 1]
        column = _nearest(row.cells[0], columns)
        if any(placed[owner][column] for owner in owners):
            owners = owners[:1]
        for owner in owners:
            for cell, more in zip(placed[owner], placed[row], strict=True):
                cell += more
        if owners:
            del placed[row]
    return list(placed.values())


def _header(rows: list[_Row], columns: list[Extent], page: PageContent) -> list[list[list[Line]]]:
    """Header rows, top first. Wrapped lines are joined, and a spanning cell is repeated."""
    is_ragged = any(left[1] > right[0] for left, right in pairwise(columns))
    if is_ragged and rows and len(rows[-1].cells) == len(columns) - 1:
        return [[[], *([cell] for cell in rows[-1].cells)]]
    header: list[list[list[Line]]] = []
    spanned = False
    for at in reversed(range(len(rows))):
        row = _split_over(rows[at], columns)
        placed = _placed(row, columns)
        below = [_cell(cell).text.lower() for cell in header[0]] if header else []
        is_apart = bool(header) and _is_ruled_between(
            row.line, rows[at + 1].line, _extent(row.cells[-1]), page
        )
        spread = _spread(row, columns, below, is_apart, page)
        if (
            header
            and not is_apart
            and bool(spread) == spanned
            and not (spanned and spread != header[0])
        ):
            for cell, more in zip(header[0], spread or placed, strict=True):
                cell += more
        else:
            header.insert(0, spread or placed)
            spanned = bool(spread)
    return header


def _split_over(row: _Row, columns: list[Extent]) -> _Row:
    """Headings set as close as words are, as in a console's output, are cut by their columns."""
    words = [Line((word,)) for word in row.line.words]
    is_typed = is_monospaced(row.line.words[0].font)
    if is_typed and len(row.cells) < len(columns) - 1 <= len(words) <= len(columns):
        under = [_under(word, columns) for word in words]
        if under == [[at] for at in range(len(columns) - len(words), len(columns))]:
            return _Row(row.line, words)
    return row


def _spread(
    row: _Row, columns: list[Extent], below: list[str], is_apart: bool, page: PageContent
) -> list[list[Line]] | None:
    """The row with each cell repeated over the columns that it spans, if any spans several.

    `is_apart` says that a rule runs under it, so it is not the first line of wrapped headings.
    """
    first = next((at for at, text in enumerate(below) if at and text), 1)
    cells = [cell for cell in row.cells if cell.box[2] > columns[first - 1][1] + cell.size]
    if cells and _nearest(cells[0], columns) < first and len(cells) > 1:
        cells = cells[1:]
    count = len(columns) - first
    if not cells or len(cells) >= count:
        return None
    corner = _placed(_Row(row.line, [c for c in row.cells if c not in cells]), columns)[:first]
    width = count // len(cells)
    if len(cells) > 1 and below[first:] and below[first:] == below[first:][:width] * len(cells):
        return [*corner, *([cell] for cell in cells for _ in range(width))]
    if all(_is_over_one(cell, columns, page) for cell in cells):
        if not is_apart or _nearest(cells[0], columns) != first:
            return None
        starts = [_nearest(cell, columns) for cell in cells]  # each is set at its span's left
        return [
            *corner,
            *([cells[bisect_right(starts, at) - 1]] for at in range(first, len(columns))),
        ]
    owners = [
        min(cells, key=lambda cell: abs(centre(cell.box) - (left + right) / 2))
        for left, right in columns[first:]
    ]
    return [*corner, *([owner] for owner in owners)]


def _is_over_one(cell: Line, columns: list[Extent], page: PageContent) -> bool:
    """Whether a heading lines up with one column: on its left, its right or its middle."""
    under = _under(cell, columns)
    if len(under) > 1:
        return False
    at = _nearest(cell, columns)
    (left, right), (start, end) = _extent(cell), columns[at]
    offsets = (left - start, right - end, (left + right - start - end) / 2)
    return min(map(abs, offsets)) < 0.4 * cell.size or all(
        page.is_ruled((a, cell.box[1], b, cell.box[3]), upright=True)
        for a, b in [(columns[at - 1][1], left), *((right, c[0]) for c in columns[at + 1 :][:1])]
    )
