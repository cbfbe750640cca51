"""A survey's rates against those of a counts file, matched by criterion code."""

from collections import defaultdict
from dataclasses import dataclass

from surveyapp.stats.contingency import RateTest, compare_rates, of_no_flaw, with_holm
from surveyapp.stats.counts import Counts
from surveyapp.stats.intervals import Estimate, newcombe
from surveyapp.stats.pair_counts import Count, RatedCount, add_up
from surveyapp.stats.report import Report
from surveyapp.stats.undefined import Undefined


@dataclass(frozen=True)
class CriterionComparison:
    code: str
    name: str
    survey: RatedCount
    baseline: RatedCount
    difference: Estimate | Undefined  # the survey's rate minus the baseline's
    test: RateTest | Undefined


@dataclass(frozen=True)
class Comparison:
    flawed_only: bool
    criteria: list[CriterionComparison]
    only_in_survey: list[str]
    only_in_baseline: list[str]
    met: bool = False

    @property
    def rated(self) -> str:
        return "met" if self.met else "flawed" if self.flawed_only else "affected"


def compare_with_baseline(report: Report, counts: Counts, group: str | None = None) -> Comparison:
    """Compares all of the report's papers with one group of the baseline, or with its groups added up.

    A counts file has only applicable papers, so they are the denominator whatever the report's is.
    """
    rows = [row for row in counts.rows if group in (None, row.group)]
    ours = {criterion.code: criterion for criterion in report.criteria}
    any_case = {code.casefold(): code for code in ours}
    theirs = defaultdict(list)
    for row in rows:
        code = row.criterion if row.criterion in ours else any_case.get(row.criterion.casefold(), row.criterion)
        theirs[code].append(Count(row.applicable, row.flawed, row.underspecified))

    only, met = report.flawed_only, report.met
    matched = [
        (each, each.overall.rated(only, met=met), add_up(theirs[code]).rated(only, met=met))
        for code, each in ours.items()
        if code in theirs
    ]
    tests = [compare_rates([other.tally(only, met=met), own.tally(only, met=met)]) for _, own, other in matched]
    return Comparison(
        flawed_only=only,
        met=met,
        criteria=[
            CriterionComparison(
                each.code, each.name, own, other, _difference(other, own), of_no_flaw(test) if met else test
            )
            for (each, own, other), test in zip(matched, with_holm(tests), strict=True)
        ],
        only_in_survey=[code for code in ours if code not in theirs],
        only_in_baseline=[code for code in theirs if code not in ours],
    )


def _difference(baseline: RatedCount, survey: RatedCount) -> Estimate | Undefined:
    if baseline.rate and survey.rate:
        return newcombe(baseline.rate, survey.rate)
    return Undefined("The criterion applies to no paper on one side.")
