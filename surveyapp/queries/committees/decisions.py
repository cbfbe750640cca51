"""Accepted papers against rejected ones."""

from dataclasses import dataclass

import numpy as np

from surveyapp.checklist.types import CriterionSpec
from surveyapp.paper.decisions import ACCEPTED, REJECTED, side_of
from surveyapp.queries.results.live import Results
from surveyapp.stats import selection
from surveyapp.stats.contingency import Tally
from surveyapp.stats.data import SurveyData
from surveyapp.stats.selection import View


@dataclass(frozen=True)
class Side:
    """The papers with one kind of decision and no open recheck."""

    name: str
    papers: int
    with_high_impact: int
    mean_high_impact: float
    mean_flaws: float
    tallies: list[Tally]  # for each criterion, over papers in recheck too


@dataclass(frozen=True)
class Comparison:
    sides: list[Side]
    pending: int
    criteria: tuple[CriterionSpec, ...]


def compared(results: Results, view: View) -> Comparison:
    def compute() -> Comparison:
        selected = selection.select(results.data, view)
        data = selected.finished()
        sides = [side for name in (ACCEPTED, REJECTED) if (side := _side(data, name, view))]
        return Comparison(sides, len(selected.papers) - len(data.papers), data.criteria)

    return results.remember(("decisions", view), compute)


def _side(data: SurveyData, name: str, view: View) -> Side | None:
    decisions = {decision for decision in {paper.decision for paper in data.papers} if side_of(decision) == name}
    papers = data.take([row for row, paper in enumerate(data.papers) if paper.decision in decisions])
    hits = papers.hits(view.flawed_only)
    if not (whole := hits[papers.complete]).size:
        return None
    high = whole[:, data.high_impact].sum(axis=1)
    tallies = map(Tally, hits.sum(axis=0).tolist(), papers.applicable.sum(axis=0).tolist())
    return Side(name, len(whole), int(np.count_nonzero(high)), high.mean(), whole.sum(axis=1).mean(), list(tallies))
