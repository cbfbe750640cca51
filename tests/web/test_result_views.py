"""The results and the board for checklists of every shape, and downloads of a view."""

import csv
import io
import re
import uuid

import pytest

from surveyapp.actions.surveys.creating import create_survey
from surveyapp.formats.checklist_toml import read_checklist
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Survey
from surveyapp.queries.results.live import Results
from tests.cast import Person, add_paper, add_user
from tests.questions import QUESTIONS
from tests.web.test_committees import titles, words
from tests.web.test_results import PAGES, links, rate

ONLY_QUESTIONS = b"""
format_version = 2
name = "Made-up questions"
[[criteria]]
code = "empirical"
name = "Is empirical"
kind = "choice"
options = ["Yes", "No"]
[[criteria]]
code = "claims"
name = "Claims to share data"
kind = "choice"
options = ["Yes", "No"]
asked_if = { code = "empirical", is = ["Yes"] }
[[criteria]]
code = "opens"
name = "Data opens"
kind = "choice"
options = ["Yes", "No"]
asked_if = { code = "claims", is = ["Yes"] }
"""
BOARD = ("quality", "quality-decisions", "quality-trend")


def chair_of(checklist, columns, rows):
    chair = Person(create_survey(add_user("Another Chair"), "other", checklist))
    lines = [f"Paper {n},{2015 + n % 2},{who},{row}" for n, row in enumerate(rows) for who in ("Ada", "Bo")]
    import_ratings(chair.member, "\n".join([f"title,year,reviewer,{columns}", *lines]).encode())
    return chair


@pytest.fixture
def asker(db):
    rows = ["Yes,Yes,Yes"] * 2 + ["Yes,Yes,No"] * 2 + ["Yes,No,"] * 4 + ["No,,"] * 2
    return chair_of(read_checklist(ONLY_QUESTIONS), "empirical,claims,opens", rows)


def test_a_checklist_without_verdicts_never_speaks_of_flaws(asker):
    for page in ("", "-answers", "-tests", "-reasons", "-agreement", "-criterion", "-publish", "-preview"):
        response = asker.get(f"results{page}")
        assert (page, response.status_code, re.findall(r"\w*flaw\w*", words(response), re.I)) == (page, 200, [])
    for route in ("results-rates", "results-per-paper", "results-heat-map", "results-baselines", *BOARD):
        assert "this checklist has only questions" in asker.get(route).text
    assert asker.get("results").context["lead"][0]["title"] == "Answers"


def test_a_gated_answer_is_shown_among_the_papers_of_each_earlier_gate(asker):
    text = words(asker.get("results-criterion", criterion="opens"))
    assert "Yes 2 No 2 Not asked 6" in text
    # statsmodels' Wilson intervals: 2 of 8 is 7.1% to 59.1%, and 2 of 10 is 5.7% to 51.0%.
    assert re.search(r"Is empirical: Yes .*? 2 of 8 25% \(7\D+59%\)", text)
    assert re.search(r"All papers .*? 2 of 10 20% \(6\D+51%\)", text)


def test_every_link_keeps_the_view_and_the_controls_show_it(asker):
    page = asker.get("results", by="answer:CLAIMS", answer="empirical=yes", denominator="all")
    assert "Based on 8 finished papers" in page.text
    assert re.findall(r'value="([^"]+)"\s*(?:selected|checked)', page.text) == ["answer:claims", "all", "empirical=Yes"]
    found = re.findall(r'href="(/surveys/other/results/[^"]*)', page.text)[2:]  # after the top bar's
    assert len(found) > 10
    assert all("answer=empirical" in url and "denominator=all" in url for url in found)


@pytest.mark.slow
def test_every_kind_has_a_page_whose_figures_and_files_open(db):
    rows = ["Measured,SPEC; Own,flawed,5,correct,Fine", "Simulated,Own,,,flawed,<b>Odd", "None,,,,n/a,Short"] * 2
    chair = chair_of(QUESTIONS, "eval,suites,subset,overhead,platform,remark", rows)
    assert {chair.get(f"results{page}", by="answer:suites", count="met").status_code for page in PAGES} == {200}
    for each in QUESTIONS.criteria:
        page = chair.get("results-criterion", criterion=each.code).text.replace("&amp;", "&")
        files = re.findall(r'<img src="(/surveys/[^"]+)', page) + re.findall(r'href="([^"]+table/[^"]+=csv)', page)
        assert {chair.client.get(url).status_code for url in files} == {200}
        assert "<b>Odd" not in chair.get("results-reasons", criterion=each.code).text
    assert "&lt;b&gt;Odd" in chair.get("results-reasons", criterion="remark").text


