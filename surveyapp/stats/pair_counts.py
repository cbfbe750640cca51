"""How many pairs of a paper and a criterion apply, are flawed and are underspecified."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surveyapp.stats.contingency import (
    Tally,
)
from surveyapp.stats.intervals import Estimate, wilson
from surveyapp.stats.per_paper import PerPaper
from surveyapp.stats.undefined import Undefined


@dataclass(frozen=True)
class Count:
    applicable: int
    flawed: int
    underspecified: int
    outside: int = field(default=0, kw_only=True, compare=False)  # N/A, or not asked

    @property
    def met(self) -> int:
        return self.applicable - self.flawed - self.underspecified

    def tally(self, flawed_only: bool, *, met: bool = False, of_all: bool = False) -> Tally:
        hits = self.met if met else self.flawed + (0 if flawed_only else self.underspecified)
        return Tally(hits, self.applicable + (self.outside if of_all else 0))

    def rated(self, flawed_only: bool, *, met: bool = False, of_all: bool = False) -> "RatedCount":
        rate = wilson(*self.tally(flawed_only, met=met, of_all=of_all))
        return RatedCount(self.applicable, self.flawed, self.underspecified, rate, outside=self.outside)


@dataclass(frozen=True)
class RatedCount(Count):
    """One criterion's count. A paper is in it once, so its rate has an interval."""

    rate: Estimate | Undefined


@dataclass(frozen=True)
class GroupCount(RatedCount):
    group: str
    known: bool


@dataclass(frozen=True)
class GroupTotal(Count):
    """One group's pairs over all criteria. Pairs of one paper are not independent, so there is no interval."""

    group: str
    known: bool
    papers: int
    high_impact: Count
    per_paper: PerPaper


def add_up(counts: Sequence[Count]) -> Count:
    return Count(
        sum(count.applicable for count in counts),
        sum(count.flawed for count in counts),
        sum(count.underspecified for count in counts),
        outside=sum(count.outside for count in counts),
    )
