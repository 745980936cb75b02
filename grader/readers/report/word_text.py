"""The text of a Word paragraph that a reader can see, with its styles resolved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docx.oxml.ns import qn

from grader.readers.report.text import (
    LEAST_CONTRAST,
    SMALLEST_LEGIBLE,
    clean,
    grey_of,
    is_monospaced,
)

_VALUE = qn("w:val")
# Deleted and moved-away text is not shown, and a fallback repeats what comes before it.
_NOT_SHOWN = ("del", "moveFrom", "Fallback")
_GRAPHICS = ("drawing", "pict", "object")
_SPECIAL = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DARK_HIGHLIGHTS = re.compile(r"black|blue|red|dark.*|magenta")


@dataclass(frozen=True)
class Run:
    text: str = ""
    size: float = 0
    bold: bool = False
    font: str = ""
    italic: bool = False
    graphic: Any = None


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def within(element: Any, *names: str, skip: str = "") -> Iterator[Any]:
    """The outermost descendants with these names, through wrappers such as content controls."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in (*_NOT_SHOWN, skip):
            yield from within(child, *names, skip=skip)


def _find(element: Any, path: str) -> Any:
    return element.find("/".join(qn(f"w:{step}") for step in path.split("/")))


class Styles:
    def __init__(self, root: Any) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in within(root, "style")}
        self._defaults = [d for d in [_find(root, "docDefaults/rPrDefault")] if d is not None]
        self._normal = next(
            (
                id
                for id, style in self._styles.items()
                if style.get(qn("w:default")) and style.get(qn("w:type")) == "paragraph"
            ),
            None,
        )

    @cached_property
    def body_size(self) -> float:
        return _size([*self._chain(self._normal), *self._defaults])

    @cached_property
    def is_typewritten(self) -> bool:
        return is_monospaced(_font([*self._chain(self._normal), *self._defaults]))

    def name_of(self, paragraph: Any) -> str:
        name = _first(self._applied(paragraph, "pPr/pStyle", self._normal)[:1], "name")
        return "" if name is None else str(name.get(_VALUE)).lower()

    def sources(self, run: Any, paragraph: Any) -> list[Any]:
        """Where a run's properties may be set, the one that wins first."""
        styles = self._applied(paragraph, "pPr/pStyle", self._normal)
        return [run, *self._applied(run, "rPr/rStyle"), *styles, *self._defaults]

    def backgrounds(self, sources: list[Any], paragraph: Any) -> list[float]:
        """The grey levels that may lie behind a run."""
        highlight = _first(sources, "rPr/highlight")
        if highlight is not None and highlight.get(_VALUE) != "none":
            return [0 if _DARK_HIGHLIGHTS.fullmatch(highlight.get(_VALUE, "")) else 255]
        shadings = [_first(sources, "rPr/shd"), _first([paragraph, *sources], "pPr/shd")]
        for outer in paragraph.iterancestors():
            if _name(outer) == "txbxContent":
                return [0, 255]  # shapes have too many kinds of fill to tell
            shadings += [_find(outer, "tcPr/shd"), _find(outer, "tblPr/shd")]
        if (grey := next(iter(_greys(shadings)), None)) is not None:
            return [grey]
        # A table's style shades only some of its cells, so any of its shades may apply.
        tables = paragraph.iterancestors(qn("w:tbl"))
        styles = [style for table in tables for style in self._applied(table, "tblPr/tblStyle")]
        return [255, *_greys([shading for s in styles for shading in s.iter(qn("w:shd"))])]

    def _applied(self, element: Any, path: str, default: str | None = None) -> list[Any]:
        named = _find(element, path)
        return self._chain(default if named is None else named.get(_VALUE))

    def _chain(self, id: str | None) -> list[Any]:
        chain: list[Any] = []
        while (style := self._styles.get(id)) is not None and style not in chain:
            chain.append(style)
            parent = _find(style, "basedOn")
            id = None if parent is None else parent.get(_VALUE)
        return chain


def visible_runs(paragraph: Any, styles: Styles) -> Iterator[Run]:
    for run in within(paragraph, "r"):
        sources = styles.sources(run, paragraph)
        if _is_on(sources, "rPr/vanish"):
            continue
        size = _size(sources)
        is_legible = size >= SMALLEST_LEGIBLE and _stands_out(sources, paragraph, styles)
        raised = _first(sources, "rPr/vertAlign")
        is_raised = raised is not None and raised.get(_VALUE) == "superscript"
        for part in within(run, "t", *_SPECIAL, *_GRAPHICS, skip="rPr"):
            if _name(part) in _GRAPHICS:
                yield Run(graphic=part)
            elif _name(part) in _SPECIAL:
                yield Run(_SPECIAL[_name(part)], size)
            elif is_legible and not is_raised:
                bold, italic = _is_on(sources, "rPr/b"), _is_on(sources, "rPr/i")
                yield Run(clean(part.text or ""), size, bold, _font(sources), italic)
            elif " " in (part.text or ""):
                yield Run(" ", size)


def _stands_out(sources: list[Any], paragraph: Any, styles: Styles) -> bool:
    colour = _first(sources, "rPr/color")
    ink = None if colour is None else _grey(colour.get(_VALUE, ""))
    if ink is None:
        return True  # the automatic colour turns white on a dark ground
    grounds = styles.backgrounds(sources, paragraph)
    return any(abs(ink - ground) >= LEAST_CONTRAST for ground in grounds)


def _first(sources: list[Any], path: str) -> Any:
    return next((found for s in sources if (found := _find(s, path)) is not None), None)


def _is_on(sources: list[Any], path: str) -> bool:
    switch = _first(sources, path)
    return switch is not None and switch.get(_VALUE) not in ("0", "false", "off")


def _size(sources: list[Any]) -> float:
    size = _first(sources, "rPr/sz")
    half_points = "" if size is None else size.get(_VALUE, "")
    return int(half_points) / 2 if half_points.isdecimal() else 10


def _font(sources: list[Any]) -> str:
    fonts = _first(sources, "rPr/rFonts")
    return "" if fonts is None else str(fonts.get(qn("w:ascii"), ""))


def _greys(shadings: list[Any]) -> list[float]:
    fills = (
        s.get(qn("w:color" if s.get(_VALUE) == "solid" else "w:fill"), "")
        for s in shadings
        if s is not None
    )
    return [grey for grey in map(_grey, fills) if grey is not None]


def _grey(colour: str) -> float | None:
    return grey_of(*bytes.fromhex(colour)) if re.fullmatch(r"[0-9A-Fa-f]{6}", colour) else None
