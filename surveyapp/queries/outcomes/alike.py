"""Reading a whole survey's outcomes in groups, which is far faster than a row for each."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Q

from surveyapp import access
from surveyapp.db.expressions import Ids
from surveyapp.models import Criterion, Membership

LABELS = ("criterion", "first_label", "second_label", "final_label")  # the index `labels` holds these, and `how`


def grouped_outcomes(
    member: Membership, criteria: Iterable[Criterion], *fields: Any, only: Q | None = None
) -> Iterator[tuple[list[Any], str]]:
    """Each combination of values that the outcomes have in `fields`, with their papers' ids between commas."""
    criteria = list(criteria)
    for is_verdict in (True, False):  # the index has only verdicts
        if alike := [criterion for criterion in criteria if criterion.answers.is_verdict == is_verdict]:
            outcomes = access.result_outcomes(member, alike).filter(only or Q(), is_verdict=is_verdict)
            for *values, ids in outcomes.values_list(*fields).annotate(ids=Ids("paper")):
                yield values, ids
