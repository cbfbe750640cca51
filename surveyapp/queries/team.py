"""The team as a chair sees it. Every count leaves out the papers that this chair has a conflict on."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from surveyapp import access
from surveyapp.models import Conflict, Invitation, Membership, Paper, Review
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.queries.reviews.pending import READ, READING_LOAD, UNFINISHED

_COUNTED = {
    "papers": READING_LOAD,
    "to_read": UNFINISHED,
    "in_dispute": Q(calibration=None, paper__state=Paper.State.RECONCILING),
    "rechecks": UNFINISHED & READ & Q(calibration=None),
    "calibrations": UNFINISHED & Q(calibration__isnull=False),
}


@dataclass(frozen=True)
class Progress:
    person: Membership
    papers: int  # seats on which they read, or have read, the paper themselves
    to_read: int  # with rechecks and calibration reviews
    in_dispute: int
    link_expires: datetime | None
    rechecks: int = 0  # of papers that they have read
    calibrations: int = 0

    @property
    def read(self) -> int:
        return self.papers - (self.to_read - self.rechecks - self.calibrations)

    @property
    def overdue(self) -> bool:
        survey = self.person.survey
        to_reconcile = self.in_dispute and not survey.straight_to_arbiter
        return bool((self.to_read and survey.reviews_are_overdue) or (to_reconcile and survey.reconciling_is_overdue))

    @property
    def link_works(self) -> bool:
        return self.link_expires is not None and self.link_expires > timezone.now()


def team(member: Membership) -> QuerySet[Membership]:
    return member.survey.members.team().order_by("name", "pk")


def shut_out(member: Membership) -> set[int]:
    """The ids of the members who lack the second factor that the survey requires."""
    if not member.survey.require_second_factor:
        return set()
    return set(access.without_second_factor(team(member)).values_list("pk", flat=True))


def reviews(member: Membership) -> ReviewQuerySet:
    """Everybody's current reviews of the included papers that this chair may see."""
    return Review.objects.ongoing().filter(_is_current(member))


def _is_current(member: Membership) -> Q:
    access.require_chair(member)
    included = Q(paper__survey_id=member.survey_id, paper__status=Paper.Status.INCLUDED)
    return included & ~Q(paper__in=access.conflicted_ids(member))


@cache  # building it takes about as long as running it
def _counts_by_reviewer() -> "QuerySet[Review, dict[str, Any]]":
    counts = {name: Count("pk", filter=counted) for name, counted in _COUNTED.items()}
    return Review.objects.ongoing().values("reviewer").annotate(**counts)


def progress(member: Membership, people: QuerySet[Membership] | None = None) -> list[Progress]:
    """Of `people`, or else of the whole team."""
    totals = {row.pop("reviewer"): row for row in _counts_by_reviewer().filter(_is_current(member))}
    idle = dict.fromkeys(_COUNTED, 0)
    links = Invitation.objects.filter(membership__survey_id=member.survey_id, used_at=None)
    expiry = dict(links.order_by("expires_at").values_list("membership", "expires_at"))
    if people is None:
        people = team(member).select_related("user")
    return [Progress(person, link_expires=expiry.get(person.pk), **totals.get(person.pk, idle)) for person in people]


def flagged(member: Membership) -> QuerySet[Conflict]:
    """Conflicts that came after a reveal, and wait for this chair's decision."""
    access.require_chair(member)
    waiting = Conflict.objects.filter(pk__in=Conflict.objects.filter(flagged=True), paper__status=Paper.Status.INCLUDED)
    return waiting.filter(member__survey_id=member.survey_id).exclude(paper__in=access.conflicted_ids(member))


def unchaired_titles(member: Membership) -> list[tuple[int, str]]:
    """Id and title of the papers on which every chair has a conflict."""
    if not (titles := access.conflicted_titles(member)):
        return []
    others = set(access.other_chairs(member).values_list("pk", flat=True))
    conflicted = defaultdict(set)
    for chair_id, paper_id in access.conflict_pairs(Conflict.objects.filter(member__in=others)):
        conflicted[paper_id].add(chair_id)
    return [(pk, title) for pk, title in titles if conflicted[pk] == others]
