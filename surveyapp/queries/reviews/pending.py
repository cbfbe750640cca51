"""What a reviewer has to answer."""

from collections.abc import Mapping, Sequence

from django.db.models import F, Q

from surveyapp import access
from surveyapp.checklist import gates
from surveyapp.models import Criterion, Membership, Outcome, Review
from surveyapp.models.checklists import CriterionQuerySet
from surveyapp.models.reviews import ReviewQuerySet


def open_criteria(member: Membership, review: Review) -> CriterionQuerySet:
    """What this review must answer: the whole checklist at first, and in a recheck only what has no outcome."""
    criteria = Criterion.objects.active().filter(survey_id=member.survey_id)
    if review.calibration_id:
        return criteria
    return criteria.exclude(pk__in=Outcome.objects.standing().filter(paper_id=review.paper_id).values("criterion"))


# Reviews that wait for their reviewer: first reviews, rechecks and calibration reviews.
UNFINISHED = Q(submitted_at=None, ended_at=None) & (
    Q(calibration=None, paper__awaits_verdicts=True) | Q(calibration__isnull=False, calibration__closed_at=None)
)

WORKING_ORDER = (F("calibration").asc(nulls_last=True), "pk")  # calibration first, then oldest first

# Reviews that their reviewer has handed in. A checklist edit that asks for more does not make a paper unread.
READ = Q(submitted_at__isnull=False) | Q(sent_back=True)
# What progress is measured on. Whoever takes a seat after the reveal has nothing to read.
READING_LOAD = Q(calibration=None) & (READ | Q(paper__awaits_verdicts=True))


def unfinished(reviews: ReviewQuerySet) -> ReviewQuerySet:
    return reviews.filter(UNFINISHED)


def counted(reviews: ReviewQuerySet) -> ReviewQuerySet:
    """Those that are read or still to read: one that missed the close of its calibration round is neither."""
    return reviews.filter(READ | Q(calibration__closed_at=None))


def queue(member: Membership) -> ReviewQuerySet:
    """The member's unfinished reviews in working order."""
    return unfinished(access.own_reviews(member)).order_by(*WORKING_ORDER)


def asked_of(criteria: Sequence[Criterion], labels: Mapping[int, str]) -> list[Criterion]:
    """Those of a review's open criteria that its own answers, by criterion id, open."""
    gate_codes = {criterion.asked_if["code"] for criterion in criteria if criterion.asked_if}
    involved = [criterion for criterion in criteria if criterion.asked_if or criterion.code in gate_codes]
    specs = [criterion.answers.criterion for criterion in involved]  # slow to make, and most checklists need none
    codes = gates.asked(specs, {criterion.code: labels.get(criterion.pk, "") for criterion in involved})
    return [criterion for criterion in criteria if not criterion.asked_if or criterion.code in codes]
