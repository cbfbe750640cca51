"""The report: every number that pages, files and figures show, computed in one place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surveyapp.checklist.types import CountsAs
from surveyapp.stats import agreement, selection
from surveyapp.stats.agreement import Agreement, Reconciliation, SurveyAgreement
from surveyapp.stats.contingency import (
    PairedTest,
    RateTest,
    Tally,
    TrendTest,
    cochran_armitage,
    compare_rates,
    family,
    mcnemar,
    with_holm,
)
from surveyapp.stats.data import NO_LABEL, SurveyData
from surveyapp.stats.intervals import Estimate, newcombe, wilson
from surveyapp.stats.per_paper import NO_HIGH_IMPACT, PerPaper, Reach, WhatIf, per_paper, reach, what_if
from surveyapp.stats.selection import Group, View
from surveyapp.stats.undefined import Undefined

_OVERLAP = Undefined("Some papers have more than one of these tags, so the groups are not independent.")


@dataclass(frozen=True)
class Count:
    applicable: int
    flawed: int
    underspecified: int

    def tally(self, flawed_only: bool) -> Tally:
        return Tally(self.flawed + (0 if flawed_only else self.underspecified), self.applicable)

    def rated(self, flawed_only: bool) -> "RatedCount":
        return RatedCount(self.applicable, self.flawed, self.underspecified, wilson(*self.tally(flawed_only)))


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


@dataclass(frozen=True)
class LabelCount:
    """The papers with one final label, in all and in each group."""

    label: str
    name: str
    counts_as: str
    papers: int
    by_group: list[int]


@dataclass(frozen=True)
class CriterionResult:
    code: str
    name: str
    group: str
    high_impact: bool
    overall: RatedCount
    counts: list[GroupCount]
    labels: list[LabelCount]
    awaiting_recheck: int
    test: RateTest | PairedTest | Undefined
    difference: Estimate | Undefined  # the second group's rate minus the first's
    trend: TrendTest | Undefined
    agreement: Agreement | Undefined


@dataclass(frozen=True)
class Impact:
    high_impact: Count
    other: Count
    test: RateTest | Undefined


@dataclass(frozen=True)
class Report:
    papers: int
    pending: int
    left_out_for_conflict: int
    group_by: str
    filters: dict[str, list[str]]
    paper_version: str
    flawed_only: bool
    overlapping: bool
    has_underspecified: bool  # whether any scale has such a label
    overall: Count
    totals: list[GroupTotal]
    criteria: list[CriterionResult]
    per_paper: PerPaper
    impact: Impact
    criterion_groups: list[Reach]
    requirements: list[Reach]
    what_if: WhatIf
    agreement: SurveyAgreement
    reconciliation: Reconciliation | Undefined

    @property
    def counted(self) -> str:
        """The word for the pairs that rates, tests and histograms count."""
        return "flawed" if self.flawed_only else "affected"

    @property
    def counted_in_full(self) -> str:
        return "flawed or underspecified" if self.has_underspecified and not self.flawed_only else "flawed"

    @property
    def has_finer_labels(self) -> bool:
        """Whether two labels of a scale count alike, so that the counts do not tell them apart."""
        return any(len({label.counts_as for label in each.labels}) < len(each.labels) for each in self.criteria)

    @property
    def own_labels(self) -> list[str]:
        """Sentences that say which of a checklist's own labels are the affected ones."""
        sentences = []
        for kind in (CountsAs.FLAWED, CountsAs.UNDERSPECIFIED):
            names = dict.fromkeys(one.name for each in self.criteria for one in each.labels if one.counts_as == kind)
            if {name.casefold() for name in names} - {kind.value}:
                sentences.append(f"Counted as {kind}: {', '.join(f'“{name}”' for name in names)}.")
        return sentences

    @property
    def awaiting_recheck(self) -> int:
        """The papers that count, but not in per-paper figures."""
        return self.papers - self.per_paper.papers

    def by_prevalence(self) -> list[CriterionResult]:
        """The criteria, commonest flaw first, and last those that apply to no paper."""
        return sorted(self.criteria, key=lambda each: -each.overall.rate.value if each.overall.rate else 1)


