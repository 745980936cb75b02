"""The two files of a student's report: the paragraphs, and the PDF laid out from them."""

import re
from pathlib import Path

from grader.model.handin import HandIn
from grader.readers.tables.text import to_text

PARAGRAPHS = "report.md"
LAID_OUT = "report.pdf"


def paragraphs_in(source: str) -> list[tuple[str, str]]:
    """Each heading, and the text under it."""
    source = re.sub(r"<!--(?:(?!<!--).)*?-->", "", source, flags=re.DOTALL)
    _, *parts = re.split(r"^#{1,2}[ \t]+(.*)$", source, flags=re.MULTILINE)
    return list(zip(parts[::2], parts[1::2], strict=True))


def is_laid_out_here(path: Path) -> bool:
    """Whether a PDF is one of ours, and so can be replaced without losing anyone's work."""
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    try:
        about = PdfReader(path).metadata
    except PyPdfError:
        return False
    return about is not None and about.creator == "grader"


def reminder(work: Path, hand_in: HandIn) -> str | None:
    """What to tell a student who has saved work that their report does not have yet."""
    source = next((file for file in hand_in.files if file.path == PARAGRAPHS), None)
    if source is None or not work.is_dir():
        return None
    if not any(file.suffix in (".pdf", ".docx") for file in hand_in.files):
        is_begun = any(text.strip() for _, text in paragraphs_in(to_text(source.data)))
        return f"{PARAGRAPHS} counts once `grader report` has laid it out." if is_begun else None
    if not (report := work / LAID_OUT).is_file():
        return None
    saved = (work / file.path for file in hand_in.files)
    newest = max((path for path in saved if path.is_file()), key=lambda p: p.stat().st_mtime)
    if newest.stat().st_mtime > report.stat().st_mtime and is_laid_out_here(report):
        return f"{LAID_OUT} is older than {newest.name}: run `grader report` again."
    return None
