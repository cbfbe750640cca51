from itertools import product
from math import comb, prod, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

from surveyapp.stats.contingency import (
    Tally,
    chi_square,
    cochran_armitage,
    compare_rates,
    holm,
    is_significant,
    mcnemar,
    monte_carlo_p,
    with_holm,
)
from surveyapp.stats.intervals import newcombe, wilson
from surveyapp.stats.undefined import Undefined
from tests.stats.references import holm_by_statsmodels

tallies = st.integers(1, 60).flatmap(lambda total: st.builds(Tally, st.integers(0, total), st.just(total)))


def table_of(groups):
    return np.array([[hits, total - hits] for hits, total in groups])


@given(tallies)
def test_wilson_matches_statsmodels(tally):
    rate = wilson(*tally)
    assert (rate.low, rate.high) == approx(proportion.proportion_confint(*tally, method="wilson"), abs=1e-12)
    assert 0 <= rate.low <= rate.value <= rate.high <= 1


@given(tallies, tallies)
def test_newcombe_matches_statsmodels(before, after):
    difference = newcombe(wilson(*before), wilson(*after))
    expected = proportion.confint_proportions_2indep(*after, *before, method="newcomb")
    assert (difference.low, difference.high) == approx(expected, abs=1e-9)


@given(st.lists(tallies, min_size=2, max_size=6))
def test_rate_comparison_matches_scipy(groups):
    table, test = table_of(groups), compare_rates([Tally(0, 0), *groups], resample=False)
    if not table.sum(axis=0).all():
        assert "nothing to compare" in test.reason
        return
    plain, yates = stats.chi2_contingency(table, correction=False), stats.chi2_contingency(table)
    assert (test.chi_square, test.df, test.p_chi_square) == approx((plain.statistic, plain.dof, plain.pvalue))
    assert test.min_expected == approx(plain.expected_freq.min())
    corrected = len(groups) == 2 and plain.expected_freq.min() < 5
    assert (test.method, test.p) == (
        ("yates", approx(yates.pvalue)) if corrected else ("chi-square", approx(plain.pvalue))
    )
    if len(groups) == 2:
        assert (test.p_yates, test.p_fisher) == approx((yates.pvalue, stats.fisher_exact(table).pvalue))


def test_an_expected_count_of_exactly_five_needs_no_correction():
    assert compare_rates([Tally(3, 10), Tally(7, 10)]).method == "chi-square"


def test_chi_square_of_a_wide_table_ignores_empty_rows_and_columns():
    expected = stats.chi2_contingency([[5, 9, 2], [7, 1, 8], [3, 3, 3]])
    assert chi_square([[5, 0, 9, 2], [0, 0, 0, 0], [7, 0, 1, 8], [3, 0, 3, 3]]).p == approx(expected.pvalue)
    assert isinstance(chi_square([]), Undefined)


@pytest.mark.parametrize("groups", [[(1, 4), (3, 4), (4, 4)], [(0, 3), (2, 5), (5, 6), (1, 2)], [(1, 3)] * 3])
def test_monte_carlo_is_near_the_exact_p_and_repeats(groups):
    hits, totals = zip(*groups, strict=True)

    def statistic(drawn):
        return stats.chi2_contingency(table_of(zip(drawn, totals, strict=True))).statistic

    tables = [drawn for drawn in product(*(range(total + 1) for total in totals)) if sum(drawn) == sum(hits)]
    ways = sum(prod(map(comb, totals, drawn)) for drawn in tables if statistic(drawn) >= statistic(hits) - 1e-9)
    groups = [Tally(*group) for group in groups]
    assert monte_carlo_p(groups) == approx(ways / comb(sum(totals), sum(hits)), abs=0.015)
    assert compare_rates(groups).p_monte_carlo == monte_carlo_p(groups)


@given(st.lists(tallies, min_size=3, max_size=6))
def test_trend_matches_statsmodels_with_uneven_years(groups):
    years = np.array([2001, 2002, 2005, 2010, 2011, 2020][: len(groups)])
    table, trend = table_of(groups), cochran_armitage(groups, list(years))
    if not table.sum(axis=0).all():
        assert isinstance(trend, Undefined)
        return
    oracle = contingency_tables.Table(table, shift_zeros=False).test_ordinal_association(years, np.array([1, 0]))
    # statsmodels divides the variance by n - 1, and Armitage by n.
    z = oracle.zscore * sqrt(table.sum() / (table.sum() - 1))
    assert (trend.z, trend.p) == approx((z, 2 * stats.norm.sf(abs(z))), abs=1e-7)


@given(st.integers(0, 40), st.integers(1, 40))
def test_mcnemar_matches_statsmodels(fixed, introduced):
    assert mcnemar(fixed, introduced).p == approx(contingency_tables.mcnemar([[3, fixed], [introduced, 9]]).pvalue)


@settings(max_examples=10)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=25))
def test_holm_matches_statsmodels(p_values):
    assert holm(p_values) == approx(holm_by_statsmodels(p_values))


def test_only_defined_tests_are_adjusted_and_only_survivors_are_significant():
    strong, missing, weak, null = with_holm([mcnemar(10, 0), mcnemar(0, 0), mcnemar(6, 0), mcnemar(1, 1)])
    assert strong.p_holm == approx(3 * strong.p)
    assert weak.p < 0.05
    assert [is_significant(test) for test in (strong, missing, weak, null)] == [True, False, False, False]
