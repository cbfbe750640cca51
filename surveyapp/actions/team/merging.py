"""Making two memberships of one person into one: a step of linking, and of joining again after a removal."""

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.assignments import end_reviews
from surveyapp.actions.team import conflicts
from surveyapp.db.locks import lock_papers
from surveyapp.errors import Refused
from surveyapp.models import Conflict, Event, FeedbackEdit, Invitation, Membership, Outcome, Paper, RevealedVote, Review
from surveyapp.queries.assignments import revealed


def merge(actor: Membership, source: Membership, *, into: Membership) -> None:
    """Seats, revealed verdicts, votes and conflicts move. Drafts of papers that `source` has left stay, unread."""
    theirs = Review.objects.filter(reviewer=source)
    lock_papers(Paper.objects.filter(pk__in=theirs.values("paper")))
    held, own = _seats(source), _seats(into)
    if any((paper_id, other) in own for paper_id, seat in held for other in Review.SEATS if other != seat):
        raise Refused(
            f"{source} and {into} have the two seats of one paper, so they cannot be one person. "
            "If they are, a chair must first replace one of them there, or order a fresh review."
        )
    same_round = Review.objects.filter(
        reviewer=into, paper=OuterRef("paper"), calibration=OuterRef("calibration"), ended_at=None
    )
    end_reviews(theirs.filter(Exists(same_round)))
    moving = theirs.filter(Q(ended_at=None) | Q(pk__in=revealed(theirs, Outcome.objects.all())))
    moved = dict(moving.values_list("pk", "paper"))
    Review.objects.filter(pk__in=moved).update(reviewer=into)
    Paper.objects.filter(pk__in=moved.values(), arbiter=into).update(arbiter=None)
    # An arbiter sees aliases only for those who hold a review.
    Event.objects.filter(actor=source, paper__in=moved.values()).update(actor=into)
    Event.objects.filter(subject=source, paper__in=moved.values()).update(subject=into)

    access.own_votes(source).update(screener=into)
    RevealedVote.objects.filter(screener=source).update(screener=into)
    FeedbackEdit.objects.filter(editor=source).update(editor=into)

    already_bound = access.conflicted_ids(into)
    conflicts.copy(actor, Conflict.objects.filter(member=source), to=into)
    conflicts.enforce({(into.pk, paper_id) for paper_id in already_bound.intersection(moved.values())})
    Conflict.objects.filter(member=source).delete()
    access.forget_conflicts()
    Invitation.objects.filter(membership=source, used_at=None).delete()
    Membership.objects.filter(Q(pk=source.pk) | Q(merged_into=source)).update(
        merged_into=into, user=None, removed_at=source.removed_at or timezone.now()
    )


def _seats(person: Membership) -> set[tuple[int, int | None]]:
    """(paper, seat) wherever they sit now, or left verdicts that stand."""
    reviews = Review.objects.ever_seated().filter(reviewer=person)
    counted = Q(ended_at=None) | Q(pk__in=revealed(reviews, Outcome.objects.standing()))
    return set(reviews.filter(counted).values_list("paper", "seat"))
