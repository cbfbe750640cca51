"""Tests that Holm's adjustment takes together, with no more of their slow Monte Carlo draws than are needed."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from enum import Enum, auto
from typing import Any, TypeVar

from surveyapp.stats.contingency import (
    BELOW_ALPHA,
    DEFERRED,
    MONTE_CARLO_TABLES,
    Test,
    is_rough,
    is_significant,
    rests_on_draws,
    with_holm,
)
from surveyapp.stats.undefined import Undefined

Subject = TypeVar("Subject")

_THREADS = 2  # NumPy lets go of Python's lock while it draws. Each test has its own seeded generator
_ENDS: list[dict[str, Any]] = [{"p_monte_carlo": 1 / (MONTE_CARLO_TABLES + 1)}, {"p_monte_carlo": 1.0}]
_KNOWN_TO_PASS: dict[str, Any] = {"p_holm_monte_carlo": BELOW_ALPHA}
_DEFERRED: dict[str, Any] = {"p_monte_carlo": DEFERRED}
_NOT_TESTED = Undefined("Tests were not asked for.")
# A draw's time grows with the degrees of freedom. So many take a tenth of a second; a trend counts as ten.
MOST_QUICK_DF, _TREND_DF = 300, 10


class Effort(Enum):
    NO_TESTS = auto()
    QUICK = auto()  # the same tests are significant as with WHOLE, but some may lack their Monte Carlo p
    WHOLE = auto()


def adjusted(
    test_of: Callable[[Subject, bool], Test | Undefined],
    subjects: Sequence[Subject],
    resample: bool,
    effort: Effort,
) -> list[Test | Undefined]:
    """`test_of(subject, resample)` for each subject. Without `resample`, the same tests are significant as with it.

    The family is then drawn only if a rough test could be significant, and if QUICK only as far as needed.
    So is a slow family that is QUICK with `resample`; what it lacks is DEFERRED.
    """
    if effort is Effort.NO_TESTS:
        return [_NOT_TESTED] * len(subjects)
    tests = with_holm([test_of(subject, False) for subject in subjects])
    rough = {at: test for at, test in enumerate(tests) if not isinstance(test, Undefined) and is_rough(test)}

    def drawn(places: Sequence[int]) -> dict[int, Test | Undefined]:
        with ThreadPoolExecutor(_THREADS) as threads:
            return dict(zip(places, threads.map(lambda at: test_of(subjects[at], True), places), strict=True))

    def with_these(others: dict[int, Test | Undefined]) -> list[Test | Undefined]:
        return with_holm([others.get(at, test) for at, test in enumerate(tests)])

    could_pass = [at for at, test in rough.items() if rests_on_draws(test)]
    if not (resample or could_pass):
        return tests
    is_slow = sum(getattr(test, "df", _TREND_DF) for test in rough.values()) > MOST_QUICK_DF
    if effort is Effort.WHOLE or (resample and not is_slow):
        return with_these(drawn(list(rough)))
    if resample:
        rough = {at: replace(test, **_DEFERRED) for at, test in rough.items()}
        tests = [rough.get(at, test) for at, test in enumerate(tests)]
    # The rest are drawn only if their p could tip one of these either way.
    doubtful = drawn(could_pass)
    rest = [at for at in rough if at not in doubtful]
    best, worst = (with_these(doubtful | {at: replace(rough[at], **end) for at in rest}) for end in _ENDS)
    if any(is_significant(best[at]) != is_significant(worst[at]) for at in doubtful):
        return with_these(doubtful | drawn(rest))
    for at in doubtful:
        if best[at] == worst[at]:
            tests[at] = best[at]
        elif is_significant(worst[at]):
            tests[at] = replace(rough[at], **_KNOWN_TO_PASS)
    return tests
