"""One reviewer with a share read twice, and changing that in a running survey."""

from collections import Counter

import pytest
from django.core.files.base import ContentFile

from surveyapp.actions import assignments, screening
from surveyapp.actions.papers import duplicates, editing, follow_ups
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.errors import Refused, Stale
from surveyapp.imports.references import importing
from surveyapp.models import Conflict, Membership, Paper, Review
from surveyapp.operations import integrity
from surveyapp.queries.surveys.design import Effects, design_change
from surveyapp.queries.surveys.overview import overview
from tests.cast import SMALL_CHECKLIST, add_paper, run_jobs, words_of
from tests.designs import redesign


def import_papers(member, numbers):
    rows = "".join(f"Made-up paper {number},{2010 + 5 * (number % 2)}\n" for number in numbers)
    importing.start(member, ContentFile(f"title,year\n{rows}".encode(), name="papers.csv"))
    run_jobs()


def read_twice(survey):
    return survey.papers.filter(status="included", seats=2)


def test_the_order_of_imports_makes_no_difference(chair, survey):
    redesign(chair, reviewers=1, second_share=0.2, share_seed="heron")
    for batch in (range(25, 40), range(3), range(3, 25)):
        import_papers(chair.member, batch)
    other = create_survey(chair.user, "other", SMALL_CHECKLIST, reviewers=1, second_share=0.2, share_seed="heron")
    import_papers(other, range(40))
    assert Counter(paper.year for paper in read_twice(survey)) == {2010: 4, 2015: 4}
    assert {paper.title for paper in read_twice(survey)} == {paper.title for paper in read_twice(other.survey)}


def test_assigned_papers_keep_their_seats_and_loads_are_even(chair, survey, first, second, third):
    redesign(chair, reviewers=1, second_share=0.2)
    import_papers(chair.member, range(10))
    assert len(assignments.assign_automatically(chair.member).seats) == 12
    earlier = set(read_twice(survey))
    import_papers(chair.member, range(10, 20))
    assert len(assignments.assign_automatically(chair.member).seats) == 12
    assert earlier < set(read_twice(survey))
    assert [row.papers for row in overview(chair.member).busy] == [8, 8, 8]
    assert overview(chair.member).by_state == {"reviewing": 20}
    single = survey.papers.filter(seats=1).first()
    with pytest.raises(Refused, match="add a second reviewer"):
        assignments.assign(chair.member, single, chair.member, seat=2)
    assert assignments.replace_everywhere(chair.member, first.member, None).given == 8
    assert integrity.faults() == []


def test_the_share_follows_exclusions_merges_and_corrected_years(chair, survey):
    redesign(chair, reviewers=1, second_share=0.5)
    import_papers(chair.member, range(0, 24, 2))
    screening.set_status(
        chair.member,
        Paper.objects.filter(pk__in=list(read_twice(survey).values_list("pk", flat=True)[:2])),
        "excluded",
        "Off topic",
    )
    assert read_twice(survey).count() == 5
    for _ in range(2):
        duplicates.merge(chair.member, *read_twice(survey).values_list("pk", flat=True)[:2])
    assert read_twice(survey).count() == 4
    editing.set_field(chair.member, read_twice(survey), "year", 2020)
    assert Counter(paper.year for paper in read_twice(survey)) == {2010: 2, 2020: 2}


@pytest.mark.parametrize(("share", "seats"), [(0, 1), (1, 2)])
def test_final_versions_and_fresh_reviews_follow_the_new_design(chair, paper, first, second, share, seats):
    for person in (first, second):
        person.submit(paper)
    redesign(chair, reviewers=1, second_share=share)
    final = follow_ups.start(chair.member, paper)
    assert (final.seats, final.reviews.count(), final.state) == (seats, seats, "reviewing")
    assert Paper.objects.get(pk=paper.pk).seats == 2
    assignments.order_fresh_review(chair.member, paper, "A made-up reason")
    assert Paper.objects.get(pk=paper.pk).seats == seats


def test_a_change_says_what_it_does_and_spares_begun_papers(chair, survey, paper, first, second):
    first.answer(paper)
    for number in range(4):
        add_paper(survey, f"Unread {number}", first, second)
    change = design_change(chair.member, reviewers=1)
    assert change.effects == Effects(lose_a_seat=4, seats_freed=4, begun=1)
    redesign(chair, reviewers=1, fingerprint=change.fingerprint)
    assert list(read_twice(survey)) == [paper]
    kept = Review.objects.seated().exclude(paper=paper)
    assert Counter((review.seat, review.reviewer) for review in kept) == {(1, first.member): 2, (1, second.member): 2}

    first.answer(kept.filter(reviewer=first.member).first().paper)
    assert redesign(chair, reviewers=2).effects == Effects(gain_a_seat=3, begun=2)
    assert survey.papers.filter(state="unassigned").count() == 3
    assert chair.member.survey.hides_seats
    assert integrity.faults() == []


def test_a_paper_begun_after_the_preview_stops_the_change(chair, paper, first):
    change = design_change(chair.member, reviewers=1)
    first.answer(paper)
    with pytest.raises(Stale, match="since the preview"):
        redesign(chair, reviewers=1, fingerprint=change.fingerprint)


def test_the_counts_leave_out_the_chairs_conflicts(chair, paper):
    Conflict.objects.create(member=chair.member, paper=paper)
    assert redesign(chair, reviewers=1).effects == Effects()
    assert Review.objects.seated().count() == 1


def test_the_settings_page_shows_a_change_before_it_makes_it(chair, survey, paper):
    form = {"reviewers": 1, "second_percent": "0", "version": survey.version}
    preview = chair.post("survey-design", **form)
    assert "1 paper will have one reviewer in place of two." in words_of(preview)
    assert read_twice(survey).exists()
    assert chair.post("survey-design", **form, fingerprint=preview.context["change"].fingerprint).status_code == 302
    assert not read_twice(survey).exists()


@pytest.mark.parametrize(
    ("chosen", "design"),
    [
        ({}, (2, 0)),
        ({"reviewers": 2, "second_percent": 10}, (2, 0)),
        ({"reviewers": 1, "second_percent": 7}, (1, 0.07)),
    ],
)
def test_the_design_is_chosen_with_a_new_survey(chair, chosen, design):
    chair.client.post("/new-survey/", {"name": "Next", "checklist": "benchmarking-flaws", **chosen})
    survey = Membership.objects.get(user=chair.user, survey__slug="next").survey
    assert (survey.reviewers, survey.second_share) == design


def test_a_copy_has_the_design_and_a_seed_of_its_own(chair):
    redesign(chair, reviewers=1, second_share=0.3, straight_to_arbiter=True)
    copy = lifecycle.copy_set_up(chair.member, "next", "Next").survey
    assert (copy.reviewers, copy.second_share, copy.straight_to_arbiter) == (1, 0.3, True)
    assert copy.share_seed != chair.member.survey.share_seed
