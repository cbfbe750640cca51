"""What a reviewer has to answer."""

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.models import Criterion, Membership, Outcome, Review, Verdict


def open_criteria(member: Membership, review: Review) -> QuerySet[Criterion]:
    """What this review must answer: the whole checklist at first, and in a recheck only what has no outcome."""
    criteria = Criterion.objects.active().filter(survey_id=member.survey_id)
    if review.calibration_id:
        return criteria
    return criteria.exclude(
        pk__in=Outcome.objects.filter(paper_id=review.paper_id, superseded_at=None).values("criterion")
    )


# Reviews that wait for their reviewer: first reviews, rechecks and calibration reviews.
UNFINISHED = Q(submitted_at=None, ended_at=None) & (
    Q(calibration=None, paper__awaits_verdicts=True) | Q(calibration__isnull=False, calibration__closed_at=None)
)


def unfinished(reviews: QuerySet[Review]) -> QuerySet[Review]:
    return reviews.filter(UNFINISHED)


def counted(reviews: QuerySet[Review]) -> QuerySet[Review]:
    """Those that are read or still to read: one that missed the close of its calibration round is neither."""
    return reviews.filter(Q(submitted_at__isnull=False) | Q(calibration__closed_at=None))


def queue(member: Membership) -> QuerySet[Review]:
    """The member's unfinished reviews in working order: calibration first, then oldest first."""
    return unfinished(access.own_reviews(member)).order_by(F("calibration").asc(nulls_last=True), "pk")


def answered_counts(reviews: QuerySet[Review] | list[Review], *, open_only: bool = False) -> dict[int, int]:
    """Review id -> criteria answered. Apart from its author, this is all that anyone may know of a draft."""
    verdicts = Verdict.objects.filter(review__in=reviews, revision=F("criterion__revision"), criterion__retired_at=None)
    if open_only:
        revealed = Outcome.objects.filter(
            paper=OuterRef("review__paper"), criterion=OuterRef("criterion"), superseded_at=None
        )
        verdicts = verdicts.filter(Q(review__calibration__isnull=False) | ~Exists(revealed))
    return dict(verdicts.exclude(label="").values_list("review").annotate(Count("pk")))
