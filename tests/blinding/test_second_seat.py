"""Until they submit, a reviewer gets the same answer from every route, whether or not their paper is read twice."""

import difflib
import uuid
from datetime import datetime
from unittest import mock

import pytest
from django.core import mail
from django.utils import timezone

from surveyapp.actions import assignments, reviews, second_readings, states
from surveyapp.actions.accounts.digests import send_digests
from surveyapp.actions.papers import editing
from surveyapp.models import Paper, Review, Survey
from tests.blinding.walk import routes, undone, walk
from tests.cast import add_paper
from tests.designs import redesign

REVIEW_ID = 900  # the same in every story, so that the URLs are


@pytest.fixture(autouse=True)
def _stopped_clock(settings):
    settings.MAIL_IS_SET_UP = True
    moment = timezone.now()
    with mock.patch("django.utils.timezone.datetime", type("Stopped", (datetime,), {"now": lambda tz: moment})):
        yield


class Stories:
    """Each leaves the reader with the same draft on the same paper."""

    def __init__(self, chair, reader, partner, third):
        self.chair, self.reader, self.partner, self.third = chair.member, reader, partner, third
        redesign(chair, reviewers=1, second_share=0.5)
        self.paper = add_paper(chair.survey, "Guard Pages for Everything", seats=1)
        reader.client.get("/")

    def begin(self, review):
        Review.objects.filter(pk=review.pk).update(id=REVIEW_ID)
        reviews.save_verdict(
            self.reader.member, REVIEW_ID, self.paper.survey.criteria.first().pk, label="flawed", version=0
        )

    def draw_it(self):
        Paper.objects.update(seats=2, in_share=True)
        states.refresh_one(self.paper.pk)

    def read_once(self):
        self.begin(assignments.assign(self.chair, self.paper, self.reader.member))

    def with_a_vacant_seat(self):
        self.draw_it()
        self.read_once()

    def beside_a_busy_partner(self):
        self.draw_it()
        left = assignments.assign(self.chair, self.paper, self.third.member)
        self.read_once()
        assignments.hand_back(self.third.member, left, "No time")
        assignments.assign(self.chair, self.paper, self.partner.member)
        self.partner.submit(self.paper)

    def after_a_reveal(self):
        assignments.assign(self.chair, self.paper, self.partner.member)
        self.partner.submit(self.paper)
        self.begin(second_readings.add(self.chair, self.paper, self.reader.member))

    def answers(self, *steps):
        arguments = {name: [1] for _, names in routes() for name in names}
        arguments |= {"slug": ["study"], "paper_id": [self.paper.pk], "review_id": [REVIEW_ID]}
        arguments |= {"member_id": [self.partner.member.pk]}
        with undone():
            for step in steps:
                step()
            arguments["outcome_id"] = [next(iter(self.paper.outcomes.values_list("pk", flat=True)), 1)]
            Survey.objects.update(stamp=uuid.uuid4())
            mail.outbox.clear()
            send_digests()
            letters = [letter.body for letter in mail.outbox if self.reader.user.email in letter.to]
            found = walk(self.reader, arguments)
        outcome_url = f"outcomes/{arguments['outcome_id'][0]}/"
        told = {
            (verb, url.replace(outcome_url, "outcomes/1/")): f"{a.status}\n{a.content}"
            for (verb, url), a in found.items()
        }
        return told | {("MAIL", ""): "\n".join(letters)}


def differences(one, other):
    return {
        key: [
            line
            for line in difflib.ndiff(one.get(key, "").splitlines(), other.get(key, "").splitlines())
            if line[0] in "+-"
        ]
        for key in one | other
        if one.get(key) != other.get(key)
    }


@pytest.fixture
def stories(chair, first, second, third):
    return Stories(chair, first, second, third)


@pytest.mark.slow
def test_no_route_tells_a_paper_that_is_read_twice(stories):
    once = stories.answers(stories.read_once)
    assert "Papers assigned to you" in once["MAIL", ""]
    assert "assigned First Reader" in once["GET", f"/surveys/study/papers/{stories.paper.pk}/"]
    assert not [key for key, text in once.items() if stories.chair.survey.share_seed in text]
    for story in (stories.with_a_vacant_seat, stories.beside_a_busy_partner, stories.after_a_reveal):
        assert differences(once, stories.answers(story)) == {}, story.__name__


def test_submitting_shows_the_partner(stories, first):
    stories.with_a_vacant_seat()
    assignments.assign(stories.chair, stories.paper, stories.partner.member)
    assert "Other Reader" not in first.get("paper", stories.paper).text
    first.submit(stories.paper)
    assert "Other Reader" in first.get("paper", stories.paper).text


def test_a_chair_who_reviews_is_not_told_by_the_list_or_the_paper(stories, chair):
    stories.with_a_vacant_seat()
    assignments.assign(chair.member, stories.paper, chair.member)
    assert "First Reader" not in chair.get("paper", stories.paper).text
    assert chair.get("papers").text.count("First Reader") == chair.get("papers", q="nothing").text.count("First Reader")


def test_review_ids_do_not_follow_the_order_of_papers_and_seats(chair, first, second):
    redesign(chair, reviewers=1, second_share=0.5, share_seed="heron")
    for number in range(8):
        editing.add_paper(chair.member, {"title": f"Made-up paper {number}"})
    assignments.assign_automatically(chair.member)
    seats = list(Review.objects.order_by("pk").values_list("paper", "seat"))
    assert seats != sorted(seats)
