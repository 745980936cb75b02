"""Words on a page, and the lines that they form."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from grader.model.report import Box, enclosing
from grader.readers.report.text import has_word

WIDE_GAP = 0.85  # in font sizes: wider than a space, even a stretched one
_SMALL_WORDS = {"the", "a", "of", "to", "in", "is", "are", "that", "for", "with", "which", "I"}


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    size: float
    font: str = ""
    bold: bool = False

    @property
    def baseline(self) -> float:
        return self.box[3] - 0.2 * self.size


@dataclass(frozen=True, eq=False)
class Line:
    """Words on one baseline, from left to right. Part of a line is a `Line` too."""

    words: tuple[Word, ...]

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def box(self) -> Box:
        return enclosing(word.box for word in self.words)

    @cached_property
    def size(self) -> float:
        return median_high(word.size for word in self.words)

    @cached_property
    def baseline(self) -> float:
        return median_high(word.baseline for word in self.words)

    @cached_property
    def is_prose(self) -> bool:
        return sum(has_word(word.text) for word in self.words) >= max(6, len(self.words) / 2)

    @cached_property
    def spans(self) -> list["Line"]:
        """The parts that wide gaps separate."""
        gaps = [after.box[0] - before.box[2] for before, after in pairwise(self.words)]
        # A justified line may have wide spaces, but then all of them are as wide.
        is_sentence = self.is_prose and any(word.text in _SMALL_WORDS for word in self.words)
        space = min(gaps) * 1.7 if is_sentence and min(gaps) < 1.5 * self.size else 0
        return self.split([gap > max(WIDE_GAP * self.size, space) for gap in gaps])

    def split(self, breaks: Sequence[bool]) -> list["Line"]:
        """`breaks` says, for each space in turn, whether to cut there."""
        cuts = [0, *(at + 1 for at, cut in enumerate(breaks) if cut), len(self.words)]
        return [Line(self.words[start:end]) for start, end in pairwise(cuts)]


@dataclass
class PageContent:
    """What is on a page. `backdrop` is the page without its text: one grey pixel a point."""

    width: float
    height: float
    words: list[Word]
    backdrop: NDArray[np.uint8]
    pictures: list[Box] = field(default_factory=list)
    turned: list[Word] = field(default_factory=list)  # text that does not run left to right
    scanned: bool = False
    doubt: str = ""

    def patch(self, box: Box) -> NDArray[np.uint8]:
        return self.backdrop[pixels(box)]

    def take_reading(self, words: list[Word]) -> None:
        """Add the words that OCR read on a scan, and wipe them so that only its figures remain."""
        for word in words:
            left, top, right, bottom = word.box
            if (patch := self.patch((left - 1, top - 1, right + 1, bottom + 1))).size:
                patch[:] = np.percentile(patch, 85 if np.median(patch) > 128 else 15)
        self.words += words
        if words:
            self.pictures = []

    def is_ruled(self, box: Box, *, upright: bool) -> bool:
        """Whether a rule, or the edge of a shaded cell, runs right across the box."""
        patch = self.patch(box).astype(np.int16)
        if min(patch.shape) < 1:
            return False
        steps = np.abs(np.diff(patch, axis=int(upright))) > 6
        return bool(steps.all(axis=int(not upright)).any())


def pixels(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(side)) for side in box)
    return slice(top, bottom), slice(left, right)


def centre(box: Box) -> float:
    return (box[0] + box[2]) / 2


def area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def overlap(one: Box, other: Box) -> Box:
    """The common part, which has no `area` if there is none."""
    return (
        max(one[0], other[0]),
        max(one[1], other[1]),
        min(one[2], other[2]),
        min(one[3], other[3]),
    )


def is_inside(inner: Box, outer: Box) -> bool:
    return area(overlap(inner, outer)) > area(inner) / 2


def distance(one: Box, other: Box) -> float:
    left, top, right, bottom = overlap(one, other)
    return max(left - right, top - bottom, 0)


def lines_of(words: Iterable[Word]) -> list[Line]:
    """Group words by baseline, top first, and join the pieces of a word that touch."""
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        if rows and _shares_line(rows[-1], word):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [Line(_joined(sorted(row, key=lambda word: word.box[0]))) for row in rows]


def _shares_line(row: list[Word], word: Word) -> bool:
    middle = row[len(row) // 2]
    small, large = sorted((word.size, middle.size))
    reach = 0.6 if small < 0.95 * large else 0.42  # small type may be raised or lowered
    return word.baseline - middle.baseline < reach * large


def _joined(pieces: list[Word]) -> tuple[Word, ...]:
    words = [pieces[0]]
    for piece in pieces[1:]:
        last = words[-1]
        gap = piece.box[0] - last.box[2]
        if piece.text == last.text and abs(piece.box[0] - last.box[0]) < 0.08 * piece.size:
            continue  # printed twice, to look bold
        is_tabbed = last.text[-3:].isalpha() and re.match(r"\d+[.,]\d", piece.text)
        if gap > 0.12 * piece.size or gap < -0.5 * piece.size or is_tabbed:
            words.append(piece)
        elif not (piece.size < 0.95 * last.size and piece.baseline < last.baseline - 1):
            # Raised footnote marks are left out, or 84.6 and note 1 would read as 84.61.
            box = enclosing([last.box, piece.box])
            words[-1] = replace(last, text=last.text + piece.text, box=box)
    return tuple(words)
