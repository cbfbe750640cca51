"""Ending reviews: a step of handing back, replacing, removing and declaring a conflict."""

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from surveyapp.actions import states
from surveyapp.db.locks import lock_papers
from surveyapp.models import Outcome, Paper, Review


def end_reviews(reviews: QuerySet[Review]) -> None:
    """Verdicts stay stored under their author; revealed ones stand. Proposals of those who leave are withdrawn."""
    ending = dict(reviews.filter(ended_at=None).values_list("pk", "paper"))
    papers = Paper.objects.filter(pk__in=set(ending.values()))
    lock_papers(papers)
    Review.objects.filter(pk__in=ending).update(ended_at=timezone.now())
    still_seated = Review.objects.seated().filter(paper=OuterRef("paper"), reviewer=OuterRef("proposed_by"))
    Outcome.objects.filter(~Exists(still_seated), paper__in=papers, proposed_by__isnull=False).update(
        proposed_label="", proposed_by=None, reason="", version=F("version") + 1
    )
    states.refresh(papers)
