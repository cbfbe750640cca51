"""All that anybody but its author may know of unrevealed work: that it is there, and how much. Never what it says."""

from collections.abc import Collection

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from surveyapp.models import Calibration, Criterion, Membership, Outcome, Review, Verdict
from surveyapp.models.reviews import ReviewQuerySet


def answered_counts(reviews: ReviewQuerySet | list[Review], *, open_only: bool = False) -> dict[int, int]:
    """Review id -> criteria answered."""
    verdicts = _answers().filter(review__in=reviews, criterion__retired_at=None)
    if open_only:
        verdicts = verdicts.filter(Q(review__calibration__isnull=False) | ~_is_revealed())
    return dict(verdicts.values_list("review").annotate(Count("pk")))


def answered_criteria(criteria: Collection[Criterion], hidden_papers: Collection[int]) -> set[int]:
    """The ids of those that anybody has answered, revealed or not."""
    verdicts = _answers().filter(criterion__in=criteria).exclude(review__paper__in=hidden_papers)
    return set(verdicts.values_list("criterion", flat=True).distinct())


def papers_with_drafts(criteria: Collection[Criterion], hidden_papers: Collection[int]) -> dict[int, int]:
    """Criterion id -> papers on which an answer waits for its reveal."""
    verdicts = _answers().filter(criterion__in=criteria).exclude(review__paper__in=hidden_papers)
    drafts = verdicts.filter(~_is_revealed(), review__ended_at=None, review__calibration__closed_at=None)
    return dict(drafts.values_list("criterion").annotate(Count("review__paper", distinct=True)))


def has_unrevealed_work(person: Membership) -> bool:
    shown = Outcome.objects.filter(Q(first_verdict=OuterRef("pk")) | Q(second_verdict=OuterRef("pk")))
    return Verdict.objects.filter(~Exists(shown), review__reviewer=person, review__ended_at=None).exists()


def is_begun() -> Q:
    """Selects papers on which a seat's reviewer, present or past, has saved anything, or which have an outcome."""
    saved = Verdict.objects.filter(review__paper=OuterRef("pk"), review__calibration=None)
    return Q(Exists(saved)) | Q(Exists(Outcome.objects.filter(paper=OuterRef("pk"))))


def has_begun(calibration: Calibration) -> bool:
    return Verdict.objects.filter(review__calibration=calibration).exists()


def _answers() -> QuerySet[Verdict]:
    """To the criteria as they read now."""
    return Verdict.objects.filter(revision=F("criterion__revision")).exclude(label="")


def _is_revealed() -> Exists:
    return Exists(Outcome.objects.standing().filter(paper=OuterRef("review__paper"), criterion=OuterRef("criterion")))
