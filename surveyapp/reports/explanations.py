"""What the tests and the agreement of one criterion show and do not show, in plain sentences."""

from surveyapp.reports.numbers import decimal, p_equals, percent, points
from surveyapp.reports.question_findings import contrast, slope
from surveyapp.stats import by_answer
from surveyapp.stats.agreement import Agreement
from surveyapp.stats.contingency import (
    ALPHA,
    SMALL_EXPECTED,
    AnyTest,
    PairedTest,
    RateTest,
    TrendTest,
    is_rough,
    is_significant,
)
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.undefined import Undefined
from surveyapp.text import plural

NO_EVIDENCE = "That is not evidence of none"


def explain(each: CriterionResult, by: str) -> list[str]:
    """What one criterion's tests show, what they do not, and why they were chosen."""
    sentences = (
        _what_the_test_shows(each, by_answer.in_words(by)),
        _why_this_test(each.test),
        _what_the_trend_shows(each),
    )
    return [sentence for sentence in sentences if sentence]


def agreement_on(each: CriterionResult) -> list[str]:
    if isinstance(found := each.agreement, Undefined):
        return [found.reason]
    sentences = [wording_advice(found)]
    if isinstance(found.cohen_kappa, Undefined):
        sentences.append(found.cohen_kappa.reason)
    elif found.weak:
        sentences.append("That is low: the wording of this criterion may need work.")
    return sentences


def wording_advice(found: Agreement) -> str:
    """How far reviewers agreed on one criterion, and which two labels its wording must part."""
    text = f"Reviewers agreed on {percent(found.observed)} of {plural(found.pairs, 'paper')}"
    text += "." if isinstance(found.krippendorff_alpha, Undefined) else f" (α = {decimal(found.krippendorff_alpha)})."
    if found.commonest_mix_up:
        one, other, times = found.commonest_mix_up
        text += f" The commonest split was “{one}” against “{other}” ({plural(times, 'paper')})."
    return text


def weak_criteria(report: Report) -> list[tuple[CriterionResult, Agreement]]:
    return [(each, each.agreement) for each in report.criteria if each.agreement and each.agreement.weak]


def rate_contrast(each: CriterionResult) -> str:
    if isinstance(each.test, PairedTest):
        return f"fixed in {plural(each.test.fixed, 'paper')}, introduced in {each.test.introduced:,}"
    rates = [(count.rate.value, count.group) for count in each.counts if count.known and count.rate]
    return contrast([(rate, percent(rate), group) for rate, group in rates])


def holm_p(test: AnyTest) -> str:
    return p_equals(test.p if isinstance(test.p_holm, Undefined) else test.p_holm)


def _why_this_test(test: RateTest | PairedTest | Undefined) -> str:
    if isinstance(test, Undefined):
        return f"There is no test. {test.reason}"
    if isinstance(test, PairedTest):
        return "McNemar's exact test, because both groups are the same papers."
    least = f"the smallest expected count is {decimal(test.min_expected, 1 if test.min_expected < 4.9 else 2)}"
    if test.method == "yates":
        return f"Chi-square with Yates' correction, because {least}, below {SMALL_EXPECTED}."
    if not test.small_counts:
        return f"Chi-square, because {least}, so none is below {SMALL_EXPECTED}."
    rough = f"Chi-square, because there are {test.df + 1} groups. Its p is rough: {least}, below {SMALL_EXPECTED}."
    if isinstance(test.p_monte_carlo, Undefined):
        return rough
    return f"{rough} A Monte Carlo test, which needs no large counts, gives {p_equals(test.p_monte_carlo)}."


def _what_the_test_shows(each: CriterionResult, by: str) -> str:
    if not (test := each.test):
        return ""
    if is_significant(test):
        differs = f"The share of {each.rate_of} differs by {by}"
        return f"{differs}: {rate_contrast(each)} ({_both_p(test)}). The test does not say why."
    if test.p < ALPHA:
        doubt = "among this many tests, and with counts this small," if is_rough(test) else "among this many tests"
        return f"Not significant: alone the difference would pass, but {doubt} it may be chance ({_both_p(test)})."
    room = ""
    if each.difference:
        room = f": the data fit anything from {points(each.difference.low)} to {points(each.difference.high)} points"
    return f"No significant difference ({p_equals(test.p)}). {NO_EVIDENCE}{room}."


def _what_the_trend_shows(each: CriterionResult) -> str:
    if not (trend := each.trend):
        return ""
    if is_significant(trend):
        change = f"The share of {each.rate_of} {slope(trend)} ({_both_p(trend)})"
        return f"{change}. The test shows neither an even change nor its cause."
    return f"No significant trend ({_both_p(trend)}). {NO_EVIDENCE}, and the test misses a rise that later falls."


def _both_p(test: RateTest | PairedTest | TrendTest) -> str:
    checked = getattr(test, "p_holm_monte_carlo", None)
    sampled = f"; by Monte Carlo, Holm's {p_equals(checked)}" if isinstance(checked, float) else ""
    return f"{p_equals(test.p)}, Holm's {holm_p(test)}{sampled}"
