"""Released functions whose parameters have changed, or that our own code no longer needs."""

from collections.abc import Iterable, Iterator
from typing import Any

from surveyapp import access
from surveyapp.db.expressions import Ids
from surveyapp.models import Membership, Outcome
from surveyapp.models.outcomes import OutcomeQuerySet
from surveyapp.queries.outcomes import display, roles


def moves_made(casebook: access.PaperRecord) -> int:
    return display.moves_made(casebook)


def standing_in(member: Membership, casebook: access.PaperRecord) -> roles.PaperRole:
    return roles.paper_role_in(member, casebook)


def standing_outcomes() -> OutcomeQuerySet:
    return Outcome.objects.standing()


def alike_outcomes(criterion_ids: Iterable[int], *fields: Any) -> Iterator[tuple[list[Any], str]]:
    outcomes = Outcome.objects.standing().filter(criterion__in=list(criterion_ids))
    for *values, ids in outcomes.values_list(*fields).annotate(ids=Ids("paper")):
        yield values, ids
