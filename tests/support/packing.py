"""Archives and workbooks, made in memory."""

import io
import tarfile
import zipfile

import openpyxl

from grader.readers.archives import Entry, clean_path, is_litter
from grader.readers.handins import gather_entries


def gather(student_id, files):
    """A hand-in of files in memory."""
    entries = [Entry(clean_path(f.path), len(f.data), f.data.__bytes__) for f in files]
    return gather_entries(student_id, [entry for entry in entries if not is_litter(entry.path)])


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def tarred(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def xlsx(**tabs):
    """Each tab is a list of rows, or a dict such as {"B2": 0.5}."""
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, cells in tabs.items():
        sheet = book.create_sheet(name)
        if isinstance(cells, dict):
            for place, value in cells.items():
                sheet[place] = value
        else:
            for row in cells:
                sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def ods(rows):
    """A spreadsheet whose one tab has these table:table-row elements."""
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="Tab">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    return zipped(parts, zipfile.ZIP_STORED)
