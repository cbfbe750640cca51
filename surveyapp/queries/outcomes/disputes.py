"""Papers in dispute, and whose move it is."""

from collections import defaultdict
from functools import lru_cache

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact

from surveyapp import access
from surveyapp.db.expressions import count_of
from surveyapp.models import Event, Membership, Outcome, Paper, Review
from surveyapp.queries.assignments import has_vacancy
from surveyapp.queries.outcomes.roles import PaperRole


def disputed_papers(member: Membership) -> QuerySet[Paper]:
    """Papers in dispute. Each counts its `disputes`, those `called` to arbitration, and those that are `my_move`."""
    return _in_dispute(member).annotate(**_counts(member.pk)).order_by("pk")


def waiting_for_a_chair(member: Membership) -> int:
    return _in_dispute(member).alias(called=_counts(member.pk)["called"]).filter(needs_chair()).count()


def _in_dispute(member: Membership) -> QuerySet[Paper]:
    return access.judged_papers(member).filter(status=Paper.Status.INCLUDED, state=Paper.State.RECONCILING)


@lru_cache(maxsize=256)  # building these takes longer than running them
def _counts(member_id: int) -> dict[str, Subquery]:
    disputes = Outcome.objects.current().disputes().filter(paper=OuterRef("pk"))
    # Calling for an arbiter answers the proposal that was on the table then, and no later one.
    turns = Q(kind=Event.Kind.PROPOSED) | Q(kind=Event.Kind.ARBITER_CALLED, actor=member_id)
    last_turn = Event.objects.filter(turns, outcome=OuterRef("pk")).order_by("-pk").values("kind")[:1]
    unanswered = Q(proposed_by__isnull=False) & Q(Exact(Subquery(last_turn), Event.Kind.PROPOSED.value))
    return {
        "disputes": count_of(disputes),
        "called": count_of(disputes.filter(arbiter_called=True)),
        "my_move": count_of(disputes.filter(Q(arbiter_called=False) | unanswered).exclude(proposed_by=member_id)),
    }


def reviewed_by(member_id: int) -> Q:
    return Q(pk__in=Review.objects.seated().filter(reviewer=member_id).values("paper"))


def arbitrated_by(member: Membership) -> Q:
    return Q(arbiter=member, called__gt=0)


def needs_chair() -> Q:
    """An arbiter is called and none appointed, or a seat has nobody who can sign in."""
    return Q(called__gt=0, arbiter=None) | has_vacancy(signed_up=True)


def partners(member: Membership) -> list[tuple[int, str, int]]:
    """Id, name and number of papers, for each person with whom the member has disputes."""
    papers = disputed_papers(member).filter(reviewed_by(member.pk)).values("pk")
    others = Review.objects.seated().filter(paper__in=papers).exclude(reviewer=member)
    return list(others.values_list("reviewer", "reviewer__name").annotate(Count("pk")).order_by("reviewer__name"))


def reviewer_names(member: Membership, papers: list[Paper]) -> dict[int, list[str]]:
    """Paper id -> who holds its seats, by the names that the member may see."""
    reviews = defaultdict(list)
    for review in Review.objects.seated().filter(paper__in=papers).select_related("reviewer").order_by("seat"):
        reviews[review.paper_id].append(review)
    roles = (PaperRole(member, paper, reviews[paper.pk]) for paper in papers)
    return {me.paper.pk: [me.name_of(review.reviewer) for review in me.reviews] for me in roles}
