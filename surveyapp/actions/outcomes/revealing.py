"""The reveal: complete reviews become outcomes. A submission, a settled gate and a ratings import all end here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from surveyapp.checklist import gates
from surveyapp.db import bulk
from surveyapp.models import Criterion, Outcome, Review, Verdict
from surveyapp.models.outcomes import PLACEHOLDERS

Labels = Mapping[int, str]  # one review's answers, by criterion id

_FIELDS = (
    *("paper", "criterion", "revision", "is_verdict", "recheck", "arbiter_called", "final_label", "how", "reason"),
    *("first_verdict", "first_label", "second_verdict", "second_label"),
)


class PlannedOutcome(NamedTuple):
    final_label: str
    how: str
    reason: str = ""

    @classmethod
    def dispute(cls) -> Self:
        return cls("", "")

    @classmethod
    def of_answers(cls, criterion: Criterion, answers: Sequence[str]) -> Self:
        """Of one reviewer's answer, or of two."""
        if len(answers) == 1:
            return cls(answers[0], Outcome.How.SINGLE.value)
        if (final := criterion.answers.final_of(*answers)) is None:
            return cls.dispute()
        return cls(final, Outcome.How.AGREED.value if criterion.answers.can_be_disputed else Outcome.How.KEPT.value)

    @property
    def is_dispute(self) -> bool:
        return not self.how

    @property
    def is_placeholder(self) -> bool:
        return self.how in PLACEHOLDERS


NOT_ASKED, WAITING = PlannedOutcome("", Outcome.How.NOT_ASKED.value), PlannedOutcome("", Outcome.How.WAITING.value)


class Gates:
    """What the gates of a checklist make of one paper's outcomes."""

    def __init__(self, criteria: Sequence[Criterion]) -> None:
        self.criteria = criteria
        by_code = {criterion.code: criterion for criterion in criteria}
        self._gate_of = {each.pk: by_code[each.asked_if["code"]] for each in criteria if each.asked_if}

    def __bool__(self) -> bool:
        return bool(self._gate_of)

    @property
    def involved_ids(self) -> set[int]:
        return {*self._gate_of, *(gate.pk for gate in self._gate_of.values())}

    def is_decided(self, criterion: Criterion, outcomes: Mapping[int, PlannedOutcome]) -> bool:
        """Whether it has no gate, or its gate has an outcome."""
        return criterion.pk not in self._gate_of or self._gate_of[criterion.pk].pk in outcomes

    def placeholder(self, criterion: Criterion, outcomes: Mapping[int, PlannedOutcome]) -> PlannedOutcome | None:
        """What stands for a criterion that its gate's outcome holds back. None if nothing does."""
        gate = self._gate_of.get(criterion.pk)
        if gate is None or (decided := outcomes.get(gate.pk)) is None:
            return None
        if decided.is_dispute or decided.how == WAITING.how:
            return WAITING
        return (
            None if gates.opens(gate.answers.criterion, decided.final_label, criterion.answers.criterion) else NOT_ASKED
        )


@dataclass(frozen=True)
class Reveal:
    paper_id: int
    review_ids: Sequence[int]  # in the order of their seats
    outcomes: Mapping[int, PlannedOutcome]  # by criterion id
    recheck: bool


class _Given(NamedTuple):
    verdict_id: int | None
    label: str


_NOT_GIVEN = _Given(None, "")


def tally(outcomes: Iterable[PlannedOutcome]) -> str:
    asked = [outcome for outcome in outcomes if not outcome.is_placeholder]
    disputes = sum(outcome.is_dispute for outcome in asked)
    if asked and asked[0].how == Outcome.How.SINGLE:
        return f"{len(asked)} final"
    return f"{len(asked) - disputes} agreed, {disputes} in dispute"


def submitted_labels(reviews: Sequence[Review], criteria: Sequence[Criterion]) -> list[dict[int, str]]:
    """What each review has handed in for these criteria. It must go no further than the reveal."""
    given = _given([review.pk for review in reviews], criteria)
    return [{each.pk: given[r.pk, each.pk].label for each in criteria if (r.pk, each.pk) in given} for r in reviews]


def reveal_submitted(reviews: Sequence[Review], criteria: Sequence[Criterion], *, recheck: bool) -> Reveal:
    """Reveals a paper's open criteria. Its reviews, in the order of their seats, have answered all they were asked."""
    review_ids = [review.pk for review in reviews]
    given, outcomes = _given(review_ids, criteria), dict[int, PlannedOutcome]()
    # A gate that is not among the open criteria was settled as open.
    checklist = list(Criterion.objects.active().filter(survey_id=criteria[0].survey_id))
    rules = Gates(checklist)
    for criterion in criteria:
        outcomes[criterion.pk] = rules.placeholder(criterion, outcomes) or PlannedOutcome.of_answers(
            criterion, [given[pk, criterion.pk].label for pk in review_ids]
        )
    revealed = Reveal(reviews[0].paper_id, review_ids, outcomes, recheck)
    bulk.insert(Outcome, _FIELDS, _rows([revealed], criteria, given))
    return revealed


def reveal_planned(reveals: Sequence[Reveal], criteria: Sequence[Criterion]) -> None:
    """The caller holds the papers' locks, and refreshes their states afterwards."""
    if reveals:
        given = _given([pk for reveal in reveals for pk in reveal.review_ids], criteria)
        bulk.insert(Outcome, _FIELDS, _rows(reveals, criteria, given))


def _given(review_ids: Sequence[int], criteria: Sequence[Criterion]) -> dict[tuple[int, int], _Given]:
    """By review and criterion, at the criteria's current revisions. An answer that its gate hides is not given."""
    revisions = {criterion.pk: criterion.revision for criterion in criteria}
    rows = Verdict.objects.filter(review__in=review_ids, hidden=False).exclude(label="")
    return {
        (review, criterion): _Given(pk, label)
        for review, criterion, revision, pk, label in rows.values_list("review", "criterion", "revision", "pk", "label")
        if revisions.get(criterion) == revision
    }


def _rows(
    reveals: Sequence[Reveal], criteria: Sequence[Criterion], given: Mapping[tuple[int, int], _Given]
) -> Iterator[tuple[str | int | None, ...]]:
    about = {each.pk: (each.revision, each.answers.is_verdict) for each in criteria}
    to_arbiter = criteria[0].survey.straight_to_arbiter  # asked now: no query may run while the rows are inserted

    def row(reveal: Reveal, criterion: int, planned: PlannedOutcome) -> tuple[str | int | None, ...]:
        shown = [] if planned.is_placeholder else [given.get((pk, criterion), _NOT_GIVEN) for pk in reveal.review_ids]
        first, second, *_ = [*shown, _NOT_GIVEN, _NOT_GIVEN]
        called = to_arbiter and planned.is_dispute
        return reveal.paper_id, criterion, *about[criterion], reveal.recheck, called, *planned, *first, *second

    return (row(reveal, criterion, planned) for reveal in reveals for criterion, planned in reveal.outcomes.items())
