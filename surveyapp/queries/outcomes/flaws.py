"""Which outcomes are flaws, asked of the database."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q

from surveyapp.checklist.types import CountsAs
from surveyapp.models import Criterion


def counted_as_flaw(criteria: Iterable[Criterion], flawed_only: bool) -> Q | None:
    """Selects these criteria's current outcomes whose final label is a flaw. None if they have no such label."""
    sharing = defaultdict(list)  # most criteria have the same scale
    for criterion in criteria:
        for label in criterion.scale:
            if label.counts_as == CountsAs.FLAWED if flawed_only else label.counts_as.affected:
                sharing[label.label].append(criterion.pk)
    kinds = [Q(final_label=label, criterion__in=ids) for label, ids in sharing.items()]
    return Q(*kinds, _connector=Q.OR) & Q(superseded_at=None) if kinds else None
