import datetime
import io
import re
import zipfile

import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from surveyapp.errors import BadFile
from surveyapp.formats.tables import read_table, read_tables, whole_number

KNOWN = ["title", "year"]
PAPERS = [("Fast, safe; small", "2015"), ("Café", "2010")]


def papers(data):
    table = read_table(data if isinstance(data, bytes) else data.encode(), KNOWN)
    return [(row.get(table.column("title")), row.get(table.column("year"))) for row in table.rows]


def xlsx(fill):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as workbook:
        fill(workbook)
    return out.getvalue()


def ods(rows):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="One">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return out.getvalue()


def ods_row(*cells, repeated=1):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    return (
        f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(map(cell.format, cells))}</table:table-row>'
    )


@pytest.mark.parametrize(
    "text",
    [
        'title,year\n"Fast, safe; small",2015\nCafé,2010',
        'title;year\n"Fast, safe; small";2015\nCafé;2010\n',
        "title\tyear\nFast, safe; small\t2015\t\nCafé\t2010\t\n",
        'sep=;\ntitle;year\n"Fast, safe; small";2015\nCafé;2010\n',
        ' YEAR , Title \n2015, "Fast, safe; small" \n2010, Cafe\u0301\n',
        'Our papers, by year\nMade in 2024\n\ntitle;year\n\n"Fast, safe; small";2015\n;\n---;---\nCafé;2010\n\n',
        'Year,2024\ntitle,year\n"Fast, safe; small",2015\ntitle,year\nCafé,2010\n',
    ],
)
def test_ways_to_save_one_table(text):
    assert papers(text) == PAPERS


def test_a_header_is_found_without_known_names():
    assert read_table(b"Our list\n\na;b;c\n1,5;2;3\n").header == ("a", "b", "c")


def test_a_single_column_keeps_its_commas():
    assert papers("title\nFast, safe; small\nCafé\n") == [("Fast, safe; small", ""), ("Café", "")]


def test_rows_know_their_line_in_the_file():
    table = read_table(b'Survey\n\ntitle,year\n"Two\nlines",2015\n\nLast,2010\n', KNOWN)
    assert (table.header_line, [row.line for row in table.rows]) == (3, [4, 7])


def test_cells_beyond_the_header_are_kept_apart():
    long, short = read_table(b"title,year\nFast, safe,2015\nShort\n", KNOWN).rows
    assert (long.overflow, short.cells) == (("2015",), ("Short", ""))


def test_quotation_marks_inside_an_unquoted_cell_are_text():
    assert papers('title\tyear\n"Weird" machines\t2015\n"Open\t2010\nLast\t2011\n') == [
        ('"Weird" machines', "2015"),
        ('"Open', "2010"),
        ("Last", "2011"),
    ]


def test_an_unclosed_quote_costs_one_row():
    data = b'title,year\n"Fast, safe,2015\nNext,2010\n"Third, too",2011\n'
    with pytest.raises(BadFile, match="Line 2: A quotation mark is not closed"):
        read_table(data, KNOWN)
    table = read_table(data, KNOWN, skip_bad_rows=True)
    assert [row.cells[0] for row in table.rows] == ["Next", "Third, too"]
    assert [problem.line for problem in table.problems] == [2]


def test_a_workbook_gives_its_table_from_any_sheet_with_numbers_as_typed():
    def fill(workbook):
        workbook.add_worksheet("About").write_column(0, 0, ["Read me", "Nothing here"])
        sheet = workbook.add_worksheet("Papers")
        sheet.write("B2", "Our papers")
        sheet.write_row("B4", ["Title", "Year", "Open", "Added"])
        sheet.merge_range("B5:B6", "Café")
        sheet.write_row("C5", [2010.0, True])
        sheet.write_datetime("E5", datetime.date(2024, 2, 1), workbook.add_format({"num_format": "d/m/yy"}))
        sheet.write_formula("D6", "=1/0", None, "#DIV/0!")
        hidden = workbook.add_worksheet("Old")
        hidden.write(0, 0, "title")
        hidden.hide()

    assert [table.sheet for table in read_tables(xlsx(fill))] == ["About", "Papers"]
    assert [(row.line, row.cells[1:]) for row in read_table(xlsx(fill), KNOWN).rows] == [
        (5, ("Café", "2010", "TRUE", "2024-02-01")),
        (6, ("Café", "", "#DIV/0!", "")),
    ]


def test_ods():
    assert papers(ods("".join(ods_row(*row) for row in [KNOWN, *PAPERS]))) == PAPERS


def test_a_tiny_workbook_that_spans_a_huge_area_is_refused():
    def fill(workbook):
        sheet = workbook.add_worksheet()
        sheet.write("A1", "title")
        sheet.write("XFD1048576", "stray")

    for data in xlsx(fill), ods(ods_row("a", "b", repeated=10**9)):
        with pytest.raises(BadFile, match="limit of 20,000,000 cells"):
            read_table(data)


def test_refusals_name_their_cause():
    with pytest.raises(BadFile, match="empty"):
        read_table(b" \n,,\n")
    with pytest.raises(BadFile, match="limit of 2 records"):
        read_table(b"title\na\nb\nc\n", KNOWN, max_rows=2)
    with pytest.raises(BadFile, match="damaged"):
        read_table(ods("<table:table-row>"))


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("2015", 2015),
        ("2015.0", 2015),
        ("2015,00", 2015),
        ("２０１５", 2015),
        ("2.000", None),
        ("1.5", None),
        ("", None),
    ],
)
def test_whole_numbers(cell, number):
    assert whole_number(cell) == number


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.binary(max_size=40) | st.text(',;\t"\n\r\0 a1=sep', max_size=40).map(str.encode))
@example(b"a,b\n1,1\n1")
def test_any_bytes_give_a_rectangle_or_a_refusal(data):
    try:
        table = read_table(data, ["a"], skip_bad_rows=True)
    except BadFile:
        assert not re.fullmatch(rb"a(,b)?(\n1(,1)?)+", data), "a plain table must be read"
        return
    assert all(len(row.cells) == len(table.header) for row in table.rows)
