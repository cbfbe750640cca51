"""Giving out seats and taking them back. `queries.assignments` holds the rules."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from surveyapp import access
from surveyapp.actions import second_share, states
from surveyapp.actions.history import checked_words, event
from surveyapp.actions.outcomes import gating
from surveyapp.db import bulk
from surveyapp.db.locks import lock_paper, lock_papers, lock_survey
from surveyapp.errors import Refused, Stale
from surveyapp.models import Conflict, Event, Membership, Outcome, Paper, Review
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.planning.sampling import ticket
from surveyapp.queries import assignments
from surveyapp.queries.assignments import Plan, Seat, Seating
from surveyapp.queries.replacements import replacement
from surveyapp.text import plural


@dataclass(frozen=True)
class Tally:
    """What a bulk edit did for one reviewer."""

    name: str
    given: int
    skipped: Counter[str]  # obstacle -> papers

    def __str__(self) -> str:
        skipped = "".join(f" Skipped {count:,} where {why}." for why, count in self.skipped.most_common())
        return f"{self.name} got {plural(self.given, 'paper')}.{skipped}"


@transaction.atomic
def assign_automatically(
    member: Membership, paper_ids: Collection[int] | None = None, *, fingerprint: str | None = None
) -> Plan:
    """Fill the vacant seats of these papers, or of all. With a preview's `fingerprint`, do that plan or nothing."""
    lock_survey(member)
    plan = assignments.plan(member, paper_ids)
    if fingerprint not in (None, plan.fingerprint):
        raise Stale("The papers or the team changed after the preview. Look at the new preview, then assign.")
    _seat(member, plan.seats)
    return plan


@transaction.atomic
def assign(member: Membership, paper: Paper, reviewer: Membership, seat: int | None = None) -> Review:
    """Put a member in a vacant seat: this one, or the first that they may take."""
    paper = lock_paper(member, paper.pk)
    if paper.status != Paper.Status.INCLUDED:
        raise Refused("Only an included paper can have reviewers. Include it first.")
    if seat not in (None, *Review.SEATS):
        raise Refused("A paper has the seats 1 and 2.")
    seats = Seating(member, Paper.objects.filter(pk=paper.pk))
    vacant = [number for number in seats.vacant(paper.pk) if seat in (None, number)]
    if seat and seat > paper.seats:
        raise Refused("This paper has one seat. To have it read twice, add a second reviewer.")
    if not vacant:
        raise Stale(
            f"{'That seat is' if seat or paper.seats == 1 else 'Both seats are'} taken. Replace a reviewer instead."
        )
    obstacle, number = min((seats.obstacle(paper.pk, number, reviewer.pk), number) for number in vacant)
    if obstacle:
        raise Refused(f"{reviewer} cannot review this paper: {reviewer} {obstacle}. Choose someone else.")
    _seat(member, [Seat(paper.pk, number, reviewer.pk)])
    return Review.objects.seated().get(paper=paper, seat=number)


@transaction.atomic
def replace(
    member: Membership, review: Review, successor: Membership | None, *, seen_as_draft: bool = False
) -> Review | None:
    """End a review, and give its seat to `successor` or leave it vacant. The review stands for the version edited.

    `seen_as_draft` says that the chair was not told of a submission, so none may be dropped.
    """
    paper = lock_paper(member, review.paper_id)
    ending = Review.objects.seated().filter(pk=review.pk)
    if not ending.exists():
        raise Stale("That seat changed while you were working. Look at it again, then repeat your change.")
    if seen_as_draft and paper.awaits_verdicts and ending.filter(submitted_at__isnull=False).exists():
        raise Stale(f"{review.reviewer} has submitted in the meantime. Look at the seat again, then decide.")
    if successor and successor.pk == review.reviewer_id:
        return review
    unseat(member, ending)
    return assign(member, paper, successor, review.seat) if successor else None


