import re
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.models import Survey
from tests.cast import Person, add_paper, add_person, outcome

TOML = b'name = "Mine"\n[[criteria]]\ncode = "X"\nname = "One"\n'


def create(person, **data):
    return person.client.post("/new-survey/", {"name": "Systems 2025", "checklist": "benchmarking-flaws", **data})


def test_a_survey_starts_from_the_built_in_checklist(first):
    assert create(first).url == "/surveys/systems-2025/"
    survey = Survey.objects.get(slug="systems-2025")
    assert survey.criteria.count() == 22
    assert survey.members.get(user=first.user).is_chair
    assert "already a survey" in create(first).text


def test_a_survey_starts_from_a_file_unless_it_is_bad(first):
    refused = create(first, file=SimpleUploadedFile("c.toml", TOML + b'high_impact = "yes"\n'))
    assert refused.status_code == 400
    assert "Line 5: “high_impact” is &#x27;yes&#x27;, but must be true or false" in refused.text
    assert not Survey.objects.filter(slug="systems-2025").exists()
    create(first, file=SimpleUploadedFile("c.toml", TOML))
    assert Survey.objects.get(slug="systems-2025").criteria.get().code == "X"


def test_my_work_spans_surveys_and_shows_deadlines(checklist, first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    elsewhere = Person(create_survey(first.user, "other", checklist))
    add_paper(elsewhere.survey, "Unread", elsewhere)
    Survey.objects.filter(slug="other").update(review_deadline=date(2020, 1, 31))
    text = first.client.get("/").text
    assert "1 dispute</strong>" in text
    assert "1 paper</strong> to read" in text
    assert "Overdue since" in text
    first.propose(paper, "B4", "flawed")
    assert "1 dispute</strong>" not in first.client.get("/").text
    assert "1 dispute</strong>" in second.client.get("/").text


@pytest.mark.parametrize("route", ["work", "disputes", "history"])
def test_query_counts_do_not_grow(chair, route):
    def count_with_more(name, papers):
        partner = add_person(chair.survey, name)
        for number in range(papers):
            add_paper(chair.survey, f"Unread {name} {number}", chair, partner)
            disputed = add_paper(chair.survey, f"Disputed {name} {number}", chair, partner)
            chair.submit(disputed, B4="flawed")
            partner.submit(disputed)
        chair.get(route)
        with CaptureQueriesContext(connection) as queries:
            assert f"Disputed {name} 0" in chair.get(route).text
        return len(queries)

    assert count_with_more("Few", 1) == count_with_more("Many", 4)


def test_an_address_that_no_database_takes_is_turned_away(chair):
    assert chair.get("document", 10**30).status_code == 404
    assert chair.get("papers", q="a\0b").status_code == 400


@pytest.mark.parametrize(("route", "tab"), [("paper", "Papers"), ("reconcile", "Disputes"), ("feedback", "Quality")])
def test_a_page_of_a_paper_marks_its_own_tab(chair, paper, route, tab):
    assert re.findall(r'aria-current="page">([^<]+)', chair.get(route, paper).text) == [tab]


def test_an_observer_is_shown_work_only_as_an_arbiter(survey, chair, first, second, paper):
    observer = add_person(survey, "On Looker", "observer")
    first.submit(paper, B4="flawed")
    second.submit(paper)
    assert not re.search(">Papers<|>My work<", observer.get("overview").text)
    dispute = outcome(paper, "B4")
    reconciling.call_arbiter(first.member, dispute, "", version=dispute.version)
    reconciling.appoint_arbiter(chair.member, paper, observer.member)
    assert ">Arbitrate<" in observer.get("overview").text
