"""What a change of a survey's design would do: to the seats of papers that nobody has begun, and to open disputes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef
from django.utils.crypto import salted_hmac

from surveyapp import access
from surveyapp.models import Event, Membership, Outcome, Paper, Review, Survey
from surveyapp.models.outcomes import OutcomeQuerySet
from surveyapp.queries.assignments import loads
from surveyapp.queries.reviews.drafts import is_begun
from surveyapp.queries.second_share import Allotment, Design, allot
from surveyapp.text import plural


@dataclass(frozen=True)
class Effects:
    """Counted on the papers that the chair may see."""

    lose_a_seat: int = 0
    gain_a_seat: int = 0
    seats_freed: int = 0
    begun: int = 0
    to_arbiter: int = 0
    proposals_withdrawn: int = 0
    to_reviewers: int = 0

    @property
    def sentences(self) -> list[str]:
        told = (
            (self.lose_a_seat, "paper", "will have one reviewer in place of two."),
            (self.gain_a_seat, "paper", "will get a second seat, for you to fill."),
            (self.seats_freed, "assignment", "will end. Of two reviewers, the one with more papers leaves."),
            (self.begun, "paper", "that somebody has begun will be read as before."),
            (self.to_arbiter, "open dispute", "will go to an arbiter."),
            (self.proposals_withdrawn, "proposal", "will be withdrawn."),
            (self.to_reviewers, "open dispute", "without an arbiter will go back to the reviewers."),
        )
        return [f"{plural(count, noun)} {fate}" for count, noun, fate in told if count]


@dataclass(frozen=True)
class DesignChange:
    design: Design
    straight_to_arbiter: bool
    allotted: dict[int, Allotment]  # for each paper that nobody has begun; empty if the design stays
    leaving: list[int]  # ids of the reviews that lose their seat
    effects: Effects

    @property
    def fingerprint(self) -> str:
        """Stands for the change between its preview and its confirmation."""
        return hashlib.sha256(repr((self.design, self.straight_to_arbiter, self.effects)).encode()).hexdigest()[:16]


def design_change(
    member: Membership,
    *,
    reviewers: int | None = None,
    second_share: float | None = None,
    share_seed: str = "",
    straight_to_arbiter: bool | None = None,
) -> DesignChange:
    """What is left out stays. Like a checklist edit, the change also binds papers that the chair cannot see."""
    access.require_chair(member)
    survey = member.survey
    if reviewers is None:
        reviewers = survey.reviewers
    if second_share is None:
        second_share = survey.second_share if reviewers == 1 else 0
    if straight_to_arbiter is None:
        straight_to_arbiter = survey.straight_to_arbiter
    design = Design(reviewers, float(second_share), share_seed.strip() or _seed_of(survey))
    allotted: dict[int, Allotment] = {}
    leaving: dict[int, int] = {}
    counts: dict[str, int] = {}
    if design != Design.of(survey) and 1 in (reviewers, survey.reviewers):
        allotted = allot(design, survey.papers.exclude(is_begun()), Paper.objects.none())
        leaving = _leaving(member, allotted)
        counts |= _seat_counts(member, allotted, leaving)
    if straight_to_arbiter != survey.straight_to_arbiter:
        counts |= _dispute_counts(member, straight_to_arbiter)
    return DesignChange(design, straight_to_arbiter, allotted, list(leaving.values()), Effects(**counts))


def disputes_between_two(survey: Survey) -> OutcomeQuerySet:
    """With those of retired criteria and behind closed gates, which can come back."""
    disputes = Outcome.objects.disputes().filter(paper__survey=survey, paper__seats=2)
    return disputes.standing() | disputes.filter(behind_gate=True)


def unclaimed_by_arbiters(survey: Survey) -> OutcomeQuerySet:
    """Disputes that wait for an arbiter only because all do: nobody called for one, and none is appointed."""
    called = Event.objects.filter(outcome=OuterRef("pk"), kind=Event.Kind.ARBITER_CALLED)
    return disputes_between_two(survey).filter(~Exists(called), arbiter_called=True, paper__arbiter=None)


def _seed_of(survey: Survey) -> str:
    """A survey from release 1.0.0 has none yet. Its preview and its change must arrive at the same."""
    return survey.share_seed or salted_hmac("share seed", survey.slug, algorithm="sha256").hexdigest()[:12]


def _leaving(member: Membership, allotted: Mapping[int, Allotment]) -> dict[int, int]:
    """Paper id -> the review that makes way, where two are seated and one seat remains."""
    seated: defaultdict[int, dict[int, int]] = defaultdict(dict)  # paper -> reviewer -> review
    reviews = Review.objects.seated().filter(paper__survey=member.survey).order_by("paper", "-seat")
    for paper_id, reviewer_id, pk in reviews.values_list("paper", "reviewer", "pk"):
        seated[paper_id][reviewer_id] = pk
    load, leaving = loads(access.papers(member)), {}
    hidden = access.conflicted_ids(member)
    for paper_id in sorted(seated, key=lambda pk: pk in hidden):  # last, so that they sway no other choice
        if paper_id in allotted and len(seated[paper_id]) > allotted[paper_id].seats:
            busier = max(seated[paper_id], key=load.__getitem__)
            load[busier] -= 1
            leaving[paper_id] = seated[paper_id][busier]
    return leaving


def _seat_counts(member: Membership, allotted: Mapping[int, Allotment], leaving: Mapping[int, int]) -> dict[str, int]:
    seats = dict(access.papers(member).filter(status=Paper.Status.INCLUDED).values_list("pk", "seats"))
    gained = Counter(allotted[pk].seats - now for pk, now in seats.items() if pk in allotted)
    return {
        "lose_a_seat": gained[-1],
        "gain_a_seat": gained[1],
        "seats_freed": len(seats.keys() & leaving.keys()),
        "begun": len(seats) - gained.total(),
    }


def _dispute_counts(member: Membership, straight_to_arbiter: bool) -> dict[str, int]:
    shown = access.outcomes(member).filter(paper__status=Paper.Status.INCLUDED).values("pk")
    if not straight_to_arbiter:
        return {"to_reviewers": unclaimed_by_arbiters(member.survey).filter(pk__in=shown).count()}
    disputes = disputes_between_two(member.survey).filter(pk__in=shown)
    return {
        "to_arbiter": disputes.filter(arbiter_called=False).count(),
        "proposals_withdrawn": disputes.exclude(proposed_by=None).count(),
    }
