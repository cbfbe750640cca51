"""The plan for replacing one reviewer on all their papers."""

import hashlib
from dataclasses import dataclass

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.models import Membership, Paper, Review
from surveyapp.queries.assignments import Seat, Seating


@dataclass(frozen=True)
class Handover:
    review: Review  # the one that ends
    taker: Membership | None
    obstacle: str  # why not the chosen successor, or why nobody

    @property
    def is_final(self) -> bool:
        return self.review.paper.state == Paper.State.FINAL

    @property
    def drops_a_submission(self) -> bool:
        return self.review.submitted_at is not None and self.review.paper.awaits_verdicts


@dataclass(frozen=True)
class Replacement:
    handovers: list[Handover]  # of included papers; those with an obstacle come first
    not_included: list[int]  # ids of reviews whose seats are freed, in case their papers come back

    @property
    def seats(self) -> list[Seat]:
        return [
            Seat(one.review.paper_id, one.review.seat, one.taker.pk)
            for one in self.handovers
            if one.taker and one.review.seat
        ]

    @property
    def vacant(self) -> list[Handover]:
        return [one for one in self.handovers if not one.taker]

    @property
    def final(self) -> int:
        return sum(one.is_final for one in self.handovers)

    @property
    def dropped_submissions(self) -> int:
        return sum(one.drops_a_submission for one in self.handovers)

    @property
    def fingerprint(self) -> str:
        """Stands for the plan between its preview and its confirmation."""
        shown = [(one.review.pk, one.taker and one.taker.pk, one.drops_a_submission) for one in self.handovers]
        return hashlib.sha256(repr((shown, self.not_included)).encode()).hexdigest()[:16]


def replacement(
    member: Membership, leaving: Membership, successor: Membership | None, *, spread_rest: bool = False
) -> Replacement:
    """With no `successor` the seats are spread over the team, as with `spread_rest` are those they cannot take."""
    access.require_chair(member)
    if successor and successor.pk == leaving.pk:
        raise Refused(f"Choose someone other than {leaving} as the successor.")
    held = Review.objects.seated().filter(reviewer=leaving, paper__in=access.papers(member)).order_by("pk")
    included = held.filter(paper__status=Paper.Status.INCLUDED)
    reviews = list(included.select_related("paper").defer("paper__abstract"))
    seating = Seating(member, Paper.objects.filter(pk__in=included.values("paper")))
    obstacles: dict[int, str] = {}
    for final in (False, True):  # work that is left comes first under a cap, and is spread evenly by itself
        seats = {r.paper_id: r.seat for r in reviews if r.seat and (r.paper.state == Paper.State.FINAL) == final}
        for paper_id, seat in seats.items():
            seating.release(paper_id, seat)
        if successor:
            obstacles |= _offer(seating, seats, successor)
            seats = {paper_id: seat for paper_id, seat in seats.items() if spread_rest and paper_id in obstacles}
        for paper_id in seating.plan(seats).unstaffed:
            obstacles[paper_id] = "nobody is free to take the seat"

    handovers = []
    for review in reviews:
        taker_id = seating.seated[review.paper_id].get(review.seat or 0)
        handovers.append(Handover(review, seating.team.get(taker_id or 0), obstacles.get(review.paper_id, "")))
    handovers.sort(key=lambda one: (one.taker is not None, not one.obstacle, one.is_final))
    return Replacement(handovers, list(held.exclude(pk__in=included.values("pk")).values_list("pk", flat=True)))


def _offer(seating: Seating, seats: dict[int, int], successor: Membership) -> dict[int, str]:
    """Seats the successor where the rules allow it. Returns the obstacle on each other paper."""
    obstacles = {}
    for paper_id, seat in seats.items():
        if obstacle := seating.obstacle(paper_id, seat, successor.pk):
            obstacles[paper_id] = f"{successor} {obstacle}"
        else:
            seating.take(paper_id, seat, successor.pk)
    return obstacles
