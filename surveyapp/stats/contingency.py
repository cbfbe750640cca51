"""Tests on tables of counts. SciPy is slow to import, so each function imports it when it is needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import erfc, sqrt
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surveyapp.stats.undefined import Undefined

ALPHA = 0.05
SMALL_EXPECTED = 5
SEED = 0
MONTE_CARLO_TABLES = 9_999
_KEPT_P_VALUES = 1_000  # they are slow to draw, and most changes to a survey leave their tables as they were

NOT_ADJUSTED = Undefined("This test stands alone, so there is nothing to adjust for.")
NOT_RESAMPLED = Undefined("Resampling was not asked for.")
DEFERRED = Undefined("It is still being drawn.")
BELOW_ALPHA = Undefined(f"It is below {ALPHA}. Its value would take more resampling than was asked for.")
_NOT_NEEDED = Undefined("A Monte Carlo p is needed only for three or more groups with small counts.")
_TWO_GROUPS_ONLY = Undefined("Defined for two groups only.")
_NONE_FLAWED = Undefined("No applicable paper has this flaw, so there is nothing to compare.")
_ALL_FLAWED = Undefined("Every applicable paper has this flaw, so there is nothing to compare.")
_ALL_ALIKE = Undefined("All papers are alike in this, so there is nothing to compare.")


class Tally(NamedTuple):
    """How many of one group's applicable pairs have the flaw."""

    hits: int
    total: int


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: int
    p: float
    min_expected: float


@dataclass(frozen=True)
class RateTest:
    """Whether a rate differs between independent groups. `p` is the p-value of `method`."""

    method: Literal["chi-square", "yates"]
    p: float
    chi_square: float
    df: int
    min_expected: float
    small_counts: bool
    p_chi_square: float
    p_yates: float | Undefined
    p_fisher: float | Undefined
    p_monte_carlo: float | Undefined
    p_holm: float | Undefined = NOT_ADJUSTED
    p_holm_monte_carlo: float | Undefined = _NOT_NEEDED


@dataclass(frozen=True)
class PairedTest:
    """Whether a rate differs between two versions of the same papers."""

    fixed: int
    introduced: int
    p: float
    p_holm: float | Undefined = NOT_ADJUSTED
    method: Literal["mcnemar"] = "mcnemar"


@dataclass(frozen=True)
class TrendTest:
    """Whether a rate rises or falls with a score. `slope` is the least-squares change in rate per unit of score."""

    z: float
    slope: float
    p: float
    small_counts: bool
    p_monte_carlo: float | Undefined
    p_holm: float | Undefined = NOT_ADJUSTED
    p_holm_monte_carlo: float | Undefined = _NOT_NEEDED


@dataclass(frozen=True)
class RankTest:
    """Whether numbers tend to be larger in some groups. `statistic` is the first group's U, or H."""

    method: Literal["mann-whitney", "kruskal-wallis"]
    statistic: float
    p: float
    p_holm: float | Undefined = NOT_ADJUSTED


AnyTest = RateTest | PairedTest | TrendTest | RankTest
Test = TypeVar("Test", bound=AnyTest)


def chi_square(table: ArrayLike, *, yates: bool = False) -> ChiSquare | Undefined:
    """Pearson's test of independence on an r x c table, without its empty rows and columns.

    Yates' correction applies to a 2 x 2 table only, and never moves a count past its expected value.
    """
    from scipy.special import chdtrc

    counts = np.atleast_2d(np.asarray(table, dtype=float))
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return Undefined("The table needs two rows and two columns that are not empty.")
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    gaps = np.abs(counts - expected)
    if yates and df == 1:
        gaps = np.maximum(gaps - 0.5, 0)
    statistic = float((gaps**2 / expected).sum())
    return ChiSquare(statistic, df, float(chdtrc(df, statistic)), float(expected.min()))


