"""An import plans before it takes its locks. What others store in between must count."""

import pytest
from django.core.files.base import ContentFile

from surveyapp.actions.papers import editing
from surveyapp.errors import Refused
from surveyapp.imports.ratings import importing as ratings
from surveyapp.imports.references import importing as references
from surveyapp.models import Paper, Verdict
from tests.cast import run_jobs


@pytest.fixture
def between(monkeypatch):
    """Does `work` once, just after the module's step."""

    def after(module, step, work):
        original = getattr(module, step)

        def then_work(*arguments):
            monkeypatch.setattr(module, step, original)
            result = original(*arguments)
            work()
            return result

        monkeypatch.setattr(module, step, then_work)

    return after


def test_ratings_do_not_overwrite_a_verdict_that_was_just_saved(chair, first, paper, between):
    between(ratings, "_prepare", lambda: first.answer(paper, A1="flawed"))
    with pytest.raises(Refused):
        ratings.import_ratings(chair.member, f"title,reviewer,A1\n{paper.title},First Reader,n/a".encode())
    assert sorted(Verdict.objects.values_list("label", flat=True)) == ["correct", "correct", "flawed"]


def test_ratings_join_a_paper_that_was_just_added(chair, between):
    between(ratings, "_prepare", lambda: editing.add_paper(chair.member, {"title": "Caches", "year": 2015}))
    ratings.import_ratings(chair.member, b"title,year,reviewer,A1\nCaches,2015,Ann,n/a")
    assert Verdict.objects.get().review.paper == Paper.objects.get()


def test_references_merge_into_a_paper_that_was_just_added(chair, between):
    between(references, "plan", lambda: editing.add_paper(chair.member, {"title": "Caches", "year": 2015}))
    file = ContentFile(b"title,year,venue\nCaches,2015,Made-up Venue", name="papers.csv")
    references.start(chair.member, file, preview=False)
    run_jobs()
    assert Paper.objects.get().venue == "Made-up Venue"
