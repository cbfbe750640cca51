"""Who may take which seat, and the plan that fills the vacant ones. Every way of assigning asks here."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import LessThan

from surveyapp import access
from surveyapp.db.expressions import count_of
from surveyapp.models import Conflict, Membership, Outcome, Paper, Review
from surveyapp.models.outcomes import OutcomeQuerySet
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.planning.assignment import Vacancy, fill


class Seat(NamedTuple):
    paper_id: int
    seat: int
    reviewer_id: int


@dataclass(frozen=True)
class Plan:
    seats: list[Seat]
    unstaffed: dict[int, str]  # paper id -> why a seat stays vacant

    @property
    def papers(self) -> int:
        return len({seat.paper_id for seat in self.seats})

    @property
    def fingerprint(self) -> str:
        """Stands for the plan between its preview and its confirmation."""
        return hashlib.sha256(repr(self.seats).encode()).hexdigest()[:16]


def revealed(reviews: ReviewQuerySet, outcomes: OutcomeQuerySet) -> ReviewQuerySet:
    """The reviews that gave a verdict to one of these outcomes."""
    gave = Q(first_verdict__review=OuterRef("pk")) | Q(second_verdict__review=OuterRef("pk"))
    return reviews.filter(Exists(outcomes.filter(gave, paper=OuterRef("paper"))))


@cache
def has_vacancy(*, signed_up: bool = False) -> Q:
    """Selects papers with an empty seat. With `signed_up`, a reviewer who cannot sign in does not fill one."""
    able = Q(reviewer__user__is_active=True) if signed_up else Q()
    seated = Review.objects.seated().filter(able, paper=OuterRef("pk"))
    return Q(LessThan(count_of(seated), F("seats")))


def needing_reviewers(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    """Papers with work left and a vacant seat. One in dispute needs a successor."""
    waiting = papers.filter(status=Paper.Status.INCLUDED, state__in=[Paper.State.UNASSIGNED, Paper.State.RECONCILING])
    return waiting.filter(Q(state=Paper.State.UNASSIGNED) | has_vacancy())


def loads(papers: QuerySet[Paper]) -> Counter[int]:
    """Member id -> seats held on these papers, finished or not."""
    seats = Review.objects.seated().filter(paper__in=papers.filter(status=Paper.Status.INCLUDED))
    return Counter(dict(seats.values_list("reviewer").annotate(Count("pk"))))


class Seating:
    """The seats of some of a survey's papers, with all that limits who can take them.

    Loads and pairs leave out the chair's conflicts: a cap or a plan would otherwise tell who reviews those papers.
    """

    def __init__(self, member: Membership, papers: QuerySet[Paper]) -> None:
        self.visible = access.papers(member)
        team = Membership.objects.team().filter(survey_id=member.survey_id)
        self.team = team.select_related("user").order_by("pk").in_bulk()
        self.loads = loads(self.visible)
        self.arbiters: dict[int, int | None] = dict(papers.order_by("pk").values_list("pk", "arbiter"))
        self.seat_counts = dict(papers.values_list("pk", "seats"))
        self.conflicted: defaultdict[int, set[int]] = defaultdict(set)
        for member_id, paper_id in access.conflict_pairs(
            Conflict.objects.filter(access.on_versions_of(*self.arbiters))
        ):
            self.conflicted[paper_id].add(member_id)

        self.seated: defaultdict[int, dict[int, int]] = defaultdict(dict)  # paper -> seat -> reviewer
        self.former: defaultdict[int, set[int]] = defaultdict(set)
        reviews = Review.objects.ever_seated().filter(paper__in=papers)
        for paper_id, seat, reviewer_id, ended_at in reviews.values_list("paper", "seat", "reviewer", "ended_at"):
            if ended_at:
                self.former[paper_id].add(reviewer_id)
            elif seat:
                self.seated[paper_id][seat] = reviewer_id
        left_verdicts = revealed(reviews.ended(), Outcome.objects.standing())
        self.bound = {(p, r): seat for p, r, seat in left_verdicts.values_list("paper", "reviewer", "seat")}

    @property
    def paper_ids(self) -> list[int]:
        return list(self.arbiters)

    def vacant(self, paper_id: int) -> list[int]:
        return [seat for seat in Review.SEATS[: self.seat_counts[paper_id]] if seat not in self.seated[paper_id]]

    def obstacle(self, paper_id: int, seat: int, reviewer_id: int) -> str:
        """Why this member cannot take the seat, to follow their name; empty if they can."""
        reviewer = self.team.get(reviewer_id)
        if reviewer is None:
            return "is not on the team"
        if reviewer.role == Membership.Role.OBSERVER:
            return "is an observer"
        if reviewer.is_disabled:
            return "has a disabled account"
        if reviewer_id in self.conflicted[paper_id]:
            return "has a conflict"
        if reviewer_id in self.seated[paper_id].values():
            return "already has a seat"
        if reviewer_id == self.arbiters[paper_id]:
            return "is the arbiter"
        if self.bound.get((paper_id, reviewer_id), seat) != seat:
            return "gave the other seat’s verdicts"
        if reviewer.cap is not None and self.loads[reviewer_id] >= reviewer.cap:
            return "is at their cap"
        return ""

    def take(self, paper_id: int, seat: int, reviewer_id: int) -> Seat:
        """Count a seat as taken, so that the next question sees it."""
        self.seated[paper_id][seat] = reviewer_id
        self.loads[reviewer_id] += 1
        return Seat(paper_id, seat, reviewer_id)

    def release(self, paper_id: int, seat: int) -> None:
        """Count a seat as left by its reviewer."""
        reviewer_id = self.seated[paper_id].pop(seat)
        self.loads[reviewer_id] -= 1
        self.former[paper_id].add(reviewer_id)

    def plan(self, only: Mapping[int, int] | None = None) -> Plan:
        """Fills all vacant seats, or `only` one on each of some papers.

        The same seating always gives the same plan. Nobody gets back a paper that they once left.
        """
        wanted = {pk: self.vacant(pk) for pk in self.arbiters} if only is None else {pk: [only[pk]] for pk in only}
        pool = {
            pk: member
            for pk, member in self.team.items()
            if member.takes_reviews and member.role != Membership.Role.OBSERVER and not member.is_disabled
        }
        vacancies = [Vacancy(pk, len(wanted[pk]), tuple(self.seated[pk].values()), self._barred(pk)) for pk in wanted]
        caps = {pk: member.cap for pk, member in pool.items() if member.cap is not None}
        chosen = fill(vacancies, {pk: self.loads[pk] for pk in pool}, caps, self._pairs() if vacancies else ())
        seats = [
            self.take(pk, seat, reviewer_id)
            for pk in wanted
            for seat, reviewer_id in zip(wanted[pk], chosen[pk], strict=False)
        ]
        everyone = set(pool)
        return Plan(seats, {pk: self._why_vacant(pk, everyone) for pk in wanted if len(chosen[pk]) < len(wanted[pk])})

    def _barred(self, paper_id: int) -> set[int]:
        return self.conflicted[paper_id] | self.former[paper_id] | set(filter(None, [self.arbiters[paper_id]]))

    def _pairs(self) -> list[tuple[int, int]]:
        partners = defaultdict(list)
        seated = Review.objects.seated().filter(paper__in=self.visible)
        for paper_id, reviewer_id in seated.values_list("paper", "reviewer"):
            partners[paper_id].append(reviewer_id)
        return [(pair[0], pair[1]) for pair in partners.values() if len(pair) == len(Review.SEATS)]

    def _why_vacant(self, paper_id: int, pool: set[int]) -> str:
        others = pool - set(self.seated[paper_id].values())
        if not others:
            return "Nobody else takes reviews." if self.seated[paper_id] else "Nobody takes reviews."
        reasons = []
        for group, one, many in (
            (self.conflicted[paper_id], "has a conflict", "have a conflict"),
            (self.former[paper_id], "had this paper before", "had this paper before"),
            ({self.arbiters[paper_id]}, "is its arbiter", ""),
            (pool, "is at their cap", "are at their cap"),
        ):
            if count := len(others & group):
                reasons.append(f"{count} {one if count == 1 else many}")
            others -= group
        return f"No reviewer is free for it: {' and '.join(reasons)}."


def plan(member: Membership, paper_ids: Collection[int] | None = None) -> Plan:
    """What automatic assignment would do now, on the papers that this chair may see."""
    access.require_chair(member)
    papers = needing_reviewers(access.papers(member))
    return Seating(member, papers if paper_ids is None else papers.filter(pk__in=paper_ids)).plan()
