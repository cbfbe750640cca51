"""The reveal: two complete reviews become outcomes. A submission and a ratings import both end here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from surveyapp.db import bulk
from surveyapp.models import Criterion, Outcome, Review, Verdict

Labels = Mapping[int, str]  # one review's, by criterion id

_FIELDS = (
    *("paper", "criterion", "revision", "recheck", "final_label", "how", "reason"),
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
    def of_pair(cls, first_label: str, second_label: str) -> Self:
        return cls(first_label, Outcome.How.AGREED.value) if first_label == second_label else cls.dispute()

    @property
    def is_dispute(self) -> bool:
        return not self.how


@dataclass(frozen=True)
class Reveal:
    paper_id: int
    review_ids: Sequence[int]  # in the order of their seats
    outcomes: Mapping[int, PlannedOutcome]  # by criterion id
    recheck: bool


class _Given(NamedTuple):
    verdict_id: int | None
    label: str


def plan(first: Labels, second: Labels, criterion_ids: Iterable[int]) -> dict[int, PlannedOutcome]:
    return {pk: PlannedOutcome.of_pair(first[pk], second[pk]) for pk in criterion_ids}


def reveal_submitted(reviews: Sequence[Review], criteria: Sequence[Criterion], *, recheck: bool) -> Reveal:
    """Reveals one paper whose reviews, in the order of their seats, have all answered these criteria."""
    review_ids = [review.pk for review in reviews]
    given = _given(review_ids, criteria)
    first, second = ({each.pk: given[pk, each.pk].label for each in criteria} for pk in review_ids)
    revealed = Reveal(reviews[0].paper_id, review_ids, plan(first, second, first), recheck)
    bulk.insert(Outcome, _FIELDS, _rows([revealed], criteria, given))
    return revealed


def reveal_planned(reveals: Sequence[Reveal], criteria: Sequence[Criterion]) -> None:
    """The caller holds the papers' locks, and refreshes their states afterwards."""
    given = _given([pk for reveal in reveals for pk in reveal.review_ids], criteria)
    bulk.insert(Outcome, _FIELDS, _rows(reveals, criteria, given))


def _given(review_ids: Sequence[int], criteria: Sequence[Criterion]) -> dict[tuple[int, int], _Given]:
    """By review and criterion, at the criteria's current revisions."""
    revisions = {criterion.pk: criterion.revision for criterion in criteria}
    rows = Verdict.objects.filter(review__in=review_ids).exclude(label="")
    return {
        (review, criterion): _Given(pk, label)
        for review, criterion, revision, pk, label in rows.values_list("review", "criterion", "revision", "pk", "label")
        if revisions.get(criterion) == revision
    }


def _rows(
    reveals: Sequence[Reveal], criteria: Sequence[Criterion], given: Mapping[tuple[int, int], _Given]
) -> Iterator[tuple[str | int | None, ...]]:
    revisions = {criterion.pk: criterion.revision for criterion in criteria}
    for reveal in reveals:
        for criterion, planned in reveal.outcomes.items():
            pair = [given[pk, criterion] for pk in reveal.review_ids if (pk, criterion) in given]
            if len(pair) < len(Review.SEATS):  # only a final label was imported
                pair = [_Given(None, ""), _Given(None, "")]
            yield reveal.paper_id, criterion, revisions[criterion], reveal.recheck, *planned, *pair[0], *pair[1]
