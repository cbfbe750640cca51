"""Tables of answers, numbers and scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from surveyapp.reports import grid, numbers
from surveyapp.reports.grid import SHARE, WITH_INTERVAL, Cell, Column, Grid, count, label, share, words
from surveyapp.reports.tables.cells import CRITERION, WILSON, named, titled
from surveyapp.stats.distributions import AnswerCounts, AnswerDistribution
from surveyapp.stats.lazy_list import list_of
from surveyapp.stats.questions import ChoiceResult, GroupSummary, NumberResult, TextResult
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.scores import ScoreSummary
from surveyapp.stats.undefined import Undefined
from surveyapp.stats.withholding import TOO_FEW
from surveyapp.text import listing

Whole = TypeVar("Whole")

_STATISTICS = {
    "median": "Median",
    "lower_quartile": "Q1",
    "upper_quartile": "Q3",
    "mean": "Mean",
    "minimum": "Least",
    "maximum": "Most",
}


def answers(report: Report, only: Sequence[ChoiceResult] = ()) -> Grid | None:
    choices = only or report.choices
    notes = [f"Shares are of {'all papers' if report.of_all else 'the papers that were asked'}.", WILSON]
    if several := [each.code for each in choices if each.several]:
        notes.append(f"A paper may have several answers to {listing(several)}, so their shares can pass 100%.")
    return _shares("answers", "Answers", "Question", report, [(each, each) for each in choices], notes)


def distribution(report: Report, only: Sequence[CriterionResult] = ()) -> Grid | None:
    """Of the labels of verdicts."""
    notes = [f"Shares are of {report.denominator_in_words}.", WILSON]
    found = [(each, each.distribution) for each in only or report.criteria if each.distribution]
    return _shares("distribution", "Share of each label", "Criterion", report, found, notes)


def number_summaries(report: Report, only: Sequence[NumberResult] = ()) -> Grid | None:
    def row(each: NumberResult, name: str, found: NumberResult | GroupSummary) -> list[Cell]:
        statistics = (grid.amount(getattr(found, key)) for key in _STATISTICS)
        return [_with_unit(each), words(name), count(found.asked), share(found.reported, found.asked), *statistics]

    rows = []
    for each in only or report.numbers:
        rows += [row(each, group.group, group) for group in each.groups]
        rows += [row(each, *whole) for whole in _overall(report, each)]
    columns = [label("Question"), label(report.group_heading), Column("Asked"), Column("Reported", parts=SHARE)]
    columns += map(Column, _STATISTICS.values())
    notes = ["The statistics are of the papers that report a number."]
    table = Grid("numbers", f"Numbers by {report.grouping}", columns, rows, notes=notes, stub=2)
    empty = [column.title for at, column in enumerate(columns) if all(cells[at].reason for cells in rows)]
    return table.without(*empty) if rows else None


def number_histograms(report: Report, only: Sequence[NumberResult] = ()) -> Grid | None:
    rows = [
        [_with_unit(each), words(numbers.span(part.low, part.high)), share(part.papers, each.reported)]
        for each in only or report.numbers
        for part in each.histogram
    ]
    columns = [label("Question"), label("Range"), Column("Papers", parts=SHARE)]
    notes = ["A range holds its lower end, and not its upper one."]
    return Grid("number-histograms", "Papers in each range", columns, rows, notes=notes, stub=2) if rows else None


def texts(report: Report) -> Grid | None:
    rows = [[*named(each), share(each.asked, each.papers)] for each in report.questions if isinstance(each, TextResult)]
    columns = [*CRITERION, Column("Papers with a text", parts=SHARE)]
    return Grid("texts", "Questions answered in free text", columns, rows, stub=2) if rows else None


def scores(report: Report) -> Grid | None:
    def cells(found: ScoreSummary) -> list[Cell]:
        mean, sd = grid.decimal(found.mean, found.mean_interval, 4), grid.decimal(found.sd, digits=3)
        return [count(found.papers), mean, sd, count(found.all_met), grid.rate(found.all_met_rate)]

    rows = [
        [words(each.name), words(name), *cells(found)]
        for each in report.scores
        for name, found in [*((group.group, group) for group in each.groups), *_overall(report, each)]
    ]
    columns = [label("Score"), label(report.group_heading), Column("Papers"), Column("Mean", parts=WITH_INTERVAL)]
    columns += [Column("SD"), Column("Papers", "Meet all"), Column("Share", "Meet all", WITH_INTERVAL)]
    notes = [
        "A paper's score is the share of the score's criteria that it meets, of those that apply to it.",
        "Brackets hold 95% intervals: Student's for a mean, and Wilson's for a share.",
        *(f"{each.name} covers {listing(each.criteria)}." for each in report.scores if each.criteria),
    ]
    return Grid("scores", f"Scores by {report.grouping}", columns, rows, notes=notes, stub=2) if rows else None


def _overall(report: Report, found: Whole) -> list[tuple[str, Whole]]:
    """Both versions of a paper are never added up."""
    return [] if report.group_by == "version" else [("All", found)]


def _with_unit(each: NumberResult) -> Cell:
    return titled(replace(each, name=f"{each.name} ({each.unit})") if each.unit else each)


def _shares(
    key: str,
    title: str,
    heading: str,
    report: Report,
    found: Sequence[tuple[ChoiceResult | CriterionResult, AnswerDistribution]],
    notes: Sequence[str],
) -> Grid | None:
    groups = [total.group for total in report.totals] if len(report.totals) > 1 else []
    spans = [*groups, *(name for name, _ in _overall(report, None))]

    def cells(counts: AnswerCounts | Undefined, at: int) -> list[Cell]:
        if isinstance(counts, Undefined):
            return [grid.missing(counts)] * 2
        return [grid.out_of(counts.shares[at].papers, counts.denominator), grid.rate(counts.shares[at].rate)]

    def row(each: ChoiceResult | CriterionResult, spread: AnswerDistribution, at: int) -> list[Cell]:
        if not spread.shares:
            return [titled(each), words(""), *[grid.missing(TOO_FEW)] * 2 * len(spans)]
        by_group: Sequence[AnswerCounts | Undefined] = spread.groups or [TOO_FEW] * len(groups)
        parts = [*by_group[: len(groups)], spread][: len(spans)]
        return [titled(each), words(spread.shares[at].name), *(cell for part in parts for cell in cells(part, at))]

    places = [(each, spread, at) for each, spread in found for at in range(len(spread.shares) or 1)]
    rows = list_of(lambda place: row(*place), places)
    columns = [label(heading), label("Answer")]
    for span in spans:
        columns += [Column("Papers", span, ("", "of")), Column("Share", span, WITH_INTERVAL)]
    title += f", by {report.grouping}" if groups else ""
    return Grid(key, title, columns, rows, notes=notes, stub=2) if found else None
