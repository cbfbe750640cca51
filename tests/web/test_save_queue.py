"""Several verdicts, and perhaps the submission, in one request."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from surveyapp.actions import reviews
from surveyapp.checklist.types import CriterionSpec
from surveyapp.models import Criterion, Event, Outcome, Survey
from tests.cast import add_paper, outcome
from tests.questions import QUESTIONS, USUAL
from tests.review_page import review_url, stored

QUOTE = {"kind": "quote", "page": 2, "text": "we ran it once"}


def change(code, label="correct", version=0, **more):
    criterion = Criterion.objects.get(code=code).pk
    return {"criterion": criterion, "revision": 1, "version": version, "label": label, "note": "", **more}


def all_three():
    return [change("A1", "flawed", note="heron", evidence=[QUOTE]), change("B4"), change("F1", "n/a")]


def post(person, review, verdicts, step):
    url = person.url("verdict-save", review)
    return person.client.post(url, {"verdicts": verdicts, "step": step}, headers={"HX-Request": "true"})


@pytest.fixture
def send(first, paper):
    return lambda changes, step="save": post(first, first.review_of(paper), json.dumps(changes), step).json()


def test_one_request_saves_submits_and_leads_on(send, survey, first, second, paper):
    following = add_paper(survey, "The Next Paper", first, second)
    answer = send(all_three(), "submit")
    assert answer["saves"] == [{"version": 1, "label": label} for label in ("flawed", "correct", "n/a")]
    assert answer["next"] == review_url(first, following)
    assert stored(first, paper, "evidence") == {"A1": [QUOTE], "B4": [], "F1": []}
    assert first.review_of(paper).submitted_at
    assert Event.objects.filter(kind=Event.Kind.VERDICT_SAVED).count() == 3
    assert "Submitted “Guard Pages" in first.client.get(answer["next"]).text


@pytest.mark.parametrize("step", ["save", "submit"])
def test_a_stale_and_a_refused_change_hold_up_the_submission_but_no_other_save(send, first, paper, step):
    send([change("A1", "n/a", note="from the phone")])
    answer = send([change("A1"), change("B4", "maybe"), change("F1")], step)
    stale, refused, saved = answer["saves"]
    assert stale["current"] == {"label": "n/a", "note": "from the phone", "evidence": [], "version": 1}
    assert (refused["current"], "maybe" in refused["refusal"]) == (None, True)
    assert saved["version"] == 1
    assert stored(first, paper) == {"A1": "n/a", "F1": "correct"}
    assert ("next" in answer, first.review_of(paper).submitted_at) == (False, None)


def test_what_was_saved_stays_when_the_review_is_not_complete(send, first, paper):
    answer = send([change("A1"), change("B4", ""), change("F1")], "submit")
    assert answer["not_submitted"] == "Answer B4 before you submit."
    assert stored(first, paper) == {"A1": "correct", "F1": "correct"}


@pytest.mark.parametrize("reveals", [False, True])
@pytest.mark.parametrize("step", ["save", "submit"])
def test_a_request_whose_answer_was_lost_can_come_again(send, second, paper, reveals, step):
    if reveals:
        second.submit(paper)
    answer, events = send(all_three(), "submit"), Event.objects.count()
    again = send(all_three(), step)
    assert (again["saves"], "next" in again) == (answer["saves"], step == "submit")
    assert (Event.objects.count(), Outcome.objects.count()) == (events, 3 if reveals else 0)


def test_a_submitted_review_takes_nothing_new(send, first, paper):
    send(all_three(), "submit")
    answer = send([change("A1", "n/a", version=1), *all_three()[1:]], "submit")
    assert "You have submitted" in answer["not_submitted"]
    assert stored(first, paper)["A1"] == "flawed"


def test_two_tabs_changes_to_one_verdict_are_taken_in_order(send, first, paper):
    one, other, later = send([change("A1"), change("A1", "n/a"), change("A1", "flawed", version=1)])["saves"]
    assert (one["version"], other["current"]["label"], later["version"]) == (1, "correct", 2)
    assert (stored(first, paper), stored(first, paper, "version")) == ({"A1": "flawed"}, {"A1": 2})


def test_a_change_that_names_no_evidence_keeps_it(send, first, paper):
    send(all_three())
    before = stored(first, paper, "pk")
    send([change("A1", "n/a", version=1)])
    assert (stored(first, paper, "evidence")["A1"], stored(first, paper, "pk")) == ([QUOTE], before)


def test_an_answer_never_lands_on_a_criterion_that_changed_its_meaning(send, survey, first, paper):
    survey.criteria.filter(code="A1").update(revision=2)
    assert "The meaning of A1 has changed" in send(all_three(), "submit")["not_submitted"]
    assert stored(first, paper) == {"B4": "correct", "F1": "n/a"}


def test_a_tab_does_not_submit_an_answer_to_a_criterion_that_it_never_showed(send, survey, first, paper):
    send(all_three())
    Criterion(survey=survey, position=9).set_spec(CriterionSpec("G1", "New")).save()
    send([change("G1")])
    assert send(all_three(), "submit")["not_submitted"] == reviews.CHECKLIST_CHANGED
    assert first.review_of(paper).submitted_at is None


def test_a_saved_answer_to_a_retired_criterion_does_not_stop_the_submission(send, survey):
    send(all_three())
    survey.criteria.filter(code="A1").update(retired_at=timezone.now())
    assert "next" in send(all_three(), "submit")


@pytest.mark.parametrize("checklist", [QUESTIONS])
def test_an_answer_that_its_gate_hides_is_saved_and_not_revealed(send, first, second, paper):
    answers = USUAL | {"eval": "Simulated", "overhead": "5.0 %", "subset": "", "suites": "Own"}
    changes = [change(code, label) for code, label in answers.items()]
    post(second, second.review_of(paper), json.dumps(changes), "submit")
    for _ in ("the request", "its retry"):
        answer = send(changes, "submit")
        assert (answer["saves"][3], "next" in answer) == ({"version": 1, "label": "5"}, True)
    assert [code for code, hidden in stored(first, paper, "hidden").items() if hidden] == ["overhead"]
    assert (outcome(paper, "overhead").how, outcome(paper, "overhead").first_label) == ("not_asked", "")


def test_nobody_else_and_nothing_in_a_closed_survey(chair, first, second, paper):
    review, verdicts = first.review_of(paper), json.dumps(all_three())
    steps = ("save", "submit")
    assert {post(other, review, verdicts, step).status_code for other in (chair, second) for step in steps} == {404}
    Survey.objects.update(closed_at=timezone.now())
    assert all("survey is closed" in post(first, review, verdicts, step).json()["message"] for step in steps)
    assert stored(first, paper) == {}


def test_a_request_of_another_shape_is_refused_whole(first, paper):
    good = change("A1")
    flawed = [
        {"criterion": 10**30},
        {"version": -1},
        {"version": True},
        {"revision": "1"},
        {"label": 1},
        {"note": None},
    ]
    lists = [{}, [good, 1], [good] * 2001, *([good, good | flaw] for flaw in flawed)]
    for verdicts in ["", "[" * 100_000, *map(json.dumps, lists)]:
        response = post(first, first.review_of(paper), verdicts, "save")
        assert (response.status_code, "verdict" in response.json()["message"]) == (400, True)
    assert stored(first, paper) == {}


@pytest.mark.parametrize("as_a_form", [False, True])
def test_queries_do_not_grow_with_the_verdicts(survey, first, second, as_a_form):
    def count(title):
        review, client = first.review_of(add_paper(survey, title, first, second)), first.client
        criteria = list(survey.criteria.all())
        verdicts = json.dumps([change(each.code) for each in criteria])
        form = {f"{name}-{c.pk}-1": value for c in criteria for name, value in [("label", "n/a"), ("version", 0)]}
        with CaptureQueriesContext(connection) as queries:
            if as_a_form:
                client.post(first.url("review", review), {**form, "step": "submit"})
            else:
                post(first, review, verdicts, "submit")
        number = len(queries)
        review.refresh_from_db()
        assert review.submitted_at
        return number

    few = count("With three")
    for number in range(19):
        Criterion(survey=survey, position=9).set_spec(CriterionSpec(f"G{number}", "New")).save()
    assert count("With 22") == few
