"""A paper that turns out to be ineligible on reading."""

import hashlib

import pytest
from django.http import Http404

from surveyapp.actions import assignments, eligibility, screening
from surveyapp.actions.team import conflicts
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.models import Paper, Survey, Verdict
from surveyapp.queries.eligibility import waiting
from surveyapp.queries.screening import Design, flow
from tests.cast import add_paper


def included(**lookup):
    return set(Paper.objects.filter(status="included", **lookup).values_list("title", flat=True))


def test_the_partner_confirms_and_the_work_is_kept(chair, first, second, third, paper):
    first.answer(paper, note="Mine")
    with pytest.raises(Refused, match="Give a reason"):
        eligibility.report(first.member, paper.pk, " ")
    with pytest.raises(Http404):
        eligibility.report(third.member, paper.pk, "A poster")
    assert [eligibility.report(first.member, paper.pk, "A poster") for _ in range(2)] == ["waiting"] * 2
    with pytest.raises(Forbidden):
        eligibility.confirm(first.member, paper.pk)
    assert "found ineligible on reading" in second.get("work").text
    with pytest.raises(Stale, match="reason has changed"):
        eligibility.confirm(second.member, paper.pk, reason="Another")
    assert eligibility.confirm(second.member, paper.pk, reason="A poster") == "excluded"
    assert flow(chair.member)["eligibility_reasons"] == [{"reason": "A poster", "papers": 1}]
    screening.set_status(chair.member, Paper.objects.all(), "included")
    assert Verdict.objects.filter(review=first.review_of(paper), note="Mine").count() == 3
    assert not waiting(chair.member).exists()


def test_it_can_be_turned_down_and_two_findings_confirm_each_other(first, second, paper):
    eligibility.report(first.member, paper.pk, "A poster")
    eligibility.drop(second.member, paper.pk)
    with pytest.raises(Stale):
        eligibility.confirm(second.member, paper.pk)
    assert eligibility.report(first.member, paper.pk, "A poster") == "waiting"
    assert eligibility.report(second.member, paper.pk, "Two pages") == "excluded"


def test_a_finding_does_not_tell_that_a_paper_is_read_twice(chair, first, second, paper):
    Survey.objects.update(reviewers=1, second_share=0.5)
    second.member.survey.refresh_from_db()
    eligibility.report(first.member, paper.pk, "A poster")
    assert [waiting(person.member).count() for person in (chair, first, second)] == [1, 1, 0]
    second.submit(paper)
    assert waiting(second.member).count() == 1


def test_the_next_paper_of_the_stratum_takes_its_place(chair, survey, first, second):
    papers = {f"{year}{name}": add_paper(survey, f"{year}{name}", year=year) for year in (2010, 2015) for name in "abc"}
    order = sorted(("2015a", "2015b", "2015c"), key=lambda t: hashlib.sha256(f"s:{t}:2015".encode()).hexdigest())
    screening.draw_sample(chair.member, Design(2, "s"))
    other_stratum = included(year=2010)

    def find_ineligible(title):
        eligibility.report(chair.member, papers[title].pk, "A poster")
        return eligibility.confirm(chair.member, papers[title].pk)

    for person in (first, second):
        assignments.assign(chair.member, papers[order[0]], person.member)
    conflicts.add(chair.member, second.member, papers[order[1]])  # which does not bend the order
    eligibility.report(first.member, papers[order[0]].pk, "A poster")
    assert eligibility.confirm(second.member, papers[order[0]].pk) == "replaced"
    assert included(year=2015) == {order[1]}

    screening.set_status(chair.member, Paper.objects.filter(title=order[0]), "included")
    assert find_ineligible(order[0]) == "excluded"  # it was made up for already
    assert (find_ineligible(order[1]), included(year=2015)) == ("replaced", {order[2]})
    assert (find_ineligible(order[2]), included()) == ("none_left", other_stratum)
    assert flow(chair.member)["replaced"] == 2
    screening.put_sample_back(chair.member)
    assert included() == {"2010a", "2010b", "2010c"}
    assert flow(chair.member)["eligibility_reasons"] == [{"reason": "A poster", "papers": 3}]
