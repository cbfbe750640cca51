"""Calibration rounds. Their reviews hold no seat and make no outcomes, so results never see them."""

from collections.abc import Collection
from itertools import product

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.db.locks import lock_papers, lock_survey
from surveyapp.errors import Refused
from surveyapp.models import Calibration, Conflict, Criterion, Event, Membership, Paper, Review
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.queries.checklists.calibrations import possible_participants
from surveyapp.queries.reviews import drafts
from surveyapp.text import storable

MAX_PAPERS = 20
MAX_NAME = 200


@transaction.atomic
def start(
    member: Membership, name: str, paper_ids: Collection[int], member_ids: Collection[int] | None = None
) -> Calibration:
    """Gives each of these members a review of each paper. With no `member_ids`, the whole team takes part."""
    survey = lock_survey(member)
    if not survey.criteria.active().exists():
        raise Refused("The checklist has no criteria yet. Add some before you start a round.")
    if not 1 <= len(name := storable(name).strip()) <= MAX_NAME:
        raise Refused(f"Give the round a name of 1 to {MAX_NAME} characters.")
    if not 1 <= len(set(paper_ids)) <= MAX_PAPERS:
        raise Refused(f"Choose 1 to {MAX_PAPERS} papers.")
    if access.result_papers(member).filter(pk__in=paper_ids).count() != len(set(paper_ids)):
        raise Refused("A round takes only papers that are included in the survey. Choose again.")
    calibration = Calibration.objects.create(survey=survey, name=name)
    _enrol(member, calibration, set(paper_ids), member_ids)
    if calibration.reviews.values("reviewer").distinct().count() < 2:
        raise Refused("A round needs two people who can review its papers. Choose or invite more.")
    event(member, Event.Kind.CALIBRATION_STARTED, f"started the calibration round “{name}”").save()
    return calibration


@transaction.atomic
def add_participants(member: Membership, calibration: Calibration, member_ids: Collection[int]) -> None:
    calibration = _locked_open(member, calibration)
    paper_ids = set(calibration.reviews.filter(paper__in=access.result_papers(member)).values_list("paper", flat=True))
    if _enrol(member, calibration, paper_ids, member_ids):
        event(
            member, Event.Kind.CALIBRATION_JOINED, f"added people to the calibration round “{calibration.name}”"
        ).save()


@transaction.atomic
def close(member: Membership, calibration: Calibration) -> Calibration:
    """The round's reveal. Answers that were not submitted stay secret."""
    calibration = _locked_open(member, calibration)
    criteria = Criterion.objects.active().filter(survey=member.survey)
    calibration.revisions = [[criterion.pk, criterion.revision] for criterion in criteria]
    calibration.closed_at = timezone.now()
    calibration.save()
    event(member, Event.Kind.CALIBRATION_CLOSED, f"closed the calibration round “{calibration.name}”").save()
    return calibration


@transaction.atomic
def discard(member: Membership, calibration: Calibration) -> None:
    """Undo a round that was started by mistake, so that its papers count in agreement again."""
    calibration = _locked_open(member, calibration)
    if calibration.reviews.filter(paper__in=access.conflicted_ids(member)).exists():
        raise Refused("You have a conflict on a paper of this round. Ask another chair, or close the round.")
    if drafts.has_begun(calibration):
        raise Refused("People have begun to review in this round, so it cannot be discarded. Close it instead.")
    event(member, Event.Kind.CALIBRATION_DISCARDED, f"discarded the calibration round “{calibration.name}”").save()
    calibration.delete()


def resume(person: Membership) -> None:
    """A step of other actions: whoever can review again gets their calibration reviews back, as they left them."""
    if person.role == Membership.Role.OBSERVER:
        return
    handed_back = Event.objects.filter(
        Q(actor=person) | Q(actor__merged_into=person),
        kind=Event.Kind.HANDED_BACK,
        paper=OuterRef("paper"),
        created_at__gte=OuterRef("ended_at"),
    )
    theirs = Review.objects.filter(~Exists(handed_back), reviewer=person, calibration__isnull=False)
    _reopen(theirs.exclude(paper__in=access.conflicted_ids(person)))


def _reopen(reviews: ReviewQuerySet) -> int:
    """Of a person's ended reviews of one paper in one round, the latest goes on, unless another already does."""
    same = {name: OuterRef(name) for name in ("calibration", "paper", "reviewer")}
    ended = reviews.ended().filter(~Exists(Review.objects.ongoing().filter(**same)))
    latest = [row["latest"] for row in ended.values(*same).annotate(latest=Max("pk"))]
    return Review.objects.filter(pk__in=latest).update(ended_at=None)


def _locked_open(member: Membership, calibration: Calibration) -> Calibration:
    lock_survey(member)
    calibration = access.one_or_404(access.calibrations(member), pk=calibration.pk)
    if calibration.closed_at:
        raise Refused("This calibration round is closed.")
    lock_papers(Paper.objects.filter(pk__in=calibration.reviews.values("paper")))
    return calibration


def _enrol(
    member: Membership, calibration: Calibration, paper_ids: set[int], member_ids: Collection[int] | None
) -> int:
    """Returns how many reviews it gave out. Whoever was in the round before finds their answers again."""
    people = set(possible_participants(member).values_list("pk", flat=True))
    if member_ids is not None and not people.issuperset(member_ids):
        raise Refused("Only chairs and reviewers who have an account or an invitation can take part.")
    wanted = set(product(people if member_ids is None else member_ids, paper_ids))
    wanted -= set(access.conflict_pairs(Conflict.objects.filter(member__survey=member.survey)))
    known = {pk: (person, paper) for pk, person, paper in calibration.reviews.values_list("pk", "reviewer", "paper")}
    reopened = _reopen(Review.objects.filter(pk__in=[pk for pk, pair in known.items() if pair in wanted]))
    created = Review.objects.bulk_create(
        Review(calibration=calibration, reviewer_id=person, paper_id=paper)
        for person, paper in sorted(wanted.difference(known.values()))
    )
    return reopened + len(created)
