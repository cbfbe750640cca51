import csv
import io
import zipfile
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from surveyapp.formats import sheets
from surveyapp.formats.sheets import Sheet, csv_bytes, write_xlsx
from surveyapp.formats.tables import read_table, read_tables

AWKWARD = [
    "=1+1",
    "+a",
    "-a",
    "@a",
    "'=a",
    "''-a",
    "'tis",
    "{=A1}",
    "<r>a&b</r>",
    "_x0041_",
    "_x0041_x0042_",
    'a,"b"\nc',
    "007",
]


def xlsx_bytes(header, rows):
    out = io.BytesIO()
    write_xlsx(out, [Sheet("data", header, rows)])
    return out.getvalue()


def through(write, texts):
    data = write(["id", "text"], enumerate(texts))
    return [row.cells[1] for row in read_table(data, ["id", "text"]).rows]


def test_no_csv_cell_starts_a_formula():
    data = csv_bytes(["=head"], [["=1+1"], ["\t=1"], ["\x02@a"], ["\r-1"], [-1]])
    cells = [row[0] for row in csv.reader(io.StringIO(data.decode()))]
    assert cells == ["'=head", "'=1+1", "'\t=1", "'@a", "'\n-1", "-1"]


CELLS = st.sampled_from([None, True, False, 0, 1, 0.0, -0.0, 1.0, -3]) | st.text('a ,"\n\r=é\u2028', max_size=3)


@given(st.integers(1, 3).flatmap(lambda width: st.lists(st.tuples(*[CELLS] * width), min_size=1, max_size=6)))
def test_csv_is_what_the_standard_library_writes(rows):
    header, expected = ["a,b"] * len(rows[0]), io.StringIO()
    csv.writer(expected, lineterminator="\n").writerows(map(sheets.csv_cell, row) for row in [header, *rows * 100])
    assert csv_bytes(header, rows * 100).decode() == expected.getvalue()


def test_a_workbook_holds_no_formula_and_no_time():
    archive = zipfile.ZipFile(io.BytesIO(xlsx_bytes(["text"], [[text] for text in AWKWARD])))
    sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet
    assert b"</f>" not in sheet
    assert archive.read("docProps/core.xml").count(b">1980-01-01T00:00:00Z<") == 2
    assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


@pytest.mark.parametrize("write", [csv_bytes, xlsx_bytes])
def test_text_comes_back_as_it_went(write):
    assert through(write, AWKWARD) == AWKWARD
    assert through(write, ["bench\ufffemark\0\x1a\x0cnext\ud800"]) == ["benchmark\nnext"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("'=+-@ \n\",;a", max_size=8).map(str.strip))
def test_escaping_is_undone(text):
    assert through(csv_bytes, [text]) == [text]


def test_cells_keep_their_types_and_places_in_a_long_sheet():
    rows = [[at, at / 8, at % 2 == 0, None, f" {at} <&> ", "", "007"] for at in range(1_200)]
    data = xlsx_bytes(list("abcdefg"), [*rows, [True]])
    read = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_name("data").to_python()
    expected = [["" if value is None else value for value in row] for row in rows]
    assert read == [list("abcdefg"), *expected, [True, *[""] * 6]]
    assert [type(value) for value in read[2]] == [float, float, bool, str, str, str, str]
    sheet = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml"))
    assert sheet.find("{*}dimension").get("ref") == "A1:G1202"  # some readers stop where it ends


def test_a_sheet_without_rows_has_its_header():
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(xlsx_bytes(["=a", "{b}"], [])))
    assert workbook.get_sheet_by_name("data").to_python() == [["=a", "{b}"]]


def test_what_excel_cannot_hold_is_marked_or_carried_over(monkeypatch):
    assert through(xlsx_bytes, ["x" * 40_000])[0].endswith("the CSV file has the whole text]")
    monkeypatch.setattr(sheets, "_XLSX_ROWS", 3)
    tables = read_tables(xlsx_bytes(["n"], [[1], [2], [3]]))
    assert [(table.sheet, [row.cells[0] for row in table.rows]) for table in tables] == [
        ("data", ["1", "2"]),
        ("data 2", ["3"]),
    ]
