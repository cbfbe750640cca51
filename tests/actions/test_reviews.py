import threading

import pytest
from django.db import connection
from django.http import Http404

from surveyapp import access
from surveyapp.actions import assignments, reviews, states
from surveyapp.actions.checklists import calibrations
from surveyapp.actions.surveys import lifecycle
from surveyapp.errors import Refused, Stale
from surveyapp.models import Criterion, Event, Outcome, Review, Survey, Verdict
from tests.cast import add_paper, outcome


def save(person, paper, code="A1", **values):
    criterion = person.survey.criteria.get(code=code)
    return reviews.save_verdict(person.member, person.review_of(paper).pk, criterion.pk, **values)


def state(paper):
    paper.refresh_from_db()
    return paper.state, paper.in_results


def test_second_submission_reveals(first, second, paper):
    assert first.submit(paper, B4="flawed") is False
    assert not Outcome.objects.exists()
    assert state(paper) == ("reviewing", False)
    assert second.submit(paper) is True
    assert [(o.first_label, o.second_label, o.final_label) for o in Outcome.objects.order_by("criterion")] == [
        ("correct", "correct", "correct"),
        ("flawed", "correct", ""),
        ("correct", "correct", "correct"),
    ]
    assert state(paper) == ("reconciling", False)


def test_submitting_needs_a_label_on_every_row(first, paper):
    save(first, paper, "A1", label="n/a", version=0)
    save(first, paper, "B4", label="", note="only a note so far", version=0)
    with pytest.raises(Refused, match="Answer B4, F1 before"):
        reviews.submit(first.member, first.review_of(paper))


def test_a_survey_can_require_a_note_or_a_quote(first, paper):
    Survey.objects.update(require_reason=True)
    with pytest.raises(Refused, match="a note or a quote on A1, F1"):
        first.submit(paper, A1="flawed", F1="underspecified")
    first.submit(paper, evidence=[{"kind": "quote", "page": 2, "text": "one run"}], A1="flawed")
    assert first.review_of(paper).submitted_at


def test_a_stale_save_is_refused_but_a_retry_is_not(first, paper):
    save(first, paper, label="flawed", note="mine", version=0)
    assert save(first, paper, label="flawed", note="mine", version=0).version == 1
    with pytest.raises(Stale) as refusal:
        save(first, paper, label="correct", version=0)
    assert refusal.value.current == {"label": "flawed", "note": "mine", "evidence": [], "version": 1}


def test_an_unknown_label_names_the_allowed_ones(first, paper):
    with pytest.raises(Refused, match="correct, flawed, underspecified, n/a"):
        save(first, paper, label="bad", version=0)


def test_text_from_a_pdf_can_be_stored(first, paper):
    assert save(first, paper, label="flawed", note="a\0b\ud800", version=0).note == "ab?"


def test_a_submission_can_be_taken_back_until_the_reveal(first, second, paper):
    first.submit(paper)
    with pytest.raises(Refused, match="take it back"):
        save(first, paper, label="flawed", version=1)
    reviews.take_back(first.member, first.review_of(paper))
    assert second.submit(paper) is False
    assert first.submit(paper, A1="flawed") is True
    with pytest.raises(Refused, match="revealed"):
        reviews.take_back(first.member, first.review_of(paper))


def test_nobody_writes_or_reads_another_review(chair, first, second, paper):
    review = first.answer(paper)
    for other in (chair, second):
        with pytest.raises(Http404):
            reviews.save_verdict(other.member, review.pk, Criterion.objects.first().pk, label="flawed", version=1)
        with pytest.raises(Http404):
            reviews.submit(other.member, review)
        with pytest.raises(Http404):
            access.own_verdicts(other.member, review)


def test_an_ended_review_is_kept_and_not_counted(first, second, third, paper):
    first.submit(paper, A1="flawed")
    assignments.end_reviews(Review.objects.filter(reviewer=first.member))
    assert state(paper) == ("unassigned", False)
    Review.objects.create(paper=paper, reviewer=third.member, seat=1)
    assert second.submit(paper) is False
    third.submit(paper)
    assert state(paper) == ("final", True)
    assert Verdict.objects.filter(review__reviewer=first.member).count() == 3


def test_a_recheck_has_its_own_reveal_and_holds_back_one_criterion(first, second, paper):
    first.submit(paper)
    second.submit(paper)
    Criterion.objects.filter(code="B4").update(revision=2)
    states.send_back(Criterion.objects.get(code="B4"))
    states.refresh_one(paper.pk)
    assert state(paper) == ("rechecking", True)
    with pytest.raises(Refused, match="revealed"):
        save(first, paper, "A1", label="flawed", version=1)
    first.submit(paper, B4="flawed")
    assert access.outcomes(second.member).count() == 2
    second.submit(paper)
    assert outcome(paper, "B4").revision == 2
    assert state(paper) == ("reconciling", True)


@pytest.mark.django_db(transaction=True)
def test_simultaneous_submissions_give_exactly_one_reveal(survey, first, second):
    papers = [add_paper(survey, f"Race {number}", first, second) for number in range(8)]
    work = {person: [person.answer(paper) for paper in papers] for person in (first, second)}
    start, reveals = threading.Barrier(2, timeout=30), []

    def submit_all(person):
        try:
            for review in work[person]:
                start.wait()
                reveals.append((review.paper_id, reviews.submit(person.member, review)))
        finally:
            connection.close()

    threads = [threading.Thread(target=submit_all, args=[person]) for person in work]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(reveals) == [(paper.pk, revealed) for paper in papers for revealed in (False, True)]
    assert Outcome.objects.count() == 3 * len(papers)
    assert Event.objects.filter(kind="revealed").count() == len(papers)


def test_a_save_that_waited_for_the_survey_to_close_is_refused(chair, first, paper):
    assert first.member.survey.closed_at is None
    lifecycle.close(access.operator("study"))
    with pytest.raises(Refused, match="closed"):
        save(first, paper, label="flawed", version=0)


def test_a_calibration_review_stays_out_of_the_history_that_the_seats_see(chair, first, third, paper):
    review = calibrations.start(chair.member, "Round", [paper.pk]).reviews.get(reviewer=third.member)
    for criterion in paper.survey.criteria.all():
        reviews.save_verdict(third.member, review.pk, criterion.pk, label="correct", version=0)
    reviews.submit(third.member, review)
    reviews.take_back(third.member, review)
    assert not access.events(first.member).exists()
