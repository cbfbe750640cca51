"""The quality board: a chair's finished papers by their high-impact flaws. It reads one page of papers, no more."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Value
from django.db.models.functions import LPad

from surveyapp import access
from surveyapp.models import Criterion, Membership, Outcome, Paper
from surveyapp.queries.outcomes.flaws import counted_as_flaw
from surveyapp.queries.papers.listing import MOST_WORDS, in_title
from surveyapp.queries.results import facets
from surveyapp.queries.results.live import Results
from surveyapp.stats import selection
from surveyapp.stats.selection import FACETS, View

_ORDERS: dict[str, tuple[Any, ...]] = {
    "flaws": ("-flaws",),
    "id": (F("year").asc(nulls_first=True), "venue", LPad("submission_id", 20, Value("0"))),
    "title": ("title_key",),
}
_LOOSE_HASH = re.compile(r"(?<!\S)#\s+")
_SHOWN = ("pk", "title", "year", "venue", "submission_id", "decision", "follows", "state", "flaws")


@dataclass(frozen=True)
class Totals:
    finished: int
    pending: int
    with_high_impact: int
    with_flaw: int = 0


@dataclass(frozen=True)
class Row:
    high_impact: list[Criterion]
    followed: bool
    id: int  # from here on, `_SHOWN`
    title: str
    year: int | None
    venue: str
    submission_id: str
    decision: str
    follows: int | None
    state: str
    flaws: int

    @property
    def has_versions(self) -> bool:
        return self.followed or self.follows is not None

    @property
    def in_recheck(self) -> bool:
        """Its counts are not whole yet."""
        return self.state != Paper.State.FINAL

    def __repr__(self) -> str:
        """All that the row shows, to key what is rendered from it."""
        return repr(vars(self) | {"high_impact": [(flaw.code, flaw.name) for flaw in self.high_impact]})


class Board:
    def __init__(self, member: Membership, view: View, search: str = "") -> None:
        self.member, self.view = member, view
        self.visible = access.result_papers(member)
        counted = "flawed" if view.flawed_only else "affected"
        if set(view.filters) <= set(FACETS):
            selected = facets.select(self.visible, view)
        else:  # only the loaded outcomes can be filtered by answer
            selected = self.visible.filter(
                pk__in=[each.id for each in selection.select(Results(member).data, view).papers]
            )
        self.selected = _matching(selected, search).alias(serious=F(f"high_impact_{counted}"), found=F(counted))
        self.finished = self.selected.filter(in_results=True).annotate(flaws=F(counted))

    def totals(self) -> Totals:
        return Totals(
            **self.selected.aggregate(
                finished=Count("pk", filter=Q(in_results=True)),
                pending=Count("pk", filter=Q(in_results=False)),
                with_high_impact=Count("pk", filter=Q(in_results=True, serious__gt=0)),
                with_flaw=Count("pk", filter=Q(in_results=True, found__gt=0)),
            )
        )

    def listed(self, search: str, order: str) -> QuerySet[Paper, Any]:
        """Give a page of these to `rows`. Unlike the board's own search, this one leaves the totals alone."""
        papers = _matching(self.finished, search)
        return papers.order_by(*_ORDERS.get(order, ()), "-serious", "-flaws", "pk").values_list(*_SHOWN)

    def by_edition(self) -> QuerySet[Paper]:
        return self.finished.defer("abstract", "authors").order_by(*_ORDERS["id"], "pk")

    def rows(self, listed: Iterable[Any]) -> list[Row]:
        papers = {row[0]: row for row in listed}
        criteria = access.criteria(self.member).active().filter(high_impact=True)
        by_id = {criterion.pk: criterion for criterion in criteria.only("code", "name", "labels")}
        found = defaultdict(set)
        if flaw := counted_as_flaw(by_id.values(), self.view.flawed_only):
            for paper, criterion in Outcome.objects.filter(flaw, paper__in=papers).values_list("paper", "criterion"):
                found[paper].add(criterion)
        paired = set(self.visible.filter(follows__in=papers).values_list("follows", flat=True))
        return [
            Row([by_id[each] for each in by_id if each in found[pk]], pk in paired, *row) for pk, row in papers.items()
        ]


def _matching(papers: QuerySet[Paper], search: str) -> QuerySet[Paper]:
    """An id must match whole, and a word that starts with "#" is only an id."""
    for word in _LOOSE_HASH.sub("#", search).split()[:MOST_WORDS]:
        has_id = Q(submission_id__iexact=word.removeprefix("#"))
        papers = papers.filter(has_id if word.startswith("#") else has_id | in_title(word))
    return papers
