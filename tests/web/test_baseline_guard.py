"""A conflicted chair cannot subtract their results from a baseline that counts their paper."""

import pytest
from django.http import Http404

from surveyapp.actions.results import baselines
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.team import conflicts
from surveyapp.models import Baseline, Membership
from tests.cast import Person, add_paper, add_person, words_of


def counts(group="2015", applicable=2, code="A1"):
    return f"criterion,year,applicable,flawed,underspecified\n{code},{group},{applicable},1,0".encode()


@pytest.fixture
def conflicted(chair, paper, first, second):
    for each in (paper, add_paper(chair.survey, "Another", first, second)):
        first.submit(each)
        second.submit(each)
    person = add_person(chair.survey, "Other Chair", "chair")
    conflicts.declare(person.member, paper)
    return person


def shown_to(person):
    return ["Heron" in person.get(route).text for route in ("results-baselines", "quality-trend")]


@pytest.mark.parametrize("group", ["2015", "2010-2016 or unknown"])
def test_the_surveys_own_counts_are_closed(chair, conflicted, group):
    added = baselines.add(chair.member, "Heron", counts(group))
    assert (shown_to(chair), shown_to(conflicted)) == ([True, True], [False, False])
    assert "1 baseline is closed to you" in words_of(conflicted.get("quality-trend"))
    tables = [
        each.get("results-table", name="baseline", format="csv", baseline=added.pk) for each in (chair, conflicted)
    ]
    assert [response.status_code for response in tables] == [200, 404]
    with pytest.raises(Http404):
        baselines.remove(conflicted.member, added.pk)


@pytest.mark.parametrize("data", [counts("2014"), counts(applicable=3), counts(code="Z9")])
def test_counts_that_cannot_be_its_own_stay_open(chair, conflicted, data):
    baselines.add(chair.member, "Heron", data)
    assert shown_to(conflicted) == [True, True]


def test_a_later_conflict_closes_it_and_so_does_one_stored_by_the_first_release(chair, conflicted, paper):
    baselines.add(chair.member, "Heron", counts())
    Baseline.objects.update(papers=None)
    assert shown_to(chair) == [True, True]
    conflicts.declare(chair.member, paper)
    assert shown_to(chair) == [False, False]


def test_a_conflicted_chairs_own_export_stays_open_to_them(conflicted):
    baselines.add(conflicted.member, "Heron", counts(applicable=1))
    assert shown_to(conflicted) == [True, True]


@pytest.mark.parametrize("added_to_the_copy", [False, True])
def test_it_stays_closed_in_the_next_survey_but_not_to_a_former_reviewer(
    chair, conflicted, third, paper, added_to_the_copy
):
    conflicts.add(chair.member, third.member, paper)
    if not added_to_the_copy:
        baselines.add(chair.member, "Heron", counts())
    place = lifecycle.copy_set_up(chair.member, "next", "Next", with_team=True)
    if added_to_the_copy:
        baselines.add(place, "Heron", counts())
    place.survey.members.update(role="chair")
    there = [Person(Membership.objects.get(survey=place.survey, user=each.user)) for each in (conflicted, third)]
    assert [shown_to(each) for each in there] == [[False, False], [True, True]]


def test_a_conflicted_chair_cannot_copy_it_out(chair, conflicted):
    baselines.add(chair.member, "Heron", counts())
    assert not lifecycle.copy_set_up(conflicted.member, "mine", "Mine").survey.baselines.exists()
