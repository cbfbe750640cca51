"""95% confidence intervals for a rate and for the difference of two rates."""

from dataclasses import dataclass
from functools import lru_cache
from math import hypot, sqrt
from statistics import NormalDist

from surveyapp.stats.undefined import Undefined

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@lru_cache(maxsize=10_000, typed=True)  # a report asks for the same few again and again
def wilson(hits: int, total: int) -> Estimate | Undefined:
    """The rate `hits / total` with Wilson's score interval."""
    if total == 0:
        return Undefined("The criterion applies to no paper here.")
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    # The ends are exact, so that rounding never puts a rate outside its own interval.
    return Estimate(hits / total, centre - reach if hits else 0.0, centre + reach if hits < total else 1.0)


def newcombe(before: Estimate, after: Estimate) -> Estimate:
    """`after - before` for two independent Wilson estimates, with Newcombe's hybrid score interval."""
    difference = after.value - before.value
    return Estimate(
        difference,
        difference - hypot(after.value - after.low, before.high - before.value),
        difference + hypot(after.high - after.value, before.value - before.low),
    )
