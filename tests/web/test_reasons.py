import csv
import io

import pytest

from surveyapp.actions.team import conflicts
from tests.cast import add_paper


@pytest.fixture
def written(survey, first, second):
    quote = [{"kind": "quote", "page": 7, "text": "We ran it <once>."}]
    papers = {title: add_paper(survey, title, first, second) for title in ("Moats", "Walls", "Gates", "Open", "Draft")}
    first.submit(papers["Moats"], note="=No spread in the résumé", evidence=quote, B4="flawed")
    second.submit(papers["Moats"], note="Looks fine")
    first.propose(papers["Moats"], "B4", "flawed", "Table 2 has one run")
    second.accept(papers["Moats"], "B4")
    for person in (first, second):
        person.submit(papers["Walls"], note="Has error bars")
        person.submit(papers["Gates"], B4="flawed")
    first.submit(papers["Open"], note="heron-41", B4="flawed")
    second.submit(papers["Open"])
    first.submit(papers["Draft"], note="heron-41", B4="flawed")
    return papers


def titles(person, **query):
    return [row.paper.title for row in person.get("results-reasons", criterion="B4", **query).context["rows"]]


def test_one_page_has_all_that_was_written_on_finished_papers(written, chair, first):
    text = chair.get("results-reasons", criterion="B4").text
    for words in ("Table 2 has one run", "Looks fine", "We ran it &lt;once&gt;.", "p. 7", "Has error bars"):
        assert words in text
    assert "heron-41" not in text
    assert titles(chair) == ["Moats", "Walls", "Gates"]
    assert first.get("results-reasons").status_code == first.get("results-reasons-file").status_code == 404
    conflicts.declare(chair.member, written["Moats"])
    assert titles(chair) == ["Walls", "Gates"]
    assert "Moats" not in chair.get("results-reasons-file", criterion="B4").text


def test_it_is_filtered_by_label_words_and_view(written, chair):
    assert titles(chair, label="flawed") == ["Moats", "Gates"]
    assert titles(chair, q="RESUME once") == titles(chair, q="one run") == ["Moats"]
    assert titles(chair, q="bars", label="flawed") == titles(chair, year="1999") == []
    assert "has no label “nope”" in chair.get("results-reasons", label="nope").text


def test_the_download_holds_what_the_page_lists(written, chair):
    response = chair.get("results-reasons-file", criterion="B4", label="flawed", q="spread")
    (row,) = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
    assert response["Content-Disposition"].endswith('"study-reasons-b4-flawed-spread.csv"')
    assert (row["Paper"], row["Final"], row["Final reason"]) == ("Moats", "Flawed", "Table 2 has one run")
    assert (row["First note"], row["First evidence"]) == ("'=No spread in the résumé", "p. 7: We ran it <once>.")
    assert "Only papers that match “spread”." in row["View"]
    assert chair.get("results-reasons-file", format="xlsx").content.startswith(b"PK")
