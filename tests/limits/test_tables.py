import io
import zipfile

import pytest

from surveyapp.errors import BadFile
from surveyapp.formats import workbooks
from surveyapp.formats.files import MB
from surveyapp.formats.sheets import Sheet, write_xlsx
from surveyapp.formats.tables import read_table
from tests.limits.caps import capped

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("row", [b"a," * 1999 + b"a\n", b"a" + b"," * 1999 + b"\n", b"a\n"], ids=len)
def test_a_table_just_past_20_million_cells_is_refused_before_it_is_kept(row):
    data = b"title" + b",x" * 1999 + b"\n" + row * 10_001
    with capped(megabytes=150, seconds=10), pytest.raises(BadFile, match="20,000,000 cells"):
        read_table(data, ["title"])


@pytest.mark.parametrize("blank", [b"\n", b"\r\n", b" ;\n", b'"";""\n'])
def test_blank_lines_cost_little_and_still_count_as_lines(blank):
    lines = 30 * MB // len(blank)
    data = b"title;year\n" + blank * lines + b"Herons;2015\n"
    with capped(megabytes=150, seconds=10):
        table = read_table(data, ["title"])
    assert [(row.line, row.cells) for row in table.rows] == [(lines + 2, ("Herons", "2015"))]


def test_the_delimiter_is_found_below_many_blank_lines():
    assert read_table(b"\n" * MB + b"title;year\nHerons;2015\n", ["title"]).header == ("title", "year")


@pytest.mark.parametrize(
    ("start", "repeated", "limit"), [(b"", b"a,", "columns"), (b'"', b"a\n", "records"), (b"", b"---\n", "records")]
)
def test_one_endless_line_an_open_quote_and_endless_rules_are_refused(start, repeated, limit):
    data = b"title,year\n" + start + repeated * (30 * MB // len(repeated))
    with capped(megabytes=200, seconds=15), pytest.raises(BadFile, match=limit):
        read_table(data, ["title"], max_rows=5_000)


def workbook_with(rows):
    plain, changed = io.BytesIO(), io.BytesIO()
    write_xlsx(plain, [Sheet("papers", ["title"], [["Herons"]])])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return changed.getvalue()


def test_a_million_cells_that_are_only_formatted_cost_little():
    row = '<row r="{0}">' + "".join(f'<c r="{letter}{{0}}" s="0"/>' for letter in "ABCDEFGHIJKLMNOPQRST") + "</row>"
    data = workbook_with("".join(map(row.format, range(3, 50_003))).encode())
    with capped(megabytes=150, seconds=5):
        assert [row.cells for row in read_table(data, ["title"]).rows] == [("Herons",)]


def test_a_workbook_with_too_many_cells_is_refused_unparsed(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_CELLS", 1_000)
    with pytest.raises(BadFile, match="has more than the limit of 1,000 cells"):
        read_table(workbook_with(b"<row><c><v>1</v></c></row>" * 1_000))
