"""Whether an open reconciling page is out of date."""

import hashlib

from surveyapp import access
from surveyapp.models import Membership, Review


def stamp(member: Membership, record: access.PaperRecord, moves: int) -> str:
    """Changes whenever the page would. Counting `moves` is not enough: only chairs are told why somebody left, and a
    checklist edit is no event of the paper."""
    paper = record.paper
    outcomes = record.outcomes.order_by("pk").values_list("pk", "version", "criterion__version")
    seated = Review.objects.seated().filter(paper=paper).order_by("pk").values_list("pk", "reviewer__user")
    if access.seats_hidden(member).filter(pk=paper.pk).exists():
        seated = seated.filter(reviewer=member)
    shown = [*outcomes, *seated, moves, paper.arbiter_id, paper.awaits_verdicts, member.role, member.survey.closed_at]
    shown.append(member.survey.straight_to_arbiter)
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]