def test_a_download_names_its_view_and_has_the_pages_columns(chair):
    rate(chair, {2010: 6})
    rate(chair, {2015: 6}, "correct,underspecified,correct")
    page = chair.get("results", venue="Venue 1", count="flawed", sort="counts.0.down")
    response = chair.client.get(next(url for url in links(page, "name=counts") if "csv" in url))
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert response["Content-Disposition"].endswith('"study-flaws-table-count-flawed-venue-venue-1.csv"')
    assert [row["Code"] for row in rows] == ["F1", "B4", "A1", "Total"]
    assert "Difference by year: Holm's p" in rows[0]
    assert "Only venue Venue 1." in rows[0]["View"]
    assert "Only venue Venue 1." in chair.get("results-figure", venue="Venue 1", download=1).text
    assert "View" not in chair.get("results-table", format="csv").text


def test_a_table_too_wide_for_a_laptop_continues_below(chair):
    rate(chair, dict.fromkeys(range(2000, 2016), 1))
    table = re.search(r'id="counts".*?</section>', chair.get("results").text, re.S)[0]
    assert table.count("<table") > 1
    assert re.findall(r"(20\d\d) \(1", table) == [str(year) for year in range(2000, 2016)]
    assert "counts.49.down" in table  # the last year's last column


def test_the_board_finds_an_id_whole_and_its_tabs_keep_the_filters(survey, chair, first, second):
    for number, title in ((3, "Moats"), (23, "Walls"), (4, "Top 3 gates")):
        paper = add_paper(survey, title, first, second, submission_id=str(number), decision="Accepted")
        first.submit(paper)
        second.submit(paper)
    assert titles(chair.get("quality", q="#3")) == titles(chair.get("quality", q="# 3")) == ["Moats"]
    assert titles(chair.get("quality", q="3")) == ["Moats", "Top 3 gates"]
    for route in BOARD:
        page = chair.get(route, decision="Accepted", count="flawed", q="x").text
        assert all(f'"{chair.url(other)}?decision=Accepted&amp;count=flawed"' in page for other in BOARD)
        assert re.search(r'value="Accepted"\s+selected', page)


def test_the_board_of_a_checklist_without_high_impact_leads_with_all_flaws(db):
    checklist = read_checklist(b'name = "Plain"\n[[criteria]]\ncode = "A"\nname = "No variance"')
    chair = chair_of(checklist, "A", ["flawed", "correct", "flawed"])
    assert "2 with a flaw 3 finished" in words(chair.get("quality"))
    assert not any("impact" in words(chair.get(route)) for route in BOARD)


@pytest.mark.parametrize("name", ["totals", "criterion-answers"])
def test_a_figure_tells_long_venues_apart(chair, name):
    venues = [f"Proceedings of the 24th International Conference on Made-up {topic}" for topic in ("Moats", "Walls")]
    rows = [f"Paper {at},2015,{venue},flawed,n/a,n/a" for at, venue in enumerate(venues)]
    import_ratings(chair.member, "\n".join(["title,year,venue,A1,B4,F1", *rows]).encode())
    picture = chair.get("results-figure", name=name, by="venue").text
    assert re.findall(r">Made-up (\w+)(?: \(1\))?<", picture) == ["Moats", "Walls"]
    assert "Made-up Moats: Proceedings of the 24th" in picture


@pytest.mark.parametrize("by", ["year", "venue"])
@pytest.mark.parametrize("tab", ["answers", "rates", "per-paper", "heat-map", "baselines", "reasons", "papers"])
def test_a_page_that_is_spared_tests_and_agreement_shows_the_same_with_them(db, monkeypatch, tab, by):
    rows = ["Measured,SPEC,flawed,5,correct,One", "Measured,Own,correct,7,underspecified,Two", "None,,,,correct,Three"]
    chair = chair_of(QUESTIONS, "eval,suites,subset,overhead,platform,remark", rows * 3)
    spared = words(chair.get(f"results-{tab}", by=by))
    Survey.objects.update(stamp=uuid.uuid4())
    monkeypatch.setattr(Results, "counts_report", Results.report)
    assert "Based on 9 finished papers" in spared
    assert words(chair.get(f"results-{tab}", by=by)) == spared
