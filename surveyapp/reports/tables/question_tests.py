"""Tables of the tests of questions and scores."""

from collections.abc import Sequence

from surveyapp.reports import grid, numbers
from surveyapp.reports.grid import Cell, Column, Grid, count, decimal, label, words
from surveyapp.reports.tables.cells import HOLM, MONTE_CARLO, ROUGH, SAMPLED, monte_carlo, result_cells, titled
from surveyapp.reports.tables.comparisons import trend_table
from surveyapp.stats.contingency import RankTest, RateTest, is_rough
from surveyapp.stats.option_tests import OptionTest, Side
from surveyapp.stats.report import Report
from surveyapp.stats.undefined import Undefined

Row = tuple[list[Cell], RateTest | RankTest | Undefined]  # the cells that say what is tested, and its test


def tests(report: Report) -> Grid | None:
    rows: list[Row] = [([titled(each), words(one.answer)], one.test) for each, one in report.answer_tests]
    rows += [([words(f"Score: {each.name}"), words("")], each.test) for each in report.scores]
    notes = [
        "A row with an answer compares that answer's share. Other rows compare all answers at once, or the ranks of "
        "numbers and scores. Questions are one family for Holm's adjustment, and scores another."
    ]
    title = f"Tests of questions and scores by {report.grouping}"
    return _table("question-tests", title, [label("Question"), label("Answer")], rows, notes)


def trend(report: Report) -> Grid | None:
    rows = [([titled(each), words(one.answer)], one.trend) for each, one in report.answer_tests if one.answer]
    title = "Trend in the share of each answer"
    return trend_table("question-trend", title, [label("Question"), label("Answer")], rows)


def of_options(report: Report) -> Grid | None:
    def side(each: OptionTest, found: Side) -> list[Cell]:
        if each.is_rate and not isinstance(found.value, Undefined):
            return [count(found.papers), Cell(numbers.percent(found.value), values=(found.value,))]
        return [count(found.papers), grid.amount(found.value)]

    def cells(each: OptionTest) -> list[Cell]:
        compared = words(": ".join(filter(None, [each.code or "Score", each.answer])), criterion=each.code)
        return [compared, words(each.option), *side(each, each.with_option), *side(each, each.without_option)]

    columns = [label("Compared"), label("Option")]
    columns += [Column(title, span) for span in ("With it", "Without it") for title in ("Papers", "Value")]
    notes = [
        "A paper can have several of these options, so each is tested by itself, against the papers that were asked "
        "and lack it. The value is the share of what the row names, or the median of a number or a score."
    ]
    rows: list[Row] = [(cells(each), each.test) for each in report.option_tests]
    return _table("option-tests", f"Tests by each option of {report.grouping}", columns, rows, notes)


def _table(key: str, title: str, leading: Sequence[Column], rows: Sequence[Row], notes: Sequence[str]) -> Grid | None:
    if not any(test for _, test in rows):
        return None
    sampled = any(is_rough(test) for _, test in rows)

    def cells(test: RateTest | RankTest | Undefined) -> list[Cell]:
        method, p, holm = result_cells(test)
        if isinstance(test, RateTest):
            statistics = [decimal(test.chi_square), count(test.df)]
        else:
            statistics = [decimal(test.statistic) if test else p, Cell("")]
        return [method, *statistics, p, holm, *(monte_carlo(test) if sampled else [])]

    columns = [*leading, label("Test"), Column("χ², U or H"), Column("df"), Column("p"), Column("Holm's p")]
    return Grid(
        key,
        title,
        [*columns, *(MONTE_CARLO if sampled else [])],
        [named + cells(test) for named, test in rows],
        notes=[*notes, HOLM, *([ROUGH, SAMPLED] if sampled else [])],
        stub=2,
    )
