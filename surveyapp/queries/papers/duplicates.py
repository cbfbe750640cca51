"""Papers and venues that look like the same thing."""

import re
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count

from surveyapp import access
from surveyapp.models import Membership, Paper
from surveyapp.paper.venues import venue_key
from surveyapp.queries.papers import merging
from surveyapp.queries.papers.import_plan import DESCRIPTION
from surveyapp.queries.papers.likely_pairs import Pair


@dataclass(frozen=True)
class Side:
    paper: Paper
    has_verdicts: bool

    @property
    def standing(self) -> str:
        return merging.standing(self.paper)

    @property
    def authors(self) -> str:
        return ", ".join(self.paper.authors)


@dataclass(frozen=True)
class Comparison:
    first: Side
    second: Side
    reason: str

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    @property
    def choices(self) -> list[tuple[Side, str]]:
        """Each side, with the standing of the merged paper if that side is kept."""
        return [
            (keep, merging.standing(merging.deciding_paper(keep.paper, other.paper, keep_is_judged=keep.has_verdicts)))
            for keep, other in (self.sides, self.sides[::-1])
        ]

    @property
    def both_reviewed(self) -> bool:
        return self.first.has_verdicts and self.second.has_verdicts

    @property
    def differing(self) -> set[str]:
        return {name for name in DESCRIPTION if getattr(self.first.paper, name) != getattr(self.second.paper, name)}


def comparisons(member: Membership, pairs: list[Pair]) -> list[Comparison]:
    papers = access.papers(member).filter(pk__in=[pk for pair in pairs for pk in (pair.first_id, pair.second_id)])
    judged = set(access.with_verdicts(papers).values_list("pk", flat=True))
    sides = {paper.pk: Side(paper, paper.pk in judged) for paper in papers}
    return [Comparison(sides[pair.first_id], sides[pair.second_id], pair.reason) for pair in pairs]


def venue_counts(member: Membership) -> dict[str, int]:
    counts = access.papers(member).exclude(venue="").values_list("venue").annotate(Count("pk"))
    return dict(sorted(counts, key=lambda row: (venue_key(row[0]), row[0])))


def likely_venues(counts: dict[str, int]) -> list[list[str]]:
    """Groups of spellings that may mean one venue. The best name comes first: no year, then the commonest."""
    groups = defaultdict(list)
    for venue in sorted(counts, key=lambda venue: (bool(re.search(r"\d", venue)), -counts[venue], len(venue))):
        groups[venue_key(venue)].append(venue)
    return [group for _, group in sorted(groups.items()) if len(group) > 1]
