"""Which outcomes are flaws, asked of the database."""

from collections.abc import Iterable

from django.db.models import Q, TextField, Value
from django.db.models.functions import Concat

from surveyapp.checklist.types import CountsAs
from surveyapp.db.expressions import Among
from surveyapp.models import Criterion


def counted_as_flaw(criteria: Iterable[Criterion], flawed_only: bool) -> Q | None:
    """Selects these criteria's current outcomes whose final label is a flaw. None if they have no such label."""
    flaws = [
        f"{criterion.pk}:{label.label}"
        for criterion in criteria
        for label in criterion.scale
        if (label.counts_as == CountsAs.FLAWED if flawed_only else label.counts_as.affected)
    ]
    answer = Concat("criterion_id", Value(":"), "final_label", output_field=TextField())
    return Q(Among(answer, flaws), superseded_at=None) if flaws else None