@transaction.atomic
def assign_many(member: Membership, paper_ids: Collection[int], reviewer: Membership) -> Tally:
    """Give a member a vacant seat on each of these papers, where the rules allow it."""
    lock_survey(member)
    papers = access.papers(member).filter(pk__in=paper_ids)
    tally = _offer(member, assignments.needing_reviewers(papers), reviewer)
    if full := papers.count() - tally.given - tally.skipped.total():
        tally.skipped["no reviewer is needed"] = full
    return tally


@transaction.atomic
def unassign_many(member: Membership, paper_ids: Collection[int], reviewer: Membership | None = None) -> int:
    """Take one member, or everybody, off those of these papers that are not final. Returns the seats freed."""
    lock_survey(member)
    reviews = _unfinished_seats(member).filter(paper__in=paper_ids)
    return len(unseat(member, reviews.filter(reviewer=reviewer) if reviewer else reviews))


@transaction.atomic
def replace_everywhere(
    member: Membership,
    leaving: Membership,
    successor: Membership | None,
    *,
    spread_rest: bool = False,
    fingerprint: str | None = None,
) -> Tally:
    """Pass on all of a member's seats, as `replacement` plans. With a preview's `fingerprint`, do that or nothing.

    They also leave automatic assignment, which would otherwise favour them for their light load.
    """
    lock_survey(member)
    access.one_or_404(member.survey.members.all(), pk=leaving.pk)
    lock_papers(Paper.objects.filter(pk__in=Review.objects.seated().filter(reviewer=leaving).values("paper")))
    plan = replacement(member, leaving, successor, spread_rest=spread_rest)
    if fingerprint not in (None, plan.fingerprint):
        raise Stale("The papers or the team changed after the preview. Look at the new preview, then replace.")
    unseat(member, Review.objects.filter(pk__in=[*(one.review.pk for one in plan.handovers), *plan.not_included]))
    Membership.objects.filter(pk=leaving.pk).update(takes_reviews=False, version=F("version") + 1)
    _seat(member, plan.seats)
    takers = "The rest of the team"
    if successor:
        takers = f"{successor} and the rest of the team" if spread_rest else successor.name
    return Tally(takers, len(plan.seats), Counter(one.obstacle for one in plan.vacant))


@transaction.atomic
def hand_back(member: Membership, review: Review, reason: str = "") -> None:
    paper = lock_paper(member, review.paper_id, chair=False)
    review = access.own_review_or_404(member, review.pk)
    is_over = bool(review.calibration.closed_at) if review.calibration else paper.state == Paper.State.FINAL
    if is_over:
        raise Refused("Your work on this paper is finished, so there is nothing to hand back.")
    note = checked_words(reason)
    end_reviews(Review.objects.filter(pk=review.pk))
    event(member, Event.Kind.HANDED_BACK, "handed the paper back", paper_id=paper.pk, note=note).save()


@transaction.atomic
def order_fresh_review(member: Membership, paper: Paper, reason: str) -> None:
    """Start a revealed paper again with vacant seats. Its outcomes stay in the history, and stop counting."""
    paper = lock_paper(member, paper.pk)
    if not paper.revealed:
        raise Refused("This paper is not revealed, so it needs no fresh review. Replace a reviewer instead.")
    if not (note := checked_words(reason)):
        raise Refused("Give a reason for the fresh review.")
    gating.start_afresh(Outcome.objects.filter(paper=paper))
    end_reviews(Review.objects.seated().filter(paper=paper))
    Review.objects.filter(paper=paper).update(revealed_alone=False)
    Paper.objects.filter(pk=paper.pk).update(arbiter=None)
    second_share.start_afresh(member.survey, paper)
    Conflict.objects.filter(paper=paper).update(flagged=False)
    states.refresh_one(paper.pk)
    event(member, Event.Kind.FRESH_REVIEW, "ordered a fresh review", paper_id=paper.pk, note=note).save()


