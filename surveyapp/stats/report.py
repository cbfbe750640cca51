"""The report: every number that pages, files and figures show, computed in one place."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from surveyapp.checklist.types import CountsAs, CriterionSpec
from surveyapp.stats import agreement, by_answer, selection
from surveyapp.stats.agreement import Agreement, Reconciliation, SurveyAgreement
from surveyapp.stats.comparisons import compare_groups
from surveyapp.stats.contingency import (
    DEFERRED,
    PairedTest,
    RateTest,
    Tally,
    TrendTest,
    compare_rates,
)
from surveyapp.stats.data import NO_LABEL, SurveyData
from surveyapp.stats.distributions import AnswerDistribution, distribution
from surveyapp.stats.families import Effort
from surveyapp.stats.intervals import Estimate
from surveyapp.stats.option_tests import OptionTest, option_tests
from surveyapp.stats.pair_counts import Count, GroupCount, GroupTotal, RatedCount, add_up
from surveyapp.stats.per_paper import NO_HIGH_IMPACT, PerPaper, Reach, WhatIf, per_paper, reach, what_if
from surveyapp.stats.questions import ChoiceResult, NumberResult, QuestionResult, question_results
from surveyapp.stats.scores import ScoreResult, score_results, score_subjects
from surveyapp.stats.selection import Group, Split, View
from surveyapp.stats.subjects import AnswerTest, RateSubject, Subject, subjects_of
from surveyapp.stats.undefined import Undefined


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
    distribution: AnswerDistribution | None = None
    rate_of: str = "applicable papers that are flawed or underspecified"  # what its rates are the share of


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
    questions: list[QuestionResult] = field(default_factory=list)  # `criteria` has only the verdicts
    scores: list[ScoreResult] = field(default_factory=list)
    read_twice: int = 0  # of `papers`, like the next. The rest were imported with final labels alone
    read_once: int = 0
    of_all: bool = False
    met: bool = False
    option_tests: list[OptionTest] = field(default_factory=list)

    def tally(self, count: Count) -> Tally:
        """What this report's rates count, and of how many."""
        return count.tally(self.flawed_only, met=self.met, of_all=self.of_all)

    @property
    def answer_tests(self) -> list[tuple[ChoiceResult | NumberResult, AnswerTest]]:
        tested = (each for each in self.questions if isinstance(each, ChoiceResult | NumberResult))
        return [(each, test) for each in tested for test in each.tests]

    @property
    def awaits_draws(self) -> bool:
        """Whether a Monte Carlo test was put off."""
        both: list[CriterionResult | AnswerTest] = [*self.criteria, *(test for _, test in self.answer_tests)]
        tests = [test for each in both for test in (each.test, each.trend)] + [each.test for each in self.option_tests]
        return any(getattr(test, "p_monte_carlo", None) == DEFERRED for test in tests)

    @property
    def choices(self) -> list[ChoiceResult]:
        return [each for each in self.questions if isinstance(each, ChoiceResult)]

    @property
    def numbers(self) -> list[NumberResult]:
        return [each for each in self.questions if isinstance(each, NumberResult)]

    @property
    def grouping(self) -> str:
        """What follows "by" in a title or a sentence."""
        return by_answer.in_words(self.group_by)

    @property
    def group_heading(self) -> str:
        return by_answer.code_of(self.group_by) or self.group_by.capitalize()

    @property
    def denominator_in_words(self) -> str:
        return "all papers" if self.of_all else "applicable papers"

    @property
    def counted(self) -> str:
        """The word for the pairs that count as flaws."""
        return "flawed" if self.flawed_only else "affected"

    @property
    def counted_in_full(self) -> str:
        return _flaws_in_full(self.has_underspecified, self.flawed_only)

    @property
    def rated(self) -> str:
        """The word for the pairs that rates and tests count."""
        return "met" if self.met else self.counted

    @property
    def rate_of(self) -> str:
        return _rate_of(self.counted_in_full, self.met, self.of_all)

    @property
    def has_finer_labels(self) -> bool:
        """Whether two labels of a scale count alike, so that the counts do not tell them apart."""
        return any(len({label.counts_as for label in each.labels}) < len(each.labels) for each in self.criteria)

    @property
    def own_labels(self) -> list[str]:
        """Sentences that say which of a checklist's own labels the rates count."""
        sentences = []
        for kind in (CountsAs.CORRECT,) if self.met else (CountsAs.FLAWED, CountsAs.UNDERSPECIFIED):
            names = dict.fromkeys(one.name for each in self.criteria for one in each.labels if one.counts_as == kind)
            if {name.casefold() for name in names} - {kind.value}:
                sentences.append(
                    f"Counted as {'met' if self.met else kind}: {', '.join(f'“{name}”' for name in names)}."
                )
        return sentences

    @property
    def awaiting_recheck(self) -> int:
        """The papers that count, but not in per-paper figures."""
        return self.papers - self.per_paper.papers

    def by_prevalence(self) -> list[CriterionResult]:
        """The criteria, highest rate first, and last those that apply to no paper."""
        return sorted(self.criteria, key=lambda each: -each.overall.rate.value if each.overall.rate else 1)


