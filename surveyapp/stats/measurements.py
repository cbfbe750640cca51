"""Summaries and tests of numbers. NaN stands for a paper without one."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor, log2, log10

import numpy as np

from surveyapp.stats.contingency import RankTest
from surveyapp.stats.data import Numbers
from surveyapp.stats.undefined import Undefined

MOST_FOR_EXACT = 50  # papers in each group of an exact Mann-Whitney test
NONE_REPORTED = Undefined("No paper here reports a number.")


@dataclass(frozen=True)
class Summary:
    reported: int
    median: float | Undefined = NONE_REPORTED
    mean: float | Undefined = NONE_REPORTED
    lower_quartile: float | Undefined = NONE_REPORTED
    upper_quartile: float | Undefined = NONE_REPORTED
    minimum: float | Undefined = NONE_REPORTED
    maximum: float | Undefined = NONE_REPORTED


@dataclass(frozen=True)
class Bin:
    """The papers whose number is at least `low` and below `high`. An end that is None is open."""

    low: float | None
    high: float | None
    papers: int


def present(numbers: Numbers) -> Numbers:
    return np.asarray(numbers[~np.isnan(numbers)])


def summarize(numbers: Numbers) -> Summary:
    if not (numbers := present(numbers)).size:
        return Summary(0)
    least, lower, median, upper, most = np.quantile(numbers, [0, 0.25, 0.5, 0.75, 1]).tolist()
    return Summary(len(numbers), median, float(numbers.mean()), lower, upper, least, most)


def histogram(numbers: Numbers) -> list[Bin]:
    """Bins of one round width: 1, 2 or 5 times a power of ten, the least that Sturges' rule allows."""
    if not (numbers := present(numbers)).size:
        return []
    least, most = float(numbers.min()), float(numbers.max())
    rough = (most - least or abs(most) or 1) / ceil(log2(len(numbers)) + 1)
    power = Decimal(10) ** floor(log10(rough))
    width = next(step * power for step in (1, 2, 5, 10) if float(step * power) >= rough)
    # In decimals, so that 0.3 falls into the bin that starts at 0.3.
    distinct, times = np.unique(numbers, return_counts=True)
    places = [floor(Decimal(repr(number)) / width) for number in distinct.tolist()]
    first = places[0]
    papers = np.bincount(np.repeat([place - first for place in places], times)).tolist()
    return [Bin(float(at * width), float((at + 1) * width), count) for at, count in enumerate(papers, first)]


def compare_ranks(groups: Sequence[Numbers]) -> RankTest | Undefined:
    """Mann-Whitney for two groups that have numbers, and Kruskal-Wallis for more."""
    from scipy.stats import kruskal, mannwhitneyu

    groups = [numbers for numbers in map(present, groups) if numbers.size]
    if len(groups) < 2:
        return Undefined("Fewer than two groups have papers with a value.")
    pooled = np.concatenate(groups)
    if (distinct := len(np.unique(pooled))) == 1:
        return Undefined("Every paper has the same value, so there is nothing to compare.")
    if len(groups) > 2:
        found = kruskal(*groups)
        return RankTest("kruskal-wallis", float(found.statistic), float(found.pvalue))
    exact = distinct == len(pooled) and max(map(len, groups)) <= MOST_FOR_EXACT
    two = mannwhitneyu(groups[0], groups[1], method="exact" if exact else "asymptotic")
    return RankTest("mann-whitney", float(two.statistic), float(two.pvalue))
