import base64
import re

import pytest
from django.test import Client

from surveyapp.actions.results import publishing
from surveyapp.errors import Forbidden
from surveyapp.models import Conflict, Event, Membership, Snapshot, Verdict
from surveyapp.reports import figures
from tests.cast import add_paper, add_person, run_jobs
from tests.questions import QUESTIONS, submit


@pytest.fixture
def checklist():
    return QUESTIONS


@pytest.fixture
def papers(chair, first, second):
    made = [add_paper(chair.survey, f"zq-title {n}", first, second, venue="zq-venue") for n in range(5)]
    for number, paper in enumerate(made):
        for person in first, second:
            submit(person, paper, suites="SPEC; other: zq-write-in", overhead=f"{number**2}7.125", remark="zq-text")
    return made


@pytest.fixture
def published(chair, papers, monkeypatch):
    monkeypatch.setattr(figures, "FIGURES", {})  # drawing is slow
    publishing.publish(chair.member)


def link_shown_to(chair):
    found = re.search(r"/reports/[\w-]+/", chair.get("results-publish").text)
    return found and found[0]


def linked(chair):
    chair.post("results-link")
    return link_shown_to(chair)


def status(link):
    return Client().get(link).status_code


@pytest.mark.slow
def test_a_stranger_reads_the_report_and_no_marker(chair, papers):
    Verdict.objects.update(note="zq-note", evidence=[{"kind": "quote", "page": 1, "text": "zq-quote"}])
    Membership.objects.update(name="zq-name")
    publishing.publish(chair.member)
    response = Client().get(linked(chair))
    drawn = [base64.b64decode(svg).decode() for svg in re.findall(r'base64,([^"]+)', response.text)]
    assert "Benchmark suites" in response.text
    assert drawn
    assert not re.search(r"zq-|7\.125|/surveys/", "".join([re.sub(r'base64,[^"]+', "", response.text), *drawn]))
    assert (response["X-Robots-Tag"], response.cookies) == ("noindex, nofollow", {})


def test_there_is_no_link_until_a_chair_makes_one_and_twice_is_once(chair, first, published):
    assert (link_shown_to(chair), status("/reports/guess/")) == (None, 404)
    assert first.post("results-link").status_code == 404
    for action in publishing.make_public_link, publishing.revoke_public_link:
        with pytest.raises(Forbidden):
            action(first.member)
    assert linked(chair) == linked(chair)
    assert Event.objects.filter(kind="public-link-made").count() == 1


def test_a_link_needs_a_published_report(chair):
    assert "No report is published" in chair.post("results-link").text


@pytest.mark.parametrize("route", ["results-link-revoke", "results-withdraw"])
def test_a_link_ends_for_good(chair, published, route):
    link = linked(chair)
    assert status(link) == 200
    chair.post(route)
    publishing.publish(chair.member)
    assert (status(link), link_shown_to(chair)) == (404, None)
    assert linked(chair) != link
    assert status(link) == 404


def test_the_link_passes_to_the_next_report(chair, published):
    link = linked(chair)
    assert "Publish to the team and the public" in chair.get("results-publish").text
    Snapshot.objects.update(html="The earlier one")
    publishing.publish(chair.member)
    assert "Benchmark suites" in Client().get(link).text


def test_a_conflicted_chair_can_revoke_a_link_but_not_get_one(chair, papers, published):
    conflicted = add_person(chair.survey, "Other Chair", "chair")
    Conflict.objects.create(member=conflicted.member, paper=papers[0])
    link = linked(chair)
    assert "hidden from you" in conflicted.post("results-link").text
    assert link_shown_to(conflicted) is None
    conflicted.post("results-link-revoke")
    assert status(link) == 404


def test_a_page_from_before_the_link_does_not_publish_to_it(chair, published):
    assert 'name="team_only"' in chair.get("results-publish").text
    linked(chair)
    waiting = chair.post("results-publish", confirmed="on", team_only="").url
    run_jobs()
    page = chair.client.get(waiting).text
    assert "given a public link meanwhile" in page
    assert ('name="team_only"' in page, Snapshot.objects.count()) == (False, 1)
    waiting = chair.post("results-publish", confirmed="on").url
    run_jobs()
    assert "anybody at its public link" in chair.client.get(waiting, follow=True).text
