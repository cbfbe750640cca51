import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from surveyapp.actions import states
from surveyapp.checklist.types import CriterionSpec
from surveyapp.models import Calibration, Criterion, Review
from tests.cast import add_paper
from tests.review_page import give_pdf, review_url, stored

QUOTE = {"kind": "quote", "page": 2, "text": 'we ran "<i>once</i>"'}


@pytest.fixture
def save(survey, first, paper):
    def post(**changes):
        data = {"criterion": survey.criteria.get(code="A1").pk, "revision": 1, "version": 0, "label": "flawed"}
        url = first.url("verdict-save", first.review_of(paper))
        return first.client.post(url, data | changes, headers={"HX-Request": "true"})

    return post


def form(survey, version=0, **verdicts):
    data = {}
    for code, (label, note) in verdicts.items():
        key = f"{survey.criteria.get(code=code).pk}-1"
        data |= {f"label-{key}": label, f"note-{key}": note, f"version-{key}": version}
    return data


def test_a_verdict_is_saved_whole_and_a_stale_one_gets_what_is_stored(save, first, paper):
    assert save(note="<b>bold</b>", evidence=json.dumps([QUOTE])).json() == {"version": 1}
    stale = save(label="correct")
    assert stale.status_code == 409
    assert stale.json()["current"] == {"label": "flawed", "note": "<b>bold</b>", "evidence": [QUOTE], "version": 1}
    html = first.client.get(review_url(first, paper)).text
    assert "&lt;b&gt;bold" in html
    assert "<b>bold" not in html
    assert "<i>once" not in html


@pytest.mark.parametrize(
    "bad",
    [
        {"version": ""},
        {"version": "-1"},
        {"criterion": "9" * 30},
        {"criterion": "9" * 18},
        {"revision": 2},
        {"label": "maybe"},
        {"evidence": "{"},
        {"evidence": "[" * 100_000},
        {"evidence": '[{"kind": "quote"}]'},
    ],
    ids=lambda bad: str(bad)[:30],
)
def test_a_bad_save_is_refused_with_a_reason(save, first, paper, bad):
    response = save(**bad)
    assert (response.status_code, stored(first, paper)) == (400, {})
    assert response.json()["message"]


def test_a_review_is_its_reviewers_alone(chair, first, second, paper):
    review = first.answer(paper)
    assert first.get("review", review).status_code == 200
    for other in (chair, second):
        assert other.get("review", review).status_code == 404
        data = {"criterion": chair.survey.criteria.first().pk, "revision": 1, "version": 1, "label": "flawed"}
        routes = ("review", "verdict-save", "take-back")
        assert {other.post(route, review, **data).status_code for route in routes} == {404}
        assert other.post("verdict-save", 10**30, **data).status_code == 404


def test_a_stale_form_keeps_its_text_saves_the_rest_and_can_insist(save, survey, first, paper):
    save(note="from the phone", evidence=json.dumps([QUOTE]))
    review = first.review_of(paper)
    response = first.post("review", review, **form(survey, A1=("correct", "from the desk"), B4=("n/a", "")))
    assert response.status_code == 409
    assert "from the phone" in response.text
    assert "from the desk" in response.text
    assert stored(first, paper) == {"A1": "flawed", "B4": "n/a"}
    first.post("review", review, **form(survey, response.context["sheet"].rows[0].version, A1=("correct", "mine")))
    assert (stored(first, paper, "note")["A1"], stored(first, paper, "evidence")["A1"]) == ("mine", [QUOTE])


def test_a_form_keeps_a_note_whose_criterion_changed_its_meaning(survey, first, paper):
    survey.criteria.filter(code="A1").update(revision=2)
    response = first.post("review", first.review_of(paper), **form(survey, A1=("flawed", "on the old question")))
    assert (response.status_code, stored(first, paper)) == (400, {})
    assert "on the old question" in response.text


def test_submitting_twice_is_harmless_even_after_the_reveal(survey, first, second, paper):
    following = add_paper(survey, "The Next Paper", first, second)
    second.submit(paper)
    data = form(survey, A1=("flawed", "a\r\nb"), B4=("n/a", ""), F1=("correct", ""))
    for _ in range(2):
        response = first.post("review", first.review_of(paper), step="submit", **data)
        assert response["Location"] == review_url(first, following)
    assert "This review is revealed" in first.client.get(review_url(first, paper)).text


def test_next_leads_through_the_queue_and_then_to_my_work(first, paper):
    assert first.get("next-review")["Location"] == review_url(first, paper)
    first.submit(paper)
    assert first.get("next-review")["Location"] == first.url("work")


def test_a_recheck_asks_only_what_is_new(survey, first, second, paper):
    first.submit(paper)
    second.submit(paper)
    Criterion(survey=survey, position=9).set_spec(CriterionSpec("G1", "New")).save()
    Review.objects.update(submitted_at=None)
    states.refresh_one(paper.pk)
    response = first.client.get(review_url(first, paper))
    assert [row.criterion.code for row in response.context["sheet"].rows] == ["G1"]
    assert "Recheck" in response.text
    assert not response.context["read_only"]


def test_a_calibration_review_can_change_until_its_round_closes(survey, third, paper):
    calibration = Calibration.objects.create(survey=survey, name="Warm-up")
    review = Review.objects.create(paper=paper, reviewer=third.member, calibration=calibration)
    assert 'value="submit"' in third.get("review", review).text
    Calibration.objects.update(closed_at=timezone.now())
    assert 'value="submit"' not in third.get("review", review).text


def test_hidden_authors_and_script_links_stay_off_the_page(survey, first, paper):
    paper.authors, paper.url = ["Made Up"], "javascript:alert(1)"
    paper.save()
    assert "Made Up" in first.client.get(review_url(first, paper)).text
    survey.hide_authors = True
    survey.save()
    html = first.client.get(review_url(first, paper)).text
    assert "Made Up" not in html
    assert "javascript:" not in html


def test_queries_do_not_grow_with_criteria_or_papers(survey, first, second, paper):
    def count():
        first.answer(paper, "a note", [QUOTE])
        url, client = review_url(first, paper), first.client
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        return len(queries)

    give_pdf(first, paper)
    few = count()
    for number in range(20):
        add_paper(survey, f"Paper {number}", first, second)
        Criterion(survey=survey, position=9).set_spec(CriterionSpec(f"G{number}", "New")).save()
    assert count() == few


def test_a_papers_links_show_unless_authors_are_hidden(survey, chair, first, paper):
    paper.url, paper.doi = "https://example.org/made-up", "10.1000/made-up"
    paper.save()
    for hidden in (False, True):
        survey.hide_authors = hidden
        survey.save()
        for url in (review_url(first, paper), first.url("paper", paper), first.url("reconcile", paper)):
            html = first.client.get(url).text
            assert (paper.url in html, paper.doi in html) == (not hidden, not hidden)
        assert paper.url in chair.get("paper", paper).text


def test_a_closed_survey_offers_no_next_paper(survey, chair, first, second, paper):
    add_paper(survey, "The Next Paper", first, second)
    first.submit(paper)
    assert "Next paper" in first.client.get(review_url(first, paper)).text
    survey.closed_at = paper.reviews.get(reviewer=first.member).submitted_at
    survey.save()
    assert "Next paper" not in first.client.get(review_url(first, paper)).text


def test_a_final_version_is_told_from_the_submitted_one(chair, first, paper):
    chair.post("follow-up", paper)
    assert first.get("work").text.count("Final version") == 1
    assert "Final version" in first.client.get(review_url(first, paper.follow_up)).text
    assert "Final version" not in first.client.get(review_url(first, paper)).text
