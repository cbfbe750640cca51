"""What the results pages leave undone for the sake of a long checklist changes nothing that they say."""

import html
import re

from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.queries.results.live import Results
from surveyapp.stats.selection import View
from tests.web.test_results import rate


def test_a_very_large_table_has_pages_and_downloads_whole(chair, monkeypatch):
    def codes(**query):
        return re.findall(r'<th scope="row">([A-Z]\d)<', chair.get("results", sort="counts.0.down", **query).text)

    rate(chair, {2010: 2})
    monkeypatch.setattr("surveyapp.web.results.page._rows_at_once", lambda name, table: 2)
    assert (codes(), codes(page=2)) == (["F1", "B4"], ["A1"])
    first_page = chair.get("results").text
    assert "Rows 1 to 2 of 3" in first_page
    assert "?page=2#counts" in first_page
    whole = chair.get("results-table", name="counts", format="csv", page=2).text
    assert [line.split(",")[0] for line in whole.splitlines()[1:4]] == ["A1", "B4", "F1"]


def test_the_page_has_the_methods_paragraph_of_the_whole_report(chair):
    one, other = "flawed,correct,correct", "correct,correct,flawed"
    pairs = [(one, one), (other, other), (one, other)] * 3
    rows = [f"Paper {n},2015,Ada,{first}\nPaper {n},2015,Bo,{second}\n" for n, (first, second) in enumerate(pairs)]
    import_ratings(chair.member, "".join(["title,year,reviewer,A1,B4,F1\n", *rows]).encode())
    paragraph = Results(chair.member).write_up(View()).methods
    assert "bootstrap resamples" in paragraph
    assert paragraph in html.unescape(chair.get("results-write-up").text)
