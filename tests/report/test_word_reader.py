"""Word files, with LibreOffice and without it."""

import http.server
import io
import shutil
import threading
import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt, RGBColor
from PIL import Image

from grader.model.handin import File
from grader.readers.report import office, read_report
from grader.readers.report.word import read_word
from support import require
from support.assignments import mark
from support.reports import codes, coursework, not_correct, saved, word_report

WHITE = RGBColor(255, 255, 255)


@pytest.fixture(autouse=True)
def forget_layouts():
    read_report.cache_clear()


@pytest.fixture
def libreoffice():
    require(shutil.which("soffice"), "LibreOffice")


def blocks(document):
    return read_word("r.docx", saved(document)).blocks


def png(size=(200, 100)):
    Image.new("RGB", size, "teal").save(file := io.BytesIO(), "PNG")
    return file


def test_unseen_text_is_not_read():
    document = docx.Document()
    paragraph = document.add_paragraph("These are the only words that can be seen.")
    paragraph.add_run("hidden").font.hidden = True
    paragraph.add_run("tiny").font.size = Pt(1)
    paragraph.add_run("white").font.color.rgb = WHITE
    document.styles["Emphasis"].font.hidden = True
    paragraph.add_run("styled", "Emphasis")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:t>gone</w:t></w:r></w:del>"))
    assert [b.text for b in blocks(document)] == ["These are the only words that can be seen."]


def test_merged_cells_and_white_on_dark():
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Data"
    top = table.cell(0, 1).merge(table.cell(0, 2))
    top.paragraphs[0].add_run("Accuracy").font.color.rgb = WHITE
    top._tc.get_or_add_tcPr().append(parse_xml(f'<w:shd {nsdecls("w")} w:fill="223344"/>'))
    for cell, text in zip(table.rows[2].cells, ["Yeast", "69.8", "70.4"], strict=True):
        cell.text = text
    assert [[cell.text for cell in row] for row in blocks(document)[0].rows] == [
        ["Data", "Accuracy", "Accuracy"],
        ["Data", "", ""],
        ["Yeast", "69.8", "70.4"],
    ]


def test_a_table_typed_with_tabs():
    document = docx.Document()
    document.add_paragraph("\tRaw\tScaled\nYeast\t69.8\t\t70.4")
    (table,) = blocks(document)
    assert [[c.text for c in row] for row in table.rows] == [
        ["", "Raw", "Scaled"],
        ["Yeast", "69.8", "70.4"],
    ]


def test_a_picture_is_cropped_as_it_is_shown():
    document = docx.Document()
    document.add_picture(png(), width=Cm(5))
    fill = next(document.element.body.iter(qn("pic:blipFill")))
    fill.append(parse_xml(f'<a:srcRect {nsdecls("a")} r="75000"/>'))
    assert Image.open(io.BytesIO(blocks(document)[0].image)).size == (50, 100)


def test_without_libreoffice_only_the_page_count_is_left(monkeypatch):
    monkeypatch.setattr(office, "_USUAL_PLACES", ())
    found = mark(coursework(), {"work.docx": word_report()})
    assert not_correct(found) == {"report.pages": "review"}
    assert codes(found["report.pages"]) == ["not_laid_out"]
    assert found["report.reduced_comment"].where[0].detail == "part 10, a paragraph"


def test_with_libreoffice_each_answer_has_its_page_and_box(libreoffice):
    found = mark(coursework(), {"work.docx": word_report()})
    assert not_correct(found) == {}
    ids = ["towns.accuracy_original", "cells.discussion", "cells.reduced_accuracy_normalised"]
    assert [found[id].where[0].page for id in ids] == [1, 3, 4]
    left, right = (found[f"towns.accuracy_{v}"].where[0].box for v in ("original", "normalised"))
    assert left[2] < right[0] and left[1] == right[1]


def test_words_own_page_count_prevents_a_penalty(libreoffice):
    def lengthen(document):
        for _ in range(3):
            document.add_page_break()
            document.add_paragraph("More.")

    copy = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(word_report(lengthen))) as old,
        zipfile.ZipFile(copy, "w") as new,
    ):
        for name in old.namelist():
            counts = b"<Properties><Pages>6</Pages><Words>300</Words></Properties>"
            new.writestr(name, counts if name == "docProps/app.xml" else old.read(name))
    finding = mark(coursework(), {"work.docx": copy.getvalue()})["report.pages"]
    assert finding.verdict == "review"
    assert {"too_many_pages", "word_counted_fewer"} <= set(codes(finding))


def test_links_are_not_followed(libreoffice, tmp_path):
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    (private := tmp_path / "private.png").write_bytes(png().getvalue())
    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.png"
        document = docx.Document()
        paragraph = document.add_paragraph("Linked pictures.")
        field = f"<w:fldSimple {nsdecls('w')} w:instr='INCLUDEPICTURE \"{url}\" \\d'/>"
        paragraph._p.append(parse_xml(field))
        for target in (url, private.as_uri()):
            document.add_picture(png(), width=Cm(5))
            blip = list(document.element.body.iter(qn("a:blip")))[-1]
            del blip.attrib[qn("r:embed")]
            link = document.part.relate_to(target, RELATIONSHIP_TYPE.IMAGE, is_external=True)
            blip.set(qn("r:link"), link)
        data = saved(document)
        report = read_report(File("r.docx", data))
        server.shutdown()
    assert report.pdf and not asked
    assert b"/Width 200" not in report.pdf
    assert b"127.0.0.1" not in office.self_contained(data)
