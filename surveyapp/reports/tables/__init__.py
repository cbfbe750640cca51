"""The tables of a report, by name."""

from collections.abc import Callable, Mapping

from surveyapp.reports.grid import Grid
from surveyapp.reports.tables import agreement, comparisons, counts, per_paper, question_tests, questions
from surveyapp.stats.report import Report

Table = Callable[[Report], Grid | None]


def _of_verdicts(table: Table) -> Table:
    return lambda report: table(report) if report.criteria else None


TABLES: Mapping[str, Table] = {
    "counts": _of_verdicts(counts.counts),
    "totals": _of_verdicts(counts.totals),
    "prevalence": _of_verdicts(counts.prevalence),
    "rates": _of_verdicts(counts.rates),
    "labels": counts.labels,
    "distribution": questions.distribution,
    "tests": comparisons.tests,
    "trend": comparisons.trend,
    "answers": questions.answers,
    "numbers": questions.number_summaries,
    "number-histograms": questions.number_histograms,
    "texts": questions.texts,
    "scores": questions.scores,
    "question-tests": question_tests.tests,
    "question-trend": question_tests.trend,
    "option-tests": question_tests.of_options,
    "histogram": _of_verdicts(per_paper.histogram),
    "what-if": per_paper.what_if,
    "impact": per_paper.impact,
    "groups": per_paper.criterion_groups,
    "requirements": per_paper.requirements,
    "agreement": _of_verdicts(agreement.agreement),
    "question-agreement": agreement.on_questions,
    "ordinal-agreement": agreement.on_ordered,
    "number-agreement": agreement.on_numbers,
    "confusion": agreement.confusion,
    "reviewer-pairs": agreement.reviewer_pairs,
}
# Those with intervals from resampling.
BOOTSTRAPPED = ("agreement", "question-agreement", "ordinal-agreement", "number-agreement", "reviewer-pairs")
_NEED_NO_FINISHED_PAPER = [name for name in TABLES if name in (*BOOTSTRAPPED, "confusion")]


def all_tables(report: Report) -> list[Grid]:
    """Every table that has something to say."""
    return [table for name in (TABLES if report.papers else _NEED_NO_FINISHED_PAPER) if (table := TABLES[name](report))]
