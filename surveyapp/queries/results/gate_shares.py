"""The answers to a gated criterion as shares of the papers that reached each earlier gate.

Papers often report these: data could be opened for 14% of the empirical papers, not of those that claim to have any.
"""

from collections.abc import Iterator, Mapping

from surveyapp.reports import grid
from surveyapp.reports.grid import WITH_INTERVAL, Cell, Column, Grid
from surveyapp.reports.tables.cells import WILSON
from surveyapp.stats import selection
from surveyapp.stats.data import Answers, Mask, SurveyData
from surveyapp.stats.intervals import wilson
from surveyapp.stats.selection import Group, View


def gate_shares(data: SurveyData, view: View, code: str) -> Grid | None:
    data, groups = selection.grouped(data, view)
    by_code = {each.criterion.code: each for each in (*data.verdicts, *data.questions)}
    answers = by_code[code]
    if view.by != "version":
        groups = [*(groups if len(groups) > 1 else []), Group("All", range(len(data.papers)))]

    def cells(hits: Mask, among: Mask) -> Iterator[Cell]:
        for group in groups:
            rows = list(group.rows)
            count, total = int((hits & among)[rows].sum()), int(among[rows].sum())
            yield from (grid.out_of(count, total), grid.rate(wilson(count, total)))

    rows = [
        [
            grid.words(category.name),
            grid.words(_who_is_asked(gate, by_code)),
            *cells(hits, gate.asked & answers.decided),
        ]
        for category, hits in zip(answers.categories, answers.chosen.T, strict=True)
        if hits.any()
        for gate in _gates_before(answers, by_code)
    ]
    columns = [grid.label("Answer"), grid.label("Among")]
    for group in groups:
        columns += [Column("Papers", group.name, ("", "of")), Column("Share", group.name, WITH_INTERVAL)]
    notes = [f"A paper that was not asked {code} counts as having none of these answers.", WILSON]
    title = f"{code} as a share of wider sets of papers"
    return Grid("criterion-gates", title, columns, rows, notes=notes, stub=2) if rows else None


def _gates_before(answers: Answers, by_code: Mapping[str, Answers]) -> Iterator[Answers]:
    """The nearest first."""
    while (gate := answers.criterion.asked_if) and gate.code in by_code:
        answers = by_code[gate.code]
        yield answers


def _who_is_asked(answers: Answers, by_code: Mapping[str, Answers]) -> str:
    if not (gate := answers.criterion.asked_if) or gate.code not in by_code:
        return "All papers"
    return f"{by_code[gate.code].criterion.name}: {' or '.join(gate.answers)}"