def build_report(
    data: SurveyData,
    view: View,
    *,
    resample: bool = True,
    bootstrap: bool = True,
    left_out_for_conflict: int = 0,
    effort: Effort = Effort.WHOLE,
    agree: bool = True,
) -> Report:
    """Without `bootstrap`, agreement has no intervals and no pairs of reviewers.

    Without `resample` it has neither, and Monte Carlo p-values are drawn only if significance depends on them.
    `effort` spares more of the tests. Without `agree`, agreement is about no papers.
    """
    view = selection.spelled(data, view)
    has_underspecified = any(
        label.counts_as == CountsAs.UNDERSPECIFIED for each in data.criteria for label in each.scale
    )
    selected = selection.select(data, view)
    in_groups, groups = selection.grouped(data, view)
    split = Split(in_groups, groups, view.by, effort)
    counted = selection.counted(data, view) if view.by == "version" else in_groups
    members = [in_groups.take(group.rows) for group in groups]
    overall = _counts(counted)
    by_group = [_counts(member) for member in members]
    counts = [
        [_group_count(group, each[column], view) for group, each in zip(groups, by_group, strict=True)]
        for column in range(len(data.criteria))
    ]
    tests, differences, trends = compare_groups(counts, split, members, view, resample)
    rated = agreement.independently_rated(selected if agree else selected.take([]))
    weights = agreement.resamples(len(rated.papers)) if resample and bootstrap else None
    agreements, survey_agreement = agreement.measure_agreement(rated, resample=weights is not None, weights=weights)
    spreads = [
        distribution(*each, groups, view.of_all) for each in zip(counted.verdicts, in_groups.verdicts, strict=True)
    ]
    labels_by_group = _labels_by_group(in_groups, groups)
    unsettled = (counted.final == NO_LABEL).sum(axis=0)
    return Report(
        papers=len(counted.papers),
        pending=len(selected.papers) - len(counted.papers),
        left_out_for_conflict=left_out_for_conflict,
        group_by=view.by,
        filters={facet: list(values) for facet, values in view.filters.items() if values},
        paper_version=view.version,
        flawed_only=view.flawed_only,
        overlapping=split.overlapping,
        has_underspecified=has_underspecified,
        overall=add_up(overall),
        totals=[_total(*each, view) for each in zip(groups, members, by_group, strict=True)],
        criteria=[
            CriterionResult(
                code=criterion.code,
                name=criterion.name,
                group=criterion.group,
                high_impact=criterion.high_impact,
                overall=_rated(overall[column], view),
                counts=counts[column],
                labels=_label_counts(criterion, spreads[column], labels_by_group[column]),
                awaiting_recheck=int(unsettled[column]),
                test=tests[column],
                difference=differences[column],
                trend=trends[column],
                agreement=agreements[column],
                distribution=spreads[column],
                rate_of=_rate_of(_flaws_in_full(has_underspecified, view.flawed_only), view.met, view.of_all),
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
        questions=question_results(counted, split, rated, weights, of_all=view.of_all, resample=resample),
        scores=score_results(counted, split),
        read_twice=int((counted.readers == 2).sum()),
        read_once=int((counted.readers == 1).sum()),
        of_all=view.of_all,
        met=view.met,
        option_tests=option_tests(_subjects(in_groups, view), split, resample) if split.by_several else [],
    )


def _flaws_in_full(has_underspecified: bool, flawed_only: bool) -> str:
    return "flawed or underspecified" if has_underspecified and not flawed_only else "flawed"


def _rate_of(flaws: str, met: bool, of_all: bool) -> str:
    return f"{'all' if of_all else 'applicable'} papers that {'meet the criterion' if met else f'are {flaws}'}"


def _rated(count: Count, view: View) -> RatedCount:
    return count.rated(view.flawed_only, met=view.met, of_all=view.of_all)


def _subjects(data: SurveyData, view: View) -> list[Subject]:
    word = "met" if view.met else "flawed" if view.flawed_only else "affected"
    hits = data.met if view.met else data.hits(view.flawed_only)
    return [
        *(
            RateSubject(each.criterion.code, word, hits[:, column], each.denominator(view.of_all))
            for column, each in enumerate(data.verdicts)
        ),
        *(subject for question in data.questions for subject in subjects_of(question, view.of_all)),
        *score_subjects(data),
    ]


def _counts(data: SurveyData) -> list[Count]:
    masks = (data.applicable, data.flawed, data.underspecified, (data.final != NO_LABEL) & ~data.applicable)
    sums = np.stack([mask.sum(axis=0) for mask in masks], axis=1)
    return [Count(*row, outside=outside) for *row, outside in sums.tolist()]


def _labels_by_group(data: SurveyData, groups: Sequence[Group]) -> list[list[list[int]]]:
    """[criterion][label][group]: how many papers have that final label."""
    labels = max(map(len, data.columns_by_scale), default=0)
    papers = np.zeros((len(data.criteria), labels, len(groups)), dtype=int)
    for at, group in enumerate(groups):
        papers[..., at] = (data.final[group.index] == np.arange(labels)[:, None, None]).sum(axis=1).T
    return list(papers.tolist())


def _label_counts(criterion: CriterionSpec, spread: AnswerDistribution, by_group: list[list[int]]) -> list[LabelCount]:
    return [
        LabelCount(each.label, each.name, each.counts_as.value, spread.counts[each.label], by_group[place])
        for place, each in enumerate(criterion.scale)
    ]


def _of_impact(data: SurveyData, counts: Sequence[Count], high: bool) -> Count:
    return add_up([count for count, each in zip(counts, data.criteria, strict=True) if each.high_impact == high])


def _group_count(group: Group, count: Count, view: View) -> GroupCount:
    return GroupCount(**vars(_rated(count, view)), group=group.name, known=group.known)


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
