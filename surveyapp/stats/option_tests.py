"""Tests for papers grouped by several choices. The groups overlap, so each option is set against its absence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from surveyapp.stats import by_answer
from surveyapp.stats.contingency import RankTest, RateTest
from surveyapp.stats.families import adjusted
from surveyapp.stats.measurements import summarize
from surveyapp.stats.selection import Split
from surveyapp.stats.subjects import NumberSubject, RateSubject, Subject
from surveyapp.stats.undefined import Undefined

_NO_SINGLE_VALUE = Undefined("The test covers all answers, so no one share stands for it.")
_NO_PAPER = Undefined("No paper on this side was asked.")


@dataclass(frozen=True)
class Side:
    papers: int
    value: float | Undefined  # a rate, or the median of a number or a score


@dataclass(frozen=True)
class OptionTest:
    option: str
    code: str  # of the criterion that is compared; empty for a score
    answer: str  # what its rate counts, or the score's name
    is_rate: bool
    with_option: Side
    without_option: Side
    test: RateTest | RankTest | Undefined


def option_tests(subjects: Sequence[Subject], split: Split, resample: bool) -> list[OptionTest]:
    """All of them are one family for Holm's adjustment."""
    assert split.code
    asked = np.flatnonzero(by_answer.find(split.data, split.code).asked)
    sides = [(each.name, [each.rows, np.setdiff1d(asked, each.rows).tolist()]) for each in split.groups if each.known]
    cases = [(option, rows, subject) for option, rows in sides for subject in subjects if subject.code != split.code]
    to_run = [partial(subject.test, rows) for _, rows, subject in cases]
    tests = adjusted(lambda test, sample: test(sample), to_run, resample, split.effort)
    return [
        OptionTest(
            option=option,
            code=subject.code,
            answer=subject.answer,
            is_rate=isinstance(subject, RateSubject),
            with_option=_side(subject, rows[0]),
            without_option=_side(subject, rows[1]),
            test=test,
        )
        for (option, rows, subject), test in zip(cases, tests, strict=True)
    ]


def _side(subject: Subject, rows: Sequence[int]) -> Side:
    if isinstance(subject, RateSubject):
        ((hits, total),) = subject.tallies([rows])
        return Side(total, hits / total if total else _NO_PAPER)
    if isinstance(subject, NumberSubject):
        found = summarize(subject.numbers[list(rows)])
        return Side(found.reported, found.median)
    return Side(int(subject.chosen[list(rows)].sum()), _NO_SINGLE_VALUE)
