import pytest
from django.http import Http404

from surveyapp import access
from surveyapp.actions import assignments
from surveyapp.actions.accounts import links
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.team import conflicts, joining, members
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.formats.people import Person as Listed
from surveyapp.models import Calibration, Membership, Review, Verdict
from tests.cast import Person, add_paper, add_person, add_user, outcome


def invitation(invited):
    return links.open_invitation(invited.link.split("/")[2])


def join(invited, user):
    joining.join(invitation(invited), user)
    return Person(access.member_or_404(user, "study"))


def set_role(chair, person, role):
    person.member.refresh_from_db()
    members.change(chair.member, person.member, role=role, takes_reviews=True, cap=None, version=person.member.version)


@pytest.fixture
def imported(survey):
    return Person(survey.members.create(name="Rater 1", role="reviewer", takes_reviews=False))


def test_an_invited_reviewer_gets_papers_before_joining_with_any_address(chair, survey):
    invited = members.invite(chair.member, " Ada@Example.org ")
    paper = add_paper(survey, "Waiting")
    assignments.assign(chair.member, paper, invited.member)
    ada = join(invited, add_user("Ada Elsewhere"))
    assert (ada.member.name, ada.member.email) == ("Ada Elsewhere", "ada@example.org")
    assert list(access.papers(ada.member)) == [paper]
    assert invitation(invited) is None


def test_an_account_with_the_invited_address_is_not_let_in_without_the_link(chair):
    user = add_user("Ada")
    assert members.invite(chair.member, user.email).link
    assert not access.memberships(user).exists()


def test_inviting_again_keeps_the_link_that_was_sent(chair, first):
    sent = members.invite(chair.member, "ada@example.org")
    again = members.invite_many(chair.member, [Listed("", "ADA@example.org"), Listed("", first.user.email)], "chair")
    assert [(i.member.role, i.link) for i in again] == [("chair", ""), ("reviewer", "")]
    assert invitation(sent)
    renewed = members.renew_link(chair.member, sent.member)
    assert invitation(renewed)
    assert invitation(sent) is None


@pytest.mark.parametrize(
    ("person", "role", "cause"),
    [
        (Listed("", "ada@"), "reviewer", "“ada@” is not an e-mail address"),
        (Listed("", "a" * 250 + "@example.org"), "reviewer", "is not an e-mail address"),
        (Listed("n" * 255), "reviewer", "more than 254 characters"),
        (Listed("Ada"), "boss", "“boss” is not a role"),
    ],
)
def test_one_bad_entry_invites_nobody(chair, person, role, cause):
    with pytest.raises(Refused, match=cause):
        members.invite_many(chair.member, [Listed("", "fine@example.org"), person], role)
    assert Membership.objects.team().count() == 1


def test_only_chairs_change_the_team(first, second):
    with pytest.raises(Forbidden):
        members.invite(first.member, "ada@example.org")
    with pytest.raises(Forbidden):
        members.remove(first.member, second.member)


def test_a_survey_keeps_a_chair_who_can_sign_in(chair, first):
    members.invite(chair.member, "later@example.org", role="chair")
    with pytest.raises(Refused, match="always keeps a chair"):
        set_role(chair, chair, "reviewer")
    with pytest.raises(Refused, match="always keeps a chair"):
        members.remove(access.operator("study"), chair.member)
    set_role(chair, first, "chair")
    members.remove(chair.member, chair.member)
    assert not access.memberships(chair.user).exists()


def test_a_stale_edit_of_a_member_is_refused(chair, first):
    set_role(chair, first, "chair")
    with pytest.raises(Stale):
        members.change(chair.member, first.member, role="reviewer", takes_reviews=True, cap=3, version=1)


@pytest.mark.parametrize("leave", ["removal", "observer", "conflict"])
def test_leaving_ends_calibration_and_arbitration(chair, survey, first, second, third, paper, leave):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    reconciling.call_arbiter(first.member, outcome(paper, "B4"), version=1)
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    Review.objects.create(paper=paper, reviewer=third.member, calibration=Calibration.objects.create(survey=survey))
    assert access.own_reviews(third.member).exists()
    if leave == "removal":
        members.remove(chair.member, third.member)
    elif leave == "observer":
        set_role(chair, third, "observer")
    else:
        conflicts.declare(third.member, paper)
    assert not access.own_reviews(third.member).exists()
    assert not access.papers(third.member).exists()


def test_undoing_a_removal_gives_the_draft_back(chair, first, paper):
    first.submit(paper, note="heron-41")
    members.remove(chair.member, first.member)
    members.restore(chair.member, first.member)
    review = assignments.assign(chair.member, paper, first.member)
    assert review.submitted_at is None
    assert {verdict.note for verdict in access.own_verdicts(first.member, review)} == {"heron-41"}


def test_a_chair_who_opens_anothers_link_gets_nothing_and_spoils_nothing(chair, imported):
    invited = members.renew_link(chair.member, imported.member)
    with pytest.raises(Refused, match="already on this team as Chair Person"):
        joining.join(invitation(invited), chair.user)
    assert join(invited, add_user("Ada")).member == imported.member