def build_report(
    data: SurveyData, view: View, *, resample: bool = True, bootstrap: bool = True, left_out_for_conflict: int = 0
) -> Report:
    """Without `bootstrap`, agreement has no intervals and no pairs of reviewers.

    Without `resample` it has neither, and Monte Carlo p-values are drawn only if significance depends on them.
    """
    selected = selection.select(data, view)
    in_groups, groups = selection.grouped(data, view)
    counted = selection.counted(data, view) if view.by == "version" else in_groups
    members = [in_groups.take(group.rows) for group in groups]
    overall = _counts(counted)
    by_group = [_counts(member) for member in members]
    counts = [
        [_group_count(group, each[column], view) for group, each in zip(groups, by_group, strict=True)]
        for column in range(len(data.criteria))
    ]
    tests, differences, trends = _comparisons(counts, groups, members, view, resample)
    rated = agreement.independently_rated(selected)
    agreements, survey_agreement = agreement.measure_agreement(rated, resample=resample and bootstrap)
    unsettled = (counted.final == NO_LABEL).sum(axis=0)
    return Report(
        papers=len(counted.papers),
        pending=len(selected.papers) - len(counted.papers),
        left_out_for_conflict=left_out_for_conflict,
        group_by=view.by,
        filters={facet: list(values) for facet, values in view.filters.items() if values},
        paper_version=view.version,
        flawed_only=view.flawed_only,
        overlapping=selection.overlap(groups),
        has_underspecified=any(
            label.counts_as == CountsAs.UNDERSPECIFIED for each in data.criteria for label in each.scale
        ),
        overall=add_up(overall),
        totals=[_total(*each, view) for each in zip(groups, members, by_group, strict=True)],
        criteria=[
            CriterionResult(
                code=criterion.code,
                name=criterion.name,
                group=criterion.group,
                high_impact=criterion.high_impact,
                overall=overall[column].rated(view.flawed_only),
                counts=counts[column],
                labels=_label_counts(counted, members, column),
                awaiting_recheck=int(unsettled[column]),
                test=tests[column],
                difference=differences[column],
                trend=trends[column],
                agreement=agreements[column],
            )
            for column, criterion in enumerate(data.criteria)
        ],
        per_paper=per_paper(counted, view.flawed_only),
        impact=_impact(counted, overall, view),
        criterion_groups=reach(counted, lambda criterion: [criterion.group]),
        requirements=reach(counted, lambda criterion: dict.fromkeys(criterion.requirements)),
        what_if=what_if(counted, view.flawed_only, view.fixed),
        agreement=survey_agreement,
        reconciliation=agreement.count_reconciliation(rated),
    )


def _counts(data: SurveyData) -> list[Count]:
    sums = np.stack([data.applicable.sum(axis=0), data.flawed.sum(axis=0), data.underspecified.sum(axis=0)], axis=1)
    return [Count(*row) for row in sums.tolist()]


def _label_counts(data: SurveyData, groups: Sequence[SurveyData], column: int) -> list[LabelCount]:
    scale = data.criteria[column].scale
    overall, *by_group = (
        np.bincount(each.final[:, column] - NO_LABEL, minlength=len(scale) + 1)[1:].tolist() for each in (data, *groups)
    )
    return [
        LabelCount(each.label, each.name, each.counts_as.value, overall[at], [group[at] for group in by_group])
        for at, each in enumerate(scale)
    ]


def add_up(counts: Sequence[Count]) -> Count:
    return Count(
        sum(count.applicable for count in counts),
        sum(count.flawed for count in counts),
        sum(count.underspecified for count in counts),
    )


def _of_impact(data: SurveyData, counts: Sequence[Count], high: bool) -> Count:
    return add_up([count for count, each in zip(counts, data.criteria, strict=True) if each.high_impact == high])


def _group_count(group: Group, count: Count, view: View) -> GroupCount:
    return GroupCount(**vars(count.rated(view.flawed_only)), group=group.name, known=group.known)


def _total(group: Group, members: SurveyData, counts: Sequence[Count], view: View) -> GroupTotal:
    return GroupTotal(
        **vars(add_up(counts)),
        group=group.name,
        known=group.known,
        papers=len(group.rows),
        high_impact=_of_impact(members, counts, high=True),
        per_paper=per_paper(members, view.flawed_only),
    )


def _impact(data: SurveyData, counts: Sequence[Count], view: View) -> Impact:
    high, other = _of_impact(data, counts, high=True), _of_impact(data, counts, high=False)
    if not data.high_impact.any():
        return Impact(high, other, NO_HIGH_IMPACT)
    return Impact(high, other, compare_rates([high.tally(view.flawed_only), other.tally(view.flawed_only)]))


def _comparisons(
    counts: Sequence[Sequence[GroupCount]],
    groups: Sequence[Group],
    members: Sequence[SurveyData],
    view: View,
    resample: bool,
) -> tuple[Sequence[RateTest | PairedTest | Undefined], list[Estimate | Undefined], list[TrendTest | Undefined]]:
    """For each criterion: its test between the groups, the difference of two rates, and the trend over years."""
    size = len(counts)
    no_trend: list[TrendTest | Undefined] = [Undefined("A trend needs the papers grouped by single years.")] * size
    if selection.overlap(groups):
        return [_OVERLAP] * size, [_OVERLAP] * size, no_trend
    if view.by == "version" and members:
        paired = Undefined("The two versions are the same papers, so their rates are not independent.")
        return _paired_tests(members[0], members[1], view), [paired] * size, no_trend

    known = [[count for count in row if count.known] for row in counts]
    tallies = [[count.tally(view.flawed_only) for count in row] for row in known]
    tests = family(lambda sample: [compare_rates(row, resample=sample) for row in tallies], resample)
    differences = [_difference(row) for row in known]
    names = [group.name for group in groups if group.known]
    if view.by != "year" or not all(name.isdecimal() for name in names):
        return tests, differences, no_trend
    years = [int(name) for name in names]
    trends = family(lambda sample: [cochran_armitage(row, years, resample=sample) for row in tallies], resample)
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