def compare_rates(groups: Sequence[Tally], *, resample: bool = True) -> RateTest | Undefined:
    """Test the groups that have applicable pairs. Two groups with a small expected count get Yates' correction."""
    groups = [group for group in groups if group.total]
    if (reason := _untestable(groups)) is not None:
        return reason
    table = [[hits, total - hits] for hits, total in groups]
    plain, corrected = chi_square(table), chi_square(table, yates=True)
    assert plain
    assert corrected
    two, small = len(groups) == 2, plain.min_expected < SMALL_EXPECTED
    monte_carlo: float | Undefined = _NOT_NEEDED
    if small and not two:
        monte_carlo = monte_carlo_p(groups) if resample else NOT_RESAMPLED
    return RateTest(
        method="yates" if two and small else "chi-square",
        p=corrected.p if two and small else plain.p,
        chi_square=plain.statistic,
        df=plain.df,
        min_expected=plain.min_expected,
        small_counts=small,
        p_chi_square=plain.p,
        p_yates=corrected.p if two else _TWO_GROUPS_ONLY,
        p_fisher=_fisher_p(table) if two else _TWO_GROUPS_ONLY,
        p_monte_carlo=monte_carlo,
    )


def compare_distributions(table: Sequence[Sequence[int]], *, resample: bool = True) -> RateTest | Undefined:
    """Test a row of counts for each group. With two answers in use, it is `compare_rates`."""
    if len(rows := [row for row in table if any(row)]) < 2:
        return Undefined("Fewer than two groups have papers that were asked.")
    counts = np.array(rows)
    counts = counts[:, counts.any(axis=0)]
    if not (plain := chi_square(counts)):
        return _ALL_ALIKE
    if counts.shape[1] == 2:
        return compare_rates([Tally(hits, hits + others) for hits, others in counts.tolist()], resample=resample)
    small = plain.min_expected < SMALL_EXPECTED
    monte_carlo: float | Undefined = _NOT_NEEDED
    if small:
        monte_carlo = _monte_carlo_p_of_table(tuple(map(tuple, counts.tolist()))) if resample else NOT_RESAMPLED
    only = Undefined("Defined for two groups and two answers only.")
    return RateTest(
        "chi-square", plain.p, plain.statistic, plain.df, plain.min_expected, small, plain.p, only, only, monte_carlo
    )


