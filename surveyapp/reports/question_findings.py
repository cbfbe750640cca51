"""What the answers to questions and the scores show, in sentences that name what they count."""

from collections.abc import Sequence

from surveyapp.reports.numbers import amount, decimal, percent, percent_range
from surveyapp.stats.contingency import RankTest, RateTest, TrendTest
from surveyapp.stats.option_tests import OptionTest, Side
from surveyapp.stats.questions import ChoiceResult, NumberResult
from surveyapp.stats.report import Report
from surveyapp.stats.scores import ScoreResult
from surveyapp.stats.subjects import AnswerTest
from surveyapp.stats.undefined import Undefined
from surveyapp.text import plural


def commonest_answer(report: Report, each: ChoiceResult) -> str:
    top = max(each.shares, key=lambda one: one.papers, default=None)
    if top is None or not top.papers or not top.rate:
        return ""
    papers = plural(each.denominator, "paper") + ("" if report.of_all or each.asked == each.papers else " asked")
    return (
        f"“{each.name}” ({each.code}) is “{top.name}” for {top.papers:,} of {papers} "
        f"({percent(top.rate.value)}, 95% interval {percent_range(top.rate)})"
    )


def typical_number(each: NumberResult) -> str:
    if isinstance(each.mean, Undefined):
        return ""
    typical = f"mean {amount(each.mean, each.unit)}"
    lower, median, upper = each.lower_quartile, each.median, each.upper_quartile
    if isinstance(lower, float) and isinstance(median, float) and isinstance(upper, float):
        typical = f"median {amount(median, each.unit)} (quartiles {amount(lower)} to {amount(upper)}), {typical}"
    papers = f"{each.reported:,} of {plural(each.asked, 'paper')} asked"
    return f"“{each.name}” ({each.code}) is reported by {papers}: {typical}"


def contrast(values: Sequence[tuple[float, str, str]]) -> str:
    """From each group's value, that value as text, and the group's name."""
    if len(values) == 2:
        return " against ".join(f"{text} in {group}" for _, text, group in values)
    (_, low, lowest), (_, high, highest) = min(values), max(values)
    return f"as high as {high} in {highest}, as low as {low} in {lowest}"


def slope(trend: TrendTest) -> str:
    return f"{'rises' if trend.slope > 0 else 'falls'} by about {decimal(abs(trend.slope) * 100, 1)} points a year"


def share_of(report: Report, each: ChoiceResult | NumberResult, answer: str) -> str:
    papers = "all papers" if report.of_all else "papers asked"
    return f"“{each.name}” ({each.code}): the share of {papers} with the answer “{answer}”"


def differences(report: Report) -> list[tuple[RateTest | RankTest, str]]:
    """Each test of a question or a score between the groups, and what it compared."""
    found = [(one.test, _how_it_differs(report, each, one)) for each, one in report.answer_tests if one.test]
    for score in report.scores:
        if score.test:
            means = [(each.mean, each.group) for each in score.groups if each.known]
            values = [(mean, decimal(mean), group) for mean, group in means if isinstance(mean, float)]
            found.append((score.test, f"“{score.name}”: the mean score is {contrast(values)}"))
    return found


def option_difference(each: OptionTest) -> str:
    def text(side: Side) -> str:
        assert not isinstance(side.value, Undefined)
        return percent(side.value) if each.is_rate else amount(side.value)

    if isinstance(each.with_option.value, Undefined):
        return f"The answers to {each.code} differ between papers with and without “{each.option}”"
    what = f"{each.code}: the share “{each.answer}”" if each.is_rate else f"{each.code or each.answer}: the median"
    return f"{what} is {text(each.with_option)} with “{each.option}”, and {text(each.without_option)} without it"


def _how_it_differs(report: Report, each: ChoiceResult | NumberResult, tested: AnswerTest) -> str:
    if isinstance(each, NumberResult):
        medians = [(group.median, group.group) for group in each.groups if group.known]
        values = [(median, amount(median, each.unit), name) for median, name in medians if isinstance(median, float)]
        return f"“{each.name}” ({each.code}): " + (
            f"the median is {contrast(values)}" if values else "the numbers differ"
        )
    groups = [group for group in each.groups if group.known and group.denominator]

    def rates(at: int) -> list[tuple[float, str, str]]:
        shares = [(group.shares[at].papers / group.denominator, group.group) for group in groups]
        return [(share, percent(share), name) for share, name in shares]

    places = [at for at, one in enumerate(each.shares) if tested.answer in ("", one.answer)]
    widest = max(places, key=lambda at: max(rates(at))[0] - min(rates(at))[0])
    return f"{share_of(report, each, each.shares[widest].name)} is {contrast(rates(widest))}"


def mean_score(each: ScoreResult) -> str:
    if isinstance(each.mean, Undefined):
        return ""
    ends = each.mean_interval
    interval = f" (95% interval {decimal(ends.low)} to {decimal(ends.high)})" if ends else ""
    return (
        f"“{each.name}” has a mean of {decimal(each.mean)}{interval} over {plural(each.papers, 'paper')}, "
        f"of which {plural(each.all_met, 'meets', 'meet')} all its criteria"
    )
