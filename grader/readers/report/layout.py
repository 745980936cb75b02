"""From words and marks on pages to blocks in reading order."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from grader.model.report import Block, Box, Cell, Role, enclosing
from grader.readers.report.drawings import find_drawings
from grader.readers.report.lines import Line, PageContent, area, centre, distance, lines_of
from grader.readers.report.paragraphs import BodyStyle, paragraphs
from grader.readers.report.tables import find_tables
from grader.readers.report.text import is_caption, is_number

_PAGE_NUMBER = re.compile(r"(?i)[-–—\s]*(page\s*)?(\d{1,3}|[ivx]{1,4})(\s*(/|of)\s*\d+)?[-–—\s]*")


@dataclass(frozen=True)
class _Column:
    lines: list[Line]
    figures: list[Block]


def arrange(pages: Sequence[PageContent]) -> list[Block]:
    """The blocks of a document. Sets the `doubt` of a page that holds text it could not read."""
    lines = _without_furniture(pages, [lines_of(page.words) for page in pages])
    style = BodyStyle.of(lines)
    blocks: list[Block] = []
    for number, (page, on_page) in enumerate(zip(pages, lines, strict=True), 1):
        found = [
            replace(block, page=number, scanned=page.scanned and not block.is_figure)
            for block in _page_blocks(page, on_page, style)
        ]
        if blocks and found:
            found[0] = _continued(blocks[-1], found[0])
        blocks += found
    return blocks


def _page_blocks(page: PageContent, lines: list[Line], style: BodyStyle) -> Iterator[Block]:
    spans = [span for line in lines for span in line.spans]
    drawings, strays = find_drawings(page, spans, style.is_body)
    labels = {word for drawing in drawings for label in drawing.labels for word in label.words}
    if strays > 40:
        page.doubt = page.doubt or "has text that is drawn as shapes"
    if sum(word not in labels for word in page.turned) > 30:
        page.doubt = page.doubt or "has text that runs sideways"
    figures = [Block(Role.PICTURE, box=box) for box in _whole_pictures(page)]
    for drawing in drawings:
        ordered = sorted(drawing.labels, key=lambda label: (round(label.box[1]), label.box[0]))
        role = Role.PICTURE if page.scanned else Role.DRAWING
        figures.append(Block(role, "\n".join(label.text for label in ordered), box=drawing.box))
    spans = [span for span in spans if span.words[0] not in labels]
    boxes = list(map(_box, figures))
    for column in _columns(page, spans, figures):
        found, at = list(column.figures), 0
        for start, stop, rows in find_tables(column.lines, page):
            found += paragraphs(column.lines[at:start], style, boxes)
            box = enclosing(line.box for line in column.lines[start:stop])
            found.append(Block(Role.TABLE, rows=rows, box=box))
            at = stop
        found += paragraphs(column.lines[at:], style, boxes)
        yield from sorted(found, key=lambda block: (round(_box(block)[1] / 4), _box(block)[0]))


def _box(block: Block) -> Box:
    assert block.box
    return block.box


def _whole_pictures(page: PageContent) -> list[Box]:
    """Printer drivers cut a picture into strips, and a page's background is not a picture."""
    whole: list[Box] = []
    for box in sorted(page.pictures, key=lambda box: (round(box[0]), box[1])):
        last = whole[-1] if whole else None
        is_strip = box[3] - box[1] < (box[2] - box[0]) / 4
        if last and is_strip and distance(last, box) < 0.5 and abs(last[2] - box[2]) < 1:
            whole[-1] = enclosing([last, box])
        elif page.scanned or area(box) < 0.9 * page.width * page.height:
            whole.append(box)
    return [box for box in whole if min(box[2] - box[0], box[3] - box[1]) >= 16]


