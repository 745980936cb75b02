"""Read a PDF."""

import pypdfium2 as pdfium

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.report import Page, Report
from grader.readers.report.layout import arrange
from grader.readers.report.lines import PageContent
from grader.readers.report.ocr import read_scans
from grader.readers.report.pdf_pages import read_page


def read_pdf(path: str, data: bytes, *, ocr: bool = False) -> Report:
    pages = read_pages(data)
    if ocr:
        read_scans(data, pages)
    blocks = tuple(arrange(pages))
    doubts = (f"page {at} {page.doubt}" for at, page in enumerate(pages, 1) if page.doubt)
    sizes = tuple(Page(page.width, page.height) for page in pages)
    return Report(path, blocks, sizes, data, doubt=next(doubts, ""))


def read_pages(data: bytes) -> list[PageContent]:
    if b"%PDF-" not in data[:1024]:
        raise Unreadable("it is not a PDF, though it is named as one")
    # PDFium rebuilds a file that has lost its end, and would give us some of the pages as all.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-1024:]:
        raise Unreadable("it is cut short, as by an upload that did not finish")
    try:
        with pdfium.PdfDocument(data) as document:
            limits.check(len(document), limits.PAGES, "pages")
            pages = []
            for page in document:
                pages.append(read_page(page))
                page.close()
            return pages
    except pdfium.PdfiumError as error:
        locked = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        cause = "it is encrypted" if error.err_code in locked else "it is damaged"
        raise Unreadable(cause) from error
