"""The released functions that draw on a caller's Matplotlib figure. Our own code makes sketches."""

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.figure import Figure

from surveyapp.reports import figures, heat_map_figure, rate_figures
from surveyapp.reports.painting import paint
from surveyapp.stats.data import SurveyData
from surveyapp.stats.report import CriterionResult, Report


@dataclass(frozen=True)
class Drawing:
    title: str
    table: str
    draw: Callable[[Figure, Report], None]
    applies: Callable[[Report], object]


def _drawing(chart: figures.Chart) -> Drawing:
    return Drawing(chart.title, chart.table, lambda figure, report: paint(figure, chart.sketch(report)), chart.applies)


FIGURES = {key: _drawing(chart) for key, chart in figures.FIGURES.items()}
histogram = FIGURES["histogram"].draw
high_impact_histogram = FIGURES["histogram-high-impact"].draw
what_if = FIGURES["what-if"].draw
high_impact_what_if = FIGURES["what-if-high-impact"].draw
prevalence = FIGURES["prevalence"].draw
overall_rates = FIGURES["totals"].draw
rates = FIGURES["rates"].draw


def criterion_rates(figure: Figure, report: Report, each: CriterionResult) -> None:
    paint(figure, rate_figures.criterion_rates(report, each))


def heat_map(figure: Figure, data: SurveyData) -> None:
    paint(figure, heat_map_figure.heat_map(data))
