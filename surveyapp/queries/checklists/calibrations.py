"""A calibration round's progress, and its results once it is closed."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.checklist import gates
from surveyapp.checklist.kinds import Kind
from surveyapp.checklist.types import Answer
from surveyapp.models import Calibration, Criterion, Invitation, Membership, Paper, Review, Verdict
from surveyapp.stats.coefficients import interval_alpha, krippendorff_alpha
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

    label: Answer
    verdicts: list[Verdict]


@dataclass(frozen=True)
class Pair:
    paper: Paper
    choices: list[Choice]
    not_asked: list[str] = field(default_factory=list)  # the names of those whose gate closed it
    differs: bool = False


@dataclass(frozen=True)
class CriterionResult:
    id: int
    criterion: Criterion  # as it read when the round closed
    alpha: float | Undefined
    pairs: list[Pair]

    @property
    def split(self) -> int:
        """Papers on which the team did not all choose the same."""
        return sum(pair.differs for pair in self.pairs)


def possible_participants(member: Membership) -> QuerySet[Membership]:
    return _reviewing_team(member).filter(_is_reachable())


def unreachable(member: Membership) -> QuerySet[Membership]:
    """Those whom a round leaves out, such as imported reviewers: they have no account, address or invitation."""
    return _reviewing_team(member).exclude(_is_reachable())


def _reviewing_team(member: Membership) -> QuerySet[Membership]:
    team = Membership.objects.team().filter(survey_id=member.survey_id)
    return team.exclude(role=Membership.Role.OBSERVER).order_by("name", "pk")


def _is_reachable() -> Q:
    invited = Exists(Invitation.objects.filter(membership=OuterRef("pk")))
    return Q(user__isnull=False) | ~Q(email="") | Q(invited)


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
    chose: dict[tuple[int, int], dict[str, list[Verdict]]] = defaultdict(dict)
    given_verdicts = list(verdicts.exclude(label="").order_by("review__reviewer__name", "pk"))
    for verdict in given_verdicts:
        chose[verdict.criterion_id, verdict.review.paper_id].setdefault(verdict.label, []).append(verdict)
    papers = list(papers_of(member, calibration))
    criteria = access.criteria(member).prefetch_related("wordings").in_bulk()
    rows = []
    checklist = {pk: criteria[pk].as_of(revision) for pk, revision in calibration.revisions}
    not_asked = _not_asked(checklist, given_verdicts)
    for criterion_id, criterion in checklist.items():
        pairs = []
        for paper in papers:
            given = chose[criterion_id, paper.pk]
            in_order = dict.fromkeys([*(each.label for each in criterion.answers.offered), *sorted(given)])
            choices = [Choice(criterion.answers.show(label), given[label]) for label in in_order if label in given]
            differs = any(criterion.answers.final_of(*two) is None for two in combinations(given, 2))
            pairs.append(Pair(paper, choices, not_asked[criterion.code, paper.pk], differs))
        units = [[verdict.label for choice in pair.choices for verdict in choice.verdicts] for pair in pairs]
        rows.append(CriterionResult(criterion_id, criterion, _alpha(criterion.answers, units), pairs))
    return rows


def _alpha(kind: Kind, units: list[list[str]]) -> float | Undefined:
    """Each unit has the answers that one paper was given."""
    if not kind.can_be_disputed:
        return Undefined("Texts are not compared.")
    if kind.is_number:
        return interval_alpha([value for value in map(kind.value, unit) if value is not None] for unit in units)
    return krippendorff_alpha([tuple(kind.categories_of(answer)) for answer in unit] for unit in units)


def _not_asked(checklist: dict[int, Criterion], verdicts: list[Verdict]) -> dict[tuple[str, int], list[str]]:
    """By code and paper id, the names of those whose own answers did not open a criterion."""
    answers: dict[Review, dict[str, str]] = defaultdict(dict)
    for verdict in verdicts:
        answers[verdict.review][checklist[verdict.criterion_id].code] = verdict.label
    specs, names = [criterion.answers.criterion for criterion in checklist.values()], defaultdict(list)
    for review, given in answers.items():
        for code in {spec.code for spec in specs} - gates.asked(specs, given):
            names[code, review.paper_id].append(review.reviewer.name)
    return names
