"""A survey that starts from no criteria."""

import pytest
from django.core.management import call_command
from django.urls import get_resolver, reverse

from surveyapp.actions.checklists import calibrations, editing
from surveyapp.errors import Refused
from surveyapp.formats.checklist_toml import EMPTY, built_in, read_checklist
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Survey
from surveyapp.queries.reviews.pending import queue
from tests.web.checklists.test_editing import criterion, stored, untouched


@pytest.fixture
def checklist():
    return built_in(EMPTY)


def test_the_command_starts_one(db):
    call_command("create_survey", "mine", checklist="empty")
    assert not Survey.objects.get(slug="mine").criteria.exists()


def test_the_page_starts_one_and_leads_to_its_checklist(chair):
    response = chair.client.post(reverse("survey-create"), {"name": "Mine", "checklist": "empty"}, follow=True)
    assert "Write the first criterion" in response.text


@pytest.mark.slow
def test_every_page_copes(chair, first, paper):
    known = {"slug": chair.survey.slug, "paper_id": paper.pk, "review_id": first.review_of(paper).pk}
    routes = get_resolver().reverse_dict
    opened = set()
    for name in [name for name in routes if isinstance(name, str)]:
        arguments = routes[name][0][0][1]
        if "slug" in arguments and set(arguments) <= set(known):
            for person in (chair, first):
                response = person.client.get(reverse(name, kwargs={key: known[key] for key in arguments}), follow=True)
                assert response.status_code < 500, name
                opened |= {name} if response.status_code == 200 else set()
    assert opened >= {"overview", "checklist", "checklist-scores", "results", "review", "paper", "papers"}


def test_nobody_reviews_until_the_first_criterion(chair, first, second, paper):
    assert not queue(first.member)
    with pytest.raises(Refused, match="no criteria yet"):
        calibrations.start(chair.member, "Warm-up", [paper.pk])
    with pytest.raises(Refused):
        import_ratings(chair.member, b"title,reviewer,A1\nA made-up paper,Ann,correct")
    chair.post("checklist-details", **untouched(chair.get("checklist-details")) | {"name": "Mine"})
    assert read_checklist(chair.get("checklist-download").content) == stored()

    editing.add_criterion(chair.member, {"code": "typo", "name": "A mistake"})
    chair.post("criterion-delete", criterion(chair, "typo"))
    assert (stored().name, stored().criteria, list(queue(first.member))) == ("Mine", (), [])
    editing.add_criterion(chair.member, {"code": "A1", "name": "No baseline"})
    assert [review.paper for review in queue(first.member)] == [paper]
    first.submit(paper)
    assert second.submit(paper)