def test_inviting_a_removed_address_does_not_let_its_old_account_back_in(chair, first, paper):
    conflicts.declare(first.member, paper)
    members.remove(chair.member, first.member)
    invited = members.invite(chair.member, first.user.email)
    assert not access.memberships(first.user).exists()
    assert access.conflicted_ids(invited.member) == {paper.pk}


def test_a_removed_member_who_joins_at_another_address_keeps_their_conflicts(chair, survey, first, paper):
    conflicts.declare(first.member, paper)
    members.remove(chair.member, first.member)
    invited = members.invite(chair.member, "new@example.org")
    assignments.assign(chair.member, paper, invited.member)
    back = join(invited, first.user)
    assert access.conflicted_ids(back.member) == {paper.pk}
    assert not access.own_reviews(back.member).exists()


def test_joining_again_cannot_give_one_person_both_seats(chair, first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    members.remove(chair.member, first.member)
    invited = members.invite(chair.member, "new@example.org")
    assignments.replace(chair.member, second.review_of(paper), invited.member)
    with pytest.raises(Refused, match="two seats of one paper"):
        join(invited, first.user)


@pytest.mark.parametrize("invited_at", ["ada@example.org", "other@example.org"])
def test_a_conflict_for_an_address_binds_whoever_joins_with_it(chair, paper, invited_at):
    [unclaimed] = members.add_members(chair.member, [Listed("", "ada@example.org")])["ada@example.org"]
    conflicts.record(chair.member, [(unclaimed.pk, paper.pk)])
    assert not unclaimed.takes_reviews
    ada = join(members.invite(chair.member, invited_at), add_user("Ada"))
    assert ada.member.takes_reviews
    assert access.conflicted_ids(ada.member) == {paper.pk}
    assert ada.member in members.members_at(ada.survey.pk)["ada@example.org"]


def test_linking_gives_the_account_the_imported_seats_drafts_and_address(chair, survey, first, second, imported):
    members.renew_link(chair.member, imported.member, "rater@example.org")
    draft, disputed = add_paper(survey, "Draft", imported, second), add_paper(survey, "Disputed", imported, second)
    imported.answer(draft, note="heron-41")
    imported.submit(disputed, B4="flawed")
    second.submit(disputed)
    members.link(chair.member, imported.member, first.member)
    assert access.own_verdicts(first.member, first.review_of(draft)).filter(note="heron-41").count() == 3
    second.propose(disputed, "B4", "flawed")
    assert first.accept(disputed, "B4").final_label == "flawed"
    assert members.members_at(survey.pk)["rater@example.org"] == [first.member]
    assert not Membership.objects.team().filter(name="Rater 1").exists()


def test_linking_cannot_join_the_two_seats_of_a_paper(chair, survey, first, imported):
    add_paper(survey, "Shared", imported, first)
    with pytest.raises(Refused, match="two seats of one paper"):
        members.link(chair.member, imported.member, first.member)


def test_linking_obeys_the_accounts_conflicts(chair, survey, first, second, imported):
    paper = add_paper(survey, "Theirs", imported, second)
    conflicts.add(chair.member, first.member, paper)
    members.link(chair.member, imported.member, first.member)
    assert not access.own_reviews(first.member).exists()


def test_a_chair_cannot_reach_a_draft_by_linking_it_to_themselves(chair, survey, second, imported):
    paper = add_paper(survey, "Draft", imported, second)
    imported.answer(paper, note="heron-41")
    with pytest.raises(Refused, match="unrevealed work"):
        members.link(chair.member, imported.member, chair.member)
    assignments.replace(chair.member, imported.review_of(paper), None)
    members.link(chair.member, imported.member, chair.member)
    review = assignments.assign(chair.member, paper, chair.member)
    assert not access.own_verdicts(chair.member, review).exists()
    assert Verdict.objects.filter(note="heron-41", review__reviewer=imported.member).count() == 3


def test_members_of_another_survey_are_out_of_reach(chair, paper):
    other = type(chair.survey).objects.create(slug="other")
    stranger = add_person(other, "Stranger").member
    with pytest.raises(Http404):
        members.remove(chair.member, stranger)
    with pytest.raises(Http404):
        conflicts.add(chair.member, stranger, paper)
    with pytest.raises(Refused, match="not on the team"):
        assignments.assign(chair.member, add_paper(chair.survey, "Empty"), stranger)


def test_a_former_chair_cannot_reach_a_draft_through_its_link(chair, survey, first, second, imported):
    imported.answer(add_paper(survey, "Draft", imported, second))
    invited = members.renew_link(chair.member, imported.member)
    set_role(chair, first, "chair")
    members.remove(chair.member, chair.member)
    with pytest.raises(Refused, match="would show you the unrevealed work"):
        join(invited, chair.user)


def test_a_lone_name_is_invited_once(chair, imported):
    assert members.invite(chair.member, name="rater 1").member == imported.member
    assert members.invite(chair.member, name="Rater 1").link == ""
