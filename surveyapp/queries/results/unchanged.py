"""Which papers' outcomes need not be read again, since data that was loaded earlier still has them right."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Q

from surveyapp.checklist.types import CriterionSpec
from surveyapp.stats.data import PaperFacts, SurveyData

_MOST_CHANGED = 200  # papers; beyond that it is about as quick to read all, from the index


class Unchanged(NamedTuple):
    rows: list[int]
    earlier_rows: list[int]  # of the same papers
    others: Q  # selects the outcomes that must be read


def unchanged(
    earlier: SurveyData | None, papers: Sequence[PaperFacts], checklist: Sequence[CriterionSpec]
) -> Unchanged:
    """`checklist` is in the order of `SurveyData.checklist`. Papers must be read before their outcomes."""
    if earlier and earlier.checklist == tuple(checklist):
        before = {(paper.id, paper.outcomes_stamp): row for row, paper in enumerate(earlier.papers)}
        keys = [(paper.id, paper.outcomes_stamp) for paper in papers]
        same = {row: before[key] for row, key in enumerate(keys) if key in before}
        if same and len(papers) - len(same) <= _MOST_CHANGED:
            changed = [paper.id for row, paper in enumerate(papers) if row not in same]
            return Unchanged(list(same), list(same.values()), Q(paper__in=changed))
    return Unchanged([], [], Q())
