"""The figures of a report, by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from surveyapp.reports import histograms, question_figures, rate_figures
from surveyapp.reports.drawing import render_sketch
from surveyapp.reports.sketch import Sketch
from surveyapp.stats.report import Report


@dataclass(frozen=True)
class Chart:
    title: str
    table: str  # the key of the table that holds its numbers
    sketch: Callable[[Report], Sketch]
    applies: Callable[[Report], object]
    title_if_met: str = ""

    def title_for(self, report: Report) -> str:
        return self.title_if_met if report.met and self.title_if_met else self.title


def _needing_verdicts(chart: Chart) -> Chart:
    return replace(chart, applies=lambda report: report.criteria and chart.applies(report))


_OF_VERDICTS = {
    "histogram": Chart("Flaws per paper", "histogram", histograms.flaws, lambda report: report.per_paper.papers),
    "histogram-high-impact": Chart(
        "High-impact flaws per paper",
        "histogram",
        partial(histograms.flaws, high_impact=True),
        lambda report: report.per_paper.papers and report.per_paper.high_impact,
    ),
    "prevalence": Chart(
        "Prevalence of each flaw",
        "prevalence",
        rate_figures.prevalence,
        lambda report: report.papers,
        "How often each criterion is met",
    ),
    "totals": Chart(
        "Rate over all criteria", "totals", rate_figures.overall_rates, lambda report: len(report.totals) > 1
    ),
    "rates": Chart(
        "Rate of each flaw",
        "rates",
        rate_figures.rates,
        lambda report: len(report.totals) > 1,
        "Rate at which each criterion is met",
    ),
    "distribution": Chart("Share of each label", "distribution", question_figures.labels, lambda report: report.papers),
    "what-if": Chart(
        "Flaws per paper, if fixed",
        "histogram",
        histograms.flaws_if_fixed,
        lambda report: report.per_paper.papers and report.what_if.fixed,
    ),
    "what-if-high-impact": Chart(
        "High-impact flaws per paper, if fixed",
        "histogram",
        partial(histograms.flaws_if_fixed, high_impact=True),
        lambda report: report.per_paper.papers and report.what_if.fixed and report.per_paper.high_impact,
    ),
}


FIGURES: Mapping[str, Chart] = {
    **{key: _needing_verdicts(each) for key, each in _OF_VERDICTS.items()},
    "answers": Chart(
        "Answers",
        "answers",
        question_figures.answers,
        lambda report: report.papers and any(each.shares for each in report.choices),
    ),
    "numbers": Chart(
        "Numbers",
        "number-histograms",
        histograms.numbers,
        lambda report: any(each.histogram for each in report.numbers),
    ),
    "scores": Chart(
        "Scores", "scores", question_figures.scores, lambda report: any(each.papers for each in report.scores)
    ),
}


def report_figure(report: Report, key: str, kind: str, remark: str = "") -> bytes:
    return render_sketch(FIGURES[key].sketch(report).with_note(remark), kind)
