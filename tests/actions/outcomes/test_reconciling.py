import pytest
from django.http import Http404

from surveyapp.actions import assignments
from surveyapp.actions.outcomes import reconciling
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.models import Conflict, Membership, Review, Verdict
from tests.cast import outcome


@pytest.fixture
def dispute(first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    return outcome(paper, "B4")


def do(action, person, dispute, *args):
    dispute.refresh_from_db()
    return action(person.member, dispute, *args, version=dispute.version)


def test_one_proposes_and_the_other_accepts_and_no_verdict_moves(first, second, paper, dispute):
    before = list(Verdict.objects.order_by("pk").values())
    first.propose(paper, "B4", "flawed", "One run only")
    with pytest.raises(Refused, match="nothing to accept"):
        first.accept(paper, "B4")
    settled = second.accept(paper, "B4")
    assert (settled.final_label, settled.how, settled.reason) == ("flawed", "reconciled", "One run only")
    assert (settled.first_label, settled.second_label) == ("flawed", "correct")
    assert list(Verdict.objects.order_by("pk").values()) == before
    paper.refresh_from_db()
    assert (paper.state, paper.in_results) == ("final", True)


def test_a_third_label_needs_a_reason_and_proposing_the_same_accepts(first, second, paper, dispute):
    with pytest.raises(Refused, match="Give a reason"):
        first.propose(paper, "B4", "underspecified")
    first.propose(paper, "B4", "underspecified", "It does not say")
    assert second.propose(paper, "B4", "underspecified").final_label == "underspecified"


def test_a_proposal_that_changed_meanwhile_is_not_accepted(first, second, paper, dispute):
    seen = first.propose(paper, "B4", "correct")
    first.propose(paper, "B4", "flawed")
    with pytest.raises(Stale):
        reconciling.accept(second.member, seen, version=seen.version)


def test_only_the_reviewers_propose(chair, third, paper, dispute):
    with pytest.raises(Forbidden):
        chair.propose(paper, "B4", "flawed")
    with pytest.raises(Http404):
        third.propose(paper, "B4", "flawed")


def test_an_arbiter_decides_what_was_called(chair, first, second, third, observer, paper, dispute):
    with pytest.raises(Refused, match="Call for one"):
        reconciling.appoint_arbiter(chair.member, paper, third.member)
    do(reconciling.call_arbiter, first, dispute)
    Conflict.objects.create(member=observer.member, paper=paper)
    for unfit in (second, observer):
        with pytest.raises(Refused, match="neither have reviewed"):
            reconciling.appoint_arbiter(chair.member, paper, unfit.member)
    with pytest.raises(Forbidden):
        do(reconciling.decide, chair, dispute, "flawed", "Because")
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    with pytest.raises(Refused, match="Give a reason"):
        do(reconciling.decide, third, dispute, "flawed", " ")
    assert do(reconciling.decide, third, dispute, "flawed", "Because").how == "arbiter"


def test_a_chair_decides_when_nobody_can_arbitrate(chair, first, paper, dispute):
    Membership.objects.filter(pk=chair.member.pk).update(role="reviewer")
    Conflict.objects.create(member=chair.member, paper=paper)
    Membership.objects.filter(pk=first.member.pk).update(role="chair")
    with pytest.raises(Forbidden):
        do(reconciling.decide, first, dispute, "flawed", "Because")
    do(reconciling.call_arbiter, first, dispute)
    assert do(reconciling.decide, first, dispute, "flawed", "Because").how == "chair"


def test_a_chair_decides_for_reviewers_who_cannot_sign_in(chair, second, paper, dispute):
    Membership.objects.filter(pk=second.member.pk).update(user=None)
    assert do(reconciling.decide, chair, dispute, "n/a", "Because").how == "chair"


def test_an_agreed_label_can_be_reopened_and_stays_in_the_history(first, second, paper, dispute):
    agreed = outcome(paper, "A1")
    with pytest.raises(Refused, match="Give a reason"):
        do(reconciling.reopen, second, agreed, "")
    assert do(reconciling.reopen, second, agreed, "We both missed Table 2").is_dispute
    assert agreed.events.get().text == "reopened A1, which was Correct (both reviewers agreed)"


def test_a_successor_reconciles_and_the_leaver_s_proposal_lapses(first, second, third, paper, dispute):
    first.propose(paper, "B4", "flawed")
    assignments.end_reviews(Review.objects.filter(reviewer=first.member))
    Review.objects.create(paper=paper, reviewer=third.member, seat=1)
    assert outcome(paper, "B4").proposed_by is None
    second.propose(paper, "B4", "correct")
    assert third.accept(paper, "B4").final_label == "correct"
