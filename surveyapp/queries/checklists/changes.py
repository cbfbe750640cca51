"""What an edit of the checklist would do. Nothing here depends on what an unrevealed verdict says."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Count, F, Q

from surveyapp import access
from surveyapp.checklist.kinds import OTHER, Kind, kind_of
from surveyapp.checklist.types import Checklist, CriterionSpec
from surveyapp.models import Criterion, Membership, Outcome, Paper, Review
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.reviews import drafts

# What reviewers answer. The other keys of a criterion cannot change its meaning.
WORDING = (
    "name",
    "question",
    "guidance",
    "when",
    "scale",
    "kind",
    "options",
    "other",
    "unit",
    "min",
    "max",
    "asked_if",
)


class Meaning(StrEnum):
    CLARIFICATION = "clarification"
    CHANGE = "change"


class Difference(NamedTuple):
    key: str
    before: str
    after: str


@dataclass
class Touched:
    """A criterion's answers at its current revision, counted in papers that the member may see."""

    answered: bool = False
    revealed: int = 0
    unrevealed: int = 0

    @property
    def pairs(self) -> int:
        return self.revealed + self.unrevealed


@dataclass(frozen=True)
class Change:
    """With no `criterion` it adds one; with no `spec` it retires one."""

    criterion: Criterion | None
    spec: CriterionSpec | None
    touched: Touched

    @property
    def code(self) -> str:
        subject = self.spec or self.criterion
        return subject.code if subject else ""

    @property
    def kind(self) -> str:
        if self.criterion is None:
            return "added"
        if self.spec is None:
            return "retired"
        return "restored" if self.criterion.retired_at else "edited"

    @property
    def answers(self) -> Kind | None:
        return kind_of(self.spec) if self.spec else None

    @property
    def differences(self) -> list[Difference]:
        return differences(self.criterion.spec(), self.spec) if self.criterion and self.spec else []

    @property
    def rewords(self) -> bool:
        return any(difference.key in WORDING for difference in self.differences)

    @property
    def needs_meaning(self) -> bool:
        return self.rewords and self.touched.answered

    @property
    def lost_labels(self) -> list[str]:
        """Losing one is a change of meaning even if nobody chose it: to say that nobody did would reveal drafts."""
        if not (self.criterion and self.spec):
            return []
        kept = kind_of(self.spec).categories
        return [label for label in self.criterion.answers.categories if label not in kept]

    @property
    def changes_kind(self) -> bool:
        return any(difference.key == "kind" for difference in self.differences)

    @property
    def options_with_other_write_ins(self) -> set[str]:
        """The categories that gain or lose write-ins, so that a gate on one of them opens on other papers."""
        if not (self.criterion and self.spec):
            return set()
        moved = set(self.criterion.adopted.items()) ^ set(self.spec.adopted.items())
        return {OTHER, *(option for _, option in moved)} if moved else set()

    @property
    def changes_gate(self) -> bool:
        return any(difference.key == "asked_if" for difference in self.differences)


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    details: list[Difference]
    reorders: bool

    def __bool__(self) -> bool:
        return bool(self.changes or self.details or self.reorders)


def change_of(member: Membership, criterion: Criterion, spec: CriterionSpec | None) -> Change:
    return Change(criterion, spec, touched(member, [criterion])[criterion.pk])


def plan(member: Membership, checklist: Checklist) -> Plan:
    """From the survey's checklist to this one. Criteria are matched by code."""
    stored = {criterion.code.casefold(): criterion for criterion in Criterion.objects.filter(survey=member.survey)}
    wanted = {spec.code.casefold(): spec for spec in checklist.criteria}
    active = [code for code, criterion in stored.items() if not criterion.retired_at]
    pairs = [(stored.get(code), wanted.get(code)) for code in dict.fromkeys([*wanted, *active])]
    changed = [(old, new) for old, new in pairs if old is None or old.retired_at or old.spec() != new]
    counts = touched(member, [old for old, _ in changed if old])
    changes = [Change(old, new, counts[old.pk] if old else Touched()) for old, new in changed]
    reorders = [code for code in active if code in wanted] != [code for code in wanted if code in active]
    return Plan(changes, differences(checklist_of(member.survey), checklist), reorders)


