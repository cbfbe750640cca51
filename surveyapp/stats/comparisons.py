"""Each verdict criterion's rates, compared between groups."""

from collections.abc import Sequence

from surveyapp.stats.contingency import (
    PairedTest,
    RateTest,
    TrendTest,
    cochran_armitage,
    compare_rates,
    mcnemar,
    of_no_flaw,
    with_holm,
)
from surveyapp.stats.data import SurveyData
from surveyapp.stats.families import adjusted
from surveyapp.stats.intervals import Estimate, newcombe
from surveyapp.stats.lazy_list import list_of
from surveyapp.stats.pair_counts import GroupCount
from surveyapp.stats.selection import NO_TREND, Split, View
from surveyapp.stats.undefined import Undefined


def compare_groups(
    counts: Sequence[Sequence[GroupCount]],
    split: Split,
    members: Sequence[SurveyData],
    view: View,
    resample: bool,
) -> tuple[Sequence[RateTest | PairedTest | Undefined], list[Estimate | Undefined], list[TrendTest | Undefined]]:
    """For each criterion: its test between the groups, the difference of two rates, and the trend over years."""
    obstacles = [split.obstacle(criterion.code) for criterion in split.data.criteria]
    known = [[count for count in row if count.known] for row in counts]
    tallies = list_of(
        lambda row: [count.tally(view.flawed_only, met=view.met, of_all=view.of_all) for count in row], known
    )
    differences = [_difference(row) if why is None else why for row, why in zip(known, obstacles, strict=True)]
    no_trend: list[TrendTest | Undefined] = [NO_TREND] * len(counts)
    if view.by == "version" and members:
        return _paired_tests(members[0], members[1], view), differences, no_trend

    def test_of(column: int, sample: bool) -> RateTest | Undefined:
        why = obstacles[column]
        return compare_rates(tallies[column], resample=sample) if why is None else why

    tests, trends = adjusted(test_of, range(len(counts)), resample, split.effort), no_trend
    if (years := split.years) is not None:
        trends = adjusted(
            lambda row, sample: cochran_armitage(row, years, resample=sample), tallies, resample, split.effort
        )
    if view.met:
        return [of_no_flaw(test) for test in tests], differences, [of_no_flaw(trend) for trend in trends]
    return tests, differences, trends


def _difference(counts: Sequence[GroupCount]) -> Estimate | Undefined:
    rates = [count.rate for count in counts if count.rate]
    if len(rates) != 2:
        return Undefined("A difference needs exactly two groups with applicable papers.")
    return newcombe(*rates)


def _paired_tests(submitted: SurveyData, final: SurveyData, view: View) -> list[PairedTest | Undefined]:
    both = submitted.applicable & final.applicable
    before, after = submitted.hits(view.flawed_only) & both, final.hits(view.flawed_only) & both
    fixed, introduced = (before & ~after).sum(axis=0), (after & ~before).sum(axis=0)
    return with_holm([mcnemar(int(lost), int(gained)) for lost, gained in zip(fixed, introduced, strict=True)])
