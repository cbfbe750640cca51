"""The board asks the database, and the results count in arrays. The two must agree."""

import random
from itertools import combinations

import pytest

from surveyapp.actions.checklists import editing
from surveyapp.actions.papers import follow_ups
from surveyapp.actions.team import conflicts
from surveyapp.checklist.data import scale_as_data
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Criterion, Paper
from surveyapp.queries.committees.board import Board
from surveyapp.queries.results.live import Results
from surveyapp.stats import selection
from surveyapp.stats.selection import FACETS, VERSIONS, View

LABELS = ("correct", "flawed", "underspecified", "n/a")
VALUES = {
    "year": ["2015", "2016", ""],
    "venue": ["Conf", "conf", "unknown", ""],
    "decision": ["accept", "reject", ""],
    "tag": ["a", "b", "a; b", ""],
}


def shown(chair, view):
    board = Board(chair.member, view)
    return {row.id: (len(row.high_impact), row.flaws) for row in board.rows(board.listed("", ""))}


@pytest.mark.parametrize("seed", range(3))
def test_the_board_selects_and_counts_as_the_results_do(chair, first, second, seed):
    draw, lines = random.Random(seed), ["title,year,venue,decision,tags,reviewer,A1,B4,F1"]
    for number in range(30):
        about = [f"Paper {number}", *(draw.choice(VALUES[facet]) for facet in FACETS)]
        labels = draw.choices(LABELS, k=3)
        other = labels if number % 5 else [LABELS[LABELS.index(labels[0]) - 1], *labels[1:]]
        lines += [",".join([*about, first.member.name, *labels]), ",".join([*about, second.member.name, *other])]
    import_ratings(chair.member, "\n".join(lines).encode())
    settled = draw.sample(list(Paper.objects.filter(in_results=True).order_by("pk")), 7)
    finals = [follow_ups.start(chair.member, paper) for paper in settled[:5]]
    for final in finals[:4]:
        for reviewer in (first, second):
            reviewer.submit(final, A1="underspecified", B4="flawed")
    for paper in settled[4:]:
        conflicts.declare(chair.member, paper)
    results, sizes = Results(chair.member), set()

    offered = {facet: [*(value for value, _ in values), "02015"] for facet, values in results.facets().items()}
    every_pair = [{facet: pair} for facet in FACETS for pair in combinations(offered[facet], 2)]
    mixed = [{facet: tuple(draw.sample(offered[facet], 2)) for facet in draw.sample(FACETS, 2)} for _ in range(15)]
    for filters in [{}, {}, {}, *every_pair, *mixed]:
        view = View(filters=filters, flawed_only=draw.random() < 0.5, version=draw.choice(VERSIONS))
        selected = selection.select(results.data, view)
        data = selected.finished()
        hits = data.hits(view.flawed_only)
        expected = {
            paper.id: (row[data.high_impact].sum(), row.sum()) for paper, row in zip(data.papers, hits, strict=True)
        }
        totals = Board(chair.member, view).totals()
        assert shown(chair, view) == expected
        assert (totals.finished, totals.pending) == (len(expected), len(selected.papers) - len(expected))
        assert totals.with_high_impact == sum(serious > 0 for serious, _ in expected.values())
        sizes.add(len(expected))
    assert len(sizes) > 5

    for facet, values in results.facets().items():
        groups = selection.grouped(results.data, View(by=facet))[1]
        assert values == [(group.name, len(group.rows)) for group in groups]


def test_the_counts_follow_the_checklist(chair, first, second, paper):
    def edit(code, **values):
        criterion = Criterion.objects.get(code=code)
        editing.edit_criterion(chair.member, criterion, values, meaning="clarification", version=criterion.version)

    for reviewer in (first, second):
        reviewer.submit(paper, A1="flawed", B4="underspecified")
    assert shown(chair, View()) == {paper.pk: (1, 2)}
    edit("B4", high_impact=True)
    assert (shown(chair, View()), shown(chair, View(flawed_only=True))) == ({paper.pk: (2, 2)}, {paper.pk: (1, 1)})
    scale = scale_as_data(Criterion.objects.get(code="B4").scale)
    edit("B4", scale=[each | {"counts_as": "flawed"} if each["label"] == "underspecified" else each for each in scale])
    assert shown(chair, View(flawed_only=True)) == {paper.pk: (2, 2)}
    editing.retire(chair.member, Criterion.objects.get(code="A1"))
    assert shown(chair, View()) == {paper.pk: (1, 1)}
    editing.restore(chair.member, Criterion.objects.get(code="A1"))
    assert Board(chair.member, View()).totals().with_high_impact == 1
    assert shown(chair, View()) == {paper.pk: (2, 2)}
