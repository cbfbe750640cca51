"""Reading a whole survey's outcomes in groups, which is far faster than a row for each."""

from collections.abc import Iterable, Iterator
from typing import Any

from surveyapp.db.expressions import Ids
from surveyapp.models import Outcome

LABELS = ("criterion", "first_label", "second_label", "final_label")  # the index `labels` holds these


def alike_outcomes(criterion_ids: Iterable[int], *fields: Any) -> Iterator[tuple[list[Any], str]]:
    """Each combination of values that current outcomes have in `fields`, with their papers' ids between commas.

    The caller must keep only the papers that `access` gives its member: leaving the others out here would take a join.
    """
    outcomes = Outcome.objects.filter(criterion__in=list(criterion_ids), superseded_at=None)
    for *values, ids in outcomes.values_list(*fields).annotate(ids=Ids("paper")):
        yield values, ids
