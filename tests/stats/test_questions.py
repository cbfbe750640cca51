"""The statistics of questions, scores and ordered scales, against other libraries on seeded random surveys."""

from dataclasses import replace

import krippendorff
import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

from surveyapp.errors import Refused
from surveyapp.stats.coefficients import interval_alpha, interval_alpha_of_pairs
from surveyapp.stats.contingency import compare_distributions
from surveyapp.stats.measurements import Bin, compare_ranks, histogram
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from tests.stats.answers import CHOICE, random_answers
from tests.stats.references import holm_by_statsmodels
from tests.stats.surveys import survey_of

seeded = pytest.mark.parametrize("seed", range(4))


def report_of(data, **view):
    return build_report(data, View(**view), resample=False)


def ends(estimate):
    return pytest.approx((estimate.low, estimate.high))


def kappa(first, second, labels, **options):
    return cohens_kappa(stats.contingency.crosstab(first, second, levels=(labels, labels)).count, **options).kappa


def alpha(first, second, level="nominal"):
    return krippendorff.alpha(np.array([first, second], dtype=float), level_of_measurement=level)


def numbers(texts):
    return np.array([np.nan if text == "not reported" else float(text) for text in texts])


def places(texts):
    return np.array([CHOICE.options.index(text) if text in CHOICE.options else 4 for text in texts])


@seeded
@pytest.mark.parametrize("of_all", [False, True])
def test_shares_and_tests_of_choices(seed, of_all):
    data, given = random_answers(seed)
    report = report_of(data, of_all=of_all)
    size, suites, _ = report.questions
    years = np.arange(60) % 3
    assert size.tests[0].test.p == pytest.approx(
        stats.chi2_contingency(stats.contingency.crosstab(years, places(given["size"][0])).count).pvalue
    )
    among = np.array([of_all or text is not None for text in given["suites"][0]])
    for at, option in enumerate(["A", "B", "C", "other: own"]):
        has = np.array([option in (text or "").split("; ") for text in given["suites"][0]])
        assert proportion_confint(has.sum(), among.sum(), method="wilson") == ends(suites.shares[at].rate)
        assert suites.groups[1].shares[at].rate.value == pytest.approx(has[among & (years == 1)].mean())
        table = stats.contingency.crosstab(years[among], has[among]).count
        assert suites.tests[at].test.p == pytest.approx(stats.chi2_contingency(table).pvalue)
    tests = [one.test for _, one in report.answer_tests]
    assert [test.p_holm for test in tests] == pytest.approx(holm_by_statsmodels([test.p for test in tests]))


@seeded
@pytest.mark.parametrize("years", [2, 3])
def test_numbers_and_scores(seed, years):
    data, given = random_answers(seed, years=years)
    report = report_of(data)
    cost, (care,) = report.questions[2], report.scores
    scores = np.array([np.mean(row[row != 3] == 0) if (row != 3).any() else np.nan for row in data.final])
    for found, values in ((cost.tests[0].test, numbers(given["cost"][0])), (care.test, scores)):
        groups = [values[at::years][~np.isnan(values[at::years])] for at in range(years)]
        exact = len(set(np.concatenate(groups))) == sum(map(len, groups))
        two = {"method": "exact" if exact else "asymptotic"}
        expected = stats.mannwhitneyu(*groups, **two) if years == 2 else stats.kruskal(*groups)
        assert (found.statistic, found.p) == pytest.approx(tuple(expected))
    reported = numbers([text for text in given["cost"][0] if text != "not reported"])
    assert (cost.lower_quartile, cost.median, cost.upper_quartile) == pytest.approx(
        stats.scoreatpercentile(reported, [25, 50, 75])
    )
    assert [each.papers for each in cost.histogram] == [
        sum(each.low <= value < each.high for value in reported) for each in cost.histogram
    ]
    assert sum(each.papers for each in cost.histogram) == cost.reported == len(reported)
    scores = scores[~np.isnan(scores)]
    assert tuple(stats.ttest_1samp(scores, 0).confidence_interval()) == ends(care.mean_interval)
    assert (care.papers, care.all_met) == (len(scores), (scores == 1).sum())


@seeded
def test_agreement_of_every_kind(seed):
    data, given = random_answers(seed)
    ordered = tuple(replace(each, ordered=True) for each in data.criteria)
    report = build_report(replace(data, criteria=ordered), View())
    size, suites, cost = report.questions
    first, second = map(places, given["size"])
    assert size.agreement.cohen_kappa == pytest.approx(kappa(first, second, range(5)))
    verdicts = report.criteria[0].agreement, data.first[:, 0], data.second[:, 0], 3
    for found, one, other, outside in ((size.agreement, first, second, 4), verdicts):
        kept = (one != outside) & (other != outside)
        assert found.ordered_pairs == kept.sum()
        assert found.weighted_kappa == pytest.approx(kappa(one[kept], other[kept], range(outside), wt="linear"))
        assert found.ordinal_alpha == pytest.approx(alpha(one[kept], other[kept], "ordinal"))
        assert found.ordinal_alpha_interval.low <= found.ordinal_alpha <= found.ordinal_alpha_interval.high

    sets = [[text for text in side if text] for side in given["suites"]]
    labels = sorted({*sets[0], *sets[1]})
    assert suites.agreement.cohen_kappa == pytest.approx(kappa(*sets, labels))
    assert suites.agreement.krippendorff_alpha == pytest.approx(
        alpha(*([labels.index(text) for text in side] for side in sets))
    )
    ticked = [["B" in text for text in side] for side in sets]
    assert suites.option_agreement[1].agreement.cohen_kappa == pytest.approx(kappa(*ticked, [False, True]))

    one, other = map(numbers, given["cost"])
    assert cost.agreement.interval_alpha == pytest.approx(alpha(one, other, "interval"))
    assert cost.agreement.observed == pytest.approx(
        np.mean((abs(one - other) < 0.51) | (np.isnan(one) & np.isnan(other)))
    )


