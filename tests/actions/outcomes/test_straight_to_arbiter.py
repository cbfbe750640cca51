import pytest

from surveyapp.actions.outcomes import reconciling
from surveyapp.errors import Refused
from surveyapp.models import Conflict
from surveyapp.queries.surveys.design import Effects
from surveyapp.queries.surveys.work import work_of
from tests.cast import add_paper, outcome
from tests.designs import redesign

WHY = "A made-up reason"


@pytest.fixture
def disputed(paper, first, second):
    first.submit(paper, A1="flawed", B4="flawed")
    second.submit(paper)
    return paper


def move(action, person, paper, code, *words):
    dispute = outcome(paper, code)
    return action(person.member, dispute, *words, version=dispute.version)


def test_the_reviewers_are_asked_nothing_and_the_arbiter_decides(chair, paper, first, second, third):
    redesign(chair, straight_to_arbiter=True)
    first.submit(paper, A1="flawed")
    second.submit(paper)
    assert (work_of(first.member).total, work_of(chair.member).for_chair) == (0, 1)
    with pytest.raises(Refused, match="without discussion"):
        first.propose(paper, "A1", "correct")
    with pytest.raises(Refused, match="without discussion"):
        reconciling.comment(second.member, outcome(paper, "A1"), WHY)
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    assert move(reconciling.decide, third, paper, "A1", "flawed", WHY).how == "arbiter"
    assert move(reconciling.reopen, first, paper, "B4", WHY).arbiter_called
    assert (work_of(second.member).total, work_of(third.member).arbitrations) == (0, 1)


def test_a_chair_decides_where_nobody_can_arbitrate(chair, survey, first):
    redesign(chair, straight_to_arbiter=True)
    paper = add_paper(survey, "Read by the chair", first, chair)
    first.submit(paper, A1="flawed")
    chair.submit(paper)
    assert move(reconciling.decide, chair, paper, "A1", "flawed", WHY).how == "chair"


def test_turning_it_on_and_off_moves_the_open_disputes(chair, disputed, first, second):
    first.propose(disputed, "A1", "flawed")
    move(reconciling.call_arbiter, second, disputed, "B4")
    assert redesign(chair, straight_to_arbiter=True).effects == Effects(to_arbiter=1, proposals_withdrawn=1)
    assert work_of(second.member).disputes == 0
    assert redesign(chair, straight_to_arbiter=False).effects == Effects(to_reviewers=1)
    assert [outcome(disputed, code).arbiter_called for code in ("A1", "B4")] == [False, True]
    first.propose(disputed, "A1", "flawed")
    assert second.accept(disputed, "A1").how == "reconciled"


def test_an_appointed_arbiter_keeps_the_disputes_when_it_is_turned_off(chair, disputed, third):
    redesign(chair, straight_to_arbiter=True)
    reconciling.appoint_arbiter(chair.member, disputed, third.member)
    assert redesign(chair, straight_to_arbiter=False).effects == Effects()
    assert work_of(third.member).arbitrations == 2


def test_it_binds_a_paper_that_the_chair_cannot_see(chair, disputed):
    Conflict.objects.create(member=chair.member, paper=disputed)
    assert redesign(chair, straight_to_arbiter=True).effects == Effects()
    assert outcome(disputed, "A1").arbiter_called


def test_a_single_reviewer_still_corrects_their_own_answer(chair, survey, first):
    redesign(chair, reviewers=1, straight_to_arbiter=True)
    first.submit(paper := add_paper(survey, "Read once", first, seats=1))
    assert not move(reconciling.reopen, first, paper, "A1", WHY).arbiter_called
    assert first.propose(paper, "A1", "flawed").how == "single"


def test_the_page_offers_the_reviewers_no_move(chair, disputed, first):
    moves = ('value="propose:', 'value="comment"')
    assert all(button in first.get("reconcile", disputed).text for button in moves)
    redesign(chair, straight_to_arbiter=True)
    page = first.get("reconcile", disputed).text
    assert "reviewers do not discuss" in page
    assert not any(button in page for button in moves)
