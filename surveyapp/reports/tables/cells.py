"""What several tables share."""

from collections.abc import Mapping
from dataclasses import replace

from surveyapp.reports import grid
from surveyapp.reports.grid import SHARE, Cell, Column, Grid, count, label, share, words
from surveyapp.stats.baseline import CriterionComparison
from surveyapp.stats.contingency import (
    ALPHA,
    DEFERRED,
    MONTE_CARLO_TABLES,
    SMALL_EXPECTED,
    AnyTest,
    PairedTest,
    RankTest,
    RateTest,
    TrendTest,
    is_rough,
    is_significant,
)
from surveyapp.stats.pair_counts import Count
from surveyapp.stats.questions import About
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.undefined import Undefined

METHOD_NAMES = {
    "chi-square": "Chi-square",
    "yates": "Yates",
    "mcnemar": "McNemar",
    "mann-whitney": "Mann-Whitney",
    "kruskal-wallis": "Kruskal-Wallis",
}
CRITERION = (label("Code"), label("Criterion"))
WILSON = "Brackets hold Wilson's 95% interval."
HOLM = f"Holm's p allows for testing many criteria at once; significance needs it below {ALPHA}."
ROUGH = f"* An expected count is below {SMALL_EXPECTED}, so the chi-square p is rough."
MONTE_CARLO = (Column("p", "Monte Carlo"), Column("Holm", "Monte Carlo"))
SAMPLED = (
    f"The Monte Carlo p, from {MONTE_CARLO_TABLES:,} seeded random tables, needs no large counts. "
    "Where there is one, it too must survive Holm's adjustment."
)


def named(each: CriterionResult | CriterionComparison | About) -> list[Cell]:
    return [words(each.code), words(each.name, criterion=each.code)]


def titled(each: CriterionResult | About) -> Cell:
    return words(f"{each.code}: {each.name}", criterion=each.code)


def count_columns(span: str = "", *, met: bool = False, of_all: bool = False) -> list[Column]:
    counted = ["Met"] if met else ["Flawed", "Undersp."]
    return [Column("Papers" if of_all else "Appl.", span), *(Column(title, span, SHARE) for title in counted)]


def count_cells(
    of: Count, papers: Mapping[str, str] | None = None, *, met: bool = False, of_all: bool = False
) -> list[Cell]:
    def behind(kind: str) -> dict[str, str] | None:
        return None if papers is None else {**papers, "kind": kind}

    total = of.tally(False, of_all=of_all).total
    counted = {"met": of.met} if met else {"flawed": of.flawed, "underspecified": of.underspecified}
    return [
        count(total, None if of_all else behind("applicable")),
        *(share(hits, total, behind(kind)) for kind, hits in counted.items()),
    ]


def fitted(report: Report, table: Grid) -> Grid:
    """Leaves out the columns that no label of the checklist could fill."""
    return table if report.has_underspecified else table.without("Undersp.", "Only underspecified")


def method(test: RateTest | PairedTest | RankTest) -> Cell:
    return words(METHOD_NAMES[test.method] + ("*" if is_rough(test) else ""))


def result_cells(test: RateTest | PairedTest | RankTest | Undefined) -> list[Cell]:
    if isinstance(test, Undefined):
        return [replace(grid.missing(test), numeric=False), *without(test, 2)]
    return [method(test), grid.p_value(test.p), holm(test)]


def holm(test: AnyTest) -> Cell:
    return grid.p_value(test.p_holm, strong=is_significant(test))


def monte_carlo(test: AnyTest | Undefined) -> list[Cell]:
    if not (isinstance(test, RateTest | TrendTest) and is_rough(test)):
        return [Cell("")] * len(MONTE_CARLO)
    if test.p_monte_carlo == DEFERRED:
        return [Cell("…")] * len(MONTE_CARLO)
    return [grid.p_value(test.p_monte_carlo), grid.p_value(test.p_holm_monte_carlo, strong=is_significant(test))]


def without(value: object, cells: int) -> list[Cell]:
    assert isinstance(value, Undefined)
    return [grid.missing(value)] * cells
