from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveyapp.checklist.types import CountsAs
from surveyapp.errors import Refused
from surveyapp.stats.anonymity import Exposure, exposure, generalize, gives_away, pool_groups, pool_years

papers = st.lists(
    st.tuples(st.sampled_from([None, 2010, 2011, 2012, 2015]), st.sampled_from(["", "A", "B", "C"])),
    min_size=6,
    max_size=60,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(papers, st.integers(2, 6))
def test_every_combination_shown_holds_k_papers_and_is_true(real, k):
    result = generalize(real, k)
    shown = Counter(result.shown[paper] for paper in real)
    assert min(shown.values()) >= k
    assert shown == result.sizes
    assert all(result.shown[year, venue][1] in ("", venue) for year, venue in real)
    assert generalize(reversed(real), k) == result
    if min(Counter(year for year, _ in real).values()) >= k:
        assert all(result.shown[year, venue][0] == str(year or "") for year, venue in real)
        assert not result.pooled_years


def test_a_lone_blank_venue_takes_the_smallest_venue_with_it():
    result = generalize([(2015, "A")] * 7 + [(2015, "B")] * 5 + [(2015, "C")])
    assert result.sizes == {("2015", ""): 6, ("2015", "A"): 7}
    assert result.notes() == ["The venue is blank for 6 papers, so that every group holds at least 5."]


def test_a_small_year_joins_its_smaller_neighbour():
    years = [2010] * 9 + [2011] * 2 + [2013] * 5
    assert pool_years(years) == {2010: "2010", 2011: "2011-2013", 2013: "2011-2013"}
    assert pool_years([2010] * 5 + [None]) == {2010: "2010 or unknown", None: "2010 or unknown"}


def test_small_groups_become_other():
    assert pool_groups("aaaaabbbcc") == {"a": "a", "b": "other", "c": "other"}


def test_too_few_papers_or_too_small_a_k_are_refused():
    with pytest.raises(Refused, match=r"Only 4 papers are finished.*at least 5"):
        generalize([(2015, "A")] * 4)
    with pytest.raises(Refused, match="at least 2"):
        generalize([(2015, "A")] * 4, k=1)


def test_exposure_counts_unique_papers_and_look_alikes_that_share_a_flaw():
    ok, bad, vague, na = CountsAs
    same_flaw = [(1, [na, bad]), (1, [na, vague])]
    hidden = [(1, [bad, ok]), (1, [ok, bad])]
    alone = [(2, [na, ok])]
    assert exposure(same_flaw + hidden + alone) == Exposure(unique=1, alike=2)


def test_a_count_gives_papers_away_when_all_are_affected():
    assert [gives_away(3, 3), gives_away(3, 2), gives_away(0, 0)] == [True, False, False]
