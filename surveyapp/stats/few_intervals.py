"""Adds a few of agreement's intervals to a report that has none. All those of a long checklist take much longer."""

from dataclasses import replace

from surveyapp.stats import agreement, selection
from surveyapp.stats.data import Answers, SurveyData
from surveyapp.stats.question_agreement import on_choice, on_number, on_options
from surveyapp.stats.questions import ChoiceResult, NumberResult, QuestionResult
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.selection import View


def of_criterion(report: Report, data: SurveyData, view: View, code: str) -> Report:
    """The report of this data and view, in which this criterion has the intervals that a whole report gives it."""
    rated = agreement.independently_rated(selection.select(data, view))
    return replace(
        report,
        criteria=[_verdict(each, rated, at) if each.code == code else each for at, each in enumerate(report.criteria)],
        questions=[
            _question(each, answers) if each.code == code else each
            for each, answers in zip(report.questions, rated.questions, strict=True)
        ],
    )


def overall(report: Report, data: SurveyData, view: View) -> Report:
    """The same for the agreement over all verdicts."""
    if not report.agreement.overall:
        return report
    rated = agreement.independently_rated(selection.select(data, view))
    found = agreement.pooled(rated, agreement.resamples(len(rated.papers)), list(range(len(rated.criteria))))
    return replace(report, agreement=replace(report.agreement, overall=found))


def _verdict(each: CriterionResult, rated: SurveyData, column: int) -> CriterionResult:
    return replace(each, agreement=agreement.pooled(rated, agreement.resamples(len(rated.papers)), [column]))


def _question(each: QuestionResult, answers: Answers) -> QuestionResult:
    weights = agreement.resamples(len(answers.final))
    if isinstance(each, ChoiceResult):
        return replace(each, agreement=on_choice(answers, weights), option_agreement=on_options(answers, weights))
    return replace(each, agreement=on_number(answers, weights)) if isinstance(each, NumberResult) else each
