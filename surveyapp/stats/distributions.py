"""How the final answers to one criterion fall into its labels or options."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from surveyapp.stats.data import Answers, Mask
from surveyapp.stats.intervals import Estimate, wilson
from surveyapp.stats.lazy_list import list_of
from surveyapp.stats.selection import Group
from surveyapp.stats.undefined import Undefined


@dataclass(frozen=True)
class Share:
    """The papers with one answer."""

    answer: str
    name: str
    papers: int
    rate: Estimate | Undefined


@dataclass(frozen=True)
class AnswerCounts:
    papers: int  # without those that await a recheck of this criterion
    asked: int
    counts: dict[str, int]
    denominator: int
    shares: list[Share]  # N/A has one only if the denominator is all papers


@dataclass(frozen=True)
class GroupAnswerCounts(AnswerCounts):
    group: str
    known: bool


@dataclass(frozen=True)
class AnswerDistribution(AnswerCounts):
    groups: Sequence[GroupAnswerCounts]


def distribution(overall: Answers, in_groups: Answers, groups: Sequence[Group], of_all: bool) -> AnswerDistribution:
    labels = [category.label for category in overall.categories]
    shared = [category for category in overall.categories if of_all or not category.is_not_applicable]

    def count(rows: Mask) -> tuple[int, int, dict[str, int], int, list[Share]]:
        decided, asked, denominator, *papers = rows.sum(axis=0).tolist()
        counts = dict(zip(labels, papers, strict=True))
        shares = [Share(label, name, counts[label], wilson(counts[label], denominator)) for label, name, _ in shared]
        return decided, asked, counts, denominator, shares

    @cache
    def table(answers: Answers) -> Mask:
        return np.column_stack([answers.decided, answers.asked, answers.denominator(of_all), answers.chosen])

    def of_group(group: Group) -> GroupAnswerCounts:
        return GroupAnswerCounts(*count(table(in_groups)[group.index]), group.name, group.known)

    return AnswerDistribution(*count(table(overall)), list_of(of_group, groups))
