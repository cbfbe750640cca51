"""What several tables share."""

from collections.abc import Mapping
from dataclasses import replace

from surveyapp.reports import grid
from surveyapp.reports.grid import SHARE, Cell, Column, Grid, count, label, share, words
from surveyapp.stats.baseline import CriterionComparison
from surveyapp.stats.contingency import (
    ALPHA,
    SMALL_EXPECTED,
    PairedTest,
    RateTest,
    TrendTest,
    is_rough,
    is_significant,
)
from surveyapp.stats.questions import About
from surveyapp.stats.report import Count, CriterionResult, Report
from surveyapp.stats.undefined import Undefined

METHOD_NAMES = {"chi-square": "Chi-square", "yates": "Yates", "mcnemar": "McNemar"}
CRITERION = (label("Code"), label("Criterion"))
WILSON = "Brackets hold Wilson's 95% interval."
HOLM = f"Holm's p allows for testing many criteria at once; significance needs it below {ALPHA}."
ROUGH = f"* An expected count is below {SMALL_EXPECTED}, so the chi-square p is rough."


def named(each: CriterionResult | CriterionComparison | About) -> list[Cell]:
    return [words(each.code), words(each.name, criterion=each.code)]


def titled(each: CriterionResult | About) -> Cell:
    return words(f"{each.code}: {each.name}", criterion=each.code)


def count_columns(span: str = "") -> list[Column]:
    return [Column("Appl.", span), Column("Flawed", span, SHARE), Column("Undersp.", span, SHARE)]


def count_cells(of: Count, papers: Mapping[str, str] | None = None) -> list[Cell]:
    def behind(kind: str) -> dict[str, str] | None:
        return None if papers is None else {**papers, "kind": kind}

    return [
        count(of.applicable, behind("applicable")),
        share(of.flawed, of.applicable, behind("flawed")),
        share(of.underspecified, of.applicable, behind("underspecified")),
    ]


def fitted(report: Report, table: Grid) -> Grid:
    """Leaves out the columns that no label of the checklist could fill."""
    return table if report.has_underspecified else table.without("Undersp.", "Only underspecified")


def method(test: RateTest | PairedTest) -> Cell:
    return words(METHOD_NAMES[test.method] + ("*" if is_rough(test) else ""))


def result_cells(test: RateTest | PairedTest | Undefined) -> list[Cell]:
    if isinstance(test, Undefined):
        return [replace(grid.missing(test), numeric=False), *without(test, 2)]
    return [method(test), grid.p_value(test.p), holm(test)]


def holm(test: RateTest | PairedTest | TrendTest) -> Cell:
    return grid.p_value(test.p_holm, strong=is_significant(test))


def without(value: object, cells: int) -> list[Cell]:
    assert isinstance(value, Undefined)
    return [grid.missing(value)] * cells