def _columns(page: PageContent, spans: list[Line], figures: list[Block]) -> Iterator[_Column]:
    """Left then right, between whatever runs across both."""

    def column(chosen: Iterable[Line | Block]) -> _Column:
        things = list(chosen)
        words = (word for thing in things if isinstance(thing, Line) for word in thing.words)
        return _Column(lines_of(words), [thing for thing in things if isinstance(thing, Block)])

    def box(thing: Line | Block) -> Box:
        return thing.box or (0, 0, 0, 0)

    things: list[Line | Block] = sorted([*spans, *figures], key=lambda thing: box(thing)[1])
    gutter = _gutter(page, spans, figures)
    if gutter is None:
        yield column(things)
        return
    across = [box(thing) for thing in things if box(thing)[0] < gutter < box(thing)[2]]
    bands: list[tuple[bool, list[Line | Block]]] = []
    for thing in things:
        middle = (box(thing)[1] + box(thing)[3]) / 2
        is_across = any(top <= middle <= bottom for _, top, _, bottom in across)
        if not bands or bands[-1][0] != is_across:
            bands.append((is_across, []))
        bands[-1][1].append(thing)
    wide: list[Line | Block] = []
    for is_across, band in bands:
        # Rows of a wide table may happen to miss the gutter, but they hold no prose.
        if is_across or not any(isinstance(t, Block) or t.is_prose for t in band):
            wide += band
            continue
        yield column(wide)
        yield column(thing for thing in band if centre(box(thing)) < gutter)
        yield column(thing for thing in band if centre(box(thing)) >= gutter)
        wide = []
    yield column(wide)


def _gutter(page: PageContent, spans: list[Line], figures: list[Block]) -> float | None:
    """The middle of the page, if the prose keeps to one side of it or the other."""
    prose = [span.box for span in spans if span.is_prose]
    middle = page.width / 2
    starts = Counter(round(box[0]) for box in prose if abs(box[0] - middle) < 0.08 * page.width)
    if starts and starts.most_common(1)[0][1] >= 3:
        middle = starts.most_common(1)[0][0] - 3
    beside = sum(not box[0] < middle < box[2] for box in prose)
    return middle if beside >= 4 and beside > len(prose) / 2 else None


def _without_furniture(pages: Sequence[PageContent], lines: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and the headers and footers that repeat from page to page."""
    outer: list[tuple[int, Line, tuple[str, int]]] = []
    for number, (page, on_page) in enumerate(zip(pages, lines, strict=True), 1):
        for line in _outer_lines(page, on_page):
            own = {str(number + shift) for shift in (-2, -1, 0)}
            words = [word.text for word in line.words if word.text not in own]
            outer.append((number, line, (" ".join(words), round(line.baseline / 6))))
    repeats = Counter(key for _, _, key in outer)
    dropped = {
        line
        for _, line, key in outer
        if _PAGE_NUMBER.fullmatch(line.text)
        or (repeats[key] >= max(2, len(pages) - 2) and not _is_label(line.text))
    }
    return [[line for line in on_page if line not in dropped] for on_page in lines]


def _is_label(text: str) -> bool:
    """Captions and lead-ins repeat too, where pages are laid out alike."""
    return is_caption(text) or text.endswith(":")


def _outer_lines(page: PageContent, lines: list[Line]) -> Iterator[Line]:
    """Up to two lines in the top margin and two in the bottom one, set off from the rest."""
    for ordered, edge, depth in ((lines, 0, 0.14), (lines[::-1], page.height, 0.2)):
        for count in (1, 2):
            part, rest = ordered[:count], ordered[count : count + 1]
            if len(part) < count or abs(part[-1].baseline - edge) > depth * page.height:
                break
            last = part[-1]
            if not rest or abs(rest[0].baseline - last.baseline) > 1.7 * last.size:
                yield from part
                break


def _continued(before: Block, table: Block) -> Block:
    """The rest of a table that a page break cut gets the header of its first part."""
    if not (before.rows and table.rows and len(before.rows[0]) == len(table.rows[0])):
        return table

    def has_figures(row: tuple[Cell, ...]) -> bool:
        return any(is_number(cell.text) for cell in row[1:])

    if not has_figures(table.rows[0]):
        return table
    header = [tuple(Cell(c.text) for c in row) for row in before.rows if not has_figures(row)]
    return replace(table, rows=(*header, *table.rows))
