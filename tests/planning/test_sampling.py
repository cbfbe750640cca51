import hashlib
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveyapp.planning.sampling import Unit, draw


def population(*sizes):
    strata = [str(at) for at, size in enumerate(sizes) for _ in range(size)]
    return [Unit(at, f"paper{at}", (stratum,)) for at, stratum in enumerate(strata)]


def sizes(shares):
    return [len(share.chosen) for share in shares]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=8), st.floats(0, 1), st.text("abc", max_size=4))
def test_each_stratum_gets_its_share_rounded_up_or_down(counts, fraction, seed):
    size = int(fraction * sum(counts))
    units = population(*counts)
    shares = draw(units, size, seed)
    assert sum(sizes(shares)) == sum(sizes(draw(units, size, seed, equal=True))) == size
    assert all(abs(len(share.chosen) - size * share.population / sum(counts)) < 1 for share in shares)
    assert draw(reversed(units), size, seed) == shares


def test_the_documented_recipe_gives_the_sample():
    expected = sorted(range(50), key=lambda at: hashlib.sha256(f"42:paper{at}".encode()).hexdigest())[:5]
    assert list(draw(population(50), 5, "42")[0].chosen) == expected


def test_every_paper_has_the_same_chance_even_in_a_tiny_stratum():
    units = population(1, 2, 7)
    drawn = Counter(at for seed in range(2000) for share in draw(units, 2, str(seed)) for at in share.chosen)
    assert all(340 < drawn[at] < 460 for at in range(10))  # 400 expected, with a standard deviation of 18


def test_equal_shares_make_up_for_a_small_stratum():
    assert sizes(draw(population(2, 50, 20), 12, "1", equal=True)) == [2, 5, 5]


def test_a_sample_cannot_exceed_its_population():
    with pytest.raises(ValueError, match="fit"):
        draw(population(3), 4, "1")
