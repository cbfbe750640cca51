"""Tables of tests: between groups, over the years, and against a baseline."""

from collections.abc import Sequence

from surveyapp.reports import grid, numbers
from surveyapp.reports.grid import WITH_INTERVAL, Cell, Column, Grid, count, decimal, label
from surveyapp.reports.tables.cells import (
    CRITERION,
    HOLM,
    MONTE_CARLO,
    ROUGH,
    SAMPLED,
    holm,
    method,
    monte_carlo,
    named,
    result_cells,
    without,
)
from surveyapp.stats.baseline import Comparison, CriterionComparison
from surveyapp.stats.contingency import (
    SMALL_EXPECTED,
    PairedTest,
    RateTest,
    TrendTest,
    is_rough,
)
from surveyapp.stats.report import Report
from surveyapp.stats.undefined import Undefined


def tests(report: Report) -> Grid | None:
    if not any(each.test for each in report.criteria):
        return None
    if report.group_by == "version":
        return _paired_tests(report)
    found = [each.test for each in report.criteria if isinstance(each.test, RateTest)]
    kinds = {"p_chi_square": "Plain"}
    if any(test.df == 1 for test in found):
        kinds |= {"p_yates": "Yates", "p_fisher": "Fisher"}
    sampled = any(map(is_rough, found))
    columns = [label("Test"), Column("χ²"), Column("df"), Column("Min. exp.")]
    columns += [Column(title, "p-value") for title in (*kinds.values(), "Holm")] + (
        list(MONTE_CARLO) if sampled else []
    )
    notes = [
        f"Each test compares the share of {report.rate_of}. With two groups, Yates' correction is used "
        f"if an expected count is below {SMALL_EXPECTED}. χ² is the uncorrected statistic, and "
        "“Min. exp.” the smallest expected count.",
        HOLM,
        *([ROUGH, SAMPLED] if sampled else []),
    ]

    def cells(test: RateTest | PairedTest | Undefined) -> list[Cell]:
        if not isinstance(test, RateTest):
            return result_cells(test)[:1] + without(test, len(columns) - 1)
        statistics = [decimal(test.chi_square), count(test.df), decimal(test.min_expected, digits=1)]
        p_values = [grid.p_value(getattr(test, kind)) for kind in kinds]
        return [method(test), *statistics, *p_values, holm(test), *(monte_carlo(test) if sampled else [])]

    rows = [named(each) + cells(each.test) for each in report.criteria]
    if len(known := [total.group for total in report.totals if total.known]) == 2:
        columns.append(Column("Difference", parts=WITH_INTERVAL))
        rows = [[*row, grid.difference(each.difference)] for row, each in zip(rows, report.criteria, strict=True)]
        notes.append(f"The difference is {known[1]} minus {known[0]}, in points, with Newcombe's 95% interval.")
    return Grid("tests", f"Tests by {report.grouping}", [*CRITERION, *columns], rows, notes=notes, stub=2)


def trend(report: Report) -> Grid | None:
    rows = [(named(each), each.trend) for each in report.criteria]
    return trend_table("trend", "Trend over the years", CRITERION, rows, f"The rate is the share of {report.rate_of}.")


def trend_table(
    key: str,
    title: str,
    stub: Sequence[Column],
    trends: Sequence[tuple[list[Cell], TrendTest | Undefined]],
    *about: str,
) -> Grid | None:
    if not any(test for _, test in trends):
        return None
    sampled = any(is_rough(test) for _, test in trends)
    columns = [
        Column("Change a year"),
        Column("z"),
        Column("p"),
        Column("Holm's p"),
        *(MONTE_CARLO if sampled else []),
    ]

    def cells(test: TrendTest | Undefined) -> list[Cell]:
        if not test:
            return without(test, len(columns))
        slope = Cell(numbers.points(test.slope, 1), values=(test.slope,))
        return [slope, decimal(test.z), grid.p_value(test.p), holm(test), *(monte_carlo(test) if sampled else [])]

    notes = [*about, "The Cochran-Armitage test, with the years as scores. The change is in percentage points.", HOLM]
    rows = [names + cells(test) for names, test in trends]
    notes += [SAMPLED] if sampled else []
    return Grid(key, title, [*stub, *columns], rows, notes=notes, stub=2)


def baseline(comparison: Comparison, name: str) -> Grid:
    columns = [*CRITERION]
    for span in ("This survey", "Baseline"):
        columns += [
            Column("Applicable", span),
            Column(comparison.rated.capitalize(), span, WITH_INTERVAL),
        ]
    columns += [Column("Difference", parts=WITH_INTERVAL), label("Test"), Column("p"), Column("Holm's p")]

    def row(each: CriterionComparison) -> list[Cell]:
        sides = [
            cell for side in (each.survey, each.baseline) for cell in (count(side.applicable), grid.rate(side.rate))
        ]
        return [*named(each), *sides, grid.difference(each.difference), *result_cells(each.test)]

    notes = [
        "The tests assume that both sides used the same criteria on different papers.",
        "The difference is this survey minus the baseline, in points. Brackets hold 95% intervals.",
        HOLM,
    ]
    rows = [row(each) for each in comparison.criteria]
    return Grid("baseline", f"This survey against {name}", columns, rows, notes=notes, stub=2)


def _paired_tests(report: Report) -> Grid:
    def cells(test: RateTest | PairedTest | Undefined) -> list[Cell]:
        if not isinstance(test, PairedTest):
            return without(test, 4)
        return [count(test.fixed), count(test.introduced), grid.p_value(test.p), holm(test)]

    columns = [*CRITERION, Column("Fixed"), Column("Introduced"), Column("p"), Column("Holm's p")]
    notes = ["McNemar's exact test, over the papers to which the criterion applies in both versions.", HOLM]
    rows = [named(each) + cells(each.test) for each in report.criteria]
    return Grid("tests", "Submitted against final versions", columns, rows, notes=notes, stub=2)
