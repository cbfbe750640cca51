"""Released functions whose parameters have changed, or that our own code no longer needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from surveyapp import access
from surveyapp.db.expressions import Ids
from surveyapp.models import Membership, Outcome
from surveyapp.models.outcomes import OutcomeQuerySet
from surveyapp.queries.outcomes import display, roles
from surveyapp.queries.results.survey_data import seated_reviews, with_seats
from surveyapp.stats.contingency import Test, rests_on_draws, with_holm
from surveyapp.stats.data import SurveyData
from surveyapp.stats.undefined import Undefined


def moves_made(casebook: access.PaperRecord) -> int:
    return display.moves_made(casebook)


def standing_in(member: Membership, casebook: access.PaperRecord) -> roles.PaperRole:
    return roles.paper_role_in(member, casebook)


def family(run: Callable[[bool], Sequence[Test | Undefined]], resample: bool) -> list[Test | Undefined]:
    tests = with_holm(run(resample))
    return with_holm(run(True)) if not resample and any(map(rests_on_draws, tests)) else tests


def with_reviewers(member: Membership, data: SurveyData) -> SurveyData:
    return with_seats(member, seated_reviews(member, data))


def standing_outcomes() -> OutcomeQuerySet:
    return Outcome.objects.standing()


def alike_outcomes(criterion_ids: Iterable[int], *fields: Any) -> Iterator[tuple[list[Any], str]]:
    outcomes = Outcome.objects.standing().filter(criterion__in=list(criterion_ids))
    for *values, ids in outcomes.values_list(*fields).annotate(ids=Ids("paper")):
        yield values, ids
