"""The team as a chair sees it. Every count leaves out the papers that this chair has a conflict on."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from surveyapp import access
from surveyapp.models import Conflict, Invitation, Membership, Paper, Review
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.queries.reviews.pending import UNFINISHED, counted


@dataclass(frozen=True)
class Progress:
    person: Membership
    papers: int  # seats and calibration reviews
    to_read: int
    in_dispute: int
    link_expires: datetime | None

    @property
    def read(self) -> int:
        return self.papers - self.to_read

    @property
    def overdue(self) -> bool:
        survey = self.person.survey
        return bool(
            (self.to_read and survey.reviews_are_overdue) or (self.in_dispute and survey.reconciling_is_overdue)
        )

    @property
    def link_works(self) -> bool:
        return self.link_expires is not None and self.link_expires > timezone.now()


def team(member: Membership) -> QuerySet[Membership]:
    return member.survey.members.team().order_by("name", "pk")


def reviews(member: Membership) -> ReviewQuerySet:
    """Everybody's current reviews of the included papers that this chair may see."""
    access.require_chair(member)
    current = Review.objects.filter(paper__survey_id=member.survey_id, paper__status=Paper.Status.INCLUDED)
    return current.ongoing().exclude(paper__in=access.conflicted_ids(member))


def progress(member: Membership) -> list[Progress]:
    disputed = Q(calibration=None, paper__state=Paper.State.RECONCILING)
    counts = {"held": Count("pk"), "open": Count("pk", filter=UNFINISHED), "disputed": Count("pk", filter=disputed)}
    totals = {pk: rest for pk, *rest in counted(reviews(member)).values_list("reviewer").annotate(**counts)}
    links = Invitation.objects.filter(membership__survey_id=member.survey_id, used_at=None)
    expiry = dict(links.values_list("membership", "expires_at"))
    rows = []
    for person in team(member):
        papers, to_read, in_dispute = totals.get(person.pk, (0, 0, 0))
        rows.append(Progress(person, papers, to_read, in_dispute, expiry.get(person.pk)))
    return rows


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