@seeded
def test_interval_alpha_with_gaps_and_with_resampled_pairs(seed):
    rng = np.random.default_rng(seed)
    given = np.where(rng.random((4, 12)) < 0.3, np.nan, rng.integers(20, size=(4, 12)) + np.arange(12) * 3)
    units = [unit[~np.isnan(unit)] for unit in given.T]
    assert interval_alpha(units) == pytest.approx(krippendorff.alpha(given, level_of_measurement="interval"))
    pairs, weights = rng.integers(20, size=(9, 2)) + 1e6, rng.integers(4, size=9)
    (found,) = interval_alpha_of_pairs(pairs, weights[None].astype(np.float32))
    assert found == pytest.approx(alpha(*np.repeat(pairs, weights, axis=0).T, "interval"))


def test_the_monte_carlo_p_of_a_larger_table():
    table = [[4, 0, 1], [1, 3, 0], [0, 2, 3]]
    method = stats.MonteCarloMethod(n_resamples=20_000, rng=1)
    expected = stats.chi2_contingency(table, correction=False, method=method).pvalue
    assert compare_distributions(table).p_monte_carlo == pytest.approx(expected, abs=0.006)


def test_numbers_without_spread_have_no_test_and_one_bin():
    assert "same value" in compare_ranks([np.ones(3), np.ones(2)]).reason
    assert "Only one number" in interval_alpha([[2, 2], [2, 2]]).reason
    assert [each.papers for each in histogram(np.zeros(4))] == [4]
    assert Bin(0.3, 0.4, 1) in histogram(np.array([0.1, 0.1, 0.1, 0.3, 0.45]))


def test_met_and_the_denominator_change_what_a_rate_counts():
    data = survey_of(*((label, {}) for label in "ccfunn"))

    def rate(**view):
        return report_of(data, **view).criteria[0].overall.rate.value

    assert [rate(), rate(flawed_only=True), rate(met=True)] == [2 / 4, 1 / 4, 2 / 4]
    assert [rate(of_all=True, flawed_only=True), rate(of_all=True, met=True)] == [1 / 6, 2 / 6]
    asked, of_all = (report_of(data, of_all=of_all).criteria[0].distribution for of_all in (False, True))
    assert [each.rate.value for each in asked.shares] == [2 / 4, 1 / 4, 1 / 4]
    assert [each.rate.value for each in of_all.shares] == [2 / 6, 1 / 6, 1 / 6, 2 / 6]


@seeded
def test_grouping_by_an_answer_is_a_cross_tabulation(seed):
    data, given = random_answers(seed)
    report = report_of(data, by="answer:SIZE")
    applicable = data.final[:, 0] != 3
    table = stats.contingency.crosstab(places(given["size"][0])[applicable], data.final[applicable, 0] > 0).count
    assert [total.group for total in report.totals] == ["S", "M", "L", "XL", "other"]
    assert report.criteria[0].test.p == pytest.approx(stats.chi2_contingency(table).pvalue)
    assert "grouped by this criterion" in report.questions[0].tests[0].test.reason
    by_verdict = report_of(data, by="answer:C0")
    assert [total.known for total in by_verdict.totals if total.group == "N/A"] == [False]
    assert not by_verdict.criteria[0].test


@seeded
def test_each_of_several_choices_is_tested_against_its_absence(seed):
    data, given = random_answers(seed)
    report = report_of(data, by="answer:suites")
    assert (report.totals[-1].group, report.totals[-1].known, bool(report.criteria[0].test)) == (
        "(not asked)",
        False,
        False,
    )
    (found,) = (each for each in report.option_tests if (each.option, each.code) == ("B", "C1"))
    rows = [at for at, text in enumerate(given["suites"][0]) if text and data.final[at, 1] != 3]
    table = stats.contingency.crosstab(["B" in given["suites"][0][at] for at in rows], data.final[rows, 1] > 0).count
    assert found.test.p_fisher == pytest.approx(stats.fisher_exact(table).pvalue)
    assert found.with_option.value == pytest.approx(table[1, 1] / table[1].sum())
    tests = [each.test for each in report.option_tests if each.test]
    assert [test.p_holm for test in tests] == pytest.approx(holm_by_statsmodels([test.p for test in tests]))


def test_filters_by_answer_join_values_with_or_and_criteria_with_and():
    data, given = random_answers(0)
    report = report_of(data, filters={"answer:size": ("m", "S"), "answer:Suites": ("b",)})
    both = zip(given["size"][0], given["suites"][0], strict=True)
    assert report.papers == sum(size in ("S", "M") and "B" in suites for size, suites in both) > 0
    assert report.filters == {"answer:size": ["S", "M"], "answer:suites": ["B"]}
    assert report_of(data, filters={"answer:suites": ("not asked",)}).papers == given["suites"][0].count(None)
    with pytest.raises(Refused, match=r"“XXL” is not an answer to size\. Choose from: S, M, L, XL, other"):
        report_of(data, filters={"answer:size": ("XXL",)})
    with pytest.raises(Refused, match="No choice or verdict has the code “cost”"):
        report_of(data, by="answer:cost")
