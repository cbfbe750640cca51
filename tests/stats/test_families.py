import numpy as np
import pytest

from surveyapp.stats.contingency import DEFERRED, Tally, compare_rates, is_significant, with_holm
from surveyapp.stats.families import Effort, adjusted

EVEN = [Tally(1, 10), Tally(2, 10), Tally(1, 10)]
CLEAR = [Tally(0, 10), Tally(0, 10), Tally(9, 10)]
LIKELY = [Tally(0, 10), Tally(0, 10), Tally(5, 10)]
CLOSE = [Tally(0, 10), Tally(0, 10), Tally(4, 10)]
FALSE_ALARM = [Tally(1, 1), Tally(0, 8), Tally(0, 8)]


def rates(groups, resample):
    return compare_rates(groups, resample=resample)


@pytest.mark.parametrize("seed", range(12))
def test_the_quick_form_finds_the_same_and_gives_no_other_number(seed):
    chance = np.random.default_rng(seed)
    shares = chance.choice([0.05, 0.1, 0.6], size=(6, 4))
    tables = [[Tally(int(chance.binomial(9, share)), 9) for share in row] for row in shares]
    whole = with_holm([compare_rates(groups) for groups in tables])
    assert adjusted(rates, tables, resample=True, effort=Effort.WHOLE) == whole
    for quick, full in zip(adjusted(rates, tables, resample=False, effort=Effort.QUICK), whole, strict=True):
        assert is_significant(quick) == is_significant(full)
        numbers = {name: value for name, value in vars(quick).items() if isinstance(value, float)}
        assert numbers.items() <= vars(full).items()


@pytest.mark.parametrize(
    ("first", "draws", "significant"),
    [(EVEN, 0, False), (FALSE_ALARM, 1, False), (CLEAR, 1, True), (LIKELY, 1, True), (CLOSE, 4, False)],
)
def test_the_quick_form_draws_only_what_a_finding_rests_on(first, draws, significant):
    asked = []

    def counting(groups, resample):
        asked.append(resample)
        return rates(groups, resample)

    tests = adjusted(counting, [first, EVEN, EVEN, EVEN], resample=False, effort=Effort.QUICK)
    assert (sum(asked), is_significant(tests[0])) == (draws, significant)


def test_unless_told_to_spare_draws_a_finding_comes_with_every_p_value():
    tables = [LIKELY, EVEN, EVEN]
    assert adjusted(rates, tables, resample=False, effort=Effort.WHOLE) == with_holm(list(map(compare_rates, tables)))


@pytest.mark.parametrize("first", [EVEN, FALSE_ALARM, CLEAR, LIKELY, CLOSE])
@pytest.mark.parametrize("most_df", [7, 8])
def test_a_slow_family_puts_off_its_draws_and_finds_the_same(first, most_df, monkeypatch):
    monkeypatch.setattr("surveyapp.stats.families.MOST_QUICK_DF", most_df)
    tables = [first, EVEN, EVEN, EVEN]
    quick, whole = (adjusted(rates, tables, resample=True, effort=each) for each in (Effort.QUICK, Effort.WHOLE))
    assert list(map(is_significant, quick)) == list(map(is_significant, whole))
    assert all(one == other or one.p_monte_carlo == DEFERRED for one, other in zip(quick, whole, strict=True))
    assert (quick == whole) == (most_df == 8 or first is CLOSE)
