"""A report as a reader sees it: pages, and headings, text, tables and figures in reading order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from grader.model.findings import Location

Box = tuple[float, float, float, float]
"""Left, top, right, bottom, in points from the top left corner of the page as it is displayed."""


class Role(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    CAPTION = "caption"
    LISTING = "listing"  # code or a tool's output, with its line breaks
    TABLE = "table"
    PICTURE = "picture"  # a raster image
    DRAWING = "drawing"  # a region of vector graphics, with its axis text


@dataclass(frozen=True)
class Cell:
    """A cell that spans several rows or columns is repeated in each."""

    text: str
    box: Box | None = None


@dataclass(frozen=True, eq=False)
class Block:
    """One part of a report. `page` counts from 1.

    `page` and `box` are None only in a Word file that could not be laid out, or for a block that
    was not found in its layout. A drawing's `text` is the text inside it.
    """

    role: Role
    text: str = ""
    page: int | None = None
    box: Box | None = None
    level: int = 0  # of a heading: 1 is the most prominent
    rows: tuple[tuple[Cell, ...], ...] = ()  # of a table: all of one length, headers included
    image: bytes = field(default=b"", repr=False)  # a Word picture's file; otherwise see the PDF
    scanned: bool = False  # the text comes from OCR, so it may earn a mark but never lose one

    @property
    def is_figure(self) -> bool:
        return self.role in (Role.PICTURE, Role.DRAWING)


@dataclass(frozen=True)
class Page:
    """The size as displayed, in points."""

    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Report:
    """`pdf` is the file itself, or a Word file as laid out. Without it there are no `pages`."""

    path: str
    blocks: tuple[Block, ...]
    pages: tuple[Page, ...] = ()
    pdf: bytes | None = field(default=None, repr=False)
    doubt: str = ""  # why some of what a reader sees may not have been read
    from_word: bool = False
    saved_pages: int | None = None  # the count that Word noted, which LibreOffice's may differ from

    @property
    def confident(self) -> bool:
        """Whether what was not found is really not there."""
        return not self.doubt

    def locate(self, block: Block, box: Box | None = None) -> Location:
        detail = "" if block.page else f"part {self.position(block) + 1}, a {block.role}"
        return Location(self.path, detail, block.page, box or block.box)

    def position(self, block: Block) -> int:
        return self._positions[block]

    def headings_over(self, block: Block) -> tuple[Block, ...]:
        """The heading that a block is under, then the one that that is under, and so on."""
        return self._outline[block]

    @cached_property
    def _positions(self) -> dict[Block, int]:
        return {block: at for at, block in enumerate(self.blocks)}

    @cached_property
    def _outline(self) -> dict[Block, tuple[Block, ...]]:
        outline: dict[Block, tuple[Block, ...]] = {}
        over: tuple[Block, ...] = ()
        for block in self.blocks:
            outline[block] = over
            if block.role is Role.HEADING:
                outline[block] = tuple(heading for heading in over if heading.level < block.level)
                over = (block, *outline[block])
        return outline

    def caption_of(self, block: Block) -> Block | None:
        """The caption of a table or figure. Figures that follow one another share one."""
        if sure_side := self._side_in_run(block):
            return self._at(self.position(block) + sure_side)
        found = []
        for side in (1, -1) if block.is_figure else (-1, 1):  # the usual side first
            at = self.position(block) + side
            while block.is_figure and (next_to := self._at(at)) and next_to.is_figure:
                at += side
            caption, beyond = self._at(at), self._at(at + side)
            if caption and caption.role is Role.CAPTION and _may_caption(caption, block):
                # Between two tables, a caption belongs to the nearer, or else to the one below it.
                is_usual = (side > 0) == block.is_figure
                reach = _distance(self.blocks[at - side], caption) + (-3 if is_usual else 3)
                if not (
                    beyond and beyond.role is block.role and _distance(beyond, caption) < reach
                ):
                    found.append(caption)
        return min(found, key=lambda caption: _distance(block, caption), default=None)

    def _side_in_run(self, table: Block) -> int:
        """Where tables and captions alternate, the one that comes first settles every pair."""

        def reach(side: int) -> int:
            at = start = self.position(table)
            while (next_to := self._at(at + side)) and next_to.page == table.page:
                is_caption = next_to.role is Role.CAPTION and _may_caption(next_to, table)
                if not (next_to.rows if (at - start) % 2 else is_caption):
                    break
                at += side
            return abs(at - start)

        return reach(1) % 2 - reach(-1) % 2 if table.rows else 0

    def _at(self, position: int) -> Block | None:
        return self.blocks[position] if 0 <= position < len(self.blocks) else None


def _may_caption(caption: Block, block: Block) -> bool:
    """A picture may be a screenshot of a table."""
    return block.role is Role.PICTURE or caption.text.lower().startswith("tab") != block.is_figure


def _distance(one: Block, other: Block) -> float:
    if one.box is None or other.box is None:
        return 0.0
    if one.page != other.page:
        return float("inf")
    return max(one.box[1] - other.box[3], other.box[1] - one.box[3], 0.0)


def enclosing(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
