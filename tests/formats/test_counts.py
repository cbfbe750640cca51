import pytest

from surveyapp import paths
from surveyapp.errors import BadFile
from surveyapp.formats.counts import read_counts, write_counts
from surveyapp.stats.counts import CountRow, Counts, counts_of
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from tests.stats.surveys import demo_survey

HEADER = "criterion,year,applicable,flawed,underspecified\n"


def test_the_demo_writes_the_published_table():
    published = (paths.FIXTURES / "baselines" / "published-counts.csv").read_bytes()
    written = write_counts(counts_of(build_report(demo_survey(), View(), resample=False)))
    assert written.splitlines() == published.splitlines()


def test_text_that_looks_like_a_formula_survives_the_round_trip():
    counts = Counts("venue", (CountRow("-A1", "=SUM(1)", 3, 1, 1),))
    assert b"'=SUM(1)" in write_counts(counts)
    assert read_counts(write_counts(counts)) == counts


@pytest.mark.parametrize(
    ("text", "group"),
    [
        ("Our counts\n\nFlawed;Criterion;Year;Applicable;Underspecified\n8,0; A1 ;2015.0;16;1\n", "2015"),
        (HEADER + "A1,,16,8,1\n", "unknown"),
        (HEADER + "A1,2010-2012,16,8,1\n", "2010-2012"),
        ("criterion,applicable,flawed,underspecified\nA1,16,8,1\n", "all"),
    ],
)
def test_files_as_people_save_them(text, group):
    assert read_counts(text.encode()).rows == (CountRow("A1", group, 16, 8, 1),)


def test_a_spreadsheets_total_rows_are_not_counted_twice():
    rows = "A1,2010,5,1,0\nA1,2015,7,2,1\nA2,2015,4,4,0\n"
    totals = "A1,Total,12,3,1\nTotal,2015,11,6,1\nTotal,,16,7,1\n"
    assert read_counts((HEADER + rows + totals).encode()) == read_counts((HEADER + rows).encode())
    assert read_counts((HEADER + rows + "sum,2015,9,1,0\n").encode()).rows[-1].criterion == "sum"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no counts"),
        ("criterion,year,applicable\nA1,2015,3\n", "Line 1: The header lacks flawed, underspecified"),
        (HEADER + "A1,2015,3,1,0\nA2,2015,3,-1,0\n", 'Line 3: flawed is "-1"'),
        (HEADER + "A1,2015,3,,0\n", 'Line 2: flawed is ""'),
        (HEADER + "A1,2015,99999999999,1,0\n", "from 0 to"),
        (HEADER + "A1,2015,3,2,2\n", "more than the 3 applicable"),
        (HEADER + "A1,2015,3,1,0\na1,2015,4,1,0\n", "Line 3: a1 is already counted for 2015 on line 2"),
        (HEADER + ",2015,3,1,0\n", "criterion is empty"),
        (HEADER + "A1,2015,1,200,5,7\n", "more cells than the header"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message):
    with pytest.raises(BadFile, match=message):
        read_counts(text.encode())
