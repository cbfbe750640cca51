"""An open round outlives checklist edits and changes of the team."""

import pytest

from surveyapp import access
from surveyapp.actions import assignments, reviews
from surveyapp.actions.checklists import calibrations as calibration_actions
from surveyapp.actions.checklists import editing
from surveyapp.actions.team import conflicts, joining, members
from surveyapp.queries.reviews.pending import queue
from tests.cast import add_paper, words_of
from tests.web.checklists.test_calibrations import answer


@pytest.fixture
def practice(survey):
    return add_paper(survey, "Practice paper")


@pytest.fixture
def trial(chair, first, second, practice):
    trial = calibration_actions.start(chair.member, "Warm-up", [practice.pk])
    answer(first, practice, note="heron-41")
    return trial


def criterion(chair, code):
    return access.criteria(chair.member).get(code=code)


def change_meaning(chair, code):
    old = criterion(chair, code)
    editing.edit_criterion(chair.member, old, {"question": "Another?"}, meaning="change", version=old.version)


def revealed(chair, trial):
    trial.refresh_from_db()
    if not trial.closed_at:
        trial = calibration_actions.close(chair.member, trial)
    return sorted(access.calibration_verdicts(chair.member, trial).values_list("criterion__code", flat=True))


def test_a_change_of_meaning_costs_only_that_criterion(chair, first, second, practice, trial):
    answer(second, practice, note="plover-77", submit=False)
    change_meaning(chair, "B4")
    assert queue(first.member).count() == 1
    page = words_of(chair.get("calibration", trial))
    assert "2 reviews are not submitted, and will be left out. 1 will lack what has changed" in page
    assert revealed(chair, trial) == ["A1", "F1"]
    assert "Submitted in part" in first.get("calibration", trial).text


def test_drafts_made_after_the_change_stay_secret(chair, first, trial):
    change_meaning(chair, "B4")
    review = queue(first.member).get()
    for code, version in (("B4", 0), ("F1", 1)):
        reviews.save_verdict(first.member, review.pk, criterion(chair, code).pk, label="flawed", version=version)
    editing.add_criterion(chair.member, {"code": "N1", "name": "New"})
    assert revealed(chair, trial) == ["A1"]


@pytest.mark.parametrize(("takes_back", "codes"), [(False, ["A1", "B4", "F1"]), (True, [])])
def test_submitting_again_completes_it_and_taking_back_withdraws_all(chair, first, practice, trial, takes_back, codes):
    change_meaning(chair, "B4")
    answer(first, practice, note="heron-41")
    if takes_back:
        reviews.take_back(first.member, access.own_reviews(first.member).get())
    assert revealed(chair, trial) == codes


@pytest.mark.parametrize("closes_meanwhile", [False, True])
def test_a_member_who_is_brought_back_has_their_answers(chair, first, trial, closes_meanwhile):
    members.remove(chair.member, first.member)
    change_meaning(chair, "B4")
    if closes_meanwhile:
        assert revealed(chair, trial) == []
    members.restore(chair.member, first.member)
    assert queue(first.member).count() == (0 if closes_meanwhile else 1)
    assert revealed(chair, trial) == ["A1", "F1"]
    assert "heron-41" in first.get("calibration", trial).text


def test_so_has_one_who_was_an_observer_or_is_invited_anew(chair, first, trial):
    for version, role in enumerate(("observer", "reviewer"), 1):
        members.change(chair.member, first.member, role=role, takes_reviews=True, cap=None, version=version)
    members.remove(chair.member, first.member)
    joining.join(members.invite(chair.member, first.user.email).member.invitations.get(), first.user)
    assert revealed(chair, trial) == ["A1", "B4", "F1"]


def test_coming_back_undoes_neither_a_conflict_nor_a_hand_back(chair, first, second, practice, trial):
    answer(second, practice, note="plover-77", submit=False)
    assignments.hand_back(second.member, queue(second.member).get())
    conflicts.add(chair.member, first.member, practice)
    for person in (first, second):
        members.remove(chair.member, person.member)
        members.restore(chair.member, person.member)
        assert not access.own_reviews(person.member).exists()
    calibration_actions.add_participants(chair.member, trial, [first.member.pk, second.member.pk])
    assert not access.own_reviews(first.member).exists()
    assert "plover-77" in second.get("review", queue(second.member).get()).text


def test_people_who_have_not_joined_take_part_or_are_named(chair, first, practice):
    invited = members.invite(chair.member, name="By Link").member
    chair.survey.members.create(name="Only Imported", role="reviewer")
    page = words_of(chair.get("calibration-start"))
    assert "By Link (has not joined)" in page
    assert "Only Imported cannot take part without an invitation" in page
    trial = calibration_actions.start(chair.member, "Warm-up", [practice.pk])
    assert queue(invited).count() == 1
    assert chair.get("calibration", trial).text.count("Has not joined") == 1
    assert "Only Imported cannot take part" in chair.get("calibration", trial).text
    assert "Only Imported" not in first.get("calibration", trial).text
