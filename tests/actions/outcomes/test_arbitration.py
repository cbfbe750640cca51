"""Who decides once an arbiter is called, and whose move it is meanwhile."""

import pytest

from surveyapp.actions import assignments
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.team import conflicts
from surveyapp.errors import Forbidden
from surveyapp.models import Membership
from surveyapp.queries.surveys.work import work_of
from tests.cast import add_paper, outcome


def call(person, paper):
    dispute = outcome(paper, "B4")
    reconciling.call_arbiter(person.member, dispute, version=dispute.version)


def decide(person, paper):
    dispute = outcome(paper, "B4")
    return reconciling.decide(person.member, dispute, "flawed", "One run only", version=dispute.version)


@pytest.fixture
def chairs_own(survey, chair, second, third):
    """The chair's dispute with a partner who called for an arbiter, got one, and left."""
    paper = add_paper(survey, "The Chair Reviews This", chair, second)
    chair.submit(paper, B4="flawed")
    second.submit(paper)
    call(second, paper)
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    assignments.hand_back(second.member, second.review_of(paper))
    return paper


@pytest.mark.parametrize("gives_up_the_seat", [False, True])
def test_a_chair_who_reviewed_leaves_the_decision_to_the_appointed_arbiter(chair, third, chairs_own, gives_up_the_seat):
    if gives_up_the_seat:
        assignments.hand_back(chair.member, chair.review_of(chairs_own))
    with pytest.raises(Forbidden, match="its arbiter decides"):
        decide(chair, chairs_own)
    assert "Decide as" not in chair.get("reconcile", chairs_own).text
    assert "Decide as" in third.get("reconcile", chairs_own).text
    assert decide(third, chairs_own).how == "arbiter"


def test_that_chair_can_replace_a_silent_arbiter(chair, observer, chairs_own):
    reconciling.appoint_arbiter(chair.member, chairs_own, observer.member)
    assert decide(observer, chairs_own).how == "arbiter"


@pytest.mark.parametrize("loss", ["conflict", "account"])
def test_that_chair_decides_once_the_arbiter_cannot(chair, third, chairs_own, loss):
    if loss == "conflict":
        conflicts.declare(third.member, chairs_own)
    else:
        Membership.objects.filter(pk=third.member.pk).update(user=None)
    assert decide(chair, chairs_own).how == "chair"


def test_a_proposal_is_the_partners_move_until_they_answer_it(first, second, paper):
    def to_do():
        return [work_of(person.member).disputes for person in (first, second)]

    first.submit(paper, B4="flawed")
    second.submit(paper)
    first.propose(paper, "B4", "flawed")
    assert to_do() == [0, 1]
    call(second, paper)
    assert to_do() == [0, 0]
    first.propose(paper, "B4", "underspecified", "Halfway")
    assert to_do() == [0, 1]
    assert second.get("next-dispute").url == second.url("reconcile", paper)
    second.propose(paper, "B4", "correct")
    assert to_do() == [1, 0]
