"""Figures that count flaws for each paper. They use only papers with a final label for every criterion."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from surveyapp.checklist.types import CriterionSpec
from surveyapp.stats.data import Mask, SurveyData
from surveyapp.stats.undefined import Undefined

_NO_PAPERS = Undefined("No paper has a final label for every criterion.")
NO_HIGH_IMPACT = Undefined("The checklist marks no criterion as high-impact.")


@dataclass(frozen=True)
class Distribution:
    """`histogram[n]` is the number of papers with n counted pairs. `mean` always counts affected pairs."""

    histogram: list[int]
    mean: float | Undefined
    mean_flawed_only: float | Undefined

    @property
    def counted_mean(self) -> float | Undefined:
        """The mean of the histogram, so it follows the "flawed only" switch."""
        if not self.histogram:
            return _NO_PAPERS
        return sum(flaws * papers for flaws, papers in enumerate(self.histogram)) / sum(self.histogram)

    @property
    def without_flaw(self) -> int:
        return self.histogram[0] if self.histogram else 0


@dataclass(frozen=True)
class PerPaper:
    papers: int
    all: Distribution
    high_impact: Distribution | Undefined


@dataclass(frozen=True)
class WhatIf(PerPaper):
    """The same figures if the criteria in `fixed` were correct in every paper."""

    fixed: list[str]


@dataclass(frozen=True)
class Reach:
    """How many papers a set of criteria touches."""

    name: str
    criteria: list[str]
    papers_flawed: int
    papers_only_underspecified: int


def per_paper(data: SurveyData, flawed_only: bool, fixed: Iterable[str] = ()) -> PerPaper:
    fixed = set(fixed)
    open_criteria = np.array([criterion.code not in fixed for criterion in data.criteria], dtype=bool)
    high = open_criteria & data.high_impact
    return PerPaper(
        papers=int(data.complete.sum()),
        all=_distribution(data, open_criteria, flawed_only),
        high_impact=_distribution(data, high, flawed_only) if data.high_impact.any() else NO_HIGH_IMPACT,
    )


def what_if(data: SurveyData, flawed_only: bool, fixed: tuple[str, ...] | None) -> WhatIf:
    codes = [each.code for each in data.criteria if (each.fix_first if fixed is None else each.code in fixed)]
    after = per_paper(data, flawed_only, codes)
    return WhatIf(after.papers, after.all, after.high_impact, codes)


def reach(data: SurveyData, names_of: Callable[[CriterionSpec], Iterable[str]]) -> list[Reach]:
    """One row for each name that `names_of` gives to any criterion, in the checklist's order."""
    columns_of: dict[str, list[int]] = {}
    for column, criterion in enumerate(data.criteria):
        for name in filter(None, names_of(criterion)):
            columns_of.setdefault(name, []).append(column)
    rows = []
    for name, columns in columns_of.items():
        flawed = data.flawed[:, columns].any(axis=1) & data.complete
        unclear = data.underspecified[:, columns].any(axis=1) & data.complete & ~flawed
        rows.append(Reach(name, [data.criteria[each].code for each in columns], int(flawed.sum()), int(unclear.sum())))
    return rows


def _distribution(data: SurveyData, columns: Mask, flawed_only: bool) -> Distribution:
    if not data.complete.any():
        return Distribution([], _NO_PAPERS, _NO_PAPERS)
    flawed = data.flawed[:, columns].sum(axis=1)[data.complete]
    affected = flawed + data.underspecified[:, columns].sum(axis=1)[data.complete]
    histogram = np.bincount(flawed if flawed_only else affected)
    return Distribution(histogram.tolist(), float(affected.mean()), float(flawed.mean()))
