"""HTML to PDF, through WeasyPrint."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from grader.model.errors import GraderError
from grader.render.output import write_atomically

_STYLE = re.compile(r"<style>(.*?)</style>", re.DOTALL)


class NoPango(GraderError):
    """PDFs cannot be written on this machine."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            "PDFs need the Pango library, so only HTML was written. Install it with "
            "`sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, "
            "Ubuntu), `brew install pango` (macOS) or `conda install -c conda-forge pango` "
            "(Windows), then run this again."
        )


def require_pango() -> None:
    """Raises `NoPango` unless PDFs can be written. Also warms a process up for the first one."""
    if _fonts() is None:
        raise NoPango


def html_to_pdf(html: str) -> bytes:
    return bytes(lay_out(html).write_pdf())


@contextmanager
def html_without_pango(html: str, pdf: Path) -> Iterator[None]:
    """Should the PDF be impossible, leave the page in its place before `NoPango` goes on."""
    try:
        yield
    except NoPango:
        write_atomically(pdf.with_suffix(".html"), html)
        raise


def lay_out(html: str) -> Any:
    """The WeasyPrint document. Nothing is fetched: only `data:` URLs are followed."""
    require_pango()
    from weasyprint import HTML

    # Every student's page has the same style sheet, so it is taken out and parsed once.
    sheets = []
    if style := _STYLE.search(html):
        sheets.append(_style_sheet(style[1]))
        html = html[: style.start()] + html[style.end() :]
    page = HTML(string=html, url_fetcher=_fetcher())
    return page.render(font_config=_fonts(), stylesheets=sheets)


@cache
def _fonts() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # WeasyPrint prints its own advice there
            from weasyprint.text.fonts import FontConfiguration
    except OSError:
        return None
    return FontConfiguration()


@cache
def _fetcher() -> Any:
    from weasyprint.urls import URLFetcher

    return URLFetcher(allowed_protocols={"data"})


@lru_cache(maxsize=8)
def _style_sheet(source: str) -> Any:
    from weasyprint import CSS

    return CSS(string=source, font_config=_fonts(), url_fetcher=_fetcher())
