"""Intervals for the mean of paired differences or ratios."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean, stdev

from surveyapp.stats.intervals import Estimate


@dataclass(frozen=True)
class Sample:
    n: int
    mean: float
    sd: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        return cls(len(values), fmean(values), stdev(values))

    def t_interval(self, confidence: float) -> Estimate:
        from scipy.special import stdtrit

        return self._interval(float(stdtrit(self.n - 1, (1 + confidence) / 2)))

    def normal_interval(self, confidence: float) -> Estimate:
        return self._interval(NormalDist().inv_cdf((1 + confidence) / 2))

    def _interval(self, quantile: float) -> Estimate:
        reach = quantile * self.sd / sqrt(self.n)
        return Estimate(self.mean, self.mean - reach, self.mean + reach)


def side(estimate: Estimate, neutral: float) -> int:
    """1 if the whole interval lies above `neutral`, -1 if below, and 0 if it includes it."""
    return (estimate.low > neutral) - (estimate.high < neutral)
