"""A calibration round's progress, and its results once it is closed."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.checklist.types import Label
from surveyapp.models import Calibration, Criterion, Invitation, Membership, Paper, Verdict
from surveyapp.stats.coefficients import krippendorff_alpha
from surveyapp.stats.undefined import Undefined


@dataclass(frozen=True)
class Participant:
    id: int
    name: str
    reviews: int
    submitted: int
    sent_back: int = 0  # by a checklist edit, and not submitted again
    has_joined: bool = True


@dataclass(frozen=True)
class Choice:
    """One label of one pair, and the verdicts of those who chose it."""

    label: Label
    verdicts: list[Verdict]


@dataclass(frozen=True)
class Pair:
    paper: Paper
    choices: list[Choice]


@dataclass(frozen=True)
class CriterionResult:
    id: int
    criterion: Criterion  # as it read when the round closed
    alpha: float | Undefined
    pairs: list[Pair]

    @property
    def split(self) -> int:
        """Papers on which the team did not all choose the same."""
        return sum(len(pair.choices) > 1 for pair in self.pairs)


def possible_participants(member: Membership) -> QuerySet[Membership]:
    return _reviewing_team(member).filter(_is_reachable())


def unreachable(member: Membership) -> QuerySet[Membership]:
    """Those whom a round leaves out, such as imported reviewers: they have no account, address or invitation."""
    return _reviewing_team(member).exclude(_is_reachable())


def _reviewing_team(member: Membership) -> QuerySet[Membership]:
    team = Membership.objects.team().filter(survey_id=member.survey_id)
    return team.exclude(role=Membership.Role.OBSERVER).order_by("name", "pk")


def _is_reachable() -> Q:
    return Q(user__isnull=False) | ~Q(email="") | Exists(Invitation.objects.filter(membership=OuterRef("pk")))


def papers_of(member: Membership, calibration: Calibration) -> QuerySet[Paper]:
    return Paper.objects.filter(pk__in=access.calibration_reviews(member, calibration).values("paper")).order_by("pk")


def papers_left_out(member: Membership, calibration: Calibration) -> int:
    """Those that the member has a conflict on."""
    return calibration.reviews.filter(paper__in=access.conflicted_ids(member)).values("paper").distinct().count()


def participants(member: Membership, calibration: Calibration) -> list[Participant]:
    rows = access.calibration_reviews(member, calibration).values_list("reviewer", "reviewer__name")
    counted = rows.annotate(
        reviews=Count("pk"),
        submitted=Count("pk", filter=Q(submitted_at__isnull=False)),
        returned=Count("pk", filter=Q(submitted_at=None, sent_back=True)),
        accounts=Count("reviewer__user"),
    )
    return [
        Participant(pk, name, reviews, submitted, returned, has_joined=bool(accounts))
        for pk, name, reviews, submitted, returned, accounts in counted.order_by("reviewer__name", "reviewer")
    ]


def results(member: Membership, calibration: Calibration) -> list[CriterionResult]:
    """Empty until the round is closed."""
    verdicts = access.calibration_verdicts(member, calibration).select_related("review__reviewer")
    chose: dict[tuple[int, int, str], list[Verdict]] = defaultdict(list)
    for verdict in verdicts.order_by("review__reviewer__name", "pk"):
        chose[verdict.criterion_id, verdict.review.paper_id, verdict.label].append(verdict)
    papers = list(papers_of(member, calibration))
    criteria = access.criteria(member).prefetch_related("wordings").in_bulk()
    rows = []
    for criterion_id, revision in calibration.revisions:
        criterion = criteria[criterion_id].as_of(revision)
        pairs = []
        for paper in papers:
            choices = (Choice(label, chose[criterion_id, paper.pk, label.label]) for label in criterion.scale)
            pairs.append(Pair(paper, [choice for choice in choices if choice.verdicts]))
        units = ([verdict.label for choice in pair.choices for verdict in choice.verdicts] for pair in pairs)
        rows.append(CriterionResult(criterion_id, criterion, krippendorff_alpha(units), pairs))
    return rows
