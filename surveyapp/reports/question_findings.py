"""What the answers to questions and the scores show, in sentences that name what they count."""

from surveyapp.reports.numbers import amount, decimal, percent, percent_range
from surveyapp.stats.questions import ChoiceResult, NumberResult
from surveyapp.stats.report import Report
from surveyapp.stats.scores import ScoreResult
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


def mean_score(each: ScoreResult) -> str:
    if isinstance(each.mean, Undefined):
        return ""
    ends = each.mean_interval
    interval = f" (95% interval {decimal(ends.low)} to {decimal(ends.high)})" if ends else ""
    return (
        f"“{each.name}” has a mean of {decimal(each.mean)}{interval} over {plural(each.papers, 'paper')}, "
        f"of which {plural(each.all_met, 'meets', 'meet')} all its criteria"
    )
