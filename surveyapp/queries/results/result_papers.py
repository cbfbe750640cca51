"""The papers behind the results: those behind one count, and all of them as a heat map."""

from dataclasses import dataclass

import numpy as np

from surveyapp.checklist.types import CountsAs, CriterionSpec, Label
from surveyapp.reports import grid
from surveyapp.reports.grid import Column, Grid
from surveyapp.stats import selection
from surveyapp.stats.data import NO_LABEL, NOT_ASKED, PaperFacts, SurveyData
from surveyapp.stats.selection import View

COUNT_KINDS = ("applicable", "flawed", "underspecified", "met")
_NOT_ASKED = Label("not asked", "Not asked", CountsAs.NOT_APPLICABLE)


@dataclass(frozen=True)
class CountedPair:
    paper: PaperFacts
    first: Label | None
    second: Label | None
    final: Label | None


@dataclass(frozen=True)
class HeatRow:
    paper: PaperFacts
    labels: list[Label | None]
    flaws: int


def behind_count(data: SurveyData, view: View, column: int, group: str | None, kind: str) -> list[CountedPair]:
    """`kind` is one of `COUNT_KINDS`. With no `group`, it is the count over all papers."""
    if group is None:
        data = selection.counted(data, view)
    else:
        data, groups = selection.grouped(data, view)
        data = data.take(next((each.rows for each in groups if each.name == group), []))
    criterion = data.criteria[column]
    pairs = [
        CountedPair(
            data.papers[row], *(_label(criterion, each[row, column]) for each in (data.first, data.second, data.final))
        )
        for row in np.flatnonzero(getattr(data, kind)[:, column])
    ]
    return sorted(pairs, key=lambda pair: pair.paper.title.casefold())


def most_flaws_first(data: SurveyData, view: View) -> SurveyData:
    data = selection.counted(data, view)
    flaws = data.hits(view.flawed_only).sum(axis=1).tolist()
    return data.take(sorted(range(len(flaws)), key=lambda row: (-flaws[row], data.papers[row].title.casefold())))


def heat_rows(data: SurveyData, view: View) -> list[HeatRow]:
    flaws = data.hits(view.flawed_only).sum(axis=1).tolist()
    return [
        HeatRow(paper, list(map(_label, data.criteria, places)), count)
        for paper, places, count in zip(data.papers, data.final.tolist(), flaws, strict=True)
    ]


def heat_table(data: SurveyData, view: View) -> Grid:
    columns = [
        grid.label("Paper"),
        grid.label("Year"),
        Column("Flaws"),
        *(grid.label(each.code) for each in data.criteria),
    ]
    cells = {label: grid.words(label.label) for criterion in data.criteria for label in (*criterion.scale, _NOT_ASKED)}
    rows = [
        [
            grid.words(row.paper.title),
            grid.words(str(row.paper.year or "")),
            grid.count(row.flaws),
            *(cells[label] if label else grid.words("") for label in row.labels),
        ]
        for row in heat_rows(data, view)
    ]
    return Grid("heat-map", "Final label of each paper and criterion", columns, rows, notes=["Not anonymous."])


def _label(criterion: CriterionSpec, place: int) -> Label | None:
    if place == NOT_ASKED:
        return _NOT_ASKED
    return None if place == NO_LABEL else criterion.scale[place]
