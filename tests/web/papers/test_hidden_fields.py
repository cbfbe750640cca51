"""A survey that hides authors, and what only chairs see, on every page and API route that describes a paper."""

import pytest

from surveyapp.models import Survey, Tag
from tests.cast import add_paper

FIELDS = {"authors": ["Ada Secretname"], "doi": "10.1/secretdoi", "url": "https://example.org/secretlink"}


@pytest.mark.parametrize("hide", [True, False])
def test_reviewers_see_and_find_only_the_fields_that_are_not_hidden(survey, first, second, hide):
    Survey.objects.update(hide_authors=hide)
    paper = add_paper(survey, "Guard Pages", first, second, decision="secretdecision", **FIELDS)
    add_paper(survey, "To Screen", status="candidate", decision="secretdecision", **FIELDS)
    Tag.objects.create(paper=paper, name="secrettag")
    api = "/api/v1/surveys/study/papers/"
    pages = [first.get("review", first.review_of(paper)), first.client.get(api)]
    pages += [first.get(route, paper) for route in ("paper", "reconcile")]
    pages += [first.get(route) for route in ("papers", "screening", "work")]
    assert {page.status_code for page in pages} == {200}
    shown = set() if hide else {"secretname", "secretdoi", "secretlink"}
    words = ("secretname", "secretdoi", "secretlink", "secretdecision", "secrettag")
    assert {word for word in words for page in pages if word in page.text.lower()} == shown
    found = {
        q for q in ("secretname", "10.1/secretdoi", "secrettag") if first.client.get(api, {"q": q}).json()["count"]
    }
    assert found == (set() if hide else {"secretname", "10.1/secretdoi"})
    for name in ("decision", "tag"):
        assert first.client.get(api, {name: "another"}).json()["count"] == 1
