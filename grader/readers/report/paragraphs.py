"""Headings, captions, listings and paragraphs, from the lines of one column."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Self

from grader.model.report import Block, Box, Role, enclosing
from grader.readers.report.lines import Line, distance
from grader.readers.report.text import (
    BULLETS,
    LONGEST_CAPTION,
    PLAIN_LEVEL,
    has_word,
    is_caption,
    is_monospaced,
    is_title,
    join_lines,
)

_ITALIC = re.compile(r"(?i)italic|oblique|cmti|sfti|-it$")


@dataclass(frozen=True)
class BodyStyle:
    """How the document sets its ordinary text."""

    size: float
    font: str
    pitch: float  # from one baseline to the next, in font sizes
    margins: frozenset[int]  # where its lines start

    @classmethod
    def of(cls, pages: list[list[Line]]) -> Self:
        spans = [span for lines in pages for line in lines for span in line.spans]
        prose = [span for span in spans if span.is_prose]
        kinds = Counter((w.size, w.font) for span in prose or spans for w in span.words)
        size, font = kinds.most_common(1)[0][0] if kinds else (10.0, "")
        pitches = Counter(
            round((lower.baseline - upper.baseline) / upper.size, 1)
            for lines in pages
            for upper, lower in pairwise(lines)
            if upper.is_prose and not upper.text.endswith(".")
        )
        pitch = next((pitch for pitch, _ in pitches.most_common() if 1 <= pitch <= 2.6), 1.2)
        margins = {round(span.box[0]) for span in prose if span.size >= 0.95 * size}
        return cls(size, font, pitch, frozenset(margins))

    def is_body(self, span: Line) -> bool:
        """Whether text next to a chart is the document's, and not the chart's own labelling."""
        if is_caption(span.text):
            return True
        if span.size < 0.88 * self.size:
            return span.is_prose and span.words[0].font == self.font
        at_margin = any(round(span.box[0]) + shift in self.margins for shift in (-1, 0, 1))
        if at_margin:
            return has_word(span.text) or span.text.endswith(".") or span.size > 1.1 * self.size
        is_heading = span.size >= 0.95 * self.size and has_word(span.text)
        numbered = any(0 < span.box[0] - margin < 3.5 * span.size for margin in self.margins)
        return span.is_prose or (is_heading and numbered)


def paragraphs(lines: list[Line], style: BodyStyle, figures: list[Box]) -> Iterator[Block]:
    right = max((line.box[2] for line in lines), default=0)
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues(groups[-1], line, right, style):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        box = enclosing(line.box for line in group)
        if _is_label(group, style) and any(distance(box, figure) < 20 for figure in figures):
            yield Block(Role.CAPTION, join_lines([line.text for line in group]), box=box)
        else:
            yield from _blocks(group, style)


def _is_label(group: list[Line], style: BodyStyle) -> bool:
    """Whether text that is next to a figure is set as a caption is, though it has no number."""
    words = [word for line in group for word in line.words]
    is_row = all(not span.is_prose for span in group[0].spans) and len(group[0].spans) > 1
    is_slanted = all(_ITALIC.search(word.font) for word in words if has_word(word.text))
    is_apart = group[0].size < 0.93 * style.size or (is_slanted and not _ITALIC.search(style.font))
    is_numbered_heading = len(group[0].spans) == 2 and not has_word(group[0].spans[0].text)
    return (is_row and not is_numbered_heading) or (is_apart and len(words) <= LONGEST_CAPTION)


def _is_bold(line: Line) -> bool:
    return all(word.bold for word in line.words if has_word(word.text)) and has_word(line.text)


def _is_code(line: Line, style: BodyStyle) -> bool:
    return not is_monospaced(style.font) and all(is_monospaced(word.font) for word in line.words)


def _continues(group: list[Line], line: Line, right: float, style: BodyStyle) -> bool:
    last = group[-1]
    step = (line.baseline - last.baseline) / last.size
    if _is_code(last, style) or _is_code(line, style):
        return _is_code(last, style) == _is_code(line, style) and step < 3
    if line.text[0] in BULLETS:
        return False
    if last.text.endswith("-") and line.text[0].islower() and step < 3:
        return True
    if step > 1.15 * max(style.pitch, 1.2) or abs(line.size / last.size - 1) > 0.08:
        return False
    first = line.words[0]
    had_room = right - last.box[2] > first.box[2] - first.box[0] + 2 * last.size
    ends = last.text.endswith((".", "?", "!", ":"))
    if is_caption(line.text) and (ends or had_room):
        return False
    if len(group) == 1 and _is_bold(last) != _is_bold(line) and not first.text[0].islower():
        return False
    if ends:
        is_indented = 0.8 < (line.box[0] - last.box[0]) / last.size < 4 and line.is_prose
        return not had_room and not is_indented
    return not had_room or first.text[0].islower() or last.is_prose or len(group) > 1


def _blocks(group: list[Line], style: BodyStyle) -> Iterator[Block]:
    text = join_lines([line.text for line in group])
    box = enclosing(line.box for line in group)
    first = group[0]
    is_large = first.size > 1.12 * style.size
    is_bold = all(map(_is_bold, group))
    if is_caption(text):
        yield Block(Role.CAPTION, text, box=box)
    elif _is_code(first, style):
        yield Block(Role.LISTING, "\n".join(line.text for line in group), box=box)
    elif is_title(text, 25 if is_large else 14 if is_bold else 7) or (
        is_large and is_title(text.rstrip("."), 10)
    ):
        level = PLAIN_LEVEL - round(2 * (first.size - style.size)) - is_bold
        yield Block(Role.HEADING, text, box=box, level=max(1, level))
    else:
        lead = Line(tuple(takewhile(lambda word: word.bold, first.words)))
        rest = text.removeprefix(lead.text).lstrip(" :.–—-")
        if not is_bold and 0 < len(lead.words) <= 8 and re.match(r"[A-Z]", rest):
            yield Block(Role.HEADING, lead.text, box=lead.box, level=PLAIN_LEVEL)
            text = rest
        yield Block(Role.PARAGRAPH, text, box=box)
