"""How the final answers to one criterion fall into its labels or options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surveyapp.stats.data import Answers, Mask
from surveyapp.stats.intervals import Estimate, wilson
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
    groups: list[GroupAnswerCounts]


def distribution(overall: Answers, in_groups: Answers, groups: Sequence[Group], of_all: bool) -> AnswerDistribution:
    def count(rows: Mask) -> dict[str, Any]:
        decided, asked, denominator, *papers = rows.sum(axis=0).tolist()
        counted = list(zip(overall.categories, papers, strict=True))
        shares = [
            Share(category.label, category.name, found, wilson(found, denominator))
            for category, found in counted
            if of_all or not category.is_not_applicable
        ]
        counts = {category.label: found for category, found in counted}
        return vars(AnswerCounts(decided, asked, counts, denominator, shares))

    def table(answers: Answers) -> Mask:
        return np.column_stack([answers.decided, answers.asked, answers.denominator(of_all), answers.chosen])

    rows = table(in_groups)
    by_group = [GroupAnswerCounts(**count(rows[group.index]), group=group.name, known=group.known) for group in groups]
    return AnswerDistribution(**count(table(overall)), groups=by_group)
