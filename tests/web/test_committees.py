import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveyapp import paths
from surveyapp.actions.results import baselines
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.actions.team import conflicts
from surveyapp.formats.checklist_toml import built_in
from surveyapp.imports.ratings import importing
from surveyapp.models import Criterion, Paper
from tests.cast import Person, add_paper, add_user

COUNTS = "criterion,year,applicable,flawed,underspecified\n"


@pytest.fixture
def finished(survey, first, second):
    def add(title, decision="", year=2026, **labels):
        paper = add_paper(survey, title, first, second, year=year, decision=decision)
        first.submit(paper, **labels)
        second.submit(paper, **labels)
        return paper

    return add


def titles(response):
    return [row.title for row in response.context["shown"]]


def words(response):
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).split())


def test_the_board_puts_high_impact_first_and_counts_what_it_leaves_out(chair, first, finished, paper):
    finished("Clean")
    finished("Many small", B4="flawed", F1="flawed")
    finished("Serious", A1="underspecified")
    conflicts.declare(chair.member, finished("Own", A1="flawed"))
    response = chair.get("quality")
    assert titles(response) == ["Serious", "Many small", "Clean"]
    assert "1 with a high-impact flaw 3 finished 1 pending" in words(response)
    assert "Serious 2026 1 A1 1 Feedback" in words(response)
    assert "Own" not in words(response)
    assert "1 paper is left out" in words(response)
    assert (
        titles(chair.get("quality", sort="flaws"))[0] == titles(chair.get("quality", count="flawed"))[0] == "Many small"
    )
    assert titles(chair.get("quality", q="SMALL")) == ["Many small"]
    for route in ("quality", "quality-decisions", "quality-trend", "quality-trend-image"):
        assert (chair.get(route).status_code, first.get(route).status_code) == (200, 404)


def test_the_boards_queries_do_not_grow(chair, finished):
    counts = []
    for size in (1, 4):
        for number in range(size):
            finished(f"Paper {size} {number}", A1="flawed")
        assert chair.client
        with CaptureQueriesContext(connection) as queries:
            chair.get("quality")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_accepted_against_rejected(chair, finished):
    finished("One", "Accepted (Shepherd)", A1="flawed", B4="n/a")
    finished("Two", "accept")
    finished("Three", "Desk rejected", A1="flawed", B4="flawed")
    finished("Four", "Major revision", A1="flawed")
    text = words(chair.get("quality-decisions"))
    assert "With a high-impact flaw 50% (1 of 2) 100% (1 of 1)" in text
    assert "Flaws per paper 0.5 2.0" in text
    assert "No variance 0% (0 of 1) 100% (1 of 1)" in text
    assert "p =" not in text


def test_the_trend_joins_earlier_editions_and_counts_each_year_once(chair, finished):
    finished("One", A1="flawed")
    old = baselines.add(chair.member, "Earlier", f"{COUNTS}A1,2024,10,4,1\nB4,2024,10,1,0\nA1,2026,9,9,0".encode())
    baselines.add(chair.member, "By venue", b"criterion,venue,applicable,flawed,underspecified\nA1,Conf 2020,9,9,0")
    text = words(chair.get("quality-trend"))
    assert "2024 Earlier Only 2 of 3 criteria 30% (6 of 20) 50% (5 of 10) 2026 This survey 33% (1 of 3)" in text
    assert "2026 of “Earlier” is not shown" in text
    assert "“By venue” is not shown" in text
    assert "Kouwe" not in text  # this is another checklist, though its codes are in the baseline
    assert "10% (1 of 10)" in words(chair.get("quality-trend", criterion="B4"))
    assert "2024" not in words(chair.get("quality-trend", without=old.pk))


def test_the_demos_trend_is_the_published_one(db):
    chair = Person(create_survey(add_user("Chair Person"), "demo", built_in(), name="Synthetic"))
    importing.import_ratings(chair.member, (paths.FIXTURES / "demo" / "demo-ratings.csv").read_bytes())
    text = words(chair.get("quality-trend"))
    assert text.count("30% (77 of 255)") == text.count("30% (179 of 596)") == 2
    assert "Published baseline" in chair.get("quality-trend-image").text
    assert "42 with a high-impact flaw 50 finished" in words(chair.get("quality"))


def test_feedback_has_flaws_reasons_quotes_and_advice_but_no_name(chair, first, second, paper):
    Criterion.objects.filter(code="B4").update(advice="Repeat your runs.")
    quote = [{"kind": "quote", "page": 7, "text": "We ran it once."}]
    first.submit(paper, note="As I told Other, <no> spread. first.reader@example.org", evidence=quote, B4="flawed")
    second.submit(paper, note="Looks fine to me.")
    assert "spread" not in chair.get("feedback", paper).text
    first.propose(paper, "B4", "flawed", "FIRST READER rechecked Table 2.")
    second.accept(paper, "B4")

    response = chair.get("feedback", paper)
    assert response.context["feedback"].text.endswith(
        "We found 1 point to address.\n\n"
        "1. B4 No variance (flawed)\n"
        "   - Reason: [a reviewer] rechecked Table 2.\n"
        "   - Reason: As I told [a reviewer], <no> spread. [a reviewer]\n"
        "   - Page 7: “We ran it once.”\n"
        "   - Advice: Repeat your runs.\n"
    )
    assert "&lt;no&gt;" in response.text
    assert first.get("feedback", paper).status_code == 404
    conflicts.declare(chair.member, paper)
    assert chair.get("feedback", paper).status_code == 404


def test_a_follow_up_shows_what_was_fixed_and_is_never_counted_twice(chair, first, second, third, finished):
    paper = finished("Moats", "Accepted", A1="flawed", B4="flawed")
    assert first.post("follow-up", paper).status_code == 404
    for _ in range(2):
        chair.post("follow-up", paper)
    final = Paper.objects.get(follows=paper)
    assert chair.post("follow-up", final).status_code != 302

    first.submit(final, B4="underspecified", F1="flawed")
    assert "Once both versions are reviewed" in chair.get("follow-up", paper).text
    second.submit(final, B4="underspecified", F1="flawed")
    changes = first.get("follow-up", final).context["changes"]
    assert [change.kind for change in changes] == ["fixed", "remains", "new"]
    assert third.get("follow-up", paper).status_code == 404
    assert "Fixed since the submitted version: A1." in chair.get("feedback", final).text
    for version, expected in (("submitted", paper), ("final", final)):
        assert [row.id for row in chair.get("quality", version=version).context["shown"]] == [expected.pk]


def test_a_conflict_covers_the_follow_up(chair, first, second, finished):
    paper = finished("Moats")
    conflicts.declare(first.member, paper)
    chair.post("follow-up", paper)
    final = Paper.objects.get(follows=paper)
    assert [review.reviewer for review in final.reviews.all()] == [second.member]
