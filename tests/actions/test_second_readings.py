"""A second reviewer who is added after the reveal."""

import io
import zipfile

import pytest

from surveyapp import access
from surveyapp.actions import assignments, reviews, second_readings
from surveyapp.actions.checklists import editing
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.results import publishing
from surveyapp.errors import Refused
from surveyapp.exports import exporting, full
from surveyapp.exports.scope import Scope
from surveyapp.models import Snapshot
from surveyapp.operations import integrity
from tests import questions
from tests.cast import add_paper, outcome, run_jobs
from tests.designs import redesign

SECRET, WHY = "heron-41", "A made-up reason"


@pytest.fixture
def single(chair, survey, first):
    redesign(chair, reviewers=1)
    return add_paper(survey, "Read once", first, seats=1)


@pytest.fixture
def final(single, first):
    first.submit(single, note=SECRET, A1="flawed")
    return single


def correct(person, paper, code, label):
    wrong = outcome(paper, code)
    reconciling.reopen(person.member, wrong, WHY, version=wrong.version)
    person.propose(paper, code, label)


def full_export(chair):
    full.full(Scope(chair.member), xlsx=False).write(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode()


def test_the_two_reviews_become_a_pair(chair, final, second, third):
    review = second_readings.add(chair.member, final, second.member)
    assert second_readings.add(chair.member, final, second.member) == review
    with pytest.raises(Refused, match="two seats already"):
        second_readings.add(chair.member, final, third.member)
    assert second.submit(final)
    disputed = outcome(final, "A1")
    assert (disputed.first_label, disputed.second_label, disputed.how) == ("flawed", "correct", "")
    assert outcome(final, "B4").how == "agreed"
    with pytest.raises(Refused, match="only until its reveal"):
        second_readings.call_off(chair.member, final)
    assert integrity.faults() == []


def test_the_first_verdicts_cannot_change_even_when_a_new_criterion_is_asked(chair, final, first, second):
    second_readings.add(chair.member, final, second.member)
    with pytest.raises(Refused, match="cannot be taken back"):
        reviews.take_back(first.member, first.review_of(final))
    editing.add_criterion(chair.member, {"code": "N1", "name": "New"})
    with pytest.raises(Refused, match="A1 has been revealed"):
        first.answer(final, note=SECRET, A1="correct")
    assert not second.submit(final)
    assert first.submit(final, note=SECRET, A1="flawed")


def test_a_chair_reads_blind_to_pages_exports_and_the_published_report(chair, survey, final, first):
    for number in range(10):
        first.submit(add_paper(survey, f"Finished {number}", first, seats=1))
    publishing.publish(chair.member, confirmed=True)
    earlier = exporting.start(chair.member, "full", format="zip")
    run_jobs()
    earlier.refresh_from_db()

    def sees():
        return {
            SECRET in chair.get("paper", final).text or "completed the" in chair.get("paper", final).text,
            SECRET in full_export(chair),
            not exporting.is_closed(chair.member, earlier),
            access.may_see_snapshot(chair.member, Snapshot.objects.get()),
            access.result_outcomes(chair.member, survey.criteria.all()).filter(paper=final).exists(),
        }

    assert sees() == {True}
    second_readings.add(chair.member, final, chair.member)
    assert sees() == {False}
    chair.submit(final, A1="flawed")
    assert sees() == {True}


def test_calling_it_off_brings_back_the_final_labels(chair, final, first, second):
    correct(first, final, "B4", "flawed")
    for _ in range(2):
        second_readings.add(chair.member, final, second.member)
        second.answer(final)
        second_readings.call_off(chair.member, final)
        second_readings.call_off(chair.member, final)
        final.refresh_from_db()
        assert (final.seats, final.state, outcome(final, "B4").final_label) == (1, "final", "flawed")
    assert integrity.faults() == []


def test_calling_it_off_reveals_a_review_that_waited_for_it(chair, single, first, second):
    second_readings.add(chair.member, single, second.member)
    assert not first.submit(single)
    second_readings.call_off(chair.member, single)
    assert outcome(single, "A1").how == "single"


def test_a_seat_that_the_design_gave_cannot_be_called_off(chair, paper):
    with pytest.raises(Refused, match="that a chair added"):
        second_readings.call_off(chair.member, paper)


def test_it_is_refused_without_the_first_reviewer_and_changes_nothing(chair, final, first, second):
    with pytest.raises(Refused, match="already has a seat"):
        second_readings.add(chair.member, final, first.member)
    assignments.replace(chair.member, first.review_of(final), None)
    with pytest.raises(Refused, match="Order a fresh review"):
        second_readings.add(chair.member, final, second.member)
    assert outcome(final, "A1").final_label == "flawed"


@pytest.mark.parametrize("checklist", [questions.QUESTIONS])
def test_gates_work_as_between_any_two_reviewers(chair, single, first, second):
    questions.submit(first, single, eval="None")
    before = questions.outcomes_of(single)
    second_readings.add(chair.member, single, second.member)
    second_readings.call_off(chair.member, single)
    assert questions.outcomes_of(single) == before
    second_readings.add(chair.member, single, second.member)
    questions.submit(second, single)
    second.propose(single, "eval", "Measured")
    first.accept(single, "eval")
    assert questions.submit(first, single)
    assert questions.outcomes_of(single)["suites"] == "SPEC"
    assert integrity.faults() == []


def test_the_pages_say_what_became_of_the_first_review(chair, final, first, second):
    assert "See or reopen the final answers" in first.get("review", first.review_of(final)).text
    chair.post("second-reviewer", final, person=second.member.pk)
    page = first.get("review", first.review_of(final)).text
    assert "A second reviewer now reads this paper" in page
    assert "Take it back" not in page
    assert "A second reviewer was added" in chair.get("paper", final).text
