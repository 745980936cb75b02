"""From a file's bytes to its sheets. The content tells the format; the name only rules some out."""

import re
from dataclasses import replace

import pandas as pd

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.handin import File, Sheet
from grader.readers.tables import arff, bulk, workbooks
from grader.readers.tables.delimited import split_text
from grader.readers.tables.json_tables import json_rows
from grader.readers.tables.layout import to_sheet
from grader.readers.tables.rows import Rows
from grader.readers.tables.text import to_text

_CODE = (
    "py pyc pyw ipynb r rmd qmd rproj m mlx jl java class jar c h cc cpp hpp cs go rs js ts rb pl "
    "php awk sed sh bash zsh bat cmd ps1 sql scala kt sas do exe dll so o whl toml cfg ini lock"
)
_DOCUMENTS = "pdf doc docx docm odt rtf pages ppt pptx odp key tex bib sty cls aux html htm css"
_MEDIA = "png jpg jpeg gif bmp tif tiff webp heic svg eps ps emf wmf ico mp4 mov mp3 ttf otf"
_NOT_TABLES = frozenset(f".{suffix}" for suffix in f"{_CODE} {_DOCUMENTS} {_MEDIA}".split())
_OTHER_CONTENT = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"{\\rtf", b"#!/", b"\x7fELF")
# One vector as NumPy or R prints it. Its last line is short, but it is not a damaged table.
_WRAPPED_VECTOR = re.compile(r"\s*(?:array\()?\[[^][{]+\][^][]*|\s*(?:\[\d+\] [^][]+)+")


def read_sheets(file: File) -> list[Sheet]:
    """The tables in a file: none for code, images and documents. Raises Unreadable.

    Short text that is not a table gives a sheet too, with `text` and an empty `frame`.
    """
    if _holds_no_table(file):
        return []
    if workbooks.is_workbook(file.data):
        tabs = workbooks.workbook_tabs(file.data)
        sheets = [to_sheet(file.path, rows, tab=name) for name, rows in tabs]
    else:
        sheets = [_text_sheet(file)]
    if not sheets:
        raise Unreadable("it is empty")
    return [replace(sheet, digest=file.digest + sheet.tab) for sheet in sheets]


def _holds_no_table(file: File) -> bool:
    data = file.data
    if file.suffix in _NOT_TABLES or data.startswith(_OTHER_CONTENT):
        return True
    if data.startswith(workbooks.ZIP):
        return b"word/document" in data and not workbooks.is_workbook(data)
    return data[:100].lstrip().startswith(b"{") and b'"nbformat"' in data


def _text(file: File) -> str:
    if file.data.startswith((workbooks.ZIP, workbooks.COMPOUND)):
        raise Unreadable("it is neither text nor a whole workbook: save it as CSV")
    text = to_text(file.data)
    if not re.search(r"[^\s,;]", text):
        raise Unreadable("it is empty")
    return text


def _text_sheet(file: File) -> Sheet:
    if sheet := bulk.read_regular(file.path, file.data):  # most files need no decoding
        return sheet
    text = _text(file)
    kept = text if len(text) <= limits.TEXT_CHARACTERS else ""
    if arff.is_arff(text):
        return replace(arff.read_arff(file.path, text), text=kept)
    if (plain := text.encode()) != file.data and (sheet := bulk.read_regular(file.path, plain)):
        return sheet
    try:
        return to_sheet(file.path, _rows(text), text=kept)
    except Unreadable:
        if _WRAPPED_VECTOR.fullmatch(kept):
            return Sheet(file.path, pd.DataFrame(), text=kept)
        raise


def _rows(text: str) -> Rows:
    rows = json_rows(text) or split_text(text)
    if not rows.cells:
        raise Unreadable("it is empty")
    return rows
