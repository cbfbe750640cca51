"""Filtering papers in the database as `stats.selection` filters them in memory, for pages that load no outcomes."""

import re
from collections import Counter

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from surveyapp.models import Paper, Tag
from surveyapp.stats.selection import FACETS, UNKNOWN, View, in_order

_YEAR = re.compile("0|[1-9][0-9]{0,3}")  # as `values_of` writes one


def values(papers: QuerySet[Paper]) -> dict[str, list[tuple[str, int]]]:
    """The values to filter by, each with its number of finished papers."""
    finished = papers.filter(in_results=True, follows=None).order_by()
    found: dict[str, Counter[str]] = {facet: Counter() for facet in FACETS}
    for year, venue, decision, count in finished.values_list("year", "venue", "decision").annotate(Count("pk")):
        found["year"][UNKNOWN if year is None else str(year)] += count
        found["venue"][venue or UNKNOWN] += count
        found["decision"][decision or UNKNOWN] += count
    by_tag = finished.values_list("tags__name").annotate(Count("pk"))
    for name, count in by_tag:
        found["tag"][UNKNOWN if name is None else name] += count
    return {facet: [(value, counts[value]) for value in in_order(+counts)] for facet, counts in found.items()}


def final_versions(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    return papers.filter(follows__gt=0)  # SQLite uses the index for this, and not for "is not null"


def select(papers: QuerySet[Paper], view: View) -> QuerySet[Paper]:
    """The papers that pass the filters, pending ones included, each in one version only."""
    submitted = papers.filter(*(_having(facet, kept) for facet, kept in view.filters.items() if kept), follows=None)
    if view.version != "final":
        return submitted
    followed = final_versions(papers).values("follows")
    return papers.filter(Q(pk__in=submitted.exclude(pk__in=followed)) | Q(follows__in=submitted))


def _having(facet: str, kept: tuple[str, ...]) -> Q:
    if facet == "tag":
        tags = Tag.objects.filter(paper=OuterRef("pk"))  # a join would count a paper once for each tag
        known, unknown = Q(Exists(tags.filter(name__in=kept))), ~Q(Exists(tags))
    elif facet == "year":
        known, unknown = Q(year__in=[int(value) for value in kept if _YEAR.fullmatch(value)]), Q(year=None)
    else:
        known, unknown = Q((f"{facet}__in", kept)), Q((facet, ""))
    return known | unknown if UNKNOWN in kept else known
