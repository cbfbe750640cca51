"""Screening by two. The first vote is secret; the second reveals both, and decides if they agree."""

from django.db import transaction

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.actions.papers.reasons import checked_reason
from surveyapp.actions.papers.statuses import change_status
from surveyapp.db.locks import lock_papers, lock_survey
from surveyapp.errors import Stale
from surveyapp.models import Event, Membership, Paper, RevealedVote, Vote, VotePair
from surveyapp.queries import votes as vote_queries
from surveyapp.queries.screening import exclusion_reasons

STATUS_OF = {Vote.Choice.INCLUDE.value: Paper.Status.INCLUDED, Vote.Choice.EXCLUDE.value: Paper.Status.EXCLUDED}


def locked_for_screening(member: Membership, paper_id: int) -> Paper:
    lock_survey(member, chair=False)
    lock_papers(Paper.objects.filter(pk=paper_id))
    return access.one_or_404(access.screening_papers(member), pk=paper_id)


def checked_vote(include: bool | None, reason: str) -> tuple[Vote.Choice, str]:
    """`include` is None for "unsure". Only an exclusion has a reason."""
    if include is None:
        return Vote.Choice.UNSURE, ""
    choice = Vote.Choice.INCLUDE if include else Vote.Choice.EXCLUDE
    return choice, checked_reason(STATUS_OF[choice], reason)


def cast(member: Membership, paper: Paper, choice: Vote.Choice, reason: str) -> None:
    """A step of screening a locked candidate. A member's new vote replaces their own."""
    waiting = Vote.objects.filter(paper=paper, lapsed=False)
    able = vote_queries.possible_screeners(paper.survey_id, [paper.pk])[paper.pk]
    waiting.exclude(screener__in={member, *able}).update(lapsed=True)
    if earlier := waiting.exclude(screener=member).first():
        _reveal(member, paper, earlier, Vote(screener=member, choice=choice, reason=reason))
    elif not waiting.update(choice=choice, reason=reason):
        Vote.objects.create(paper=paper, screener=member, choice=choice, reason=reason)
        event(member, Event.Kind.VOTED, "voted on the candidate", paper_id=paper.pk).save()


def take_back(member: Membership, paper: Paper) -> None:
    """A step of undoing: the member's vote goes, if it is still secret."""
    if access.own_votes(member).filter(paper=paper).delete()[0]:
        event(member, Event.Kind.VOTE_TAKEN_BACK, "took their vote back", paper_id=paper.pk).save()
    elif access.differences(member).filter(paper=paper, sides__screener=member).exists():
        raise Stale("Both votes are in, so yours cannot be taken back. Change your mind in the list of differences.")


def reopen(member: Membership, paper: Paper) -> None:
    """A step of undoing a decision. Revealed votes cannot be cast again, so the paper becomes a difference."""
    settled = VotePair.objects.filter(paper=paper, state=VotePair.State.SETTLED)
    RevealedVote.objects.filter(pair__in=settled, screener=member).update(
        position=Vote.Choice.UNSURE, position_reason=""
    )
    settled.update(state=VotePair.State.OPEN)


@transaction.atomic
def settle(member: Membership, paper_id: int, *, include: bool, reason: str = "") -> Paper:
    """A chair decides a difference. A screener says what they now think, which decides once both say the same."""
    paper = locked_for_screening(member, paper_id)
    if not vote_queries.to_settle(member).filter(pk=paper.pk).exists():
        raise Stale("That paper is not among your differences, so nothing was recorded. It may have been settled.")
    choice, reason = checked_vote(include, reason)
    (difference,) = vote_queries.differences(member, [paper])
    sides = RevealedVote.objects.filter(pair__paper=paper, pair__state=VotePair.State.OPEN)
    changing = sides.filter(screener=member).exclude(position=choice, position_reason=reason)
    if changing.update(position=choice, position_reason=reason):
        event(
            member, Event.Kind.VOTE_RECONSIDERED, f"would now {choice} the paper", paper_id=paper.pk, note=reason
        ).save()
    if difference.member_decides:
        decide(member, paper, choice, reason)
    elif not difference.gone:
        _decide_if_agreed(member, paper, list(sides))
    paper.refresh_from_db()
    return paper


def decide(member: Membership, paper: Paper, choice: str, reason: str) -> None:
    """The last step of screening, however it went."""
    VotePair.objects.filter(paper=paper, state=VotePair.State.OPEN).update(state=VotePair.State.SETTLED)
    change_status(member, Paper.objects.filter(pk=paper.pk), STATUS_OF[choice], reason, screened_by=member)


def _reveal(member: Membership, paper: Paper, earlier: Vote, later: Vote) -> None:
    pair = VotePair.objects.create(paper=paper)
    sides = [
        pair.sides.create(
            screener_id=vote.screener_id,
            choice=vote.choice,
            reason=vote.reason,
            position=vote.choice,
            position_reason=vote.reason,
        )
        for vote in (earlier, later)
    ]
    text = f"voted “{later.choice}” on the candidate, where {{subject}} had voted “{earlier.choice}”"
    event(member, Event.Kind.VOTES_REVEALED, text, paper_id=paper.pk, subject=earlier.screener).save()
    earlier.delete()
    _decide_if_agreed(member, paper, sides)


def _decide_if_agreed(member: Membership, paper: Paper, sides: list[RevealedVote]) -> None:
    """Of two reasons, the one that is higher in the survey's list counts."""
    one, other = sides
    if one.position == other.position and one.position in STATUS_OF:
        given = [one.position_reason, other.position_reason]
        reason = next(reason for reason in (*exclusion_reasons(member), *given) if reason in given)
        decide(member, paper, one.position, reason)
