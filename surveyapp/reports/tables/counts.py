"""Tables of counts and rates."""

from collections.abc import Mapping
from dataclasses import replace

from surveyapp import text
from surveyapp.reports import grid
from surveyapp.reports.grid import SHARE, WITH_INTERVAL, Cell, Column, Grid, count, decimal, label, share, words
from surveyapp.reports.tables.cells import (
    CRITERION,
    HOLM,
    ROUGH,
    WILSON,
    count_cells,
    count_columns,
    fitted,
    named,
    result_cells,
)
from surveyapp.stats.contingency import (
    is_rough,
)
from surveyapp.stats.lazy_list import list_of
from surveyapp.stats.pair_counts import Count, GroupCount, GroupTotal
from surveyapp.stats.per_paper import Distribution
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.undefined import Undefined

_OF_APPLICABLE = "Percentages are of the applicable papers: N/A is in no denominator."
_OF_ALL = "Percentages are of all papers, also those to which a criterion does not apply."


def counts(report: Report) -> Grid:
    """In the shape of Table III of the benchmarking-flaws paper."""
    columns = [*CRITERION]
    for total in report.totals:
        columns += _columns(report, f"{total.group} ({text.plural(total.papers, 'paper')})")
    rows = list_of(
        lambda each: named(each) + [cell for group in each.counts for cell in _group_cells(report, each, group)],
        report.criteria,
    )
    sums = [words("Total"), words(""), *(cell for total in report.totals for cell in _cells(report, total))]
    notes = [_OF_ALL if report.of_all else _OF_APPLICABLE, *report.own_labels]
    if report.overlapping:
        notes.append(
            f"A paper with several {'tags' if report.group_by == 'tag' else 'answers'} is counted under each of them."
        )
    return fitted(
        report,
        Grid(
            "counts",
            f"{'Criteria met' if report.met else 'Flaws'} by {report.grouping}",
            columns,
            rows,
            sums,
            notes,
            stub=2,
        ),
    )


def counts_with_tests(report: Report) -> Grid:
    """For the summary page, which is wider than paper."""
    table = counts(report)
    if not any(each.test for each in report.criteria):
        return table
    span = f"Difference by {report.grouping}"
    notes = [*table.notes, f"Tests count {'met' if report.met else report.counted_in_full} pairs.", HOLM]
    if any(is_rough(each.test) for each in report.criteria):
        notes.append(f"{ROUGH} It is significant, and bold, only if a Monte Carlo test agrees.")
    return replace(
        table,
        columns=[*table.columns, Column("Test", span, numeric=False), Column("p", span), Column("Holm's p", span)],
        rows=list_of(lambda at: [*table.rows[at], *result_cells(report.criteria[at].test)], range(len(table.rows))),
        total=[*table.total, *[Cell("")] * 3],
        notes=notes,
    )


def totals(report: Report) -> Grid:
    high, word = bool(report.per_paper.high_impact), report.rated.capitalize()

    def cells(pairs: Count, flaws: Distribution | Undefined) -> list[Cell]:
        mean = decimal(flaws if isinstance(flaws, Undefined) else flaws.counted_mean)
        hits, total = report.tally(pairs)
        return [count(total), share(hits, total), mean]

    def row(name: str, total: GroupTotal | Report, high_impact: Count, pairs: Count) -> list[Cell]:
        of_high = cells(high_impact, total.per_paper.high_impact) if high else []
        return [words(name), count(total.papers), *cells(pairs, total.per_paper.all), *of_high]

    columns = [label(report.group_heading), Column("Papers")]
    for span in ("All criteria", "High-impact") if high else ("",):
        columns += [Column("Pairs" if report.of_all else "Applicable pairs", span), Column(word, span, SHARE)]
        columns.append(Column("Flaws a paper" if report.met else "Mean a paper", span))
    rows = [row(total.group, total, total.high_impact, total) for total in report.totals]
    sums = () if report.group_by == "version" else row("All", report, report.impact.high_impact, report.overall)
    return Grid("totals", f"Totals by {report.grouping}", columns, rows, sums)


def prevalence(report: Report) -> Grid:
    columns = [*CRITERION, *_columns(report), Column(report.rated.capitalize() + " rate", parts=WITH_INTERVAL)]
    rows = [
        [
            *named(each),
            *_cells(report, each.overall, {"criterion": each.code}),
            grid.rate(each.overall.rate, drawn=True),
        ]
        for each in report.by_prevalence()
    ]
    sums = [words("Total"), words(""), *_cells(report, report.overall), Cell("")]
    title = "How often each criterion is met" if report.met else "Prevalence of each flaw"
    return fitted(report, Grid("prevalence", title, columns, rows, sums, [WILSON], stub=2))


def rates(report: Report) -> Grid:
    columns = [*CRITERION, *(Column(total.group, parts=WITH_INTERVAL) for total in report.totals)]
    rows = [[*named(each), *(grid.rate(group.rate) for group in each.counts)] for each in report.criteria]
    title = f"Share of {report.rate_of}, by {report.grouping}"
    return Grid("rates", title, columns, rows, notes=[WILSON], stub=2)


def labels(report: Report) -> Grid | None:
    if not report.has_finer_labels:
        return None
    groups = [*(total.group for total in report.totals), *([] if report.group_by == "version" else ["All"])]
    rows = []
    for each in report.criteria:
        papers = [[*one.by_group, one.papers][: len(groups)] for one in each.labels]
        sums = [sum(column) for column in zip(*papers, strict=True)]
        for one, row in zip(each.labels, papers, strict=True):
            rows.append([words(each.code, criterion=each.code), words(one.name), *map(share, row, sums)])
    columns = [label("Code"), label("Label"), *(Column(group, parts=SHARE) for group in groups)]
    notes = ["Percentages are of all papers with a final label for the criterion, N/A included.", *report.own_labels]
    return Grid("labels", f"Final labels by {report.grouping}", columns, rows, notes=notes, stub=2)


def one_criterion(report: Report, each: CriterionResult) -> Grid:
    rate = Column(report.rated.capitalize() + " rate", parts=WITH_INTERVAL)
    rows = [
        [words(group.group), *_group_cells(report, each, group), grid.rate(group.rate, drawn=True)]
        for group in each.counts
    ]
    sums = [
        words("All"),
        *_cells(report, each.overall, {"criterion": each.code}),
        grid.rate(each.overall.rate, drawn=True),
    ]
    columns = [label(report.group_heading), *_columns(report), rate]
    title = f"{each.code} by {report.grouping}"
    total = () if report.group_by == "version" else sums
    return fitted(report, Grid("criterion", title, columns, rows, total, [WILSON]))


def _columns(report: Report, span: str = "") -> list[Column]:
    return count_columns(span, met=report.met, of_all=report.of_all)


def _cells(report: Report, of: Count, papers: Mapping[str, str] | None = None) -> list[Cell]:
    return count_cells(of, papers, met=report.met, of_all=report.of_all)


def _group_cells(report: Report, each: CriterionResult, group: GroupCount) -> list[Cell]:
    return _cells(report, group, {"criterion": each.code, "group": group.group})
