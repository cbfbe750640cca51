"""A venue's rate of flaws over the years, from counts: its own, its earlier editions' and a published baseline's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from surveyapp.checklist.types import CriterionSpec
from surveyapp.stats.contingency import Tally
from surveyapp.stats.counts import CountRow, Counts
from surveyapp.stats.pair_counts import Count


@dataclass(frozen=True)
class Point:
    source: str
    label: str  # a year, or a span of years that an export pooled
    years: range
    all: Tally
    high_impact: Tally
    criteria: int  # how many of those asked for it covers

    @property
    def place(self) -> float:
        return fmean(self.years)


def points(source: str, counts: Counts, criteria: Sequence[CriterionSpec], flawed_only: bool) -> list[Point]:
    """One for each group that names years. Criteria are matched by code."""
    high_impact = {criterion.code.casefold(): criterion.high_impact for criterion in criteria}
    groups = defaultdict(list)
    for row in counts.rows if counts.by == "year" else ():
        if row.criterion.casefold() in high_impact:
            groups[row.group].append(row)

    def tally(rows: list[CountRow]) -> Tally:
        sums = (sum(getattr(row, name) for row in rows) for name in ("applicable", "flawed", "underspecified"))
        return Count(*sums).tally(flawed_only)

    found = []
    for label, rows in groups.items():
        if years := [int(year) for year in re.findall(r"\b\d{4}\b", label)]:
            serious = [row for row in rows if high_impact[row.criterion.casefold()]]
            found.append(
                Point(source, label, range(min(years), max(years) + 1), tally(rows), tally(serious), len(rows))
            )
    return sorted(found, key=lambda point: point.place)


def each_year_once(candidates: Sequence[Point]) -> tuple[list[Point], list[Point]]:
    """The points to draw, in the order of time, and those whose years an earlier candidate already covers."""
    kept: list[Point] = []
    repeats: list[Point] = []
    covered: set[int] = set()
    for point in candidates:
        if covered.isdisjoint(point.years):
            kept.append(point)
            covered.update(point.years)
        else:
            repeats.append(point)
    return sorted(kept, key=lambda point: point.place), repeats
