"""Reading a whole survey's outcomes in groups, which is far faster than a row for each."""

from collections.abc import Iterable, Iterator
from typing import Any

from surveyapp import access
from surveyapp.db.expressions import Ids
from surveyapp.models import Criterion, Membership

LABELS = ("criterion", "first_label", "second_label", "final_label")  # the index `labels` holds these


def grouped_outcomes(
    member: Membership, criteria: Iterable[Criterion], *fields: Any
) -> Iterator[tuple[list[Any], str]]:
    """Each combination of values that the outcomes have in `fields`, with their papers' ids between commas."""
    for *values, ids in access.result_outcomes(member, criteria).values_list(*fields).annotate(ids=Ids("paper")):
        yield values, ids