@lru_cache(maxsize=_KEPT_P_VALUES)
def _monte_carlo_p_of_table(table: tuple[tuple[int, ...], ...]) -> float:
    from scipy.stats import random_table

    counts = np.array(table)
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    margins, tables = np.outer(rows, columns), random_table(rows, columns, seed=SEED)
    observed, batches = (counts**2 / margins).sum(), 11  # in batches, to bound the memory that a large table takes
    extreme = sum(
        int(((tables.rvs(MONTE_CARLO_TABLES // batches) ** 2 / margins).sum(axis=(1, 2)) >= observed - 1e-12).sum())
        for _ in range(batches)
    )
    return (extreme + 1) / (MONTE_CARLO_TABLES + 1)


def monte_carlo_p(groups: Sequence[Tally]) -> float:
    """The share of seeded random tables with the same margins whose chi-square is at least the observed one."""
    return _monte_carlo_p(tuple(groups))


@lru_cache(maxsize=_KEPT_P_VALUES)
def _monte_carlo_p(groups: tuple[Tally, ...]) -> float:
    totals = np.array([group.total for group in groups])
    return _share_as_extreme(groups, lambda hits: (hits**2 / totals).sum(axis=-1))  # chi-square rises with this sum


def cochran_armitage(
    groups: Sequence[Tally], scores: Sequence[float], *, resample: bool = True
) -> TrendTest | Undefined:
    """The two-sided trend test over groups with distinct scores."""
    if sum(1 for group in groups if group.total) < 3:
        return Undefined("A trend needs three or more years with applicable papers.")
    if (reason := _untestable(groups)) is not None:
        return reason
    hits, totals = np.array(groups).T
    rate = hits.sum() / totals.sum()
    centred = np.asarray(scores) - np.average(scores, weights=totals)
    covariation, spread = float(hits @ centred), float(totals @ centred**2)
    z = covariation / sqrt(rate * (1 - rate) * spread)
    rarer = min(hits.sum(), totals.sum() - hits.sum())
    small = bool(totals[totals > 0].min() * rarer < SMALL_EXPECTED * totals.sum())
    monte_carlo: float | Undefined = _NOT_NEEDED
    if small:
        monte_carlo = _share_as_extreme(groups, lambda drawn: np.abs(drawn @ centred)) if resample else NOT_RESAMPLED
    return TrendTest(z, covariation / spread, erfc(abs(z) / sqrt(2)), small, monte_carlo)


def mcnemar(fixed: int, introduced: int) -> PairedTest | Undefined:
    """McNemar's exact test, from the papers that lost a flaw and those that gained it."""
    from scipy.special import bdtr

    if fixed + introduced == 0:
        return Undefined("No paper changed between its versions.")
    return PairedTest(fixed, introduced, min(1.0, 2 * float(bdtr(min(fixed, introduced), fixed + introduced, 0.5))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def with_holm(tests: Sequence[Test | Undefined]) -> list[Test | Undefined]:
    """The same tests, adjusted over those that are defined: once as they are, once with their Monte Carlo p-values."""
    defined = [test for test in tests if not isinstance(test, Undefined)]
    sampled = [getattr(test, "p_monte_carlo", None) for test in defined]
    plain = holm([test.p for test in defined])
    checked = holm([p if isinstance(p, float) else test.p for test, p in zip(defined, sampled, strict=True)])
    changes: Iterator[dict[str, Any]] = (
        {"p_holm": p_holm} | ({"p_holm_monte_carlo": p_checked} if isinstance(p, float) else {})
        for p_holm, p_checked, p in zip(plain, checked, sampled, strict=True)
    )
    return [test if isinstance(test, Undefined) else replace(test, **next(changes)) for test in tests]


def of_no_flaw(test: Test | Undefined) -> Test | Undefined:
    """For a rate that counts something else: the same test, with a reason that does not speak of a flaw."""
    return _ALL_ALIKE if test in (_NONE_FLAWED, _ALL_FLAWED) else test


def is_significant(test: AnyTest | Undefined) -> bool:
    """Whether it survives Holm's adjustment. With small counts, its Monte Carlo p must survive too."""
    return _below_alpha(test, "p_holm") and (not is_rough(test) or _below_alpha(test, "p_holm_monte_carlo"))


def rests_on_draws(test: AnyTest | Undefined) -> bool:
    """Whether only its Monte Carlo p can still keep it from being significant."""
    return is_rough(test) and _below_alpha(test, "p_holm")


def is_rough(test: AnyTest | Undefined) -> bool:
    """Whether `p` rests on small counts that nothing corrects for."""
    if isinstance(test, RateTest):
        return test.small_counts and test.df > 1
    return isinstance(test, TrendTest) and test.small_counts


def _below_alpha(test: object, field: str) -> bool:
    p = getattr(test, field, None)
    return p == BELOW_ALPHA or (isinstance(p, float) and p < ALPHA)


def _share_as_extreme(groups: Sequence[Tally], statistic: Callable[[NDArray[np.int64]], Any]) -> float:
    hits, totals = np.array(groups).T
    drawn = np.random.default_rng(SEED).multivariate_hypergeometric(totals, int(hits.sum()), size=MONTE_CARLO_TABLES)
    extreme = statistic(drawn) >= statistic(hits) - 1e-8  # rounding must not break a tie
    return (int(extreme.sum()) + 1) / (MONTE_CARLO_TABLES + 1)


def _untestable(groups: Sequence[Tally]) -> Undefined | None:
    if len(groups) < 2:
        return Undefined("Fewer than two groups have applicable papers.")
    if not any(group.hits for group in groups):
        return _NONE_FLAWED
    if all(group.hits == group.total for group in groups):
        return _ALL_FLAWED
    return None


def _fisher_p(table: list[list[int]]) -> float:
    from scipy.stats import fisher_exact

    return float(fisher_exact(table).pvalue)
