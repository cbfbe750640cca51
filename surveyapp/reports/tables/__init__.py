"""The tables of a report, by name."""

from collections.abc import Callable, Mapping

from surveyapp.reports.grid import Grid
from surveyapp.reports.tables import agreement, comparisons, counts, per_paper
from surveyapp.stats.report import Report

TABLES: Mapping[str, Callable[[Report], Grid | None]] = {
    "counts": counts.counts,
    "totals": counts.totals,
    "prevalence": counts.prevalence,
    "rates": counts.rates,
    "labels": counts.labels,
    "tests": comparisons.tests,
    "trend": comparisons.trend,
    "histogram": per_paper.histogram,
    "what-if": per_paper.what_if,
    "impact": per_paper.impact,
    "groups": per_paper.criterion_groups,
    "requirements": per_paper.requirements,
    "agreement": agreement.agreement,
    "confusion": agreement.confusion,
    "reviewer-pairs": agreement.reviewer_pairs,
}
_NEED_NO_FINISHED_PAPER = ("agreement", "confusion", "reviewer-pairs")


def all_tables(report: Report) -> list[Grid]:
    """Every table that has something to say."""
    return [table for name in (TABLES if report.papers else _NEED_NO_FINISHED_PAPER) if (table := TABLES[name](report))]
