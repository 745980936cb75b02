"""Excel and OpenDocument workbooks."""

import pytest

from grader.model.errors import Unreadable
from grader.model.handin import File
from grader.readers.tables.sheets import read_sheets
from support.packing import ods, xlsx, zipped

NUMBER = '<table:table-cell office:value-type="float" office:value="0.5" {}/>'


def read(data, name="book.xlsx"):
    return read_sheets(File(name, data))


def test_each_tab_is_a_sheet():
    placed = [[], ["Yeast"], [], [None, "a", "class"], [None, 1 / 3, "CYT"], [None, 0, "MIT"]]
    first, second = read(xlsx(yeast=placed, wdbc=[[1, 2], [None, 4]]), "no extension")
    assert (first.tab, first.titles, first.header) == ("yeast", ("Yeast",), ("a", "class"))
    assert first.frame.to_numpy().tolist() == [[1 / 3, "CYT"], [0, "MIT"]]
    assert (second.tab, second.header, second.grid) == ("wdbc", None, (("1", "2"), ("", "4")))
    assert first.digest != second.digest


def test_a_header_of_column_numbers():
    (sheet,) = read(xlsx(tab=[[None, 0, 1], [0, 0.5, 1], [1, 0.25, 0]]))
    assert (sheet.header, sheet.frame.shape) == (("", "0", "1"), (2, 3))


def test_numbers_stored_as_text():
    (sheet,) = read(xlsx(tab=[["a", "b"], ["0,5", 1.234], [2, "0.25"]]))
    assert sheet.frame.to_numpy().tolist() == [[0.5, 1.234], [2, 0.25]]


def test_a_number_is_never_mistaken_for_thousands():
    (sheet,) = read(xlsx(tab=[["a"], ["0,5"], [1.234], [2]]))
    assert list(sheet.frame[0]) == [0.5, 1.234, 2]


def test_an_error_cell_is_not_a_missing_value():
    (sheet,) = read(xlsx(tab=[["#DIV/0!", 1], [0.5, 2], ["#N/A", 3]]))
    assert list(sheet.frame[0]) == ["#DIV/0!", "0.5", "#N/A"]


def test_a_formula_with_no_result_is_not_a_missing_value():
    with pytest.raises(Unreadable, match="never calculated"):
        read(xlsx(tab=[[1, "=A1*2"]]))


def test_grids_hold_whole_numbers_without_a_point():
    data = xlsx(tab=[["id", "mark"], [20240001, 0.1 + 0.2]])
    (sheet,) = read_sheets(File("a.xlsx", data))
    assert sheet.grid == (("id", "mark"), ("20240001", "0.3"))


def test_opendocument():
    cells = NUMBER.format('table:number-columns-repeated="2"')
    blank = '<table:table-cell table:number-columns-repeated="16384"/>'
    rows = (
        f'<table:table-row table:number-rows-repeated="3">{cells}</table:table-row>'
        f'<table:table-row table:number-rows-repeated="1048573">{blank}</table:table-row>'
    )
    assert read(ods(rows), "a.ods")[0].frame.to_numpy().tolist() == [[0.5, 0.5]] * 3


def test_a_small_file_cannot_ask_for_a_vast_table():
    with pytest.raises(Unreadable, match="cells, which is the limit"):
        read(xlsx(tab={"A1": 1, "XFD1048576": 2}))
    cells = NUMBER.format('table:number-columns-repeated="9000"')
    with pytest.raises(Unreadable, match="cells, which is the limit"):
        read(ods(f'<table:table-row table:number-rows-repeated="9000">{cells}</table:table-row>'))


def test_workbooks_that_cannot_be_read():
    with pytest.raises(Unreadable, match="it is empty"):
        read(xlsx())
    with pytest.raises(Unreadable, match=r"damaged|whole workbook"):
        read(xlsx(tab=[[1]])[:-200])
    with pytest.raises(Unreadable, match="encrypted"):
        read(b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"))


def test_a_word_file_is_no_workbook():
    assert read(zipped({"word/document.xml": b""}), "report") == []
