"""What is compared between groups of papers: a rate, a choice among several answers, or a number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surveyapp.stats.contingency import (
    RankTest,
    RateTest,
    Tally,
    TrendTest,
    cochran_armitage,
    compare_distributions,
    of_no_flaw,
)
from surveyapp.stats.data import Answers, Mask, Numbers
from surveyapp.stats.families import adjusted
from surveyapp.stats.measurements import compare_ranks
from surveyapp.stats.selection import NO_TREND, Split
from surveyapp.stats.undefined import Undefined

Rows = Sequence[Sequence[int]]  # those of each group

_NO_SINGLE_RATE = Undefined("A trend needs a single rate.")


@dataclass(frozen=True, eq=False)
class RateSubject:
    code: str
    answer: str
    hits: Mask
    among: Mask

    def tallies(self, groups: Rows) -> list[Tally]:
        return [Tally(int(self.hits[list(rows)].sum()), int(self.among[list(rows)].sum())) for rows in groups]

    def test(self, groups: Rows, resample: bool) -> RateTest | Undefined:
        table = [[hits, total - hits] for hits, total in self.tallies(groups)]
        return compare_distributions(table, resample=resample)


@dataclass(frozen=True, eq=False)
class ChoiceSubject:
    code: str
    chosen: Mask  # a column for each answer, of which a paper has at most one
    answer: str = ""

    def test(self, groups: Rows, resample: bool) -> RateTest | Undefined:
        table = [self.chosen[list(rows)].sum(axis=0).tolist() for rows in groups]
        return compare_distributions(table, resample=resample)


@dataclass(frozen=True, eq=False)
class NumberSubject:
    code: str
    numbers: Numbers
    answer: str = ""

    def test(self, groups: Rows, resample: bool) -> RankTest | Undefined:
        return compare_ranks([self.numbers[list(rows)] for rows in groups])


Subject = RateSubject | ChoiceSubject | NumberSubject


@dataclass(frozen=True)
class AnswerTest:
    answer: str  # the option whose rate is tested; empty if the test covers all answers
    test: RateTest | RankTest | Undefined
    trend: TrendTest | Undefined


def subjects_of(question: Answers, of_all: bool) -> list[Subject]:
    """Several choices overlap, so each option stands by itself. Texts are not compared."""
    code, among = question.criterion.code, question.denominator(of_all)
    if question.kind.is_number:
        return [NumberSubject(code, question.numbers[question.final])]
    options = [
        RateSubject(code, category.label, hits, among)
        for category, hits in zip(question.categories, question.chosen.T, strict=True)
    ]
    if question.kind.takes_several or not options:
        return list(options)
    chosen = np.column_stack([question.chosen, among & ~question.asked])
    used = np.flatnonzero(chosen.any(axis=0))
    return [options[used[0]] if len(used) == 2 else ChoiceSubject(code, chosen)]


def compare(subjects: Sequence[Subject], split: Split, resample: bool) -> list[AnswerTest]:
    """The tests are one family for Holm's adjustment, and the trends another."""
    groups = split.tested_rows

    def test(each: Subject, sample: bool) -> RateTest | RankTest | Undefined:
        obstacle = split.obstacle(each.code)
        return each.test(groups, sample) if obstacle is None else obstacle

    def trend(each: Subject, sample: bool) -> TrendTest | Undefined:
        if split.years is None:
            return NO_TREND
        if not isinstance(each, RateSubject):
            return _NO_SINGLE_RATE
        return of_no_flaw(cochran_armitage(each.tallies(groups), split.years, resample=sample))

    tests = adjusted(test, subjects, resample, split.effort)
    trends = adjusted(trend, subjects, resample, split.effort)
    return list(map(AnswerTest, (each.answer for each in subjects), tests, trends))
