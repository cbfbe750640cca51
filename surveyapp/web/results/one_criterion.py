"""The tables and figures about a single criterion. Their names begin with "criterion"."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from surveyapp.reports import histograms, question_figures, rate_figures, tables
from surveyapp.reports.grid import Grid
from surveyapp.reports.sketch import Sketch
from surveyapp.stats.agreement import Agreement
from surveyapp.stats.questions import QuestionResult
from surveyapp.stats.report import CriterionResult, Report

PREFIX = "criterion-"
Result = CriterionResult | QuestionResult


def result_of(report: Report, code: str) -> Result:
    results: list[Result] = [*report.criteria, *report.questions]
    return next(each for each in results if each.code == code)


def grid(name: str, report: Report, code: str) -> Grid | None:
    """`criterion-NAME` is this criterion's rows of the report's table NAME."""
    each = result_of(report, code)
    if name == "criterion":
        return tables.counts.one_criterion(report, each) if isinstance(each, CriterionResult) else None
    if name == "criterion-confusion":
        found = getattr(each, "agreement", None)
        has_matrix = isinstance(found, Agreement) and found.labels
        return replace(tables.agreement.confusion_of(found), key=name) if found and has_matrix else None
    if name == "criterion-answers":  # made apart, since the whole table has notes on other questions
        choices = [one for one in report.choices if one is each]
        return replace(table, key=name) if choices and (table := tables.questions.answers(report, choices)) else None
    if name == "criterion-distribution":  # the other criteria's rows are many
        table = tables.questions.distribution(report, [each]) if isinstance(each, CriterionResult) else None
        return table and replace(table, key=name)
    make = tables.TABLES.get(name.removeprefix(PREFIX))
    if not make or not (whole := make(report)):
        return None
    rows = [row for row in whole.rows if any(cell.criterion == code for cell in row)]
    return replace(whole, key=name, rows=rows, total=()) if rows else None


def sketcher(name: str, report: Report, code: str) -> Callable[[], Sketch] | None:
    if not report.totals:
        return None
    if isinstance(each := result_of(report, code), CriterionResult):
        charts = {"criterion": rate_figures.criterion_rates, "criterion-answers": question_figures.labels_by_group}
        return partial(charts[name], report, each) if name in charts else None
    if name != "criterion-answers":
        return None
    if choices := [one for one in report.choices if one is each and one.asked]:
        return partial(question_figures.answers, report=report, only=choices)
    numbers = [one for one in report.numbers if one is each and one.histogram]
    return partial(histograms.numbers, report=report, only=numbers) if numbers else None