def touched(member: Membership, criteria: list[Criterion]) -> dict[int, Touched]:
    """Criterion id -> its answers. With a conflict, every criterion counts as answered, or that would tell."""
    access.require_chair(member)
    hidden = access.conflicted_ids(member)
    counts: dict[int, Touched] = defaultdict(lambda: Touched(answered=bool(hidden)))
    outcomes = Outcome.objects.filter(criterion__in=criteria, revision=F("criterion__revision")).exclude(
        paper__in=hidden
    )
    with_outcomes = outcomes.values_list("criterion", flat=True).distinct()
    for criterion_id in drafts.answered_criteria(criteria, hidden).union(with_outcomes):
        counts[criterion_id].answered = True
    for criterion_id, papers in outcomes.standing().values_list("criterion").annotate(Count("pk")):
        counts[criterion_id].revealed = papers
    for criterion_id, papers in drafts.papers_with_drafts(criteria, hidden).items():
        counts[criterion_id].unrevealed = papers
    if gated := [criterion for criterion in criteria if criterion.asked_if]:
        _count_as_their_gates(member, gated, counts)
    return counts


def _count_as_their_gates(member: Membership, gated: list[Criterion], counts: dict[int, Touched]) -> None:
    """That a draft answers a dependant would tell what it says on the gate. So the drafts on its first gate count."""
    hidden, by_code = access.conflicted_ids(member), {each.code: each for each in access.criteria(member)}
    is_begun = bool(drafts.answered_criteria(by_code.values(), hidden))
    with_drafts = drafts.papers_with_drafts([each for each in by_code.values() if not each.asked_if], hidden)
    for criterion in gated:
        gate, passed = criterion, set()
        while gate.asked_if and gate.code not in passed:  # a retired criterion's gates may lead nowhere, or in a circle
            passed.add(gate.code)
            gate = by_code.get(gate.asked_if["code"], gate)
        counts[criterion.pk].answered |= is_begun
        counts[criterion.pk].unrevealed = with_drafts.get(gate.pk, 0)


def obstacle_to_deleting(member: Membership) -> str:
    """Why nothing can be deleted, if so. It holds for all criteria: what a draft answers would give its gates away."""
    access.require_chair(member)
    if access.conflicted_ids(member):
        return "You have a conflict, so you cannot be told whether anybody has begun. Retire it, or ask another chair."
    begun = access.with_verdicts(Paper.objects.filter(survey_id=member.survey_id))
    if begun.exists() or member.survey.calibrations.exclude(closed_at=None).exists():
        return "Reviewing has begun, so somebody could have answered it. Retire it instead."
    return ""


def papers_sent_back(member: Membership, criterion: Criterion | None = None) -> int:
    """How many papers a new criterion, or this retired one, would send back to a reviewer who had finished."""
    submitted = Review.objects.filter(ended_at=None, submitted_at__isnull=False, calibration__closed_at=None)
    papers = access.result_papers(member).filter(Q(revealed=True) | Q(pk__in=submitted.values("paper")))
    if criterion:
        papers = papers.exclude(pk__in=criterion.outcomes.standing().values("paper"))
    return papers.count()


def differences(before: CriterionSpec | Checklist, after: CriterionSpec | Checklist) -> list[Difference]:
    keys = [key for key in vars(before) if key != "criteria" and getattr(before, key) != getattr(after, key)]
    return [Difference(key, _as_text(before, key), _as_text(after, key)) for key in keys]


def _as_text(subject: CriterionSpec | Checklist, key: str) -> str:
    value = getattr(subject, key)
    if key == "scale":
        return "\n".join(f"{label.label} ({label.name}) counts as {label.counts_as}" for label in value)
    if value is None:
        return ""
    if key == "asked_if":
        return f"{value.code} is {' or '.join(value.answers)}"
    if key == "scores":
        return "\n".join(f"{score.name}: {', '.join(score.criteria)}" for score in value)
    if isinstance(value, float):
        return f"{value:g}"
    if key in ("when", "adopted"):
        return "\n".join(f"{label}: {text}" for label, text in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "\n".join(value) if isinstance(value, tuple) else str(value)
