"""Give the blocks of a Word file their pages and boxes, by finding them in its layout."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from grader.model.errors import Unreadable
from grader.model.report import Block, Box, Cell, Page, Report, Role, enclosing
from grader.readers.report.layout import arrange
from grader.readers.report.lines import PageContent, area, overlap
from grader.readers.report.office import lay_out
from grader.readers.report.pdf import read_pages

_ENDS = 24  # letters at each end of a passage that are enough to find it


def placed(report: Report, data: bytes) -> Report:
    """The report on pages or, without a layout, with no boxes at all."""
    pdf = lay_out(data)
    try:
        pages = read_pages(pdf) if pdf else []
    except Unreadable:
        pages = []
    if not pages:
        return replace(report, blocks=tuple(replace(block, box=None) for block in report.blocks))
    finder = _Finder(pages)
    blocks = [finder.place(block) for block in report.blocks]
    if any(block.role is Role.DRAWING for block in blocks):
        blocks = list(_with_drawn_parts(blocks, arrange(pages)))
    sizes = tuple(Page(page.width, page.height) for page in pages)
    return replace(report, blocks=tuple(blocks), pages=sizes, pdf=pdf)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


class _Finder:
    """Looks for each block after the one before it. LibreOffice writes text in that order."""

    def __init__(self, pages: list[PageContent]) -> None:
        self._words = [(at, word) for at, page in enumerate(pages, 1) for word in page.words]
        spelt = [_letters(word.text) for _, word in self._words]
        self._text, self._starts = "".join(spelt), [0, *accumulate(map(len, spelt))]
        self._breaks = set(self._starts)
        self._pictures = [(at, box) for at, page in enumerate(pages, 1) for box in page.pictures]
        self._at = 0

    def place(self, block: Block) -> Block:
        if block.is_figure:
            page, box = self._picture(block.box) if block.image and block.box else (None, None)
        elif block.rows:
            return self._table(block)
        else:
            page, box = self._passage(block.text)
        return replace(block, page=page, box=box)

    def _table(self, table: Block) -> Block:
        found: dict[int, tuple[int | None, Box | None]] = {}
        for cell in (cell for row in table.rows for cell in row):
            if id(cell) not in found:  # a merged cell is one object in several places
                found[id(cell)] = self._passage(cell.text)
        page = next((page for page, _ in found.values() if page), None)
        boxes = {key: box for key, (on, box) in found.items() if box and on == page}
        rows = tuple(tuple(Cell(c.text, boxes.get(id(c))) for c in row) for row in table.rows)
        return replace(table, rows=rows, page=page, box=enclosing(boxes.values()) if page else None)

    def _picture(self, size: Box) -> tuple[int | None, Box | None]:
        for page, box in self._pictures:
            fits = abs(box[2] - box[0] - size[2]) < 3 or abs(box[3] - box[1] - size[3]) < 3
            if fits or not area(size):
                self._pictures.remove((page, box))
                return page, box
        return None, None

    def _passage(self, text: str) -> tuple[int | None, Box | None]:
        wanted = _letters(text)
        start = self._text.find(wanted[:_ENDS], self._at) if wanted else -1
        while start >= 0 and start not in self._breaks:
            start = self._text.find(wanted[:_ENDS], start + 1)
        # A short text that is only found far ahead is some other use of the same words.
        if start < 0 or (len(wanted) < _ENDS and start > self._at + 2000):
            return None, None
        tail = wanted[-_ENDS:]
        end = self._text.find(tail, start + len(wanted) - len(tail), start + len(wanted) + 500)
        self._at = end + len(tail) if end >= 0 else start + min(len(wanted), _ENDS)
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, self._at - 1))
        page = self._words[first][0]
        return page, enclosing(w.box for on, w in self._words[first : last + 1] if on == page)


def _with_drawn_parts(blocks: list[Block], seen: list[Block]) -> Iterator[Block]:
    """Charts and pasted spreadsheets can only be read as they were drawn on the page."""

    def is_known(part: Block) -> bool:
        own = part.box or (0, 0, 0, 0)
        boxes = [block.box for block in blocks if block.box and block.page == part.page]
        return sum(area(overlap(box, own)) for box in boxes) > 0.3 * area(own)

    def position(block: Block) -> tuple[int, float]:
        return block.page or 0, block.box[1] if block.box else 0

    waiting = [part for part in seen if (part.is_figure or part.rows) and not is_known(part)]
    if not waiting:
        yield from blocks
        return
    for block in blocks:
        while waiting and position(waiting[0]) < position(block):
            yield waiting.pop(0)
        if block.role is not Role.DRAWING:
            yield block
    yield from waiting
