"""Screening by two: whose vote is wanted, what is left to settle, and how well the two agreed."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict

from django.db.models import Q, QuerySet

from surveyapp import access
from surveyapp.models import Conflict, Membership, Paper, RevealedVote, Vote, VotePair
from surveyapp.stats.coefficients import cohen_kappa
from surveyapp.stats.undefined import Undefined


class ScreeningAgreement(TypedDict):
    """Over the votes as they were first cast: include, exclude or unsure, whatever the reason."""

    papers: int
    agreed: int
    cohen_kappa: float | None
    cohen_kappa_reason: str | None


@dataclass(frozen=True)
class Answer:
    """Without a vote or a difference, the paper is decided."""

    paper: Paper
    vote: Vote | None = None  # the member's own, which waits for a second
    differs: bool = False


@dataclass(frozen=True)
class Difference:
    """A candidate that its votes did not decide. It has no sides if nobody is left to give the second vote."""

    paper: Paper
    sides: list[RevealedVote]
    gone: list[Membership]  # its screeners who can no longer screen it
    member_decides: bool  # without anybody's agreeing


def to_screen(member: Membership) -> QuerySet[Paper]:
    """The candidates that want the member's decision or vote."""
    differing = VotePair.objects.filter(state=VotePair.State.OPEN).values("paper")
    candidates = access.candidates(member).exclude(pk__in=differing)
    if member.survey.screeners == 1:
        return candidates
    return candidates.exclude(pk__in=access.own_votes(member).values("paper"))


def last_answer(member: Membership, paper_id: int) -> Answer | None:
    """What became of the member's vote or decision on this paper."""
    paper = access.screening_papers(member).filter(pk=paper_id).first()
    if paper is None:
        return None
    if paper.status != Paper.Status.CANDIDATE:
        return Answer(paper) if paper.screened_by_id == member.pk else None
    if access.differences(member).filter(paper=paper).exists():
        return Answer(paper, differs=True)
    vote = access.own_votes(member).filter(paper=paper).first()
    return Answer(paper, vote) if vote else None


def answered_count(member: Membership) -> int:
    """How many papers the member has voted or decided on."""
    revealed = RevealedVote.objects.filter(screener=member).values("pair__paper")
    waiting = access.own_votes(member).values("paper")
    return (
        access.screening_papers(member).filter(Q(screened_by=member) | Q(pk__in=revealed) | Q(pk__in=waiting)).count()
    )


def possible_screeners(survey_id: int, paper_ids: Collection[int]) -> dict[int, set[Membership]]:
    """For each of these papers, the chairs and reviewers who can sign in and have no conflict on it."""
    able = Membership.objects.team().filter(survey=survey_id, user__is_active=True)
    team = able.exclude(role=Membership.Role.OBSERVER)
    conflicts = set(access.conflict_pairs(Conflict.objects.filter(member__in=team)))
    return {pk: {each for each in team if (each.pk, pk) not in conflicts} for pk in paper_ids}


def to_settle(member: Membership) -> QuerySet[Paper]:
    """The member's short list: differences, and candidates that nobody but they can screen."""
    differing = access.candidates(member).filter(pk__in=access.differences(member).values("paper"))
    if member.survey.screeners == 1:
        return differing
    voted = access.own_votes(member).values("paper")
    able = possible_screeners(member.survey_id, [row["paper"] for row in voted])
    alone = [pk for pk, screeners in able.items() if screeners == {member}]
    return differing | access.candidates(member).filter(pk__in=alone)


def differences(member: Membership, papers: Collection[Paper]) -> list[Difference]:
    """`papers` are some of `to_settle`."""
    able = possible_screeners(member.survey_id, [paper.pk for paper in papers])
    pairs = access.differences(member).filter(paper__in=papers).prefetch_related("sides__screener")
    sides = {pair.paper_id: list(pair.sides.all()) for pair in pairs}
    return [_difference(member, paper, sides.get(paper.pk, []), able[paper.pk]) for paper in papers]


def _difference(member: Membership, paper: Paper, sides: list[RevealedVote], able: set[Membership]) -> Difference:
    screeners = [side.screener for side in sides]
    could_settle = {each for each in able if each.is_chair or each in screeners}
    gone = [screener for screener in screeners if screener not in able]
    return Difference(paper, sides, gone, member_decides=member.is_chair or could_settle <= {member})


def agreement(member: Membership) -> ScreeningAgreement | None:
    """A paper counts once, with its first pair of votes: a later pair was not blind. None if there is no pair."""
    access.require_chair(member)
    revealed = RevealedVote.objects.filter(pair__in=access.vote_pairs(member).filter(paper__merged_into=None))
    rows = revealed.order_by("pair", "screener").values_list("pair__paper", "screener", "choice")
    by_paper: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for paper_id, screener_id, choice in rows:
        by_paper[paper_id].append((screener_id, choice))
    pairs = Counter((one, other) for (a, one), (b, other), *_ in by_paper.values() if a != b)
    if not pairs:
        return None
    choices = Vote.Choice.values
    kappa = cohen_kappa([[pairs[one, other] for other in choices] for one in choices])
    return {
        "papers": pairs.total(),
        "agreed": sum(pairs[choice, choice] for choice in choices),
        "cohen_kappa": None if isinstance(kappa, Undefined) else kappa,
        "cohen_kappa_reason": kappa.reason if isinstance(kappa, Undefined) else None,
    }
