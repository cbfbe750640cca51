"""Which papers a report is about, and how they fall into groups."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from surveyapp.stats.data import PaperFacts, SurveyData
from surveyapp.stats.undefined import Undefined

FACETS = ("year", "venue", "decision", "tag")
GROUPINGS = ("year", "venue", "decision", "version", "tag")
VERSIONS = ("submitted", "final")
UNKNOWN = "unknown"
NO_TREND = Undefined("A trend needs the papers grouped by single years.")
_OVERLAP = Undefined("Some papers have more than one of these tags, so the groups are not independent.")
_SAME_PAPERS = Undefined("The two versions are the same papers, so their rates are not independent.")
_NUMBER = re.compile("[0-9]+")


@dataclass(frozen=True)
class View:
    """The choices behind one report."""

    by: str = "year"
    filters: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)  # facet -> the values to keep
    flawed_only: bool = False
    version: str = "submitted"
    fixed: tuple[str, ...] | None = None  # the codes of the what-if; None takes the checklist's `fix_first`
    pooled_years: Mapping[int | None, str] | None = field(default=None, hash=False)  # from `anonymity.pool_years`
    of_all: bool = False  # shares are of all papers, and not only of those that were asked and are applicable


@dataclass(frozen=True)
class Group:
    name: str
    rows: Sequence[int]

    @property
    def known(self) -> bool:
        """The unknown group is shown, and stays out of tests."""
        return self.name != UNKNOWN


@dataclass(frozen=True)
class Split:
    """The papers that count, their groups, and what may be tested between them."""

    data: SurveyData
    groups: list[Group]
    by: str

    @property
    def tested_rows(self) -> list[Sequence[int]]:
        return [group.rows for group in self.groups if group.known]

    @cached_property
    def overlapping(self) -> bool:
        return overlap(self.groups)

    @cached_property
    def years(self) -> list[int] | None:
        """Of the tested groups, if they are single years."""
        names = [group.name for group in self.groups if group.known]
        return [int(name) for name in names] if self.by == "year" and all(map(str.isdecimal, names)) else None

    def obstacle(self, code: str) -> Undefined | None:
        """Why this criterion cannot be tested as between independent groups."""
        if self.by == "version" and self.groups:
            return _SAME_PAPERS
        return _OVERLAP if self.overlapping else None


def values_of(paper: PaperFacts, facet: str) -> tuple[str, ...]:
    if facet == "year":
        return (UNKNOWN if paper.year is None else str(paper.year),)
    if facet == "tag":
        return paper.tags or (UNKNOWN,)
    return ((paper.venue if facet == "venue" else paper.decision) or UNKNOWN,)


def in_order(values: Iterable[str]) -> list[str]:
    """By name, with numbers in their order and the unknown value last."""
    return sorted(
        values, key=lambda name: (name == UNKNOWN, _NUMBER.sub(lambda n: n[0].zfill(12), name.casefold()), name)
    )


def select(data: SurveyData, view: View) -> SurveyData:
    """The papers that pass the filters, pending ones included, each in one version only."""
    rows = []
    for submitted, final in _versions(data, view):
        if final is not None:
            rows.append(final if view.version == "final" else submitted)
        elif view.by != "version":
            rows.append(submitted)
    return data.take(rows)


def finished_pairs(data: SurveyData, view: View) -> tuple[list[int], list[int]]:
    """The rows of the submitted and of the final versions, for papers that have both finished."""
    pairs = [
        (submitted, final)
        for submitted, final in _versions(data, view)
        if final is not None and data.papers[submitted].finished and data.papers[final].finished
    ]
    return [submitted for submitted, _ in pairs], [final for _, final in pairs]


def counted(data: SurveyData, view: View) -> SurveyData:
    """The papers that count in results."""
    if view.by == "version":
        return data.take(finished_pairs(data, view)[VERSIONS.index(view.version)])
    return select(data, view).finished()


def grouped(data: SurveyData, view: View) -> tuple[SurveyData, list[Group]]:
    """The papers that count, and their groups. Only the grouping by version holds both versions of a paper."""
    if view.by == "version":
        submitted, final = finished_pairs(data, view)
        size = len(final)
        groups = [Group("submitted", range(size)), Group("final", range(size, 2 * size))]
        return data.take(submitted + final), groups if size else []
    data = counted(data, view)
    members = defaultdict(list)
    kept = view.filters.get(view.by)
    for row, paper in enumerate(data.papers):
        if view.by == "year" and view.pooled_years is not None:
            members[view.pooled_years[paper.year] or UNKNOWN].append(row)
            continue
        for value in values_of(paper, view.by):
            if not kept or value in kept:
                members[value].append(row)
    return data, [Group(value, members[value]) for value in in_order(members)]


def overlap(groups: Sequence[Group]) -> bool:
    return sum(len(group.rows) for group in groups) > len({row for group in groups for row in group.rows})


def _versions(data: SurveyData, view: View) -> list[tuple[int, int | None]]:
    """The row of each submitted paper that passes the filters, and of its final version if it has one."""
    finals = {paper.follows: row for row, paper in enumerate(data.papers) if paper.follows is not None}
    filters = [(facet, set(values)) for facet, values in view.filters.items() if values]
    return [
        (row, finals.get(paper.id))
        for row, paper in enumerate(data.papers)
        if paper.follows is None
        and (not filters or all(kept.intersection(values_of(paper, facet)) for facet, kept in filters))
    ]
