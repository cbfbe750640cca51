"""Which papers a report is about, and how they fall into groups."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from surveyapp.errors import Refused
from surveyapp.stats import by_answer
from surveyapp.stats.data import PaperFacts, SurveyData
from surveyapp.stats.families import Effort
from surveyapp.stats.undefined import Undefined

FACETS = ("year", "venue", "decision", "tag")
GROUPINGS = ("year", "venue", "decision", "version", "tag")
VERSIONS = ("submitted", "final")
COUNTS = ("affected", "flawed", "met")
DENOMINATORS = ("asked", "all")
UNKNOWN = "unknown"
NO_TREND = Undefined("A trend needs the papers grouped by single years.")
_OVERLAP = Undefined("Some papers have more than one of these tags, so the groups are not independent.")
_SAME_PAPERS = Undefined("The two versions are the same papers, so their rates are not independent.")
_SEVERAL = Undefined("A paper can have several of these answers, so each option is tested by itself.")
_GROUPED_BY_IT = Undefined("The papers are grouped by this criterion.")
_NUMBER = re.compile("[0-9]+")


@dataclass(frozen=True)
class View:
    """The choices behind one report."""

    by: str = "year"  # one of GROUPINGS, or `answer:CODE`, which can also be a facet
    filters: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)  # facet -> the values to keep
    flawed_only: bool = False
    version: str = "submitted"
    fixed: tuple[str, ...] | None = None  # the codes of the what-if; None takes the checklist's `fix_first`
    pooled_years: Mapping[int | None, str] | None = field(default=None, hash=False)  # from `anonymity.pool_years`
    of_all: bool = False  # shares are of all papers, and not only of those that were asked and are applicable
    met: bool = False  # the rates of verdicts count the papers that meet them, and not the flawed ones


@dataclass(frozen=True)
class Group:
    name: str
    rows: Sequence[int]
    tested: bool | None = None  # None leaves it to the name

    @cached_property
    def index(self) -> NDArray[np.intp]:
        """`rows`, ready to pick from an array."""
        return np.asarray(self.rows, dtype=np.intp)

    @property
    def known(self) -> bool:
        """The unknown group is shown, and stays out of tests. So do N/A and "not asked"."""
        return self.name != UNKNOWN if self.tested is None else self.tested


@dataclass(frozen=True)
class Split:
    """The papers that count, their groups, and what may be tested between them."""

    data: SurveyData
    groups: list[Group]
    by: str
    effort: Effort = Effort.WHOLE

    @property
    def code(self) -> str | None:
        """Of the criterion whose answers form the groups."""
        return by_answer.code_of(self.by)

    @cached_property
    def by_several(self) -> bool:
        return self.code is not None and by_answer.find(self.data, self.code).kind.takes_several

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
        if code == self.code:
            return _GROUPED_BY_IT
        if self.by_several:
            return _SEVERAL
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


def checked_grouping(by: str) -> str:
    if by not in GROUPINGS and not by_answer.code_of(by):
        raise Refused(f"“by” must be one of: {', '.join(GROUPINGS)}, or {by_answer.PREFIX}CODE.")
    return by


def spelled(data: SurveyData, view: View) -> View:
    """The view with its codes and answers as the checklist spells them. Raises Refused if one is not in it."""
    filters: dict[str, tuple[str, ...]] = {}
    for facet, values in view.filters.items():
        if (code := by_answer.code_of(facet)) is None:
            filters[facet] = values
        else:
            answers = by_answer.find(data, code)
            key = by_answer.PREFIX + answers.criterion.code
            filters[key] = by_answer.spelled_values(answers, [*filters.get(key, ()), *values])
    code = by_answer.code_of(view.by)
    by = view.by if code is None else by_answer.PREFIX + by_answer.find(data, code).criterion.code
    return replace(view, by=by, filters=filters)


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
    if by_answer.code_of(view.by) is not None:
        return data, _answer_groups(data, spelled(data, view))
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


def _answer_groups(data: SurveyData, view: View) -> list[Group]:
    answers, kept = by_answer.find(data, view.by.removeprefix(by_answer.PREFIX)), view.filters.get(view.by)
    masks = [
        (category.name, chosen, not category.is_not_applicable)
        for category, chosen in zip(answers.categories, answers.chosen.T, strict=True)
        if not kept or category.label in kept
    ]
    masks += [("(not asked)", answers.decided & ~answers.asked, False), ("(not settled)", ~answers.decided, False)]
    return [Group(name, np.flatnonzero(mask).tolist(), tested) for name, mask, tested in masks if mask.any()]


def _versions(data: SurveyData, view: View) -> list[tuple[int, int | None]]:
    """The row of each submitted paper that passes the filters, and of its final version if it has one."""
    finals = {paper.follows: row for row, paper in enumerate(data.papers) if paper.follows is not None}
    filters = [(facet, set(values)) for facet, values in view.filters.items() if values and facet in FACETS]
    found = [
        (row, finals.get(paper.id))
        for row, paper in enumerate(data.papers)
        if paper.follows is None
        and (not filters or all(kept.intersection(values_of(paper, facet)) for facet, kept in filters))
    ]
    passes = _passes_answer_filters(data, view)
    return [
        (row, final) for row, final in found if passes[final if view.version == "final" and final is not None else row]
    ]


def _passes_answer_filters(data: SurveyData, view: View) -> list[bool]:
    """A pending paper passes until its answer is settled, so that it is among those said to be pending."""
    passes = np.ones(len(data.papers), dtype=bool)
    for facet, values in spelled(data, view).filters.items():
        if values and (code := by_answer.code_of(facet)):
            answers, pending = by_answer.find(data, code), np.array([not paper.finished for paper in data.papers], bool)
            passes &= by_answer.having(answers, values) | (pending & ~answers.decided)
    return list(passes)
