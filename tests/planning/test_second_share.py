import math
from collections import Counter
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from surveyapp.planning.sampling import Unit
from surveyapp.planning.second_share import choose


def units(years, start=0):
    return [Unit(number, f"paper {number}", (str(year),)) for number, year in enumerate(years, start)]


def in_batches(batches, share, seed):
    """Each batch is assigned before the next arrives. Yields (year, whether read twice) for all papers so far."""
    decided = []
    for batch in batches:
        free = units(batch, len(decided))
        chosen = choose(free, decided, share, seed)
        decided = decided + [(unit.stratum, unit.id in chosen) for unit in free]
        yield decided


@given(st.lists(st.lists(st.integers(2010, 2013), max_size=12), max_size=12), st.integers(0, 100), st.text(max_size=3))
def test_after_every_batch_each_year_has_its_share_rounded_up_or_down(batches, percent, seed):
    for decided in in_batches(batches, percent / 100, seed):
        twice = Counter(year for year, chosen in decided if chosen)
        for year, size in Counter(year for year, _ in decided).items():
            due = Fraction(size * percent, 100)
            assert math.floor(due) <= twice[year] <= math.ceil(due)


def test_years_too_small_for_a_paper_each_still_make_up_the_whole_share():
    papers = units([2000 + number % 20 for number in range(50)])
    assert {len(choose(papers, [], 0.1, str(seed))) for seed in range(20)} == {5}


def test_the_seed_alone_decides():
    papers = units([2010, 2015] * 50)
    renumbered = [Unit(1000 - unit.id, unit.name, unit.stratum) for unit in reversed(papers)]
    chosen = choose(papers, [], 0.1, "heron")
    assert {1000 - pk for pk in choose(renumbered, [], 0.1, "heron")} == chosen
    assert choose(papers, [], 0.1, "egret") != chosen


def test_papers_that_come_one_by_one_show_no_rhythm():
    *_, decided = in_batches([[2015]] * 100, 0.1, "heron")
    places = [place for place, (_, chosen) in enumerate(decided) if chosen]
    assert len(places) == 10
    assert len({place % 10 for place in places}) > 3