def unseat(member: Membership, reviews: ReviewQuerySet) -> list[int]:
    """A step of other actions: end these reviews, with a line in each paper's history. Returns the papers' ids."""
    ending = list(reviews.ongoing().select_related("reviewer"))
    end_reviews(Review.objects.filter(pk__in=[review.pk for review in ending]))
    Event.objects.bulk_create(
        event(
            member,
            Event.Kind.UNASSIGNED,
            "left the paper" if review.reviewer_id == member.pk else "took {subject} off the paper",
            paper_id=review.paper_id,
            subject=review.reviewer,
            audience=Event.Audience.PAPER,
        )
        for review in ending
        if review.seat
    )
    return [review.paper_id for review in ending]


def _unfinished_seats(member: Membership) -> ReviewQuerySet:
    papers = access.papers(member).filter(status=Paper.Status.INCLUDED).exclude(state=Paper.State.FINAL)
    return Review.objects.seated().filter(paper__in=papers)


def _offer(member: Membership, papers: QuerySet[Paper], reviewer: Membership) -> Tally:
    seats, taken, skipped = Seating(member, papers), [], Counter[str]()
    for pk in seats.paper_ids:
        obstacle, seat = min((seats.obstacle(pk, seat, reviewer.pk), seat) for seat in seats.vacant(pk))
        if obstacle:
            skipped[f"{reviewer} {obstacle}"] += 1
        else:
            taken.append(seats.take(pk, seat, reviewer.pk))
    _seat(member, taken)
    return Tally(reviewer.name, len(taken), skipped)


def _seat(member: Membership, seats: Sequence[Seat]) -> None:
    """Whoever returns to a paper finds their unrevealed work again, as a draft."""
    if member.survey.hides_seats:  # or the gaps between a reviewer's review ids would tell of second seats
        seats = sorted(seats, key=lambda seat: ticket(member.survey.share_seed, f"{seat.paper_id}:{seat.seat}"))
    papers = Paper.objects.filter(pk__in={seat.paper_id for seat in seats})
    lock_papers(papers)
    ended = Review.objects.filter(paper__in=papers).ever_seated().ended()
    drafts = ended.exclude(pk__in=assignments.revealed(ended, Outcome.objects.all())).order_by("pk")
    resumable = {(paper_id, reviewer): pk for pk, paper_id, reviewer in drafts.values_list("pk", "paper", "reviewer")}
    for number in Review.SEATS:
        resumed = [resumable[p, r] for p, seat, r in seats if seat == number and (p, r) in resumable]
        Review.objects.filter(pk__in=resumed).update(seat=number, ended_at=None, submitted_at=None, sent_back=False)
    Review.objects.bulk_create(
        Review(paper_id=p, seat=seat, reviewer_id=r) for p, seat, r in seats if (p, r) not in resumable
    )
    bulk.analyze(len(seats), Paper, Review)
    states.refresh(papers)
    team = Membership.objects.in_bulk({seat.reviewer_id for seat in seats})
    Event.objects.bulk_create(
        event(
            member,
            Event.Kind.ASSIGNED,
            "assigned {subject}",
            paper_id=p,
            subject=team[r],
            audience=Event.Audience.PAPER,
        )
        for p, _, r in seats
    )


def end_reviews(reviews: ReviewQuerySet) -> None:
    """Verdicts stay stored under their author; revealed ones stand. Proposals of those who leave are withdrawn."""
    ending = dict(reviews.ongoing().values_list("pk", "paper"))
    papers = Paper.objects.filter(pk__in=set(ending.values()))
    lock_papers(papers)
    Review.objects.filter(pk__in=ending).update(ended_at=timezone.now())
    still_seated = Review.objects.seated().filter(paper=OuterRef("paper"), reviewer=OuterRef("proposed_by"))
    Outcome.objects.filter(~Exists(still_seated), paper__in=papers, proposed_by__isnull=False).update(
        proposed_label="", proposed_by=None, reason="", version=F("version") + 1
    )
    states.refresh(papers)
